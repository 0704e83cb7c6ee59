// A description, turned into what the compiler needs to know about each field.
#pragma once

#include <hitchless/core/describe.hpp>
#include <hitchless/core/detail/mapping/mapping.hpp>
#include <hitchless/core/detail/read/load_record.hpp>

#include <algorithm>

namespace hitchless::detail {

template <std::size_t Index>
struct TupleAccess {
  static constexpr bool is_direct = true;

  template <class T>
  HITCHLESS_INLINE constexpr auto& get(T& tuple) const {
    return element_of(tuple);
  }

 private:
  template <class T>
  HITCHLESS_INLINE static constexpr auto& element_of(T& tuple) {
    using std::get;
    return get<Index>(tuple);
  }
};

template <class T>
constexpr auto find_description() {
  if constexpr (Described<T>) {
    return hitchless_describe(TypeTag<T>{});
  } else {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return describe<T>({}, FieldSpec<TupleAccess<Index>>{{}, {}, {Index, true}}...)
          .as(Role::tuple);
    }(std::make_index_sequence<std::tuple_size<T>::value>());
  }
}

template <class T>
inline constexpr auto description_of = find_description<T>();

template <class T>
inline constexpr std::size_t field_count = decltype(description_of<T>.fields)::size;

/// The steps that a save remembers.
template <class T>
inline constexpr auto migrations_of = [] {
  constexpr auto count = description_of<T>.hooks.apply(
      [](const auto&... hook) { return (std::size_t{0} + ... + (hook.version != 0 ? 1U : 0U)); });
  std::array<Migration, count> steps{};
  if constexpr (count != 0) {
    std::size_t next = 0;
    const auto add = [&](const auto& hook) {
      if (hook.version != 0) steps[next++] = {hook.version, hook.owner};
    };
    description_of<T>.hooks.apply([&](const auto&... hook) { (add(hook), ...); });
  }
  return steps;
}();

template <class Access>
inline constexpr bool is_base_access = false;
template <class Base>
inline constexpr bool is_base_access<BaseAccess<Base>> = true;

/// By HITCHLESS_WITHOUT_BASE.
template <class T, class Base>
concept LeavesOut = requires { hitchless_without_base(TypeTag<T>{}, TypeTag<Base>{}); };

/// Whether a field saves some of `Base`: all of it, or a public member such as a pair's.
template <class Base, class Access>
inline constexpr bool saves_base = false;
template <class Base, class Saved>
inline constexpr bool saves_base<Base, BaseAccess<Saved>> = std::is_base_of_v<Base, Saved>;
template <class Base, class Member>
inline constexpr bool saves_base<Base, MemberAccess<Base, Member>> = true;

template <class Iterator, class Owner>
Owner* owner_of_begin(Iterator (Owner::*begin)() const);

/// The class from which `T` has its `begin`.
template <class T>
using RangeBase = std::remove_pointer_t<decltype(owner_of_begin(&T::begin))>;

template <class T>
concept DerivedFromOptedIn =
    !std::same_as<RangeBase<T>, T> && (OptedIn<RangeBase<T>> || NamesItsResize<RangeBase<T>>);

template <class T, class Base>
constexpr bool forgets_base() {
  // A type with a role lists its components, wherever it keeps them.
  return description_of<T>.role == Role::none && !LeavesOut<T, Base> &&
         !description_of<T>.fields.apply([](const auto&... field) {
           return (saves_base<Base, decltype(field.access)> || ...);
         });
}

template <class T>
constexpr bool forgets_container_base() {
  if constexpr (Described<T> && DerivedFromStandard<T>) {
    return forgets_base<T, StandardBase<T>>();
  } else if constexpr (Described<T> && DerivedFromOptedIn<T>) {
    return forgets_base<T, RangeBase<T>>();
  } else {
    return false;
  }
}

/// Whether a field is a member of a base whose migrations `T` does not have.
template <class T, class Access>
inline constexpr bool forgets_base_steps = false;
template <class T, Described Base, class Member>
  requires(!std::same_as<T, Base> && !LeavesOut<T, Base>)
inline constexpr bool forgets_base_steps<T, MemberAccess<Base, Member>> =
    std::any_of(migrations_of<Base>.begin(), migrations_of<Base>.end(), [](Migration step) {
      return std::find(migrations_of<T>.begin(), migrations_of<T>.end(), step) ==
             migrations_of<T>.end();
    });

template <class T, class... Accesses>
HITCHLESS_INLINE void check_bases() {
  static_assert(!forgets_container_base<T>(),
                "This type derives from a container, whose elements its description "
                "leaves out. Describe it with base<Container>(\"name\"), or add "
                "HITCHLESS_WITHOUT_BASE(Type, Container) if that is meant.");
  static_assert(!(forgets_base_steps<T, Accesses> || ...),
                "This type lists a member of a base class, and would skip that class's migrations. "
                "Describe it with base<Base>(), or add HITCHLESS_WITHOUT_BASE(Type, Base) if that "
                "is meant.");
}

/// Through untyped pointers, so that no compiler takes either for aligned.
HITCHLESS_INLINE void copy_unaligned(void* to, const void* from, std::size_t size) noexcept {
  std::memcpy(to, from, size);
}

template <class Member>
HITCHLESS_INLINE void require_copyable() {
  static_assert(std::is_trivially_copyable_v<Member>,
                "This member of a packed struct may be misaligned, and cannot be copied out of it. "
                "Take it out of the packed struct.");
}

template <class T, std::size_t Index>
struct FieldOf {
  static constexpr auto access = item_at<Index>(description_of<T>.fields).access;
  using Access = std::remove_const_t<decltype(access)>;
  using Got = decltype(access.get(std::declval<const T&>()));
  using Member = std::remove_cvref_t<Got>;
  using Map = Mapping<Member>;

  static constexpr bool is_direct = Access::is_direct;
  static constexpr bool is_data_member = requires { access.member; };
  /// In a packed struct. Such a member is only ever used through a copy.
  static constexpr bool is_misaligned =
      is_direct && alignof(T) < alignof(Member) && (is_data_member || Number<Member>);
  static constexpr bool is_in_place = is_direct && !is_misaligned;

  // A getter's size is only trusted where it cannot differ between two calls.
  static constexpr Traits traits() {
    Traits traits = traits_of<Member>;
    traits.packable = traits.packable && (is_direct || Map::fixed_size != 0);
    traits.unpackable = traits.unpackable && is_direct;
    traits.nested = traits.nested && is_direct;
    traits.plain = traits.plain && is_direct;
    traits.shows_address = traits.shows_address || !is_direct;
    return traits;
  }

  /// Of a direct member. It forms no reference to a data member, which may be misaligned.
  template <class Object>
  HITCHLESS_INLINE static auto* address_in(Object& object) {
    if constexpr (is_misaligned && is_data_member) {
      return &(object.*access.member);
    } else {
      return std::addressof(access.get(object));
    }
  }

  /// What converts to a `const Member&`, until the end of the expression.
  HITCHLESS_INLINE static decltype(auto) get(const T& object) {
    if constexpr (is_misaligned ||
                  (!std::is_reference_v<Got> && sizeof(Member) > max_size_on_stack_to_save)) {
      return Copy(object);
    } else {
      return access.get(object);
    }
  }

  HITCHLESS_INLINE static void unpack(Unpacker& at, T& object) {
    if constexpr (is_misaligned) {
      Scratch<Member> value;
      Map::unpack(at, copy_out(object, value));
      copy_in(object, *value);
    } else {
      Map::unpack(at, access.get(object));
    }
  }

  /// A `FieldLoader`.
  static bool load(const Place& in, void* object, const Defaults* defaults) {
    T& owner = *static_cast<T*>(object);
    if (in.type != nullptr && load_stored(in, owner, defaults)) [[likely]]
      return true;
    if (defaults != nullptr) reset(owner, static_cast<T*>(defaults->find()));
    return false;
  }

  static constexpr FieldUnpacker unpacker() {
    if constexpr (traits().unpackable) {
      return [](Unpacker at, void* object) {
        unpack(at, *static_cast<T*>(object));
        return at;
      };
    } else {
      return nullptr;
    }
  }

 private:
  struct Copy {
    HITCHLESS_INLINE explicit Copy(const T& object) { copy_out(object, value); }
    HITCHLESS_INLINE operator const Member&() const { return *value; }
    Scratch<Member, max_size_on_stack_to_save> value;
  };

  template <class Room>
  HITCHLESS_INLINE static Member& copy_out(const T& object, Room& room) {
    if constexpr (is_misaligned) {
      require_copyable<Member>();
      copy_unaligned(&room.emplace(), address_in(object), sizeof(Member));
      return *room;
    } else {
      return room.emplace([&]() -> decltype(auto) { return access.get(object); });
    }
  }

  HITCHLESS_INLINE static void copy_in(T& object, Member& value) {
    if constexpr (is_misaligned) {
      copy_unaligned(address_in(object), &value, sizeof(Member));
    } else {
      access.set(object, std::move(value));
    }
  }

  HITCHLESS_NO_FRAME static bool load_stored(const Place& in, T& owner, const Defaults* defaults) {
    if constexpr (is_in_place) {
      return load_part<T>(in, access.get(owner), defaults,
                          [](T& fresh) { return address_in(fresh); });
    } else {
      Scratch<Member> value;
      Scratch<Member> its_default;
      const auto find_default = [&](T& fresh) {
        return std::addressof(its_default ? *its_default : copy_out(fresh, its_default));
      };
      if (!load_part<T>(in, copy_out(owner, value), defaults, find_default)) return false;
      copy_in(owner, *value);
      return true;
    }
  }

  static void reset(T& owner, T* fresh) {
    if (fresh == nullptr) return;
    if constexpr (is_in_place) {
      move_into(access.get(owner), access.get(*fresh));
    } else {
      Scratch<Member> value;
      copy_in(owner, copy_out(*fresh, value));
    }
  }
};

/// Every key of every field, sorted.
template <class T>
inline constexpr auto keys_of = description_of<T>.fields.apply([](const auto&... field) {
  std::array<FieldKey, (0 + ... + (1 + std::tuple_size<decltype(field.former)>::value))> keys{};
  std::size_t size = 0;
  std::uint16_t index = 0;
  const auto insert = [&](KeyId key, std::uint16_t rank) {
    std::size_t at = size++;
    for (; at != 0 && key < keys[at - 1].key; --at) keys[at] = keys[at - 1];
    keys[at] = {key, index, rank};
  };
  [[maybe_unused]] const auto add = [&](const auto& one) {
    std::uint16_t rank = 0;
    insert(one.key, rank);
    for (const KeyId& former : one.former) insert(former, ++rank);
    ++index;
  };
  (add(field), ...);
  return keys;
});

template <class T>
constexpr bool keys_are_distinct() {
  for (std::size_t i = 1; i < keys_of<T>.size(); ++i) {
    if (keys_of<T>[i - 1].key == keys_of<T>[i].key) return false;
  }
  return true;
}

}  // namespace hitchless::detail
