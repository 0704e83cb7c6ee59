// std::filesystem::path: UTF-8 text, with '/' between its parts.
#pragma once

#include <hitchless/core/detail/mapping/map_text.hpp>

#include <filesystem>
#include <string>

namespace hitchless {

namespace detail {

// Windows names files in UTF-16, and allows half a surrogate pair. The standard conversions throw
// for that, and for bytes that are not UTF-8. These keep the one and refuse the other.

/// The portable text of a Windows path.
template <class Char>
std::string narrow_path(std::basic_string_view<Char> wide) {
  std::string text;
  for_each_code_point(wide, [&](std::uint32_t point) {
    if (point < 0x80) {
      text.push_back(point == '\\' ? '/' : static_cast<char>(point));
      return;
    }
    int more = 1 + (point >= 0x800 ? 1 : 0) + (point >= 0x10000 ? 1 : 0);
    text.push_back(static_cast<char>((0xFF80U >> more) | (point >> (6 * more))));
    while (more-- != 0) text.push_back(static_cast<char>(0x80 | ((point >> (6 * more)) & 0x3F)));
  });
  return text;
}

/// False if `text` is not UTF-8.
template <class Char>
bool widen_path(std::string_view text, std::basic_string<Char>& wide) {
  constexpr std::array<std::uint32_t, 5> lowest_of_length{0, 0x80, 0x80, 0x800, 0x10000};
  while (!text.empty()) {
    const auto lead = static_cast<std::uint8_t>(text.front());
    const auto ones = static_cast<std::size_t>(std::countl_one(lead));
    const std::size_t length = std::max<std::size_t>(ones, 1);
    if (ones > 4 || length > text.size()) return false;
    std::uint32_t point = lead & (0x7FU >> ones);
    for (const char next : text.substr(1, length - 1)) {
      if ((static_cast<std::uint8_t>(next) & 0xC0) != 0x80) return false;
      point = (point << 6) | (static_cast<std::uint8_t>(next) & 0x3FU);
    }
    if (point < lowest_of_length[ones] || !append_code_point(wide, point)) return false;
    text.remove_prefix(length);
  }
  return true;
}

/// Where paths are bytes, those are what is stored.
template <class Char>
struct PathFormatter {
  static const std::string& to_saved(const std::same_as<std::filesystem::path> auto& path) {
    return path.native();
  }
  static void from_saved(std::string text, std::filesystem::path& path) { path = std::move(text); }
};

template <>
struct PathFormatter<wchar_t> {
  static std::string to_saved(const std::same_as<std::filesystem::path> auto& path) {
    return narrow_path<wchar_t>(path.native());
  }
  static bool from_saved(std::string_view text, std::same_as<std::filesystem::path> auto& path) {
    std::wstring wide;
    if (!widen_path(text, wide)) return false;
    path = std::move(wide);
    return true;
  }
};

}  // namespace detail

template <>
struct Formatter<std::filesystem::path> : detail::PathFormatter<std::filesystem::path::value_type> {
};

}  // namespace hitchless
