// Taking text apart, where it may or may not be UTF-8.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace hitchless::detail {

struct TakenCharacter {
  std::string_view bytes;
  /// Nothing for a byte that is not part of valid UTF-8.
  std::optional<std::uint32_t> code;

  /// Whether a terminal would act on it, or reorder the text around it.
  [[nodiscard]] bool is_control() const noexcept {
    const std::uint32_t c = code.value_or(0);
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
  }
};

/// `text` is not empty.
TakenCharacter take_character(std::string_view& text) noexcept;

/// Appends the lowest `count` hex digits of a number.
void append_hex_digits(std::string& out, std::uint64_t number, int count);

/// Nothing unless all of `text` is one integer that fits.
template <std::integral Number>
std::optional<Number> parse_whole(std::string_view text, int base = 10) noexcept {
  Number number{};
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number, base);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

}  // namespace hitchless::detail
