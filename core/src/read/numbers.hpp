// Stored numbers of any kind, by their bits.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

#include <array>
#include <optional>
#include <string_view>

namespace hitchless::detail {

/// Any integer of up to 64 bits, signed or not.
struct Whole {
  std::uint64_t magnitude = 0;
  bool negative = false;
};

constexpr bool is_real(Kind kind) { return kind == Kind::f32 || kind == Kind::f64; }

/// Plain char has a sign on some platforms and none on others, so it takes a u8 by its bits.
constexpr bool is_char_and_byte(const Type& a, const Type& b) {
  return (a.id == char_id && b.kind == Kind::u8) || (b.id == char_id && a.kind == Kind::u8);
}

/// Of a number, or of a duration's ticks.
std::uint64_t stored_bits(const Place& in);

/// `kind` is f32 or f64.
double real_of(Kind kind, std::uint64_t bits);
/// Nothing for a real number that is not whole.
std::optional<Whole> whole_of(Kind kind, std::uint64_t bits);

/// These give the bits of the value as the kind `wanted`, or nothing if it does not fit.
std::optional<std::uint64_t> real_as(Kind wanted, double real);
std::optional<std::uint64_t> whole_as(Kind wanted, Whole whole);
/// As a read converts it.
std::optional<std::uint64_t> number_as(Kind wanted, Kind kind, std::uint64_t bits);

/// Of decimal digits, perhaps after a minus.
std::optional<Whole> whole_in(std::string_view text);

/// Whether it is laid out as a `Guid` is.
bool is_guid(const Type& type);
/// The high and the low half of 32 hex digits, with or without the usual hyphens and braces.
std::optional<std::array<std::uint64_t, 2>> guid_in(std::string_view text);

}  // namespace hitchless::detail
