// The one way in which a load makes an object to read into: by the game's `hitchless_construct`, or
// else by value-initialising it.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/core/formatter.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace hitchless::detail {

/// Specialised, with a `make()`, for the types that are not simply value-initialised.
template <class T>
struct Construction {};

template <class T>
concept HasConstruction = requires { Construction<T>::make(); };

template <class T>
concept Constructible = HasConstruction<T> || std::is_default_constructible_v<T>;

/// The usual case, in which a container may make its own elements.
template <class T>
concept ValueInitialised =
    !HasConstruction<std::remove_cv_t<T>> && std::is_default_constructible_v<T>;

/// `new T(construct<T>())` builds it in place, so `T` need not be movable.
template <class T>
HITCHLESS_INLINE T construct() {
  if constexpr (HasConstruction<std::remove_cv_t<T>>) {
    return Construction<std::remove_cv_t<T>>::make();
  } else if constexpr (std::is_default_constructible_v<T>) {
    return T();
  } else {
    static_assert(Constructible<T>,
                  "A load has to make an object of this type, which has no public default "
                  "constructor. Add Type hitchless_construct(hitchless::TypeTag<Type>) beside it, "
                  "or as a friend, to return one that can be read into.");
    std::abort();
  }
}

/// Becomes a `T` where that will stay.
template <class T>
struct Constructed {
  operator T() const { return construct<T>(); }
};

/// Calls `emplace(arguments...)` with the arguments that construct a `T`, for a container,
/// optional or variant that builds it in place.
template <class T, class Emplace>
HITCHLESS_INLINE decltype(auto) construct_with(const Emplace& emplace) {
  if constexpr (ValueInitialised<T>) {
    return emplace();
  } else if constexpr (std::is_move_constructible_v<T>) {
    return emplace(construct<T>());
  } else {
    return emplace(Constructed<T>());
  }
}

template <class T>
  requires requires {
    { hitchless_construct(TypeTag<T>{}) } -> std::same_as<T>;
  }
struct Construction<T> {
  static T make() { return hitchless_construct(TypeTag<T>{}); }
};

// The standard types that construct their parts.

template <class First, class Second>
  requires HasConstruction<std::remove_cv_t<First>> || HasConstruction<Second>
struct Construction<std::pair<First, Second>> {
  static std::pair<First, Second> make() { return {construct<First>(), construct<Second>()}; }
};

template <class... Parts>
  requires(HasConstruction<Parts> || ...)
struct Construction<std::tuple<Parts...>> {
  static std::tuple<Parts...> make() { return std::tuple<Parts...>(construct<Parts>()...); }
};

template <HasConstruction First, class... Others>
struct Construction<std::variant<First, Others...>> {
  static std::variant<First, Others...> make() {
    return std::variant<First, Others...>(std::in_place_index<0>, construct<First>());
  }
};

template <HasConstruction Element, std::size_t Length>
struct Construction<std::array<Element, Length>> {
  static std::array<Element, Length> make() {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return std::array<Element, Length>{(static_cast<void>(Index), construct<Element>())...};
    }(std::make_index_sequence<Length>());
  }
};

}  // namespace hitchless::detail
