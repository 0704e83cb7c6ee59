#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace hitchless::detail {

/// The time since 1970 of a date and time with its zone, as in "2030-05-17T09:30:00.5+02:00". A
/// date alone is its midnight in UTC.
std::optional<std::chrono::microseconds> parse_calendar_time(std::string_view text) noexcept;

}  // namespace hitchless::detail
