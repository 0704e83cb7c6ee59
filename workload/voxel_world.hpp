// A seeded world of voxel chunks, and the changes that a player makes to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "reference_world.hpp"

namespace voxels {

inline constexpr std::size_t side = 32;

/// A cube of 32 blocks a side, column by column from the bottom up: 64 KiB. Block 0 is air.
using Chunk = std::vector<std::uint16_t>;

/// Uneven ground of stone, a quarter of which is one of 32 ores. No codec can store that in 4 KiB.
inline Chunk generate(std::uint64_t id) {
  constexpr std::uint16_t stone = 1;
  constexpr std::uint16_t first_ore = 300;
  reference::Random random(reference::Random(id).next());
  Chunk chunk(side * side * side);
  for (std::size_t column = 0; column < side * side; ++column) {
    const std::size_t height = 18 + random.below(6);
    std::uint64_t dice = 0;
    for (std::size_t y = 0; y < height; ++y, dice >>= 8) {
      if (y % 8 == 0) dice = random.next();
      const auto ore = static_cast<std::uint16_t>(first_ore + ((dice >> 2) % 32));
      chunk[(column * side) + y] = dice % 4 == 0 ? ore : stone;
    }
  }
  return chunk;
}

/// The ids of the chunks that a round changes: one from each of `changed` equal parts of the world.
inline std::vector<std::uint64_t> chunks_of_round(std::uint64_t round, std::uint64_t changed,
                                                  std::uint64_t chunks) {
  reference::Random random(reference::Random(~round).next());
  std::vector<std::uint64_t> ids;
  for (std::uint64_t part = 0; part < changed; ++part) {
    const std::uint64_t first = chunks * part / changed;
    ids.push_back(first + (random.next() % ((chunks * (part + 1) / changed) - first)));
  }
  return ids;
}

/// Replaces a few blocks.
inline void build_in(Chunk& chunk, std::uint64_t round) {
  reference::Random random(round);
  for (int block = 0; block < 16; ++block) ++chunk[random.below(chunk.size())];
}

}  // namespace voxels
