// How keys, strings, bytes, numbers and times are spelled in JSON, both ways.
#pragma once

#include <hitchless/json.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <optional>

namespace hitchless::json {

inline constexpr std::string_view dump_marker = "$hitchless";
inline constexpr std::uint32_t dump_version = 1;
/// Integers past this are written as strings, because many JSON tools would round them.
inline constexpr std::uint64_t max_exact_integer = std::uint64_t{1} << 53;
inline constexpr std::array<std::string_view, 7> role_names{
    "none", "tuple", "vector", "quaternion", "color", "matrix", "guid"};

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Nothing unless all of `text` is one integer that fits.
template <std::integral Number, class... Format>
std::optional<Number> parse_whole(std::string_view text, Format... format) {
  Number number{};
  const char* const first = std::to_address(text.begin());
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(first, last, number, format...);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

bool is_utf8(std::string_view text);
/// Appends valid UTF-8 as a JSON string.
void append_quoted(std::string& out, std::string_view text);
void append_hex(std::string& out, std::string_view bytes);
std::optional<std::string> parse_hex(std::string_view digits);

struct NamedKey {
  detail::KeyId id;
  std::string name;
};
Result<NamedKey> parse_named_key(std::string_view text);

/// Appends a stored bool or number as a JSON value.
void append_number(std::string& out, const detail::Place& number);
/// The stored bits of a number of that kind. Nothing if the text is no number, or does not fit.
std::optional<std::uint64_t> parse_number(std::string_view text, Kind kind);

std::optional<Timestamp> parse_time(std::string_view text);

}  // namespace hitchless::json
