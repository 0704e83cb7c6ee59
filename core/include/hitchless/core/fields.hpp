// HITCHLESS_FIELDS, within what MSVC's traditional preprocessor can do.
#pragma once

#include <hitchless/core/describe.hpp>
#include <hitchless/core/detail/mapping/each.hpp>

/// Describes a struct by up to 64 public members, each stored under its own name. Put it after the
/// struct, in the struct's namespace or in namespace hitchless.
#define HITCHLESS_FIELDS(Type, ...)                                                \
  [[maybe_unused]] constexpr auto hitchless_describe(::hitchless::TypeTag<Type>) { \
    return ::hitchless::describe<Type>(                                            \
        ::hitchless::detail::unqualified(#Type),                                   \
        HITCHLESS_DETAIL_EACH(HITCHLESS_DETAIL_FIELD, Type, __VA_ARGS__));         \
  }

/// Describes a struct that saves nothing but its presence, such as a tag in a variant.
#define HITCHLESS_NO_FIELDS(Type)                                                  \
  [[maybe_unused]] constexpr auto hitchless_describe(::hitchless::TypeTag<Type>) { \
    return ::hitchless::describe<Type>(::hitchless::detail::unqualified(#Type));   \
  }

/// Says that the description of `Type` leaves out a base class on purpose: the elements of a
/// container, or the migrations of a described base. It goes next to the description.
#define HITCHLESS_WITHOUT_BASE(Type, ...)                                            \
  [[maybe_unused]] constexpr void hitchless_without_base(::hitchless::TypeTag<Type>, \
                                                         ::hitchless::TypeTag<__VA_ARGS__>) {}

#define HITCHLESS_DETAIL_FIELD(Type, member) ::hitchless::field(#member, &Type::member)

namespace hitchless::detail {

/// "game::Item" is "Item", so that moving a type to another namespace changes nothing stored.
constexpr std::string_view unqualified(std::string_view name) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < name.size() && name[i] != '<'; ++i) {
    if (name[i] == ':') start = i + 1;
  }
  return name.substr(start);
}

}  // namespace hitchless::detail
