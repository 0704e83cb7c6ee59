#include <hitchless/core/detail/base/calendar_time.hpp>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ios>
#include <limits>
#include <locale>
#include <utility>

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

// By reference, since passing a NaN as a float may quiet it.
template <std::floating_point Real>
void append_spelled(std::string& out, const Real& real) {
  const auto bits = detail::bit_cast<BitsOf<Real>>(real);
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

template <std::integral Number>
std::optional<std::uint64_t> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  auto magnitude = parse_whole<std::uint64_t>(text);
  if (!magnitude) {
    // Other tools write 100 as 100.0 or 1e2.
    const double real = parse_decimal<double>(text).value_or(-1);
    if (real < 0 || real >= max_exact_integer || std::trunc(real) != real) return std::nullopt;
    magnitude = static_cast<std::uint64_t>(real);
  }
  std::uint64_t most = std::numeric_limits<Number>::max();
  if (negative) most = std::is_signed_v<Number> ? most + 1 : 0;
  if (*magnitude > most) return std::nullopt;
  return negative ? 0 - *magnitude : *magnitude;
}

template <std::integral Number>
void append_spelled(std::string& out, Number number) {
  constexpr auto most = static_cast<std::int64_t>(max_exact_integer);
  const bool is_exact = std::cmp_less_equal(number, most) && std::cmp_greater_equal(number, -most);
  if (!is_exact) out += '"';
  append_chars(out, number);
  if (!is_exact) out += '"';
}

void append_spelled(std::string& out, bool truth) { out += truth ? "true" : "false"; }

}  // namespace

void append_number(std::string& out, const Value& number) {
  with_number_type(number.kind(), [&](auto read) {
    number.read(read);
    append_spelled(out, read);
  });
}

std::optional<std::uint64_t> parse_number(std::string_view text, Kind kind) {
  return with_number_type(kind, [&]<class Number>(Number /*zero*/) {
    if constexpr (std::floating_point<Number>) {
      return parse_real<Number>(text);
    } else {
      return parse_integer<Number>(text);
    }
  });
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
  if (const auto count = parse_whole<std::int64_t>(text))
    return Timestamp(std::chrono::microseconds(*count));
  const auto time = detail::parse_calendar_time(text);
  return time ? std::optional(Timestamp(*time)) : std::nullopt;
}

}  // namespace hitchless::json
