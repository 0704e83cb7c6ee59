#include "blocks/columns/columns.hpp"

#include <hitchless/io/zstd_codec.hpp>

#include <gtest/gtest.h>

#include "blocks/block_coding.hpp"
#include "support/random_blocks.hpp"
#include "support/save_bytes.hpp"

namespace hitchless::test::column_coding {
namespace {

using detail::columns_alone;
using Data = std::vector<std::byte>;

Data bytes_from(const std::vector<int>& numbers) {
  Data data;
  for (const int number : numbers) data.push_back(static_cast<std::byte>(number));
  return data;
}

/// A payload with this recipe, less its header, and what follows it.
Data payload_of(const std::vector<int>& recipe, const std::vector<int>& rest) {
  std::vector<int> all{0, static_cast<int>(recipe.size()), 0, 0, 0};
  all.insert(all.end(), recipe.begin(), recipe.end());
  all.insert(all.end(), rest.begin(), rest.end());
  return bytes_from(all);
}

Result<Data> decoded(const Data& payload, std::size_t size, const Codec& codec = columns_alone(),
                     const detail::Kernels& kernels = detail::best_kernels()) {
  Data raw(size);
  detail::Bytes scratch;
  const auto result = decode_columns(payload, codec, raw, scratch, kernels);
  if (!result) return result.error();
  return raw;
}

/// Decodes a block that is just one plane.
std::string plane_of(int size, std::vector<int> plane) {
  plane.insert(plane.begin(), (2 * size) + 1);
  const auto raw =
      decoded(payload_of({0}, plane), static_cast<std::size_t>(size), RunLengthCodec());
  if (!raw) return outcome(raw);
  std::string text;
  for (const std::byte byte : *raw) text.push_back(static_cast<char>(byte));
  return text;
}

Data encoded(const RandomBlock& block, const Codec& codec, const detail::Kernels& kernels) {
  detail::ColumnEncoder::Scratch scratch(nullptr);
  detail::ColumnEncoder encoder(scratch, kernels);
  Data payload((2 * block.raw.size()) + 4096);
  const bool fits = *encoder.split(block.recipe.span(), block.raw);
  EXPECT_TRUE(fits);
  payload.resize(fits ? *encoder.write(codec, payload) : 0);
  return payload;
}

TEST(Columns, TheExampleOfTheFormatDecodes) {
  const Data payload = payload_of({2, 2, 2, 2, 1, 2, 2, 0, 1, 1, 2},
                                  {3, 4, 6, 0, 99, 0, 10, 11, 0, 1, 2, 5, 20, 1, 2, 1, 7});
  EXPECT_EQ(*decoded(payload, 11), bytes_from({99, 10, 1, 20, 7, 11, 2, 22, 7, 24, 7}));
}

TEST(Columns, EachMethodGivesItsPlane) {
  EXPECT_EQ(plane_of(2, {0, 'a', 'b'}), "ab");
  EXPECT_EQ(plane_of(3, {1, 'a'}), "aaa");
  EXPECT_EQ(plane_of(9, {2, 'a', 5, 0x11, 0, 0, 0x03}), "beaeaaaab");
  EXPECT_EQ(plane_of(9, {3, '.', 0, 0x02, 0x01, 0, 'x', 'y'}), ".x......y");
  EXPECT_EQ(plane_of(4, {5, 'z', 1, 0xFF}), "zyxw");
  EXPECT_EQ(plane_of(3, {6, 2, 0, 0, 0, 3, 'c'}), "ccc");
  EXPECT_EQ(plane_of(5, {7, 1, 3, 0, 1, 2, 0, 'a', 'n', 'o', 0, 1, 0, 1}), "noano");
}

TEST(Columns, BadPlanesAreRefused) {
  const std::vector<std::vector<int>> planes{
      {},
      {8},
      {0, 1, 2, 3},
      {1, 0, 0},                        // A byte too many.
      {2, 0, 3, 0},                     // Two bits in one stripe.
      {3, 0, 1, 0x10, 1, 0},            // A mark past the end.
      {4, 0},                           // No marks to use again.
      {3, 0, 3, 0, 3, 0, 3, 0, 1, 0},   // Too deep.
      {6, 9, 0, 0, 0, 4, 0},            // Cut short.
      {7, 0, 1, 1, 4, 1, 'a', 1, 1},    // A number without a word.
      {7, 0, 1, 1, 3, 1, 'a', 1, 0},    // Too few letters.
      {7, 0, 2, 1, 3, 1, 'a', 1, 0},    // Too many.
      {7, 0, 1, 1, 65, 1, 'a', 1, 0}};  // A word that is too long.
  for (std::size_t i = 0; i < planes.size(); ++i)
    EXPECT_EQ(plane_of(4, planes[i]), "damaged: one of its planes is not valid") << i;
  EXPECT_EQ(plane_of(4, {6, 2, 0, 0, 0, 3, 0}), "damaged: the runs do not fill the block");
}

TEST(Columns, BadRecipesAndTablesAreRefused) {
  const auto refusal = [](const std::vector<int>& recipe, const std::vector<int>& rest = {}) {
    return outcome(decoded(payload_of(recipe, rest), 4));
  };
  const std::vector<std::vector<int>> recipes{{},
                                              {0x80, 1},
                                              {1, 0},
                                              {1, 2, 0, 0},
                                              {1, 2, 0x81, 8, 0},
                                              {1, 2, 1, 2, 1},
                                              {1, 2, 2, 1, 2},
                                              {1, 2, 1, 1, 4},
                                              {1, 2, 0, 1, 0, 1}};
  for (std::size_t i = 0; i < recipes.size(); ++i)
    EXPECT_EQ(refusal(recipes[i]), "damaged: its recipe is not valid") << i;

  EXPECT_EQ(refusal({1, 2, 1, 0}, {0, 6}), "damaged: its tables do not add up to its size");
  EXPECT_EQ(refusal({1, 2, 1, 0}, {2, 8}), "damaged: its tables do not add up to its size");
  const std::string misfit = "damaged: its recipe does not fit its tables";
  EXPECT_EQ(refusal({1, 2, 1, 0, 1, 0, 4}, {0, 8, 1, 0}), "ok");
  EXPECT_EQ(refusal({1, 2, 1, 0, 1, 0, 3}, {0, 8, 1, 0}), misfit);
  EXPECT_EQ(refusal({1, 2, 1, 0, 1, 0, 5}, {0, 8, 1, 0}), misfit);
  EXPECT_EQ(refusal({1, 2, 1, 0, 1, 0, 2, 1, 1, 2}, {0, 8, 1, 0}), misfit);
  EXPECT_EQ(refusal({1, 2, 1, 1, 1, 1, 0, 1}, {0, 8, 1, 1}), misfit) << "lists without an end";
  EXPECT_EQ(refusal({1, 2, 0, 1, 0, 2, 1, 0, 1}, {8, 8, 1, 0}), misfit) << "rows of no width";
}

TEST(Columns, RandomTypesComeBackAndBothKernelsGiveTheSameBytes) {
  const RunLengthCodec codec;
  for (std::size_t seed = 0; seed < 90; ++seed) {
    const RandomBlock block(seed, std::array<std::size_t, 3>{60, 1500, 14'000}[seed % 3]);
    const Data payload = encoded(block, codec, detail::best_kernels());
    ASSERT_TRUE(payload == encoded(block, codec, detail::scalar_kernels())) << seed;
    for (const auto* kernels : {&detail::best_kernels(), &detail::scalar_kernels()}) {
      const auto raw = decoded(payload, block.raw.size(), codec, *kernels);
      ASSERT_TRUE(raw && *raw == block.raw) << seed << ' ' << outcome(raw);
    }
  }
}

TEST(Columns, EveryCutIsRefusedAndEveryChangeIsHarmless) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const RandomBlock block(seed, 500);
    Data payload = encoded(block, columns_alone(), detail::best_kernels());
    for (std::size_t at = 0; at < payload.size(); ++at) {
      const Data cut(payload.begin(), payload.begin() + static_cast<std::ptrdiff_t>(at));
      ASSERT_TRUE(outcome(decoded(cut, block.raw.size())).starts_with("damaged")) << at;
      const auto change = static_cast<std::byte>(1U << (at % 8));
      payload[at] ^= change;
      const auto raw = decoded(payload, block.raw.size());
      ASSERT_TRUE(raw || raw.error().code() == ErrorCode::damaged) << at;
      payload[at] ^= change;
    }
  }
}

TEST(Columns, ARecipeThatDoesNotFitLeavesTheBlockToTheCodec) {
  // Each byte counts a list of one more, so that they lie too deep.
  Data raw(2 * detail::max_column_depth, std::byte{1});
  raw.back() = std::byte{0};
  detail::BlockScratch scratch(nullptr);
  for (const Data& recipe :
       {payload_of({1, 2, 1, 1, 1, 1, 0, 1}, {}), payload_of({1, 2, 9, 0, 1, 0, 100}, {})}) {
    const auto content = *compress_block(raw, recipe, RunLengthCodec(), scratch);
    EXPECT_EQ(content.codec, Codec::first_user_id);
    EXPECT_FALSE(content.regrouped);
  }
}

TEST(Columns, EachAllocationMayFail) {
  const RandomBlock block(2, 5000);
  for (std::size_t refused = 1;; ++refused) {
    MeteredAllocator memory;
    memory.refused_request = refused;
    detail::BlockScratch scratch(&memory);
    detail::Bytes room(&memory);
    Data raw(block.raw.size());
    const auto content = compress_block(block.raw, block.recipe.span(), columns_alone(), scratch);
    const auto result =
        content ? expand_block(*content, columns_alone(), raw, room) : content.error();
    if (memory.requests < refused) {
      EXPECT_TRUE(result && raw == block.raw && refused > 3);
      break;
    }
    ASSERT_EQ(outcome(result), "out_of_memory: out of memory") << refused;
  }
}

TEST(Columns, AHigherLevelIsNeverLarger) {
  if (!zstd_codec()) GTEST_SKIP() << "this build has no zstd";
  const std::array codecs{zstd_codec(1), zstd_codec(2), zstd_codec(7)};
  detail::BlockScratch scratch(nullptr);
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const RandomBlock block(seed, 14'000);
    std::size_t at_level_1 = 0;
    for (const auto& codec : codecs) {
      const auto content = *compress_block(block.raw, block.recipe.span(), *codec, scratch);
      if (at_level_1 == 0) at_level_1 = content.payload.size();
      EXPECT_LE(content.payload.size(), at_level_1) << seed;
      Data raw(block.raw.size());
      detail::Bytes room;
      ASSERT_TRUE(expand_block(content, *codecs[0], raw, room) && raw == block.raw) << seed;
    }
  }
}

}  // namespace
}  // namespace hitchless::test::column_coding
