// An opt-in check that no member of an aggregate is forgotten.
#pragma once

#include <hitchless/core/detail/mapping/each.hpp>
#include <hitchless/core/detail/mapping/record_fields.hpp>

/// Fails the build when a described aggregate has a member that is not listed. Members of its base
/// classes are for a check of their own. End it with a semicolon.
#define HITCHLESS_COMPLETE(Type) \
  static_assert(::hitchless::detail::is_complete<Type>(), HITCHLESS_DETAIL_INCOMPLETE(Type))

/// The same, except for these members, which are not saved on purpose.
#define HITCHLESS_COMPLETE_IGNORING(Type, ...)                                                     \
  static_assert(                                                                                   \
      ::hitchless::detail::is_complete<Type, HITCHLESS_DETAIL_EACH(HITCHLESS_DETAIL_TYPE_OF, Type, \
                                                                   __VA_ARGS__)>(),                \
      HITCHLESS_DETAIL_INCOMPLETE(Type))

#define HITCHLESS_DETAIL_TYPE_OF(Type, member) decltype(Type::member)
#define HITCHLESS_DETAIL_INCOMPLETE(Type)                                              \
  #Type                                                                                \
      " has a member that is neither listed nor ignored. Add it to its fields, or to " \
      "HITCHLESS_COMPLETE_IGNORING."

namespace hitchless::detail {

// An aggregate takes one initialiser for each base and member, and for each element of a C array.
// So if it takes one more than its known members need, there is another member.

/// Converts to anything, and gives way to a member's own converting constructor.
struct AnyInitialiser {
  template <class Member>
  operator Member() const&&;
};

template <class T>
struct BaseInitialiser {
  template <class Base>
    requires(std::is_base_of_v<Base, T> && !std::same_as<Base, T>)
  operator Base() const&&;
};

template <class Initialiser, std::size_t>
Initialiser make_initialiser();

template <class T, class Initialiser, class Indices>
inline constexpr bool takes = false;
template <class T, class Initialiser, std::size_t... Index>
  requires requires { T{make_initialiser<Initialiser, Index>()...}; }
inline constexpr bool takes<T, Initialiser, std::index_sequence<Index...>> = true;

template <class T, std::size_t Found = 0>
constexpr std::size_t base_count() {
  if constexpr (takes<T, BaseInitialiser<T>, std::make_index_sequence<Found + 1>>) {
    return base_count<T, Found + 1>();
  } else {
    return Found;
  }
}

template <class Member>
inline constexpr std::size_t initialisers_of = 1;
template <class Element, std::size_t Length>
inline constexpr std::size_t initialisers_of<Element[Length]> = Length * initialisers_of<Element>;

template <class T, class Access>
inline constexpr std::size_t own_initialisers = 0;
template <class T, class Member>
inline constexpr std::size_t own_initialisers<T, MemberAccess<T, Member>> = initialisers_of<Member>;
template <class T, class Touch>
inline constexpr std::size_t own_initialisers<T, BitFieldAccess<Touch>> = 1;

template <HasDescription T, class... Ignored>
constexpr bool is_complete() {
  constexpr std::size_t listed = description_of<T>.fields.apply([](const auto&... field) {
    return sum_of({own_initialisers<T, decltype(field.access)>...});
  });
  constexpr std::size_t known = sum_of({base_count<T>(), listed, initialisers_of<Ignored>...});
  static_assert(std::is_aggregate_v<T> && takes<T, AnyInitialiser, std::make_index_sequence<known>>,
                "Only an aggregate can be checked, with each of its own members listed or ignored "
                "at most once.");
  return !takes<T, AnyInitialiser, std::make_index_sequence<known + 1>>;
}

}  // namespace hitchless::detail
