#pragma once

#include <concepts>
#include <cstddef>

/// Says that a type with the interface of a standard container, string, optional or tuple has no
/// state but its elements, so that it is saved as they are. It goes where HITCHLESS_FIELDS would.
/// For a template: `template <class T> HITCHLESS_CONTAINER(SmallVector<T>)`.
#define HITCHLESS_CONTAINER(...) \
  [[maybe_unused]] constexpr void hitchless_container(::hitchless::TypeTag<__VA_ARGS__>) {}

/// The same for a list with an interface of its own. It needs `begin`, `end`, and a member that
/// sets its length: `template <class T> HITCHLESS_LIST(SetNum, TArray<T>)`.
#define HITCHLESS_LIST(resize, ...)                                   \
  [[maybe_unused]] inline void hitchless_resize(                      \
      ::hitchless::TypeTag<__VA_ARGS__>, __VA_ARGS__& hitchless_list, \
      ::hitchless::detail::ElementCount hitchless_count) {            \
    hitchless_list.resize(hitchless_count);                           \
  }

namespace hitchless {

/// Specialise this for a type that you cannot describe, in one of two ways.
///
/// As a scope of keys:
///   static void write(Writer& out, const T& value);
///   static bool read(const Reader& in, T& value);
///
/// As another type that Hitchless knows, at that type's speed:
///   static Saved to_saved(const T& value);
///   static bool from_saved(const Saved& saved, T& value);
/// Either of the last two may take a `const Context&` as its last argument.
///
/// Both ways read into an existing object. Return false to refuse the data, leaving the object as
/// it was; return void if that cannot happen. A formatter comes before any built-in treatment.
template <class T>
struct Formatter {};

/// Names a type as an argument, so that `hitchless_describe` and its kin are found by it.
template <class T>
struct TypeTag {};

namespace detail {

/// For a `static_assert` that fails once its branch is taken.
template <class>
inline constexpr bool never = false;

/// Converts to whichever integer a container counts in.
struct ElementCount {
  std::size_t count;

  template <std::integral Integer>
  constexpr operator Integer() const noexcept {
    return static_cast<Integer>(count);
  }
};

}  // namespace detail

}  // namespace hitchless
