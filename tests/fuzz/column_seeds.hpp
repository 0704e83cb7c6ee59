// The first inputs of columns_fuzzer.cpp.
#pragma once

#include "blocks/block_coding.hpp"
#include "blocks/put_little.hpp"
#include "support/random_blocks.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::fuzz {

/// Calls `put(name, bytes)` for each.
template <std::invocable<std::string, std::span<const std::byte>> Put>
void make_column_seeds(Put put) {
  detail::BlockScratch scratch(nullptr);
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const test::RandomBlock block(seed, seed % 6 == 0 ? 9000 : 700);
    const auto content =
        *compress_block(block.raw, block.recipe.span(), test::RunLengthCodec(), scratch);
    if (!content.regrouped || content.raw_size > UINT16_MAX) continue;
    std::vector<std::byte> input(2);
    detail::FieldWriter(input).put(static_cast<std::uint16_t>(content.raw_size));
    input.insert(input.end(), content.payload.begin(), content.payload.end());
    put(std::to_string(seed), input);
  }
}

}  // namespace hitchless::fuzz
