// What a save holds: the order of its streams, their limits, and the directory that lists them.
#pragma once

#include "blocks/headers.hpp"

namespace hitchless::detail {

struct DirectoryEntry {
  static constexpr std::size_t size = 26;

  static std::optional<DirectoryEntry> decode(std::span<const std::byte, size> bytes) noexcept;
  [[nodiscard]] std::array<std::byte, size> encode() const noexcept;

  StreamInfo stream;
  std::uint32_t block_count = 0;
  std::uint32_t raw_size = 0;
  std::uint32_t payload_size = 0;
};

}  // namespace hitchless::detail
