// Describing a struct: which fields it saves, under which keys, and how old data catches up.
//
//   constexpr auto hitchless_describe(hitchless::TypeTag<Player>) {
//     using namespace hitchless;
//     return describe<Player>("Player", base<Actor>(), field("health",
//     &Player::hp).formerly("hp"));
//   }
//
// The function is found by its argument: put it in the type's namespace, in namespace hitchless,
// or inside the class as a friend, where it reaches private members.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/core/detail/mapping/families.hpp>
#include <hitchless/core/key.hpp>
#include <hitchless/core/kind.hpp>

namespace hitchless {

namespace detail {

// A pack is a tuple for descriptions, much cheaper to compile than std::tuple.
template <std::size_t Index, class Item>
struct PackLeaf {
  Item item;
};

template <class Indices, class... Items>
struct PackOf;

template <std::size_t... Index, class... Items>
struct PackOf<std::index_sequence<Index...>, Items...> : PackLeaf<Index, Items>... {
  static constexpr std::size_t size = sizeof...(Items);

  template <class Visit>
  constexpr auto apply(Visit visit) const {
    return visit(PackLeaf<Index, Items>::item...);
  }
};

template <class... Items>
constexpr auto make_pack(Items... items) {
  return PackOf<std::index_sequence_for<Items...>, Items...>{{items}...};
}

template <std::size_t Index, class Item>
constexpr const Item& item_at(const PackLeaf<Index, Item>& leaf) {
  return leaf.item;
}

template <class... First, class... Second>
constexpr auto operator+(const PackOf<First...>& first, const PackOf<Second...>& second) {
  return first.apply(
      [&](auto... a) { return second.apply([&](auto... b) { return make_pack(a..., b...); }); });
}

template <class Owner, class Member>
struct MemberAccess {
  static constexpr bool is_direct = true;
  Member Owner::* member;

  template <class T>
  HITCHLESS_INLINE constexpr auto& get(T& object) const {
    return object.*member;
  }
};

template <class Base>
struct BaseAccess {
  static constexpr bool is_direct = true;

  template <class T>
  HITCHLESS_INLINE constexpr auto& get(T& object) const {
    return static_cast<std::conditional_t<std::is_const_v<T>, const Base, Base>&>(object);
  }
};

template <class Getter, class Setter>
struct PropertyAccess {
  static constexpr bool is_direct = false;
  Getter getter;
  Setter setter;

  template <class T>
  HITCHLESS_INLINE constexpr decltype(auto) get(const T& object) const {
    if constexpr (std::is_member_function_pointer_v<Getter>) {
      return (object.*getter)();
    } else {
      return getter(object);
    }
  }
  template <class T, class Stored>
  HITCHLESS_INLINE constexpr void set(T& object, Stored&& value) const {
    if constexpr (std::is_member_function_pointer_v<Setter>) {
      (object.*setter)(std::forward<Stored>(value));
    } else {
      setter(object, std::forward<Stored>(value));
    }
  }
};

template <class Access, std::size_t FormerCount = 0>
struct FieldSpec {
  Access access;
  std::string_view name;
  KeyId key;
  std::array<KeyId, FormerCount> former{};

  /// Stores the field under a number, so that its name is free to change.
  [[nodiscard]] constexpr FieldSpec id(std::uint64_t number) const {
    return {access, name, {number, true}, former};
  }

  /// A key that the field had before. Where a save has several, the earliest listed wins.
  [[nodiscard]] constexpr auto formerly(const Key& old) const {
    FieldSpec<Access, FormerCount + 1> longer{access, name, key, {}};
    std::size_t count = 0;
    for (const KeyId& earlier : former) longer.former[count++] = earlier;
    longer.former[count] = id_of(old);
    return longer;
  }
};

template <class Step>
struct HookSpec {
  /// Runs for data of an earlier version; 0 runs always, last.
  std::uint32_t version = 0;
  Step step;
  /// As in `Migration`. 0 until a description takes the step.
  std::uint32_t owner = 0;
};

template <class Fields, class Hooks>
struct Description {
  std::string_view name;
  Fields fields;
  Hooks hooks;
  Role role = Role::none;

  /// Tells tools what the struct stands for, and lets it load from an array of its fields.
  [[nodiscard]] constexpr Description as(Role new_role) const {
    return {name, fields, hooks, new_role};
  }
};

template <class Item>
inline constexpr bool is_field = false;
template <class Access, std::size_t FormerCount>
inline constexpr bool is_field<FieldSpec<Access, FormerCount>> = true;

template <class Item>
concept DescriptionItem = is_field<Item> || requires(const Item& item) {
  item.fields;
  item.hooks;
};

template <class Item>
constexpr auto as_description(const Item& item) {
  if constexpr (is_field<Item>) {
    return Description<decltype(make_pack(item)), decltype(make_pack())>{{}, make_pack(item), {}};
  } else {
    return item;
  }
}

template <class Fields, class Hooks>
constexpr Description<Fields, Hooks> make_description(std::string_view name, Fields fields,
                                                      Hooks hooks) {
  return {name, fields, hooks};
}

}  // namespace detail

/// A data member, stored under `name`. Add `.id(number)` or `.formerly("old_name")`.
template <class Owner, class Member>
  requires std::is_object_v<Member>
constexpr detail::FieldSpec<detail::MemberAccess<Owner, Member>> field(std::string_view name,
                                                                       Member Owner::* member) {
  return {{member}, name, {detail::Xxh64::of(name), false}};
}

/// A value behind a getter and a setter: member functions, or callables that take the object first.
template <std::copy_constructible Getter, std::copy_constructible Setter>
constexpr detail::FieldSpec<detail::PropertyAccess<Getter, Setter>> property(std::string_view name,
                                                                             Getter getter,
                                                                             Setter setter) {
  return {{getter, setter}, name, {detail::Xxh64::of(name), false}};
}

/// The fields and steps of a described base class, stored as if they were the struct's own.
template <detail::Described Base>
constexpr detail::DescriptionItem auto base() {
  return hitchless_describe(TypeTag<Base>{});
}

/// A base class of any supported type, such as a container, stored as one field. That field also
/// takes data from when the whole class was saved as that container.
template <class Base>
  requires std::is_class_v<Base>
constexpr detail::FieldSpec<detail::BaseAccess<Base>> base(std::string_view name) {
  return {{}, name, {detail::Xxh64::of(name), false}};
}

/// `step(const Reader& in, T& object)` runs after the fields are read, on data that a build
/// without this step wrote. Data that does not record its steps counts as such if its data version
/// is below `data_version`. Steps run in the order of their versions.
template <std::copy_constructible Step>
constexpr detail::DescriptionItem auto migrate(std::uint32_t data_version, Step step) {
  return detail::make_description({}, detail::make_pack(),
                                  detail::make_pack(detail::HookSpec<Step>{data_version, step}));
}

/// `step(const Reader& in, T& object)` runs on every load, after the migrations. `in.contains`
/// tells which fields were present.
template <std::copy_constructible Step>
constexpr detail::DescriptionItem auto after_load(Step step) {
  return migrate(0, step);
}

/// Only what is listed is saved. `name` is shown by tools, and tells a variant's alternatives
/// apart.
template <class T, detail::DescriptionItem... Items>
  requires std::is_class_v<T>
constexpr detail::DescriptionItem auto describe(std::string_view name, Items... items) {
  if constexpr ((detail::is_field<Items> && ...)) {
    return detail::make_description(name, detail::make_pack(items...), detail::make_pack());
  } else {
    const auto hooks = (detail::as_description(items).hooks + ...).apply([&](auto... hook) {
      // Those of a base have their owner already.
      ((hook.owner =
            hook.owner != 0 ? hook.owner : static_cast<std::uint32_t>(detail::Xxh64::of(name))),
       ...);
      return detail::make_pack(hook...);
    });
    return detail::make_description(name, (detail::as_description(items).fields + ...), hooks);
  }
}

}  // namespace hitchless
