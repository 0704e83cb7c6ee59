#include <hitchless/core/detail/base/calendar_time.hpp>

#include <hitchless/core/detail/base/characters.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

/// Takes the parts of a time off the front of its text. After the first wrong one it is spoiled.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : text_(text) {}

  bool skip(std::string_view one_of) {
    const bool found = text_.find_first_of(one_of) == 0;
    if (found) text_.remove_prefix(1);
    return found;
  }
  void expect(std::string_view one_of) { is_spoiled_ = !skip(one_of) || is_spoiled_; }

  int number(std::size_t digits, int most) {
    const int value = parse_whole<std::uint16_t>(text_.substr(0, digits)).value_or(UINT16_MAX);
    is_spoiled_ = is_spoiled_ || text_.size() < digits || value > most;
    text_.remove_prefix(std::min(digits, text_.size()));
    return is_spoiled_ ? 0 : value;
  }

  std::chrono::microseconds fraction() {
    int count = number(1, 9) * 100'000;
    for (int unit = 10'000; text_.find_first_of("0123456789") == 0; unit /= 10)
      count += number(1, 9) * unit;
    return std::chrono::microseconds(count);
  }

  std::chrono::minutes utc_offset() {
    if (skip("Z")) return {};
    const int sign = text_.starts_with('-') ? -1 : 1;
    expect("+-");
    const int hours = number(2, 23);
    skip(":");
    return std::chrono::minutes(sign * ((hours * 60) + number(2, 59)));
  }

  [[nodiscard]] bool has_ended_well() const { return text_.empty() && !is_spoiled_; }

 private:
  std::string_view text_;
  bool is_spoiled_ = false;
};

}  // namespace

std::optional<std::chrono::microseconds> parse_calendar_time(std::string_view text) noexcept {
  TimeScanner in(text);
  const std::chrono::year year(in.number(4, 9999));
  in.expect("-");
  const std::chrono::month month(static_cast<unsigned>(in.number(2, 12)));
  in.expect("-");
  const auto date = year / month / in.number(2, 31);
  if (!date.ok()) return std::nullopt;
  std::chrono::microseconds time = std::chrono::sys_days(date).time_since_epoch();
  if (in.skip("T ")) {
    time += std::chrono::hours(in.number(2, 23));
    in.expect(":");
    time += std::chrono::minutes(in.number(2, 59));
    in.expect(":");
    time += std::chrono::seconds(in.number(2, 59));
    if (in.skip(".")) time += in.fraction();
    time -= in.utc_offset();
  }
  return in.has_ended_well() ? std::optional(time) : std::nullopt;
}

}  // namespace hitchless::detail
