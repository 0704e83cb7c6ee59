#include <hitchless/core/detail/mapping/map_number.hpp>

#include <hitchless/core/detail/base/calendar_time.hpp>

#include <cmath>
#include <numeric>

#include "read/numbers.hpp"

namespace hitchless::detail {
namespace {

std::optional<std::uint64_t> product(std::uint64_t a, std::uint64_t b) {
  if (b != 0 && a > UINT64_MAX / b) return std::nullopt;
  return a * b;
}

/// Wanted ticks per stored tick, in lowest terms.
struct Scale {
  std::uint64_t multiplier = 1;
  std::uint64_t divisor = 1;

  [[nodiscard]] double apply(double ticks) const {
    return ticks * static_cast<double>(multiplier) / static_cast<double>(divisor);
  }
};

std::optional<Scale> scale_between(const Type& stored, const Type& wanted) {
  const std::uint64_t above = std::gcd(stored.numerator, wanted.numerator);
  const std::uint64_t below = std::gcd(stored.denominator, wanted.denominator);
  const auto multiplier = product(stored.numerator / above, wanted.denominator / below);
  const auto divisor = product(wanted.numerator / above, stored.denominator / below);
  if (!multiplier || !divisor) return std::nullopt;
  return Scale{*multiplier, *divisor};
}

std::optional<std::uint64_t> scale_whole(Whole ticks, Scale scale, Kind wanted, bool may_round) {
  if (is_real(wanted)) {
    const auto magnitude = static_cast<double>(ticks.magnitude);
    return real_as(wanted, scale.apply(ticks.negative ? -magnitude : magnitude));
  }
  const auto most = product(ticks.magnitude / scale.divisor, scale.multiplier);
  const auto rest = product(ticks.magnitude % scale.divisor, scale.multiplier);
  if (!most || !rest || (*rest % scale.divisor != 0 && !may_round)) return std::nullopt;
  const std::uint64_t magnitude = *most + (*rest / scale.divisor);
  if (magnitude < *most) return std::nullopt;
  return whole_as(wanted, {magnitude, ticks.negative && magnitude != 0});
}

std::optional<std::uint64_t> scale_real(Kind stored, double ticks, Scale scale, Kind wanted,
                                        bool may_round) {
  const double scaled = scale.apply(ticks);
  if (std::isfinite(ticks) && !std::isfinite(scaled)) return std::nullopt;
  if (is_real(wanted)) return real_as(wanted, scaled);
  // 0.1 seconds is 100 milliseconds, as nearly as its type can say so.
  const double nearest = std::round(scaled);
  const auto back = real_as(stored, Scale{scale.divisor, scale.multiplier}.apply(nearest));
  const auto whole = whole_of(Kind::f64, detail::bit_cast<std::uint64_t>(nearest));
  if (!whole || !(may_round || (back && real_of(stored, *back) == ticks))) return std::nullopt;
  return whole_as(wanted, *whole);
}

/// Text is a date, and a plain number counts the wanted ticks. Of a date in a clock's own ticks it
/// is more likely seconds or milliseconds, and so is refused.
std::optional<std::uint64_t> loose_ticks(const Place& in, const Type& wanted, bool may_round,
                                         bool is_date) {
  const Kind to = wanted.element->kind;
  if (is_date && in.kind() == Kind::string) {
    const auto time = parse_calendar_time(ByteView(in.counted_bytes()).text());
    const auto scale = scale_between({.numerator = 1, .denominator = 1'000'000}, wanted);
    if (!time || !scale) return std::nullopt;
    const auto ticks = static_cast<std::uint64_t>(time->count());
    return scale_whole(*whole_of(Kind::i64, ticks), *scale, to, may_round);
  }
  std::uint64_t bits = 0;
  const bool is_unclear = is_date && wanted.denominator / wanted.numerator >= 1'000'000;
  if (is_unclear || in.kind() == Kind::boolean || !convert_number(in, *wanted.element, bits))
    return std::nullopt;
  return bits;
}

}  // namespace

bool convert_duration(const Place& in, const Type& wanted, bool may_round, bool is_date,
                      std::uint64_t& bits) {
  if (in.kind() != Kind::duration) {
    const auto ticks = is_loose(in) ? loose_ticks(in, wanted, may_round, is_date) : std::nullopt;
    bits = ticks.value_or(0);
    return ticks.has_value();
  }
  const auto scale = scale_between(*in.type, wanted);
  if (!scale) return false;
  const Kind from = in.type->element->kind;
  const Kind to = wanted.element->kind;
  const std::uint64_t ticks = stored_bits(in);
  // max() and min() stand for "never" and "always", in any unit.
  constexpr auto most = static_cast<std::uint64_t>(INT64_MAX);
  const bool is_extreme = from == Kind::i64 && to == from && (ticks == most || ticks == most + 1);
  std::optional<std::uint64_t> converted = ticks;
  if (is_real(from)) {
    converted = scale_real(from, real_of(from, ticks), *scale, to, may_round);
  } else if (!is_extreme) {
    converted = scale_whole(*whole_of(from, ticks), *scale, to, may_round);
  }
  if (!converted) return false;
  bits = *converted;
  report_converted(in, wanted);
  return true;
}

}  // namespace hitchless::detail
