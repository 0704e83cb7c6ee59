// Which elements of a live list a load may read over, so that their strings and lists keep their
// memory. The result must be just what a new element would give: no old value survives.
#pragma once

#include <hitchless/core/detail/mapping/record_fields.hpp>

#include <cstdlib>
#include <memory>
#include <type_traits>
#include <utility>

namespace hitchless::detail {

/// A struct that runs none of the game's code of its own when it is made, moved or destroyed. An
/// aggregate that declares a destructor has no move constructor, so it moves as it copies.
template <class T>
concept Passive =
    Standard<T> ||
    (std::is_aggregate_v<T> &&
     (std::is_trivially_destructible_v<T> ||
      (std::is_nothrow_move_constructible_v<T> && !std::is_nothrow_copy_constructible_v<T>)));

/// With more fields, the checks below would pass the limits of some compilers.
template <class T>
concept SmallRecord = Record<T> && field_count<T> <= 128;

/// Initialise one member of an aggregate, in expressions that are never evaluated. They have
/// bodies since a compiler may miss those for types without linkage.
struct AnyMember {
  template <class Member>
  operator Member() const {
    std::abort();
  }
};
template <class... Members>
struct OneOf {
  template <class Member>
    requires(std::same_as<Member, Members> || ...)
  operator Member() const {
    std::abort();
  }

 private:
  /// Were it absent or deleted, a base or an anonymous union would be counted by its own members.
  template <class Member>
  operator Member() const {
    std::abort();
  }
};
template <class Initialiser, std::size_t>
using Repeated = Initialiser;

template <class T, class Access>
inline constexpr bool is_own_member = false;
template <class T, class Member>
inline constexpr bool is_own_member<T, MemberAccess<T, Member>> = true;

template <class Access>
constexpr bool is_same_member(Access one, Access other) {
  return one.member == other.member;
}
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): a template would be compiled for each pair
constexpr bool is_same_member(...) { return false; }

template <class Access, class... Accesses>
constexpr bool is_listed_once(Access one, Accesses... all) {
  return sum_of({is_same_member(one, all)...}) == 1;
}

template <class T, class Indices = std::make_index_sequence<field_count<T>>>
struct FieldsOf;

/// Whether `unpack` sets everything that a `T` holds. False where that is not certain.
template <class T>
constexpr bool is_overwritten() {
  constexpr Family family = family_of<T>();
  if constexpr (family == Family::number || family == Family::time || family == Family::bits) {
    return true;
  } else if constexpr (family == Family::fixed_array ||
                       (family == Family::optional && Standard<T> && !UniquePointer<T>)) {
    return is_overwritten<typename Mapping<T>::Element>();
  } else if constexpr (SmallRecord<T>) {
    return FieldsOf<T>::are_overwritten();
  } else {
    return OwnsElements<T>;
  }
}

/// Whether `T` has strings or lists that can be taken out of it with nobody the wiser.
template <class T>
constexpr bool lends_memory() {
  if constexpr (SmallRecord<T>) {
    return FieldsOf<T>::lend_memory();
  } else {
    return OwnsElements<T> && std::is_nothrow_move_constructible_v<T>;
  }
}

/// Calls `then()`, which may replace `value`, and gives it back the strings and lists that it had.
template <class T, std::invocable Then>
HITCHLESS_INLINE void keeping_memory(T& value, const Then& then) noexcept {
  if constexpr (Record<T>) {
    FieldsOf<T>::template keep_from<0>(value, then);
  } else {
    T kept(std::move(value));
    then();
    value = std::move(kept);
  }
}

template <class T, std::size_t... Index>
struct FieldsOf<T, std::index_sequence<Index...>> {
  template <std::size_t I>
  using At = FieldOf<T, I>;

  static constexpr bool are_overwritten() {
    if constexpr (Passive<T> && (is_overwritten<typename At<Index>::Member>() && ...)) {
      return are_all_members();
    } else {
      return false;
    }
  }

  static constexpr bool are_whole_state() { return Passive<T> && are_all_members(); }

  static constexpr bool lend_memory() { return Passive<T> && (lends<Index>() || ...); }

  template <std::size_t I, class Then>
  HITCHLESS_INLINE static void keep_from(T& object, const Then& then) noexcept {
    if constexpr (I == sizeof...(Index)) {
      then();
    } else if constexpr (lends<I>()) {
      keeping_memory(At<I>::target(object),
                     [&]() HITCHLESS_INLINE_LAMBDA { keep_from<I + 1>(object, then); });
    } else {
      keep_from<I + 1>(object, then);
    }
  }

 private:
  template <std::size_t I>
  static constexpr bool lends() {
    return At<I>::is_in_place && lends_memory<typename At<I>::Member>();
  }

  // The fields are so many different members, and the aggregate takes no more initialisers.
  static constexpr bool are_all_members() {
    if constexpr (family_of<T>() == Family::tuple) {
      return Standard<T>;
    } else if constexpr (!Standard<T> && (is_own_member<T, AccessAt<T, Index>> && ...)) {
      using Listed = OneOf<typename At<Index>::Member...>;
      return (is_listed_once(item_at<Index>(description_of<T>.fields).access,
                             item_at<Index>(description_of<T>.fields).access...) &&
              ...) &&
             takes<Repeated<Listed, Index>...> && !takes_more<Repeated<Listed, Index>...>;
    } else {
      return false;
    }
  }
  template <class... Initialisers>
  static constexpr bool takes = requires { T{Initialisers()...}; };
  template <class... Initialisers>
  static constexpr bool takes_more =
      takes<Initialisers..., AnyMember> || requires { T{Initialisers()..., {}}; };
};

/// Whether a list's old elements are worth keeping for `renewed`.
template <class T>
constexpr bool is_reusable() {
  if constexpr (is_overwritten<T>()) {
    return true;
  } else {
    return lends_memory<T>() && ValueInitialised<T> && std::is_nothrow_default_constructible_v<T>;
  }
}

/// Makes an old element as good as a new one, for `unpack`. One that has more than its fields is
/// made anew where it lies, around its old strings and lists.
template <class T>
HITCHLESS_INLINE T& renewed(T& element) noexcept {
  static_assert(is_reusable<T>());
  if constexpr (!is_overwritten<T>()) {
    keeping_memory(element, [&]() HITCHLESS_INLINE_LAMBDA {
      std::destroy_at(std::addressof(element));
      std::construct_at(std::addressof(element));
    });
  }
  return element;
}

}  // namespace hitchless::detail
