// HITCHLESS_FIELDS, within what MSVC's traditional preprocessor can do.
#pragma once

#include <hitchless/core/describe.hpp>
#include <hitchless/core/detail/mapping/each.hpp>

/// Describes a struct by up to 256 members, each stored under its own name. Put it after the
/// struct, in the struct's namespace or in namespace hitchless. To reach private members, put it
/// inside the class, after the word `friend`.
#define HITCHLESS_FIELDS(Type, ...)                                                               \
  constexpr auto hitchless_describe [[maybe_unused]] (::hitchless::TypeTag<Type> hitchless_tag) { \
    return []<class HitchlessSelf>(::hitchless::TypeTag<HitchlessSelf>) {                         \
      if constexpr (requires {                                                                    \
                      ::hitchless::detail::have_addresses(HITCHLESS_DETAIL_EACH(                  \
                          HITCHLESS_DETAIL_ADDRESS, HitchlessSelf, __VA_ARGS__));                 \
                    }) {                                                                          \
        return ::hitchless::detail::describe_fields(                                              \
            ::hitchless::detail::unqualified(#Type),                                              \
            HITCHLESS_DETAIL_EACH(HITCHLESS_DETAIL_FIELD, HitchlessSelf, __VA_ARGS__));           \
      } else {                                                                                    \
        return ::hitchless::detail::describe_fields(                                              \
            ::hitchless::detail::unqualified(#Type),                                              \
            HITCHLESS_DETAIL_EACH(HITCHLESS_DETAIL_ANY_FIELD, HitchlessSelf, __VA_ARGS__));       \
      }                                                                                           \
    }(hitchless_tag);                                                                             \
  }

/// Describes a struct that saves nothing but its presence, such as a tag in a variant.
#define HITCHLESS_NO_FIELDS(Type)                                                         \
  constexpr auto hitchless_describe [[maybe_unused]] (::hitchless::TypeTag<Type>) {       \
    return ::hitchless::detail::describe_fields(::hitchless::detail::unqualified(#Type)); \
  }

/// Stands for `&Type::member` where the member is a bit-field: `field("kind", HITCHLESS_BITS(Tile,
/// kind))`.
#define HITCHLESS_BITS(Type, member)                                                 \
  ::hitchless::detail::access_by<Type>(                                              \
      []<class HitchlessOwner>([[maybe_unused]] HitchlessOwner* hitchless_object,    \
                               auto... hitchless_value) {                            \
        if constexpr (requires { &HitchlessOwner::member; }) {                       \
          return &HitchlessOwner::member;                                            \
        } else if constexpr (requires {                                              \
                               ::hitchless::detail::is_number_type<                  \
                                   decltype(HitchlessOwner::member)>();              \
                             }) {                                                    \
          HITCHLESS_MAY_NARROW(((hitchless_object->member = hitchless_value), ...);) \
          return hitchless_object->member;                                           \
        } else {                                                                     \
          struct missing_##member;                                                   \
          return ::hitchless::detail::refuse_member<missing_##member>();             \
        }                                                                            \
      })

/// Gives a described type code of its own for writing and reading, where it would share the
/// library's. That is quicker, and costs more to build. It goes next to the description.
#define HITCHLESS_HOT(...) \
  [[maybe_unused]] constexpr void hitchless_hot(::hitchless::TypeTag<__VA_ARGS__>) {}

/// Says that the description of `Type` leaves out a base class on purpose: the elements of a
/// container, or the migrations of a described base. It goes next to the description.
#define HITCHLESS_WITHOUT_BASE(Type, ...)                                            \
  [[maybe_unused]] constexpr void hitchless_without_base(::hitchless::TypeTag<Type>, \
                                                         ::hitchless::TypeTag<__VA_ARGS__>) {}

// Where every member has an address, which is usual, no code is compiled for any one of them.
#define HITCHLESS_DETAIL_ADDRESS(Type, member) &Type::member
#define HITCHLESS_DETAIL_FIELD(Type, member) ::hitchless::field(#member, &Type::member)
#define HITCHLESS_DETAIL_ANY_FIELD(Type, member) \
  ::hitchless::field(#member, HITCHLESS_BITS(Type, member))

namespace hitchless::detail {

// Never called. A nested requirement in place of the second crashes clang.
void have_addresses(...);
template <Number>
void is_number_type();

/// Outside the macro, whose expansions a compiler would list one by one.
template <class Name>
constexpr auto refuse_member() {
  static_assert(never<Name>,
                "This type has no public data member by the name shown as missing_NAME, or it is a "
                "reference. For a private member, describe the type inside the class: friend "
                "HITCHLESS_FIELDS(Type, members...).");
  return BrokenAccess();
}

/// What `field` takes, given the lambda of HITCHLESS_BITS.
template <class T, class Touch>
constexpr auto access_by(Touch touch) {
  if constexpr (Number<decltype(touch(std::declval<const T*>()))>) {
    return BitFieldAccess<Touch>{touch};
  } else {
    return touch(static_cast<const T*>(nullptr));
  }
}

/// "game::Item" is "Item", so that moving a type to another namespace changes nothing stored.
constexpr std::string_view unqualified(std::string_view name) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < name.size() && name[i] != '<'; ++i) {
    if (name[i] == ':') start = i + 1;
  }
  return name.substr(start);
}

}  // namespace hitchless::detail
