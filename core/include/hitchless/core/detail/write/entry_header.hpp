#pragma once

#include <hitchless/core/detail/write/encoder.hpp>

namespace hitchless::detail {

/// The tag and key before a value of the type that `Definition` has. A built-in type has an `Id`.
template <class C, class Definition, std::uint16_t Id = 0>
struct EntryHeader {
  /// Whether `put` may write it, for an entry of this size in all.
  HITCHLESS_INLINE static bool fits(const Encoder& out, std::uint64_t size) {
    if (!out.entry_fits(size)) return false;
    if constexpr (Id == 0) {
      if (!out.types().is_cached(&Definition::type, cache_line_of<Definition>)) [[unlikely]]
        return false;
    }
    return true;
  }

  /// Whether the open row expects this entry next, and has room for its value.
  HITCHLESS_INLINE static bool is_expected(const Encoder& out, const Key& key, std::uint64_t size) {
    if (!out.fits_row(size) || out.slot().key != key.value()) [[unlikely]]
      return false;
    if constexpr (Id == 0) {
      return out.slot().types[key.is_number() ? 1 : 0] == &Definition::type;
    } else {
      return out.slot().tag == wire::tag_of(Id, key.is_number());
    }
  }

  HITCHLESS_INLINE static C put(Encoder& out, const Key& key) {
    std::uint16_t id = Id;
    if constexpr (Id == 0) id = out.types().cached_id(cache_line_of<Definition>);
    C cursor(out.bytes(), out.used());
    cursor.put_tag_and_key(wire::tag_of(id, key.is_number()), key.value());
    return cursor;
  }

  HITCHLESS_INLINE static void put_slowly(Encoder& out, KeyView key) {
    if constexpr (Id == 0) {
      out.put_entry_header(key, Definition::type, cache_line_of<Definition>);
    } else {
      out.put_entry_header(key, Definition::type);
    }
  }

  /// For a value that looks for room itself.
  HITCHLESS_INLINE static void put_alone(Encoder& out, const Key& key) {
    if (fits(out, wire::entry_header_size)) {
      const Encoder::Mark end = out.mark_after(wire::entry_header_size);
      put(out, key);
      out.advance_to(end);
    } else if (is_expected(out, key, wire::entry_header_size)) [[likely]] {
      out.take_slot();
    } else {
      put_slowly(out, view_of(key));
    }
  }
};

}  // namespace hitchless::detail
