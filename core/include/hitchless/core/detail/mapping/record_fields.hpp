// A description, turned into what the compiler needs to know about each field.
#pragma once

#include <hitchless/core/describe.hpp>
#include <hitchless/core/detail/mapping/mapping.hpp>
#include <hitchless/core/detail/read/load_record.hpp>

#include <algorithm>
#include <cstdlib>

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

/// Which of the items are not a repeat: one of a base that another base has brought in already.
template <class... Items>
constexpr auto first_mentions(const Items&... items) {
  struct Mention {
    const TypeMark* type;
    std::uint64_t origin;
  };
  struct Firsts {
    std::array<std::size_t, sizeof...(Items)> indices{};
    std::size_t count = 0;
  };
  const std::array<Mention, sizeof...(Items)> all{Mention{&mark_of<Items>, items.origin}...};
  Firsts firsts;
  for (std::size_t i = 0; i != all.size(); ++i) {
    const Mention one = all[i];
    std::size_t first = 0;
    for (const Mention& other : all) {
      if (one.origin != 0 && other.origin == one.origin && other.type == one.type) break;
      ++first;
    }
    if (first >= i) firsts.indices[firsts.count++] = i;
  }
  return firsts;
}

/// `Get()()` is a constant pack.
template <class Get>
constexpr auto without_repeats(Get get) {
  constexpr auto firsts = get().apply([](const auto&... item) { return first_mentions(item...); });
  [[maybe_unused]] const auto all = get();
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return make_pack(item_at<firsts.indices[Index]>(all)...);
  }(std::make_index_sequence<firsts.count>());
}

template <class T>
constexpr auto find_description() {
  if constexpr (!HasDescription<T>) {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return describe_fields({}, FieldSpec<TupleAccess<Index>>{{}, {}, {Index, true}}...)
          .as(Role::tuple);
    }(std::make_index_sequence<std::tuple_size<T>::value>());
  } else if constexpr (hitchless_describe(TypeTag<T>{}).has_bases) {
    const auto listed = hitchless_describe(TypeTag<T>{});
    return make_description(listed.name,
                            without_repeats([] { return hitchless_describe(TypeTag<T>{}).fields; }),
                            without_repeats([] { return hitchless_describe(TypeTag<T>{}).hooks; }))
        .as(listed.role);
  } else {
    return hitchless_describe(TypeTag<T>{});
  }
}

template <class T>
inline constexpr auto description_of = find_description<T>();

template <class T>
inline constexpr std::size_t field_count = decltype(description_of<T>.fields)::size;

template <class T>
concept HasHooks = decltype(description_of<T>.hooks)::size != 0;

/// The steps that a save remembers.
template <class T>
inline constexpr std::array<Migration, 0> migrations_of{};
template <HasHooks T>
inline constexpr auto migrations_of<T> = [] {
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
           return any_true({saves_base<Base, decltype(field.access)>...});
         });
}

template <class T>
constexpr bool forgets_container_base() {
  if constexpr (HasDescription<T> && DerivedFromStandard<T>) {
    return forgets_base<T, StandardBase<T>>();
  } else if constexpr (HasDescription<T> && DerivedFromOptedIn<T>) {
    return forgets_base<T, RangeBase<T>>();
  } else {
    return false;
  }
}

/// Whether `T` lacks some of the migrations of `Base`.
template <class T, class Base>
inline constexpr bool forgets_base_steps = false;
template <class T, HasDescription Base>
  requires(!LeavesOut<T, Base>)
inline constexpr bool forgets_base_steps<T, Base> =
    std::any_of(migrations_of<Base>.begin(), migrations_of<Base>.end(), [](Migration step) {
      return std::find(migrations_of<T>.begin(), migrations_of<T>.end(), step) ==
             migrations_of<T>.end();
    });

/// For a `T` that lists a member of `Base`.
template <class T, class Base>
HITCHLESS_INLINE void check_base() {
  static_assert(std::is_convertible_v<T*, Base*>,
                "This type lists a member of a class that is not its public base, or that it has "
                "twice. Inherit that class publicly or virtually, or store each base as one field "
                "with base<Base>(\"name\").");
  static_assert(!forgets_base_steps<T, Base>,
                "This type lists a member of a base class, and would skip that class's migrations. "
                "Describe it with base<Base>(), or add HITCHLESS_WITHOUT_BASE(Type, Base) if that "
                "is meant.");
}
template <class T, class Access>
inline constexpr void (*base_check)() = nullptr;
template <class T, class Base, class Member>
  requires(!std::same_as<T, Base>)
inline constexpr void (*base_check<T, MemberAccess<Base, Member>>)() = &check_base<T, Base>;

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

template <class T>
HITCHLESS_NOINLINE Unpacker unpack_by_call(Unpacker at, T& value) {
  Mapping<T>::unpack(at, value);
  return at;
}

/// A standard string or list that `unpack` replaces whole. With an allocator that has state, a new
/// one might differ from the old in that.
template <class T>
concept OwnsElements = Standard<T> && family_of<T>() != Family::proxy &&
                       std::allocator_traits<typename T::allocator_type>::is_always_equal::value;

/// Defined in tables.hpp.
template <class Member>
constexpr FieldLoader::Reset reset_of();

/// How a struct reads the fields that have this type and an address.
template <class Member>
struct InPlace {
  /// Only a flat struct has the code of its inner structs in its own, unless their size is fixed.
  template <bool InFlatStruct>
  HITCHLESS_INLINE static void unpack(Unpacker& at, Member& member) {
    if constexpr (InFlatStruct || Mapping<Member>::fixed_size != 0 || !Record<Member>) {
      Mapping<Member>::unpack(at, member);
    } else {
      at = unpack_by_call(at, member);
    }
  }

  static const FieldLoader field_loader;
};

template <class Member>
constinit const FieldLoader InPlace<Member>::field_loader{&LoaderOf<Member>::loader,
                                                          reset_of<Member>()};

/// The same for a field that is const, which can only be written.
template <class Member>
struct InPlace<const Member> {
  template <bool InFlatStruct>
  static void unpack(Unpacker& /*at*/, const Member& /*member*/) {}

  static void reset(void* /*member*/, void* /*its_default*/, const Loader& /*loader*/) {
    static_assert(never<Member>,
                  "A const member cannot be loaded. Take away the const, or leave the member out "
                  "of the description.");
  }
  static constexpr FieldLoader field_loader{nullptr, &reset};
};

template <class T, std::size_t Index>
using AccessAt = decltype(item_at<Index>(description_of<T>.fields).access);

template <class Access>
inline constexpr bool is_bit_field = false;
template <class Touch>
inline constexpr bool is_bit_field<BitFieldAccess<Touch>> = true;

/// One field. `get(const T&)` converts to a `const Member&` until the end of the expression, and
/// `Handling` unpacks and loads what `target(T&)` gives.
template <class T, std::size_t Index, class Access = AccessAt<T, Index>>
struct FieldOf {
  static constexpr Access access() { return item_at<Index>(description_of<T>.fields).access; }
  using Got = decltype(access().get(std::declval<const T&>()));
  using Member = std::remove_cvref_t<Got>;

  static constexpr bool is_direct = Access::is_direct;
  static constexpr bool is_data_member = requires { access().member; };
  /// In a packed struct. Such a member is only ever used through a copy.
  static constexpr bool is_misaligned =
      is_direct && alignof(T) < alignof(Member) && (is_data_member || Number<Member>);
  static constexpr bool is_in_place = is_direct && !is_misaligned;
  static constexpr bool is_usual = false;

  using Handling = std::conditional_t<is_in_place, InPlace<Member>, FieldOf>;

  // A getter's size is only trusted where it cannot differ between two calls.
  static constexpr Traits traits = [] {
    Traits own = traits_of<Member>;
    const bool is_member = is_direct || is_bit_field<Access>;
    own.packable = own.packable && (is_member || Mapping<Member>::fixed_size != 0);
    own.unpackable = own.unpackable && is_direct;
    own.nested = own.nested && is_direct;
    own.plain = own.plain && is_direct;
    own.shows_address = own.shows_address || !is_member;
    return own;
  }();

  /// Of a direct member. It forms no reference to a data member, which may be misaligned.
  template <class Object>
  HITCHLESS_INLINE static auto* address_in(Object& object) {
    if constexpr (is_misaligned && is_data_member) {
      return &(object.*access().member);
    } else {
      return std::addressof(access().get(object));
    }
  }

  HITCHLESS_INLINE static decltype(auto) get(const T& object) {
    if constexpr (is_misaligned ||
                  (!std::is_reference_v<Got> && sizeof(Member) > max_size_on_stack_to_save)) {
      return Copy(object);
    } else {
      return access().get(object);
    }
  }

  HITCHLESS_INLINE static auto& target(T& object) {
    if constexpr (is_in_place) {
      return access().get(object);
    } else {
      return object;
    }
  }

  /// What its loader and its saver take.
  static const void* locate(const T& object) {
    if constexpr (is_in_place) {
      return address_in(object);
    } else {
      return std::addressof(object);
    }
  }

  template <bool InFlatStruct>
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& object) {
    Scratch<Member> value;
    Mapping<Member>::unpack(at, copy_out(object, value));
    copy_in(object, *value);
  }

  static const FieldLoader field_loader;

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
      return room.emplace([&]() -> decltype(auto) { return access().get(object); });
    }
  }

  /// False, with the object as it was, if a bit-field is too narrow for the value.
  HITCHLESS_INLINE static bool copy_in(T& object, Member& value) {
    if constexpr (is_misaligned) {
      copy_unaligned(address_in(object), &value, sizeof(Member));
    } else if constexpr (is_bit_field<Access>) {
      const Member before = access().get(object);
      access().set(object, value);
      if (access().get(object) != value) {
        access().set(object, before);
        return false;
      }
    } else {
      access().set(object, std::move(value));
    }
    return true;
  }

  static bool load(const Place& in, void* object, const Defaults* of_whole,
                   const Loader& /*self*/) {
    T& owner = *static_cast<T*>(object);
    Scratch<Member> value;
    Scratch<Member> its_default;
    const auto find = [&]() -> Member* {
      const auto* fresh = static_cast<const T*>(of_whole->find());
      if (fresh == nullptr) return nullptr;
      return std::addressof(its_default ? *its_default : copy_out(*fresh, its_default));
    };
    const Defaults own(find);
    return load_unreported(in, copy_out(owner, value), of_whole != nullptr ? &own : nullptr) &&
           copy_in(owner, *value);
  }

  HITCHLESS_COLD static void reset(void* object, void* fresh, const Loader& /*loader*/) {
    Scratch<Member> value;
    copy_in(*static_cast<T*>(object), copy_out(*static_cast<const T*>(fresh), value));
  }

  static constexpr Loader make_loader() {
    Loader made{.type = &DefinitionOf<Member>::type, .load = &load, .takes_optionals = true};
    if constexpr (traits.has_unpack()) {
      made.unpack = &unpack_erased<T, Unpacking>;
      made.builtin_id = builtin_id<Member>;
      made.unpackable = traits.unpackable;
    }
    return made;
  }
  struct Unpacking {
    HITCHLESS_INLINE static void unpack(Unpacker& at, T& object) {
      FieldOf::unpack<true>(at, object);
    }
  };
  static const Loader loader;
};

template <class T, std::size_t Index, class Access>
constinit const Loader FieldOf<T, Index, Access>::loader = make_loader();
template <class T, std::size_t Index, class Access>
constinit const FieldLoader FieldOf<T, Index, Access>::field_loader{&loader, &reset};

/// The usual field, for which as little as possible is compiled: an aligned data member.
template <class T, std::size_t Index, class Owner, class Declared>
  requires(alignof(T) >= alignof(Declared) && std::is_convertible_v<T*, Owner*>)
struct FieldOf<T, Index, MemberAccess<Owner, Declared>> {
  using Member = std::remove_cv_t<Declared>;
  using Handling = InPlace<Declared>;
  static constexpr bool is_in_place = true;
  static constexpr bool is_usual = true;
  static constexpr Traits traits = traits_of<Member>;
  static constexpr Declared Owner::* member =
      item_at<Index>(description_of<T>.fields).access.member;

  HITCHLESS_INLINE static const Member& get(const T& object) { return object.*member; }
  HITCHLESS_INLINE static Declared& target(T& object) { return object.*member; }
  HITCHLESS_INLINE static const void* address_in(const T& object) {
    return std::addressof(object.*member);
  }
  static const void* locate(const T& object) { return std::addressof(object.*member); }
};

/// A member that `check_base` refuses.
template <class T, std::size_t Index, class Owner, class Declared>
  requires(!std::is_convertible_v<T*, Owner*>)
struct FieldOf<T, Index, MemberAccess<Owner, Declared>> {
  using Member = int;
  using Handling = InPlace<int>;
  static constexpr bool is_in_place = false;
  static constexpr bool is_usual = false;
  static constexpr Traits traits{};

  static int get(const T& /*object*/) { return 0; }
  static const void* locate(const T& object) { return std::addressof(object); }
  static int& target(T& /*object*/) { std::abort(); }
};

struct KeysOfField {
  KeyId own;
  std::span<const KeyId> former;
};

/// The indices of the fields in the order of their keys, and their former keys.
template <std::size_t Count, std::size_t FormerCount>
struct KeyIndex {
  std::array<std::uint16_t, Count> by_key{};
  std::array<FieldKey, FormerCount> former_keys{};
  bool are_distinct = true;

  constexpr explicit KeyIndex(std::initializer_list<KeysOfField> fields) {
    // A C array, since each call costs time in a constant expression.
    FieldKey sorted[Count + FormerCount]{};  // NOLINT(*-avoid-c-arrays)
    std::size_t size = 0;
    const auto insert = [&](FieldKey key) {
      std::size_t at = size++;
      for (; at != 0 && sorted[at - 1].value >= key.value; --at) {
        if (sorted[at - 1].value == key.value) {
          are_distinct = are_distinct && sorted[at - 1].is_number != key.is_number;
          if (!sorted[at - 1].is_number) break;
        }
        sorted[at] = sorted[at - 1];
      }
      sorted[at] = key;
    };
    std::uint16_t index = 0;
    for (const KeysOfField& field : fields) {
      std::uint16_t rank = 0;
      insert({field.own.value, field.own.is_number, index, rank});
      for (const KeyId& former : field.former)
        insert({former.value, former.is_number, index, ++rank});
      ++index;
    }
    std::size_t own = 0;
    std::size_t former = 0;
    for (const FieldKey& key : sorted) {
      if (key.rank == 0) {
        by_key[own++] = key.field;
      } else {
        former_keys[former++] = key;
      }
    }
  }
};

}  // namespace hitchless::detail
