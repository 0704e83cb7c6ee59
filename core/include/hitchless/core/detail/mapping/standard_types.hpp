// Which types are the standard library's own. Only of those is it certain that their elements are
// their whole state.
#pragma once

#include <array>
#include <bitset>
#include <chrono>
#include <concepts>
#include <deque>
#include <initializer_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

namespace hitchless::detail {

template <template <class...> class Template>
struct FindsInstanceOf {
  template <class... Arguments>
  static Template<Arguments...>* find(Template<Arguments...>* object);
};

/// `find` takes a pointer to an instance of one of these, or to a class derived from one.
template <template <class...> class... Templates>
struct FindsAnyOf : FindsInstanceOf<Templates>... {
  using FindsInstanceOf<Templates>::find...;
  template <class Element, std::size_t Size>
  static std::array<Element, Size>* find(std::array<Element, Size>* object);
  template <class Element, std::size_t Size>
  static std::span<Element, Size>* find(std::span<Element, Size>* object);
  template <std::size_t Size>
  static std::bitset<Size>* find(std::bitset<Size>* object);
};

using FindsStandard =
    FindsAnyOf<std::vector, std::deque, std::list, std::initializer_list, std::set, std::multiset,
               std::map, std::multimap, std::unordered_set, std::unordered_multiset,
               std::unordered_map, std::unordered_multimap, std::basic_string,
               std::basic_string_view, std::optional, std::unique_ptr, std::variant, std::pair,
               std::tuple, std::chrono::duration, std::chrono::time_point>;

/// The standard type that `T` is, or derives from.
template <class T>
using StandardBase = std::remove_pointer_t<decltype(FindsStandard::find(std::declval<T*>()))>;

template <class T>
concept Standard = std::same_as<StandardBase<T>, T>;

template <class T>
concept DerivedFromStandard = !Standard<T> && std::derived_from<T, StandardBase<T>>;

template <class Base>
struct WithOneMoreByte : Base {
  char more;
};

/// Whether a derived class cannot have a data member, not even in the padding of its base.
template <class T>
concept AddsNothing = DerivedFromStandard<T> && sizeof(T) == sizeof(StandardBase<T>) &&
                      sizeof(WithOneMoreByte<StandardBase<T>>) > sizeof(T);

}  // namespace hitchless::detail
