#pragma once

#include <algorithm>
#include <cstdint>

namespace hitchless {

/// What a save may demand of its reader. Past a limit, loading fails with
/// `ErrorCode::limit_exceeded` before the memory is taken, and so does saving, so that a game never
/// makes a save that it would refuse. docs/format.md says how much memory a load within them takes.
struct Limits {
  /// Of an incremental save, only its manifest counts.
  std::uint64_t max_file_size = std::uint64_t{2} << 30;
  /// All sections of a save together, decompressed; of an incremental save, those that are held.
  /// One section holds less than 4 GiB.
  std::uint64_t max_decoded_size = std::uint64_t{2} << 30;
  /// The metadata and the thumbnail, each. A listing reads this much of every file at worst.
  std::uint32_t max_metadata_size = std::uint32_t{16} << 20;
  /// Scopes, structs and containers inside one another. Reading recurses this deep, with about
  /// 1 KiB of stack for each level.
  std::uint32_t max_depth = 512;
  /// Elements in one container.
  std::uint32_t max_elements = std::uint32_t{1} << 28;
  std::uint32_t max_sections = std::uint32_t{1} << 18;
};

namespace detail {

/// The types that one section may define. A few bytes define one and up to 1.5 KiB hold it, so
/// their number has to follow the memory that the game allows.
constexpr std::uint64_t max_types(const Limits& limits) noexcept {
  return std::max<std::uint64_t>(limits.max_decoded_size / 1024, 2048);
}

}  // namespace detail
}  // namespace hitchless
