// Structs whose description is in one source file, behind HITCHLESS_DECLARE.
#pragma once

#include <hitchless/core/declare.hpp>
#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/mapping/map_record.hpp>

namespace hitchless::detail {

/// What every source file sees. Only at run time does the stored type say whether it can be
/// unpacked.
template <class T>
struct Mapping<T, Family::declared> {
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return {.shows_address = true, .nested = true}; }

  template <Cursor C>
  HITCHLESS_INLINE static void stream(Encoder& out, const T& value) {
    Declaration<T>::put(out, std::addressof(value));
  }
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& value) {
    const Loader& loader = Declaration<T>::loader;
    at = loader.unpack(at, std::addressof(value), loader);
  }
  static bool load(const Place& in, T& value, const Defaults* defaults = nullptr) {
    const Loader& loader = Declaration<T>::loader;
    return loader.load(in, std::addressof(value), defaults, loader);
  }
};

/// What HITCHLESS_DEFINE compiles.
template <class T>
struct DefinedHere {
  static constexpr Type definition() { return {}; }
  static constexpr Loader make_loader() { return {}; }
  static bool could_load(const Place& /*in*/) { return false; }
  static void put(Encoder& /*out*/, const void* /*object*/) {
    static_assert(never<T>,
                  "HITCHLESS_DEFINE needs a description with at least one field above it, such as "
                  "HITCHLESS_FIELDS(Type, members...).");
  }
};

template <HasDescription T>
  requires(field_count<T> != 0)
struct DefinedHere<T> : RecordMapping<T> {
  using Map = RecordMapping<T>;

  static constexpr Type definition() {
    Type type = Map::definition();
    // As in `Mapping`, and so in the types that hold this one.
    type.fixed_size = 0;
    type.elements_need_load = !Map::traits().has_unpack();
    return type;
  }
  static bool could_load(const Place& in) {
    return could_load_record < Map::has_base_field, description_of<T>.role != Role::none > (in);
  }
  static void put(Encoder& out, const void* object) {
    Map::template stream<Backend::Cursor>(out, *static_cast<const T*>(object));
  }
};

}  // namespace hitchless::detail
