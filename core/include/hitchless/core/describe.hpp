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
#include <hitchless/core/detail/describe/pack.hpp>
#include <hitchless/core/detail/mapping/families.hpp>
#include <hitchless/core/key.hpp>
#include <hitchless/core/kind.hpp>

namespace hitchless {

namespace detail {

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

/// `touch(&object)` gives the bit-field's value, and `touch(&object, value)` sets it.
template <class Touch>
struct BitFieldAccess {
  static constexpr bool is_direct = false;
  Touch touch;

  template <class T>
  HITCHLESS_INLINE constexpr auto get(const T& object) const {
    return touch(std::addressof(object));
  }
  template <class T, class Stored>
  HITCHLESS_INLINE constexpr void set(T& object, Stored value) const {
    touch(std::addressof(object), value);
  }
};

/// Stands in for a field that has had its compile error, so that no others follow from it.
struct BrokenAccess {
  static constexpr bool is_direct = false;

  template <class T>
  [[nodiscard]] constexpr int get(const T& /*object*/) const {
    return 0;
  }
  template <class T>
  constexpr void set(T& /*object*/, int /*value*/) const {}
};

template <class Access, std::size_t FormerCount = 0>
struct FieldSpec {
  Access access;
  std::string_view name;
  KeyId key;
  std::array<KeyId, FormerCount> former{};
  /// 0 for a struct's own. For a base's, it stands for the description and the place in it.
  std::uint64_t origin = 0;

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
  /// As in `FieldSpec`.
  std::uint64_t origin = 0;
};

template <class Fields, class Hooks>
struct Description {
  std::string_view name;
  Fields fields;
  Hooks hooks;
  Role role = Role::none;
  /// Some of the items come from `base<Base>()`.
  bool has_bases = false;

  /// Tells tools what the struct stands for, and lets it load from an array of its fields.
  [[nodiscard]] constexpr Description as(Role new_role) const {
    return {name, fields, hooks, new_role, has_bases};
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
    return Description<PackWith<Item>, PackWith<>>{{}, make_pack(item), {}};
  } else {
    return item;
  }
}

template <class Fields, class Hooks>
constexpr Description<Fields, Hooks> make_description(std::string_view name, Fields fields,
                                                      Hooks hooks) {
  return {name, fields, hooks};
}

template <class... Fields>
constexpr Description<PackWith<Fields...>, PackWith<>> describe_fields(std::string_view name,
                                                                       Fields... fields) {
  return {name, {{fields}...}, {}};
}

/// Marks the items that are the own of the description `name`.
template <class Items>
constexpr Items with_origins(const Items& items, std::string_view name) {
  std::uint64_t origin = Xxh64::of(name);
  return items.apply([&](auto... item) {
    HITCHLESS_DETAIL_IN_TURN(item.origin = item.origin != 0 ? item.origin : ++origin);
    return Items{{item}...};
  });
}

template <class... Parts>
constexpr auto join_descriptions(std::string_view name, const Parts&... parts) {
  const auto hooks = join_packs(parts.hooks...).apply([&](auto... hook) {
    // Those of a base have their owner already.
    ((hook.owner = hook.owner != 0 ? hook.owner : static_cast<std::uint32_t>(Xxh64::of(name))),
     ...);
    return make_pack(hook...);
  });
  auto joined = make_description(name, join_packs(parts.fields...), hooks);
  joined.has_bases = any_true({parts.has_bases...});
  return joined;
}

}  // namespace detail

/// A data member, stored under `name`. Add `.id(number)` or `.formerly("old_name")`.
template <class Owner, class Member>
  requires std::is_object_v<Member>
constexpr detail::FieldSpec<detail::MemberAccess<Owner, Member>> field(std::string_view name,
                                                                       Member Owner::* member) {
  return {{member}, name, {detail::Xxh64::of(name), false}};
}

/// A bit-field, by `HITCHLESS_BITS(Type, member)`.
template <class Touch>
constexpr detail::FieldSpec<detail::BitFieldAccess<Touch>> field(
    std::string_view name, detail::BitFieldAccess<Touch> bits) {
  return {bits, name, {detail::Xxh64::of(name), false}};
}

/// Anything else is a mistake.
template <class Other>
constexpr auto field(std::string_view name, Other /*member*/) {
  static_assert(std::same_as<Other, detail::BrokenAccess>,
                "A field must be a data member that is not static. For a getter and a setter, "
                "describe the type with property(name, getter, setter).");
  return detail::FieldSpec<detail::BrokenAccess>{{}, name, {detail::Xxh64::of(name), false}};
}

/// A value behind a getter and a setter: member functions, or callables that take the object first.
template <std::copy_constructible Getter, std::copy_constructible Setter>
constexpr detail::FieldSpec<detail::PropertyAccess<Getter, Setter>> property(std::string_view name,
                                                                             Getter getter,
                                                                             Setter setter) {
  return {{getter, setter}, name, {detail::Xxh64::of(name), false}};
}

/// The fields and steps of a described base class, stored as if they were the struct's own. Those
/// of a virtual base that several bases share are stored once.
template <class Base>
  requires std::is_class_v<Base>
constexpr detail::DescriptionItem auto base() {
  if constexpr (detail::HasDescription<Base>) {
    const auto own = hitchless_describe(TypeTag<Base>{});
    return decltype(own){own.name, detail::with_origins(own.fields, own.name),
                         detail::with_origins(own.hooks, own.name), own.role, true};
  } else {
    static_assert(detail::never<Base>,
                  "base<Base>() needs the description of Base, above this one. Or store the base "
                  "as one field, with base<Base>(\"name\").");
    return detail::describe_fields({});
  }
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
template <class T, class... Items>
  requires std::is_class_v<T>
constexpr detail::DescriptionItem auto describe(std::string_view name,
                                                [[maybe_unused]] Items... items) {
  if constexpr (!detail::any_true({!detail::is_field<Items>...})) {
    return detail::describe_fields(name, items...);
  } else if constexpr (!detail::any_true({!detail::DescriptionItem<Items>...})) {
    return detail::join_descriptions(name, detail::as_description(items)...);
  } else {
    static_assert(detail::never<T>,
                  "describe takes a name, and then what field, property, base, migrate and "
                  "after_load return. List a member as field(\"name\", &Type::member).");
    return detail::describe_fields(name);
  }
}

}  // namespace hitchless
