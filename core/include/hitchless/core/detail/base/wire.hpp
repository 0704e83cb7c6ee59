// Constants and primitives of the value encoding. See docs/format.md.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

namespace hitchless::detail {

namespace wire {

// A tag is one of these four, or a type id with or without the number bit.
inline constexpr std::uint16_t end_tag = 0;
inline constexpr std::uint16_t define_tag = 1;
inline constexpr std::uint16_t name_tag = 2;
inline constexpr std::uint16_t objects_tag = 30;
inline constexpr std::uint16_t number_bit = 0x8000;

inline constexpr std::uint16_t first_defined_type = 32;
inline constexpr std::uint16_t last_type = 0x7FFF;
/// The kind byte that defines an array written in parts.
inline constexpr std::uint8_t range_kind = 22;
/// The kind byte that puts a history before the definition of a record or a scope.
inline constexpr std::uint8_t history_kind = 23;
/// The kind bytes that define an array as a set or a map.
inline constexpr std::uint8_t set_kind = 24;
inline constexpr std::uint8_t map_kind = 25;
/// The kind byte that defines a table: the keys and types of the scopes that are its rows.
inline constexpr std::uint8_t table_kind = 28;
/// The kind byte that defines an owner: a reference that its object follows.
inline constexpr std::uint8_t owner_kind = 30;
/// In place of a record's role: it has none, and the build that wrote it had no migrations for it.
inline constexpr std::uint8_t no_migrations_role = 128;

inline constexpr std::size_t entry_header_size = 10;
inline constexpr std::size_t part_header_size = 12;
inline constexpr std::uint32_t row_tag_size = 2;
inline constexpr std::size_t max_table_keys = 128;
/// So many tables of a section do not count towards `max_types`. A writer defines no more.
inline constexpr std::size_t free_tables = 256;
inline constexpr std::size_t max_name_size = 0xFFFF;
inline constexpr std::uint32_t max_section_size = 0xFFFFFFFE;
/// Records and fixed arrays directly inside one another.
inline constexpr std::uint32_t max_type_nesting = 64;

constexpr std::uint16_t tag_of(std::uint16_t type, bool key_is_number) noexcept {
  return static_cast<std::uint16_t>(type | (key_is_number ? number_bit : 0));
}

}  // namespace wire

inline constexpr bool little_endian = std::endian::native == std::endian::little;

template <std::size_t Size>
using UnsignedOfSize = std::conditional_t<
    Size == 1, std::uint8_t,
    std::conditional_t<Size == 2, std::uint16_t,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;

/// The number that has these bits. Any stored bool but 0 is true.
template <class Number>
  requires std::is_arithmetic_v<Number>
HITCHLESS_INLINE Number number_from(std::uint64_t bits) noexcept {
  if constexpr (std::same_as<Number, bool>) {
    return bits != 0;
  } else {
    return detail::bit_cast<Number>(static_cast<UnsignedOfSize<sizeof(Number)>>(bits));
  }
}

/// Reads a little-endian number from bytes that are known to be there. Values are read through
/// the backend's `ByteView` instead.
template <class Number>
  requires std::is_arithmetic_v<Number>
HITCHLESS_INLINE Number load_little(const std::byte* at) noexcept {
  using Bits = UnsignedOfSize<sizeof(Number)>;
  Bits bits = 0;
  if constexpr (little_endian) {
    std::memcpy(&bits, at, sizeof bits);
  } else {
    const std::span bytes(at, sizeof bits);
    for (std::size_t i = 0; i < sizeof bits; ++i) {
      bits = static_cast<Bits>(bits | (static_cast<Bits>(bytes[i]) << (8 * i)));
    }
  }
  return number_from<Number>(bits);
}

}  // namespace hitchless::detail
