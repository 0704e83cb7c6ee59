// A number converts when the wanted type holds its value. The exceptions: double to float
// rounds, and the components of a colour convert by scale.
#include <hitchless/core/detail/mapping/map_number.hpp>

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

bool convert_number(const Place& in, const Type& wanted_type, std::uint64_t& bits) {
  const Kind wanted = wanted_type.kind;
  const Kind stored = in.kind();
  if (!is_number(stored)) return false;
  std::optional<std::uint64_t> converted;
  const bool is_same = stored == wanted || is_char_and_byte(*in.type, wanted_type);
  if (is_same) {
    converted = stored_bits(in);
  } else if (in.is_intensity && full_intensity(stored) != 0 && full_intensity(wanted) != 0) {
    converted = rescaled(stored, stored_bits(in), wanted);
  } else if (is_real(stored) && is_real(wanted)) {
    converted = real_as(wanted, real_of(stored, stored_bits(in)));
  } else if (const auto whole = whole_of(stored, stored_bits(in))) {
    converted = whole_as(wanted, *whole);
  }
  if (!converted) return false;
  bits = *converted;
  if (!is_same && in.options.report != nullptr) report_converted(in, wanted_type);
  return true;
}

}  // namespace hitchless::detail
