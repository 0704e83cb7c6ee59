#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ios>
#include <limits>
#include <locale>

#include "spelling.hpp"

namespace hitchless::json {
namespace {

template <class Real>
using BitsOf = detail::UnsignedOfSize<sizeof(Real)>;

template <class Real>
constexpr auto plain_nan =
    static_cast<BitsOf<Real>>(sizeof(Real) == 4 ? 0x7FC0'0000 : 0x7FF8'0000'0000'0000);

template <class... Arguments>
void append_chars(std::string& out, Arguments... arguments) {
  std::array<char, 32> text{};
  out.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), arguments...).ptr);
}

// A NaN travels as bits, since passing it as a float may quiet it.
template <class Real>
void append_real(std::string& out, const std::byte* stored) {
  const auto bits = detail::load_little<BitsOf<Real>>(stored);
  const auto real = detail::bit_cast<Real>(bits);
  if (bits == plain_nan<Real>) {
    out += "\"NaN\"";
  } else if (std::isnan(real)) {
    append_chars(out += "\"NaN(0x", bits, 16);
    out += ")\"";
  } else if (std::isinf(real)) {
    out += real < 0 ? "\"-Infinity\"" : "\"Infinity\"";
  } else {
    const std::size_t start = out.size();
    append_chars(out, real);
    if (out.find_first_of(".e", start) == std::string::npos) out += ".0";
  }
}

/// Digits, with an optional minus, point and exponent.
bool is_decimal(std::string_view text) {
  const auto skip_one_of = [&](std::string_view marks) {
    const bool found = !text.empty() && marks.find(text.front()) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto skip_digits = [&] {
    const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(count);
    return count;
  };
  skip_one_of("-");
  std::size_t digits = skip_digits();
  if (skip_one_of(".")) digits += skip_digits();
  if (skip_one_of("eE")) {
    skip_one_of("+-");
    if (skip_digits() == 0) return false;
  }
  return digits != 0 && text.empty();
}

/// The nearest value, in any locale: zero if it is too small, and nothing if it is too large.
/// It uses `num_get` because libc++ 19 has no floating-point `from_chars`.
template <std::floating_point Real>
std::optional<Real> parse_decimal(std::string_view text) {
  struct Reader final : std::num_get<char, const char*> {
    Reader() { format.imbue(std::locale::classic()); }
    std::ios format{nullptr};
  };
  thread_local Reader reader;
  if (!is_decimal(text)) return std::nullopt;
  Real real = 0;
  std::ios::iostate state = std::ios::goodbit;
  reader.get(std::to_address(text.begin()), std::to_address(text.end()), reader.format, state,
             real);
  // libc++ also reports a failure for a denormal, which it has read correctly.
  const bool too_large = (state & std::ios::failbit) != 0 && std::abs(real) > 1;
  return too_large ? std::nullopt : std::optional(real);
}

template <class Real>
std::optional<std::uint64_t> parse_real(std::string_view text) {
  if (text == "NaN") return plain_nan<Real>;
  const bool negative = text.starts_with('-');
  if (const auto word = text.substr(negative ? 1 : 0); word == "Infinity" || word == "Inf") {
    constexpr Real infinity = std::numeric_limits<Real>::infinity();
    return detail::bit_cast<BitsOf<Real>>(negative ? -infinity : infinity);
  }
  if (text.starts_with("NaN(0x") && text.ends_with(')')) {
    const auto bits = parse_whole<BitsOf<Real>>(text.substr(6, text.size() - 7), 16);
    if (bits && std::isnan(detail::bit_cast<Real>(*bits))) return bits;
  } else if (const auto real = parse_decimal<Real>(text)) {
    return detail::bit_cast<BitsOf<Real>>(*real);
  }
  return std::nullopt;
}

bool is_signed(Kind kind) {
  return kind == Kind::i8 || kind == Kind::i16 || kind == Kind::i32 || kind == Kind::i64;
}

std::uint64_t all_bits(Kind kind) {
  return UINT64_MAX >> (64 - (8 * detail::builtin_type(kind)->fixed_size));
}

std::optional<std::uint64_t> parse_integer(std::string_view text, Kind kind) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  auto magnitude = parse_whole<std::uint64_t>(text);
  if (!magnitude) {
    // Other tools write 100 as 100.0 or 1e2.
    const double real = parse_decimal<double>(text).value_or(-1);
    if (real < 0 || real >= max_exact_integer || std::trunc(real) != real) return std::nullopt;
    magnitude = static_cast<std::uint64_t>(real);
  }
  std::uint64_t most = negative ? 0 : all_bits(kind);
  if (is_signed(kind)) most = (all_bits(kind) / 2) + (negative ? 1 : 0);
  if (*magnitude > most) return std::nullopt;
  return negative ? 0 - *magnitude : *magnitude;
}

void append_integer(std::string& out, const detail::Place& number) {
  std::uint64_t bits = 0;
  detail::convert_number(number, number.kind(), bits);
  const bool negative = is_signed(number.kind()) && bits > all_bits(number.kind()) / 2;
  const std::uint64_t magnitude = negative ? (0 - bits) & all_bits(number.kind()) : bits;
  const std::string_view quote = magnitude > max_exact_integer ? "\"" : "";
  out += quote;
  if (negative) out += '-';
  append_chars(out, magnitude);
  out += quote;
}

/// Takes `Z`, `+02:00` or `-0330` off the end.
std::optional<std::chrono::minutes> take_utc_offset(std::string_view& time) {
  const std::size_t mark = time.find_last_of("Z+-");
  if (mark == std::string_view::npos) return std::nullopt;
  std::string zone(time.substr(mark));
  time = time.substr(0, mark);
  if (zone == "Z") zone = "+0000";
  if (zone.size() == 6 && zone[3] == ':') zone.erase(3, 1);
  const int digits = parse_whole<std::uint16_t>(std::string_view(zone).substr(1)).value_or(9999);
  if (zone.size() != 5 || zone[0] == 'Z' || digits >= 2400 || digits % 100 >= 60)
    return std::nullopt;
  return std::chrono::minutes((digits / 100 * 60) + (digits % 100)) * (zone[0] == '-' ? -1 : 1);
}

}  // namespace

void append_number(std::string& out, const detail::Place& number) {
  switch (number.kind()) {
    case Kind::boolean:
      out += detail::load_little<bool>(number.bytes()) ? "true" : "false";
      break;
    case Kind::f32:
      append_real<float>(out, number.bytes());
      break;
    case Kind::f64:
      append_real<double>(out, number.bytes());
      break;
    default:
      append_integer(out, number);
  }
}

std::optional<std::uint64_t> parse_number(std::string_view text, Kind kind) {
  if (kind == Kind::f32) return parse_real<float>(text);
  return kind == Kind::f64 ? parse_real<double>(text) : parse_integer(text, kind);
}

std::string time_text(Timestamp time) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  if (time < sys_days(year(0) / 1 / 1) || time >= sys_days(year(10000) / 1 / 1)) {
    return std::to_string(time.time_since_epoch().count());
  }
  const sys_days midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss<microseconds> clock(time - midnight);
  std::array<char, 96> text{};
  std::snprintf(text.data(), text.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%06dZ",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), static_cast<int>(clock.hours().count()),
                static_cast<int>(clock.minutes().count()),
                static_cast<int>(clock.seconds().count()),
                static_cast<int>(clock.subseconds().count()));
  return text.data();
}

std::optional<Timestamp> parse_time(std::string_view text) {
  using namespace std::chrono;  // NOLINT(google-build-using-namespace)
  if (const auto count = parse_whole<std::int64_t>(text)) return Timestamp(microseconds(*count));

  const auto offset = take_utc_offset(text);
  if (!offset || text.size() < 19) return {};
  constexpr std::string_view zeros = "0000-00-00T00:00:00.000000";
  std::string full(text.substr(0, zeros.size()));
  full += zeros.substr(full.size());
  if (full[10] == ' ') full[10] = 'T';
  const auto field = [&](std::size_t at, std::size_t size) {
    return parse_whole<unsigned>(std::string_view(full).substr(at, size)).value_or(0);
  };
  const auto date = year(static_cast<int>(field(0, 4))) / month(field(5, 2)) / day(field(8, 2));
  if (!date.ok()) return {};
  const Timestamp time = sys_days(date) + hours(field(11, 2)) + minutes(field(14, 2)) +
                         seconds(field(17, 2)) + microseconds(field(20, 6));
  // Anything misspelled or out of range spells differently.
  return time_text(time) == full + 'Z' ? std::optional(time - *offset) : std::nullopt;
}

}  // namespace hitchless::json
