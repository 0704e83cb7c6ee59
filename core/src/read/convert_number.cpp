// A number converts when the wanted type holds its value. The exceptions: double to float
// rounds, and the components of a colour convert by scale.
#include <hitchless/core/detail/mapping/map_number.hpp>

#include <hitchless/core/detail/base/characters.hpp>

#include <cmath>
#include <limits>

#include "read/numbers.hpp"

namespace hitchless::detail {
namespace {

constexpr double two_to_64 = 18446744073709551616.0;

bool is_signed(Kind kind) {
  return kind == Kind::i8 || kind == Kind::i16 || kind == Kind::i32 || kind == Kind::i64;
}
std::uint64_t all_bits(Kind kind) {
  return UINT64_MAX >> (64 - (8 * builtin_type(kind)->fixed_size));
}

/// What stands for full intensity in a colour's component, or 0 for a kind without such a custom.
double full_intensity(Kind kind) {
  if (kind == Kind::u8 || kind == Kind::u16) return static_cast<double>(all_bits(kind));
  return is_real(kind) ? 1 : 0;
}

std::optional<std::uint64_t> rescaled(Kind stored, std::uint64_t bits, Kind wanted) {
  const double level = is_real(stored) ? real_of(stored, bits) : static_cast<double>(bits);
  const double share = level / full_intensity(stored);
  if (is_real(wanted)) return real_as(wanted, share);
  const double nearest = std::round(share * full_intensity(wanted));
  if (!(nearest >= 0 && nearest <= full_intensity(wanted))) return std::nullopt;
  return static_cast<std::uint64_t>(nearest);
}

/// Such as "-2.5". With at most 15 digits, one division rounds correctly.
std::optional<double> real_in(std::string_view text) {
  const double sign = text.starts_with('-') ? -1 : 1;
  text.remove_prefix(sign < 0 ? 1 : 0);
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text == "Infinity") return sign * std::numeric_limits<double>::infinity();
  const std::size_t point = text.find('.');
  if (point == std::string_view::npos || text.size() > 16) return std::nullopt;
  const auto whole = parse_whole<std::uint64_t>(text.substr(0, point));
  const auto fraction = parse_whole<std::uint64_t>(text.substr(point + 1));
  if (!whole || !fraction) return std::nullopt;
  std::uint64_t unit = 1;
  for (std::size_t i = point + 1; i < text.size(); ++i) unit *= 10;
  return sign * static_cast<double>((*whole * unit) + *fraction) / static_cast<double>(unit);
}

/// What a loosely typed section may mean besides. It has one kind of number, so a whole one rounds
/// into a float as any other does. Keys and large numbers stand in quotes.
std::optional<std::uint64_t> loose_number(const Place& in, Kind wanted) {
  std::optional<Whole> whole;
  if (is_number(in.kind())) whole = whole_of(in.kind(), stored_bits(in));
  if (in.kind() == Kind::string) {
    const std::string_view text = ByteView(in.counted_bytes()).text();
    if (wanted == Kind::boolean && (text == "true" || text == "false"))
      return text == "true" ? 1U : 0U;
    if (const auto real = real_in(text))
      return number_as(wanted, Kind::f64, detail::bit_cast<std::uint64_t>(*real));
    whole = whole_in(text);
  }
  if (!whole) return std::nullopt;
  if (!is_real(wanted)) return whole_as(wanted, *whole);
  return real_as(wanted, static_cast<double>(whole->magnitude) * (whole->negative ? -1 : 1));
}

}  // namespace

std::uint64_t stored_bits(const Place& in) {
  std::uint64_t bits = 0;
  for (std::uint32_t i = 0; i < in.type->fixed_size; ++i) {
    bits |= static_cast<std::uint64_t>(in.index->bytes[in.at.offset + i]) << (8 * i);
  }
  return in.type->kind == Kind::boolean && bits != 0 ? 1 : bits;
}

double real_of(Kind kind, std::uint64_t bits) {
  if (kind == Kind::f64) return detail::bit_cast<double>(bits);
  return static_cast<double>(detail::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

std::optional<Whole> whole_of(Kind kind, std::uint64_t bits) {
  if (is_real(kind)) {
    const double real = real_of(kind, bits);
    if (!(std::fabs(real) < two_to_64) || std::trunc(real) != real) return std::nullopt;
    return Whole{static_cast<std::uint64_t>(std::fabs(real)), real < 0};
  }
  if (is_signed(kind) && bits > all_bits(kind) / 2) return Whole{(0 - bits) & all_bits(kind), true};
  return Whole{bits, false};
}

std::optional<std::uint64_t> real_as(Kind wanted, double real) {
  if (wanted == Kind::f64) return detail::bit_cast<std::uint64_t>(real);
  if (std::isfinite(real) &&
      std::fabs(real) > static_cast<double>(std::numeric_limits<float>::max()))
    return std::nullopt;
  return detail::bit_cast<std::uint32_t>(static_cast<float>(real));
}

std::optional<std::uint64_t> whole_as(Kind wanted, Whole whole) {
  if (is_real(wanted)) {
    const auto magnitude = static_cast<double>(whole.magnitude);
    const auto bits = real_as(wanted, whole.negative ? -magnitude : magnitude);
    const auto back = bits ? whole_of(wanted, *bits) : std::nullopt;
    return back && back->magnitude == whole.magnitude ? bits : std::nullopt;
  }
  std::uint64_t most = wanted == Kind::boolean ? 1 : all_bits(wanted);
  if (is_signed(wanted)) most = (most / 2) + (whole.negative ? 1 : 0);
  if (whole.magnitude > most || (whole.negative && !is_signed(wanted))) return std::nullopt;
  return whole.negative ? 0 - whole.magnitude : whole.magnitude;
}

std::optional<std::uint64_t> number_as(Kind wanted, Kind kind, std::uint64_t bits) {
  if (kind == wanted) return bits;
  if (is_real(kind) && is_real(wanted)) return real_as(wanted, real_of(kind, bits));
  const auto whole = whole_of(kind, bits);
  return whole ? whole_as(wanted, *whole) : std::nullopt;
}

std::optional<Whole> whole_in(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_whole<std::uint64_t>(text.substr(negative ? 1 : 0));
  if (!magnitude) return std::nullopt;
  return Whole{*magnitude, negative && *magnitude != 0};
}

bool is_guid(const Type& type) {
  return type.role == Role::guid && type.fields.size() == 2 &&
         type.fields[0].type->kind == Kind::u64 && type.fields[1].type->kind == Kind::u64;
}

std::optional<std::array<std::uint64_t, 2>> guid_in(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  const bool has_hyphens = text.size() == 36;
  if (!has_hyphens && text.size() != 32) return std::nullopt;
  std::array<std::uint64_t, 2> halves{};
  for (std::size_t i = 0, digits = 0; i < text.size(); ++i) {
    if (has_hyphens && (i == 8 || i == 13 || i == 18 || i == 23)) {
      if (text[i] != '-') return std::nullopt;
      continue;
    }
    const auto digit = parse_whole<std::uint8_t>(text.substr(i, 1), 16);
    if (!digit) return std::nullopt;
    std::uint64_t& half = halves[digits++ / 16];
    half = (half << 4) | *digit;
  }
  return halves;
}

bool convert_number(const Place& in, const Type& wanted_type, std::uint64_t& bits) {
  const Kind wanted = wanted_type.kind;
  const Kind stored = in.kind();
  std::optional<std::uint64_t> converted;
  const bool is_same = stored == wanted || is_char_and_byte(*in.type, wanted_type);
  if (is_same) {
    converted = stored_bits(in);
  } else if (in.is_intensity && full_intensity(stored) != 0 && full_intensity(wanted) != 0) {
    converted = rescaled(stored, stored_bits(in), wanted);
  } else {
    if (is_number(stored)) converted = number_as(wanted, stored, stored_bits(in));
    if (!converted && is_loose(in)) converted = loose_number(in, wanted);
  }
  if (!converted) return false;
  bits = *converted;
  if (!is_same && in.options.report != nullptr) report_converted(in, wanted_type);
  return true;
}

bool convert_character(const Place& in, const Type& wanted, std::uint32_t most,
                       std::uint64_t& bits) {
  if (in.kind() == Kind::string && !in.counted_bytes().empty() && is_loose(in)) {
    std::string_view text = ByteView(in.counted_bytes()).text();
    const auto code = take_character(text).code;
    if (code && *code <= most && text.empty()) {
      bits = *code;
      return true;
    }
  }
  return convert_number(in, wanted, bits);
}

}  // namespace hitchless::detail
