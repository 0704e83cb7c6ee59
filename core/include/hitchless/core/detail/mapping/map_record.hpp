// Described structs, pairs and tuples: the fields' values, packed one after another.
#pragma once

#include <hitchless/core/detail/mapping/map_formatter.hpp>
#include <hitchless/core/detail/mapping/record_fields.hpp>

namespace hitchless::detail {

/// Runs the migrations that the data has not had, oldest first, then the `after_load` steps.
template <class T>
void run_hooks(const Place& in, T& object) {
  if constexpr (decltype(description_of<T>.hooks)::size != 0) {
    read_scope<T>(in, [&](const auto& reader) {
      description_of<T>.hooks.apply([&](const auto&... hook) {
        const auto run = [&](std::uint32_t version) {
          ((hook.version == version ? static_cast<void>(hook.step(reader, object)) : void()), ...);
        };
        for (std::uint32_t done = in.data_version, next = 1; next != 0; done = next) {
          next = 0;
          ((next = hook.version > done && (next == 0 || hook.version < next) ? hook.version : next),
           ...);
          run(next);
        }
      });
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
    const auto need_version = [&](std::uint32_t version) {
      if (version > all.settled_version) all.settled_version = version;
    };
    for (const Traits& field : {At<Index>::traits()...}) {
      all.packable = all.packable && field.packable;
      all.unpackable = all.unpackable && field.unpackable;
      has_unpack = has_unpack && field.has_unpack();
      all.plain = all.plain && field.plain;
      all.counted_steps += field.counted_steps;
      need_version(field.settled_version);
    }
    description_of<T>.hooks.apply([&](const auto&... hook) {
      (need_version(hook.version), ...);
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
            .fields = fields};
  }

  template <class Memory>
  HITCHLESS_INLINE static bool in_stored_order(const T& object) {
    std::size_t offset = 0;
    const auto is_next = [&](const auto& member) HITCHLESS_INLINE_LAMBDA {
      return Memory::lies_at(&object, &member, std::exchange(offset, offset + sizeof member)) &&
             is_plain<Memory>(member);
    };
    return (is_next(At<Index>::get(object)) && ...);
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
    check_keys();
    if constexpr (traits_of<T>.packable) {
      // Only a value that is too large for a buffer comes here.
      (put_value_slowly<C, typename At<Index>::Member>(out, At<Index>::get(object)), ...);
    } else {
      nested<T>(out, [&] {
        (put_value<C, typename At<Index>::Member>(out, At<Index>::get(object)), ...);
      });
    }
  }

  HITCHLESS_INLINE static void unpack(Unpacker& at, T& object) {
    (At<Index>::Map::unpack(at, At<Index>::access.get(object)), ...);
  }
  static bool load(const Place& in, T& object) {
    check_keys();
    std::array<FieldState, sizeof...(Index)> states{};
    if (!load_in_order(in, object, states) && !load_record(in, plan(), &object, states))
      return false;
    if constexpr (std::is_default_constructible_v<T>) {
      if (in.options.missing == Missing::reset && ((states[Index] != FieldState::loaded) || ...)) {
        T fresh = T();
        ((states[Index] != FieldState::loaded ? At<Index>::take_from(fresh, object) : void()), ...);
      }
    }
    run_hooks(in, object);
    return true;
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
  static RecordPlan plan() {
    static constexpr std::array<FieldLoader, sizeof...(Index)> loaders{&At<Index>::load...};
    return {keys_of<T>, loaders, type_of<T>()};
  }

  // In a function, so that the class stays valid and this message is the only one.
  HITCHLESS_INLINE static void check_keys() {
    static_assert(
        keys_are_distinct<T>(),
        "Two fields of this type have one key. Give each its own name, id and former names.");
  }

  /// For a struct that cannot be unpacked whole: with its keys unchanged, none need be looked up.
  HITCHLESS_INLINE static bool load_in_order(const Place& in, T& object,
                                             std::span<FieldState> states) {
    if constexpr (!traits_of<T>.unpackable) {
      if (in.options.report == nullptr && same_keys(*in.index, *in.type, *type_of<T>())) {
        Place field = in;
        ((field.at = Index == 0 ? field.at : skip(*in.index, *field.type, field.at),
          field.type = in.type->fields[Index].type,
          states[Index] =
              At<Index>::load(field, &object) ? FieldState::loaded : FieldState::refused),
         ...);
        return true;
      }
    }
    return false;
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

/// A struct without fields is stored as an empty scope: every value takes at least a byte.
template <class T>
struct RecordMapping<T, std::index_sequence<>> : ScopeMapping {
  template <Cursor C>
  static void stream(Encoder& out, const T& /*object*/) {
    put_scope<C>(out, [](BasicWriter<C>& /*writer*/) {});
  }
  static bool load(const Place& in, T& object) {
    if (!load_record(in, {{}, {}, type_of<T>()}, &object, {})) return false;
    run_hooks(in, object);
    return true;
  }
};

template <class T>
struct Mapping<T, Family::described> : RecordMapping<T> {};

template <class T>
struct Mapping<T, Family::tuple> : RecordMapping<T> {};

}  // namespace hitchless::detail
