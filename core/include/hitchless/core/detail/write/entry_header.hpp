#pragma once

#include <hitchless/core/detail/write/encoder.hpp>

namespace hitchless::detail {

/// The tag and key before a value of the type that `Definition` has. A built-in type has an `Id`.
template <class C, class Definition, std::uint16_t Id = 0>
struct EntryHeader {
  /// Whether `put` may write it, for a value of this size. Only ask outside a row.
  HITCHLESS_INLINE static bool fits(const Encoder& out, Encoder::EntryRoom room,
                                    std::uint64_t size) {
    if (!has_id(out)) [[unlikely]]
      return false;
    if (!room.fits(wire::entry_header_size + size)) [[unlikely]]
      return false;
    return true;
  }

  /// Whether the open row expects this entry next, and has room for a value of this size.
  HITCHLESS_INLINE static bool is_expected(const Encoder& out, KeyId key, Encoder::EntryRoom room,
                                           std::uint64_t size) {
    const TableSlot& slot = *out.slot();
    if (slot.key != key.value) [[unlikely]]
      return false;
    if (Id == 0 ? slot.types[key.is_number ? 1 : 0] != &Definition::type
                : slot.tag != wire::tag_of(Id, key.is_number)) [[unlikely]]
      return false;
    if (!room.fits(size)) [[unlikely]]
      return false;
    return true;
  }

  HITCHLESS_INLINE static C put(Encoder& out, KeyId key) {
    C cursor(out.bytes(), out.used());
    cursor.put_tag_and_key(tag_of(out, key.is_number), key.value);
    return cursor;
  }

  /// For a value that looks for room itself. `fixed_size` is 0 if its size varies.
  HITCHLESS_INLINE static void put_alone(Encoder& out, const Key& key,
                                         std::uint32_t fixed_size = 0) {
    const KeyId id = id_of(key);
    const Encoder::EntryRoom room = out.entry_room();
    if (out.slot() != nullptr) {
      if (is_expected(out, id, room, fixed_size)) [[likely]] {
        out.take_slot(fixed_size != 0);
        return;
      }
    } else if (fits(out, room, 0)) [[likely]] {
      const Encoder::Mark end = out.mark_after(wire::entry_header_size);
      put(out, id);
      out.advance_to(end);
      return;
    }
    put_slowly(out, id.value, id.is_number, key.name());
  }

  /// It takes the key in pieces, which go in registers.
  HITCHLESS_NOINLINE static void put_slowly(Encoder& out, std::uint64_t key, bool is_number,
                                            std::string_view name) {
    // Rows whose keys vary come here all the time.
    const std::uint32_t fixed_size = Definition::type.fixed_size;
    if (out.slot() != nullptr && has_id(out) && out.entry_room().fits(fixed_size) &&
        out.switch_table(key, tag_of(out, is_number))) {
      out.take_slot(fixed_size != 0);
    } else if constexpr (Id == 0) {
      out.put_entry_header({{key, is_number}, name}, Definition::type, cache_line_of<Definition>);
    } else {
      out.put_entry_header({{key, is_number}, name}, Definition::type);
    }
  }

 private:
  HITCHLESS_INLINE static bool has_id([[maybe_unused]] const Encoder& out) {
    if constexpr (Id == 0)
      return out.types().is_cached(&Definition::type, cache_line_of<Definition>);
    return true;
  }
  HITCHLESS_INLINE static std::uint16_t tag_of([[maybe_unused]] const Encoder& out,
                                               bool key_is_number) {
    std::uint16_t id = Id;
    if constexpr (Id == 0) id = out.types().cached_id(cache_line_of<Definition>);
    return wire::tag_of(id, key_is_number);
  }
};

}  // namespace hitchless::detail
