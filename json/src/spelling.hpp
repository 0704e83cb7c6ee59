// How keys, strings, bytes, numbers and times are spelled in JSON, both ways.
#pragma once

#include <hitchless/core/detail/base/characters.hpp>
#include <hitchless/json.hpp>

#include <array>
#include <concepts>
#include <optional>

namespace hitchless::json {

inline constexpr std::string_view dump_marker = "$hitchless";
inline constexpr std::string_view reference_marker = "$ref";
/// The only member of an object that stands for the hash of a name.
inline constexpr std::string_view hash_marker = "$key";
inline constexpr std::uint32_t dump_version = 1;
/// Integers past this are written as strings, because many JSON tools would round them.
inline constexpr std::uint64_t max_exact_integer = std::uint64_t{1} << 53;
inline constexpr std::array<std::string_view, 7> role_names{
    "none", "tuple", "vector", "quaternion", "color", "matrix", "guid"};

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

using detail::parse_whole;

bool is_utf8(std::string_view text);
/// Appends valid UTF-8 as a JSON string.
void append_quoted(std::string& out, std::string_view text);
void append_hex(std::string& out, std::string_view bytes);
std::optional<std::string> parse_hex(std::string_view digits);

/// The name in a key's text that parses, which it may have besides a number or a hash.
std::string name_in(std::string_view key);

/// Calls `visit` with a zero of the C++ type of that kind of number.
template <class Visit>
auto with_number_type(Kind kind, const Visit& visit) {
  // clang-format off
  switch (kind) {
    case Kind::boolean: return visit(false);
    case Kind::i8: return visit(std::int8_t{});
    case Kind::u8: return visit(std::uint8_t{});
    case Kind::i16: return visit(std::int16_t{});
    case Kind::u16: return visit(std::uint16_t{});
    case Kind::i32: return visit(std::int32_t{});
    case Kind::u32: return visit(std::uint32_t{});
    case Kind::i64: return visit(std::int64_t{});
    case Kind::u64: return visit(std::uint64_t{});
    case Kind::f32: return visit(float{});
    default: return visit(double{});
  }
  // clang-format on
}

/// Appends a stored bool or number as a JSON value.
void append_number(std::string& out, const Value& number);
/// The bits of a number of that kind. Nothing if the text is no number, or does not fit.
std::optional<std::uint64_t> parse_number(std::string_view text, Kind kind);

std::optional<Timestamp> parse_time(std::string_view text);

}  // namespace hitchless::json
