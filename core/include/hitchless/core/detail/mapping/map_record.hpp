// Described structs, pairs and tuples: the fields' values, packed one after another.
#pragma once

#include <hitchless/core/detail/mapping/map_formatter.hpp>
#include <hitchless/core/detail/mapping/record_fields.hpp>

#include <new>

namespace hitchless::detail {

/// Runs the migrations that the data has not had, oldest first, then the `after_load` steps.
template <HasHooks T>
void run_hooks(const Place& in, T& object) {
  const Type& type = *type_of<T>();
  // A struct that was read from a list has no members to offer.
  const ReaderFor<T> reader(in.has_members() ? in : in.inner(nullptr, {}));
  description_of<T>.hooks.apply([&](const auto&... hook) {
    const auto run = [&](const auto& one, std::uint32_t version) {
      if (one.version == version && (version == 0 || should_run(in, type, {version, one.owner})))
        static_cast<void>(one.step(reader, object));
    };
    for (std::uint32_t done = 0, next = 1; next != 0; done = next) {
      next = 0;
      ((next = hook.version > done && (next == 0 || hook.version < next) ? hook.version : next),
       ...);
      (run(hook, next), ...);
    }
  });
}

template <class T>
HITCHLESS_INLINE void check_container_base() {
  static_assert(!forgets_container_base<T>(),
                "This type derives from a container, whose elements its description "
                "leaves out. Describe it with base<Container>(\"name\"), or add "
                "HITCHLESS_WITHOUT_BASE(Type, Container) if that is meant.");
}

/// 0 if the size of any field varies.
constexpr std::uint32_t fixed_size_of_fields(std::initializer_list<std::uint32_t> sizes) {
  std::uint32_t total = 0;
  for (const std::uint32_t size : sizes) {
    if (size == 0) return 0;
    total += size;
  }
  return total;
}

/// `own` has what the struct itself allows, and its hooks.
constexpr Traits traits_with_fields(Traits own, std::initializer_list<Traits> fields) {
  Traits all = own;
  bool has_unpack = own.unpackable;
  for (const Traits& field : fields) {
    all.packable = all.packable && field.packable;
    all.unpackable = all.unpackable && field.unpackable;
    has_unpack = has_unpack && field.has_unpack();
    all.plain = all.plain && field.plain;
    all.counted_steps += field.counted_steps;
    all.shows_address = all.shows_address || field.shows_address;
  }
  if (all.counted_steps > max_counted_steps) all.packable = all.unpackable = false;
  all.nested = has_unpack && !all.unpackable;
  return all;
}

template <class T>
HITCHLESS_COLD void set_alive(void* room, bool is_alive) {
  if (!is_alive) {
    static_cast<T*>(room)->~T();
  } else if constexpr (ValueInitialised<T>) {
    ::new (room) T();
  } else {
    ::new (room) T(construct<T>());
  }
}

/// For a table that serves both writing and reading. Nothing writes to a const member.
HITCHLESS_INLINE void* without_const(const void* address) noexcept {
  return const_cast<void*>(address);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

template <class T, class Indices = std::make_index_sequence<field_count<T>>>
struct RecordMapping;

template <class T, std::size_t... Index>
struct RecordMapping<T, std::index_sequence<Index...>> {
  template <std::size_t I>
  using At = FieldOf<T, I>;

  static constexpr std::uint32_t fixed_size =
      fixed_size_of_fields({Mapping<typename At<Index>::Member>::fixed_size...});

  static constexpr Traits traits() {
    Traits own{true, true, std::is_trivially_copyable_v<T> && sizeof(T) == fixed_size};
    if constexpr (HasHooks<T>) {
      own.shows_address = true;
      own.unpackable = migrations_of<T>.size() == decltype(description_of<T>.hooks)::size;
    }
    return traits_with_fields(own, {At<Index>::traits...});
  }

  static constexpr std::array<Field, sizeof...(Index)> make_fields() {
    return {Field{item_at<Index>(description_of<T>.fields).key,
                  item_at<Index>(description_of<T>.fields).name,
                  &DefinitionOf<typename At<Index>::Member>::type}...};
  }
  static const std::array<Field, sizeof...(Index)> fields;

  static constexpr Type definition() {
    return {.kind = Kind::record,
            .fixed_size = fixed_size,
            .role = description_of<T>.role,
            .name = description_of<T>.name,
            .fields = fields,
            .migrations = migrations_of<T>,
            .lists_migrations = true,
            .by_key = sorted.by_key};
  }

  template <class Memory>
  HITCHLESS_INLINE static bool in_stored_order(const T& object) {
    std::size_t offset = 0;
    bool in_order = true;
    HITCHLESS_DETAIL_IN_TURN(
        in_order =
            in_order &&
            Memory::lies_at(&object, At<Index>::address_in(object),
                            std::exchange(offset, offset + sizeof(typename At<Index>::Member))) &&
            is_plain<Memory, typename At<Index>::Member>(At<Index>::get(object)));
    return in_order;
  }

  HITCHLESS_INLINE static std::uint64_t size(const T& object) {
    std::uint64_t total = 0;
    HITCHLESS_DETAIL_IN_TURN(total +=
                             Mapping<typename At<Index>::Member>::fixed_size != 0
                                 ? Mapping<typename At<Index>::Member>::fixed_size
                                 : packed_size<typename At<Index>::Member>(At<Index>::get(object)));
    return total;
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& object) {
    if constexpr (C::copies_objects && traits_of<T>.plain) {
      if (in_stored_order<C>(object)) return out.put_object(object);
    }
    HITCHLESS_DETAIL_IN_TURN(
        Mapping<typename At<Index>::Member>::pack(out, At<Index>::get(object)));
  }
  template <Cursor C>
  HITCHLESS_INLINE static void stream(Encoder& out, const T& object) {
    check_description();
    // The reader does not count flat values as a level.
    constexpr bool is_level = !traits().packable;
    if (is_level && !out.enter()) return;
    if constexpr (traits_of<T>.packable && fixed_size != 0) {
      // Only a value that is too large for a buffer comes here.
      HITCHLESS_DETAIL_IN_TURN(
          put_value_slowly<C, typename At<Index>::Member>(out, At<Index>::get(object)));
    } else {
      HITCHLESS_DETAIL_IN_TURN(
          At<Index>::traits.packable ? void() : out.at_member(Index),
          put_value<C, typename At<Index>::Member>(out, At<Index>::get(object)));
    }
    if (is_level) out.leave();
  }

  template <std::same_as<Unpacker> From>
  HITCHLESS_INLINE static void unpack(From& at, T& object) {
    if constexpr (From::copies_objects && traits_of<T>.plain) {
      if (in_stored_order<From>(object)) return at.take_objects(std::addressof(object), 1);
    }
    if constexpr (fixed_size != 0) {
      // In the safe backend this one check lets the compiler settle those of all the fields.
      Unpacker own(at.take_bytes(fixed_size), 0);
      HITCHLESS_DETAIL_IN_TURN(
          At<Index>::Handling::template unpack<true>(own, At<Index>::target(object)));
    } else {
      HITCHLESS_DETAIL_IN_TURN(At<Index>::Handling::template unpack<traits_of<T>.unpackable>(
          at, At<Index>::target(object)));
    }
  }
  static bool load(const Place& in, T& object, const Defaults* enclosing = nullptr) {
    return load_and_run_hooks(in, std::addressof(object), enclosing, {});
  }

  static constexpr Loader make_loader() {
    if constexpr (traits().has_unpack()) {
      return make_loader_with(&unpack_erased<T, RecordMapping>);
    } else {
      return make_loader_with(nullptr);
    }
  }
  /// Each `User` has a copy of its own. Through a type that holds itself, g++ comes to need this
  /// for one loader while it is compiling it for another.
  template <class User = void>
  static constexpr Loader make_loader_with(Unpack unpack_whole) {
    Loader loader{.type = &DefinitionOf<T>::type,
                  .unpack = unpack_whole,
                  .load = &load_by_plan<sizeof...(Index)>,
                  .plan = &plan,
                  .object_size = sizeof(T),
                  .unpackable = traits().unpackable,
                  .takes_rows = family_of<T>() != Family::tuple};
    if constexpr (HasHooks<T>) loader.load = &load_and_run_hooks;
    return loader;
  }

  /// As in `RecordPlan`.
  static void locate(void* object, std::span<void*> addresses) {
    check_description();
    const T& whole = *static_cast<T*>(object);
    if constexpr (any_true({!At<Index>::is_usual...})) {
      HITCHLESS_DETAIL_IN_TURN(addresses[Index] = without_const(At<Index>::locate(whole)));
    } else {
      // Without a function for each field.
      HITCHLESS_DETAIL_IN_TURN(addresses[Index] =
                                   without_const(HITCHLESS_ADDRESS_OF(whole.*At<Index>::member)));
    }
  }

  static constexpr bool has_fields = true;
  static constexpr std::size_t base_field = first_true({is_base_access<AccessAt<T, Index>>...});
  static constexpr bool has_base_field = base_field != sizeof...(Index);

 private:
  static constexpr KeyIndex<
      sizeof...(Index),
      sum_of({decltype(item_at<Index>(description_of<T>.fields).former)().size()...})>
      sorted{{KeysOfField{item_at<Index>(description_of<T>.fields).key,
                          item_at<Index>(description_of<T>.fields).former}...}};
  static const std::array<const FieldLoader*, sizeof...(Index)> field_loaders;
  static const RecordPlan plan;

  static constexpr RecordPlan make_plan() {
    RecordPlan made{.type = &DefinitionOf<T>::type,
                    .former_keys = sorted.former_keys,
                    .fields = field_loaders,
                    .locate = &locate,
                    .size = sizeof(T),
                    .alignment = alignof(T),
                    .base_field = base_field,
                    .is_ordered = any_true({At<Index>::traits.shows_address...}),
                    .has_hooks = HasHooks<T>};
    if constexpr (Constructible<T>) made.set_alive = &set_alive<T>;
    return made;
  }

  static bool load_and_run_hooks(const Place& in, void* object, const Defaults* enclosing,
                                 const Loader& /*self*/) {
    if (!load_by_plan<sizeof...(Index)>(in, object, enclosing, {.plan = &plan})) return false;
    if constexpr (HasHooks<T>) run_hooks(in, *static_cast<T*>(object));
    return true;
  }

  // In a function, so that the class stays valid and each message is the only one.
  HITCHLESS_INLINE static void check_description() {
    static_assert(
        sorted.are_distinct,
        "Two fields of this type have one key. Give each its own name, id and former names.");
    check_container_base<T>();
    HITCHLESS_DETAIL_IN_TURN(base_check<T, AccessAt<T, Index>>);
  }
};

template <class T, std::size_t... Index>
constinit const std::array<Field, sizeof...(Index)>
    RecordMapping<T, std::index_sequence<Index...>>::fields = make_fields();

template <class T, std::size_t... Index>
constinit const std::array<const FieldLoader*, sizeof...(Index)>
    RecordMapping<T, std::index_sequence<Index...>>::field_loaders{
        &FieldOf<T, Index>::Handling::field_loader...};

template <class T, std::size_t... Index>
constinit const RecordPlan RecordMapping<T, std::index_sequence<Index...>>::plan = make_plan();

/// A scope that needs a definition, to remember the struct's migrations.
template <class T>
struct ScopeWithHistory {
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return ScopeMapping::traits(); }
  static constexpr Type definition() {
    return {.kind = Kind::scope, .name = description_of<T>.name, .migrations = migrations_of<T>};
  }
};

/// A struct without fields is stored as an empty scope: every value takes at least a byte.
template <class T>
struct RecordMapping<T, std::index_sequence<>>
    : std::conditional_t<migrations_of<T>.empty(), ScopeMapping, ScopeWithHistory<T>> {
  template <Cursor C>
  static void stream(Encoder& out, const T& /*object*/) {
    check_container_base<T>();
    put_scope<C>(out, [](BasicWriter<C>& /*writer*/) {});
  }
  static bool load(const Place& in, T& object) {
    check_container_base<T>();
    if (!load_record(in, {.type = type_of<T>()}, &object, nullptr, {}, {})) return false;
    if constexpr (HasHooks<T>) run_hooks(in, object);
    return true;
  }
  static constexpr Loader make_loader() {
    return {.type = &DefinitionOf<T>::type, .load = &load_mapped<T>, .object_size = sizeof(T)};
  }
  static constexpr bool has_fields = false;
  static constexpr bool has_base_field = false;
};

template <class T>
struct Mapping<T, Family::described> : RecordMapping<T> {};

template <class T>
struct Mapping<T, Family::tuple> : RecordMapping<T> {};

}  // namespace hitchless::detail
