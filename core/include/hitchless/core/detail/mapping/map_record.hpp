// Described structs, pairs and tuples: the fields' values, packed one after another.
#pragma once

#include <hitchless/core/detail/mapping/map_formatter.hpp>
#include <hitchless/core/detail/mapping/record_fields.hpp>

namespace hitchless::detail {

/// Runs the migrations that the data has not had, oldest first, then the `after_load` steps.
template <class T>
void run_hooks(const Place& in, T& object) {
  const Type& type = *type_of<T>();
  if (!in.type->migrations.empty()) [[unlikely]] {
    if (const std::uint32_t version = unknown_migration(in, *in.type, type); version != 0)
      report_unknown_migration(in, version);
  }
  if constexpr (decltype(description_of<T>.hooks)::size != 0) {
    // A struct that was read from a list has no members to offer.
    const ReaderFor<T> reader(in.has_members() ? in : in.inner(nullptr, {}));
    description_of<T>.hooks.apply([&](const auto&... hook) {
      const auto run = [&](const auto& one, std::uint32_t version) {
        if (one.version == version &&
            (version == 0 || should_run(in, type, {version, one.owner}))) {
          static_cast<void>(one.step(reader, object));
        }
      };
      for (std::uint32_t done = 0, next = 1; next != 0; done = next) {
        next = 0;
        ((next = hook.version > done && (next == 0 || hook.version < next) ? hook.version : next),
         ...);
        (run(hook, next), ...);
      }
    });
  }
}

template <class T, class Indices = std::make_index_sequence<field_count<T>>>
struct RecordMapping;

template <class T, std::size_t... Index>
struct RecordMapping<T, std::index_sequence<Index...>> {
  template <std::size_t I>
  using At = FieldOf<T, I>;

  static constexpr std::uint32_t fixed_size =
      ((At<Index>::Map::fixed_size != 0) && ...) ? (0 + ... + At<Index>::Map::fixed_size) : 0;

  static constexpr Traits traits() {
    Traits all{true, true, std::is_trivially_copyable_v<T> && sizeof(T) == fixed_size};
    bool has_unpack = true;
    for (const Traits& field : {At<Index>::traits()...}) {
      all.packable = all.packable && field.packable;
      all.unpackable = all.unpackable && field.unpackable;
      has_unpack = has_unpack && field.has_unpack();
      all.plain = all.plain && field.plain;
      all.counted_steps += field.counted_steps;
      all.shows_address = all.shows_address || field.shows_address;
    }
    description_of<T>.hooks.apply([&](const auto&... hook) {
      all.shows_address = all.shows_address || sizeof...(hook) != 0;
      has_unpack = has_unpack && ((hook.version != 0) && ...);
    });
    if (all.counted_steps > max_counted_steps) all.packable = all.unpackable = false;
    all.unpackable = all.unpackable && has_unpack;
    all.nested = has_unpack && !all.unpackable;
    return all;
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
            .lists_migrations = true};
  }

  template <class Memory>
  HITCHLESS_INLINE static bool in_stored_order(const T& object) {
    std::size_t offset = 0;
    return ((Memory::lies_at(&object, At<Index>::address_in(object),
                             std::exchange(offset, offset + sizeof(typename At<Index>::Member))) &&
             is_plain<Memory, typename At<Index>::Member>(At<Index>::get(object))) &&
            ...);
  }

  HITCHLESS_INLINE static std::uint64_t size(const T& object) {
    return (field_size<Index>(object) + ...);
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& object) {
    if constexpr (C::copies_objects && traits_of<T>.plain) {
      if (in_stored_order<C>(object)) return out.put_object(object);
    }
    (At<Index>::Map::pack(out, At<Index>::get(object)), ...);
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& object) {
    check_description();
    if constexpr (traits_of<T>.packable) {
      // Only a value that is too large for a buffer comes here.
      (put_value_slowly<C, typename At<Index>::Member>(out, At<Index>::get(object)), ...);
    } else {
      nested<T>(out, [&] {
        ((At<Index>::traits().packable ? void() : out.at_member(Index),
          put_value<C, typename At<Index>::Member>(out, At<Index>::get(object))),
         ...);
      });
    }
  }

  HITCHLESS_INLINE static void unpack(Unpacker& at, T& object) {
    if constexpr (fixed_size != 0) {
      // In the safe backend this one check lets the compiler settle those of all the fields.
      Unpacker own(at.take_bytes(fixed_size), 0);
      (At<Index>::unpack(own, object), ...);
    } else {
      (At<Index>::unpack(at, object), ...);
    }
  }
  static bool load(const Place& in, T& object, const Defaults* enclosing = nullptr) {
    check_description();
    const bool accepted = in.options.missing == Missing::reset
                              ? load_and_reset(in, object, enclosing)
                              : load_fields(in, object, nullptr);
    if (accepted) run_hooks(in, object);
    return accepted;
  }

  /// Whether it may load from a value that is no record or scope.
  static bool takes_more_than_members(const Place& in) {
    return base_field() != SIZE_MAX || (description_of<T>.role != Role::none && in.has_elements());
  }

  /// Only for a struct without hooks: it has none to run, and a fresh one has nothing to reset.
  static bool translate(const Place& array, RecordTranslation& translation)
    requires(decltype(description_of<T>.hooks)::size == 0)
  {
    static constexpr std::array<FieldUnpacker, sizeof...(Index)> unpackers{
        At<Index>::unpacker()...};
    return translation.prepare(array, plan(), unpackers);
  }

 private:
  static constexpr std::size_t base_field() {
    return (std::min)({(is_base_access<typename At<Index>::Access> ? Index : SIZE_MAX)...});
  }
  static RecordPlan plan() {
    static constexpr std::array<FieldLoader, sizeof...(Index)> loaders{&At<Index>::load...};
    constexpr bool is_ordered = (At<Index>::traits().shows_address || ...);
    return {keys_of<T>, loaders, type_of<T>(), base_field(), is_ordered};
  }

  // In a function, so that the class stays valid and this message is the only one.
  HITCHLESS_INLINE static void check_description() {
    static_assert(
        keys_are_distinct<T>(),
        "Two fields of this type have one key. Give each its own name, id and former names.");
    check_bases<T, typename At<Index>::Access...>();
  }

  HITCHLESS_NO_FRAME static bool load_fields(const Place& in, T& object, const Defaults* defaults) {
    // For a struct that cannot be unpacked whole: with its keys unchanged, none need be looked up.
    if constexpr (!traits_of<T>.unpackable) {
      if (in.options.report == nullptr && same_keys(*in.index, *in.type, *type_of<T>())) {
        Place field = in;
        field.is_intensity = is_color(*in.type, *type_of<T>());
        ((field.at = Index == 0 ? field.at : skip(*in.index, *field.type, field.at),
          field.type = View<const Field>(in.type->fields)[Index].type,
          At<Index>::load(field, &object, defaults)),
         ...);
        return true;
      }
    }
    std::array<FieldSource, sizeof...(Index)> sources;
    return load_record(in, plan(), &object, sources, defaults);
  }

  HITCHLESS_NOINLINE static bool load_and_reset(const Place& in, T& object,
                                                const Defaults* enclosing) {
    Scratch<T> fresh;
    const auto find = [&]() -> void* {
      void* found = enclosing != nullptr ? enclosing->find() : nullptr;
      if constexpr (std::is_default_constructible_v<T>) {
        if (found == nullptr) found = std::addressof(fresh ? *fresh : fresh.emplace());
      }
      return found;
    };
    const Defaults defaults(find);
    return load_fields(in, object, &defaults);
  }

  template <std::size_t I>
  HITCHLESS_INLINE static std::uint64_t field_size(const T& object) {
    if constexpr (At<I>::Map::fixed_size != 0) {
      return At<I>::Map::fixed_size;
    } else {
      return At<I>::Map::size(At<I>::get(object));
    }
  }
};

template <class T, std::size_t... Index>
constinit const std::array<Field, sizeof...(Index)>
    RecordMapping<T, std::index_sequence<Index...>>::fields = make_fields();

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
    check_bases<T>();
    put_scope<C>(out, [](BasicWriter<C>& /*writer*/) {});
  }
  static bool takes_more_than_members(const Place& /*in*/) { return false; }
  static bool load(const Place& in, T& object) {
    check_bases<T>();
    if (!load_record(in, {{}, {}, type_of<T>()}, &object, {}, nullptr)) return false;
    run_hooks(in, object);
    return true;
  }
};

template <class T>
struct Mapping<T, Family::described> : RecordMapping<T> {};

template <class T>
struct Mapping<T, Family::tuple> : RecordMapping<T> {};

}  // namespace hitchless::detail
