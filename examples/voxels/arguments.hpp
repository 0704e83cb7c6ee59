#pragma once

#include <hitchless/core/result.hpp>

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace voxels {

struct Arguments {
  std::string_view saves;
  /// A world that is continued keeps its size.
  std::uint64_t chunks = 1000;
  std::uint64_t rounds = 0;
  std::uint64_t changed = 5;
  std::optional<std::uint64_t> peek;
  bool continues = false;
  bool digest = false;
};

inline hitchless::Error wrong(std::string_view flag, std::string_view problem) {
  return hitchless::Error(hitchless::ErrorCode::invalid_argument,
                          {flag, problem,
                           "\nusage: hitchless_voxels --saves DIR [--chunks N] [--rounds R] "
                           "[--changed K] [--continue] [--digest] [--peek ID]"});
}

/// Null unless the flag takes a number.
inline std::uint64_t* number_for(std::string_view flag, Arguments& arguments) {
  if (flag == "--chunks") return &arguments.chunks;
  if (flag == "--rounds") return &arguments.rounds;
  if (flag == "--changed") return &arguments.changed;
  if (flag == "--peek") return &arguments.peek.emplace();
  return nullptr;
}

inline hitchless::Result<Arguments> parse(std::span<char* const> words) {
  Arguments arguments;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view flag = words[i];
    const auto value = [&] { return std::string_view(++i < words.size() ? words[i] : ""); };
    if (flag == "--continue") {
      arguments.continues = true;
    } else if (flag == "--digest") {
      arguments.digest = true;
    } else if (flag == "--saves") {
      arguments.saves = value();
    } else if (std::uint64_t* number = number_for(flag, arguments)) {
      const std::string_view text = value();
      const auto parsed = std::from_chars(text.data(), text.data() + text.size(), *number);
      if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size())
        return wrong(flag, " needs a whole number");
    } else {
      return wrong(flag, " is not an option");
    }
  }
  if (arguments.saves.empty()) return wrong("--saves", " needs a folder");
  return arguments;
}

}  // namespace voxels
