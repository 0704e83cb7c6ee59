#include "blocks/block_coding.hpp"

#include <hitchless/io/sodium_cipher.hpp>

#include <gtest/gtest.h>

#include "support/save_bytes.hpp"

namespace hitchless::test::block_coding {
namespace {

using detail::BlockContent;
using detail::BlockScratch;

/// Numbers that only compress as runs once they are in planes.
struct Counting {
  explicit Counting(std::uint8_t high) : raw(4 * count, std::byte{high}) {
    for (std::size_t i = 0; i < count; ++i) raw[4 * i] = static_cast<std::byte>(i);
    detail::Buffer buffer{.bytes = raw, .used = raw.size(), .run_count = 1};
    buffer.runs[0] = {detail::builtin_type(Kind::u32), 0, 4 * count, count};
    EXPECT_TRUE(append_recipe(buffer, recipe));
  }

  static constexpr std::size_t count = 200;
  SaveBytes raw;
  detail::Bytes recipe;
};

TEST(BlockCoding, BlocksWithTheirOwnScratchComeBackInAnyOrder) {
  const auto made = sodium_cipher(std::array<std::byte, 32>{std::byte{1}});
  const Cipher* const cipher = made ? made->get() : nullptr;
  const RunLengthCodec codec;
  const auto file = detail::FileHeader::make({{1}}, cipher != nullptr ? cipher->id() : 0);
  const std::array inputs{Counting(7), Counting(9)};
  std::array scratch{BlockScratch(nullptr), BlockScratch(nullptr)};

  std::array<detail::SealedBlock, 2> sealed;
  for (const std::uint32_t i : {1U, 0U}) {
    const auto content = *compress_block(inputs[i].raw, inputs[i].recipe.span(), codec, scratch[i]);
    EXPECT_TRUE(content.regrouped);
    sealed[i] = *seal_block(content, {.stream = {}, .index = i}, file, cipher, scratch[i]);
  }
  for (const std::uint32_t i : {0U, 1U}) {
    const detail::BlockHeader& header = sealed[i].header;
    ASSERT_TRUE(checksum_holds(sealed[i], file));
    SaveBytes payload(sealed[i].stored.begin(), sealed[i].stored.end());
    payload.resize(payload_size_of(header, cipher).value_or(0));
    ASSERT_TRUE(cipher == nullptr || decrypt_block(sealed[i], file, *cipher, payload));
    SaveBytes raw(header.raw_size);
    detail::Bytes room;
    ASSERT_TRUE(expand_block(BlockContent{payload, header.raw_size, header.codec, header.regrouped},
                             codec, raw, room));
    EXPECT_EQ(raw, inputs[i].raw);
  }
}

TEST(BlockCoding, ABlockThatDoesNotShrinkStaysAsItIs) {
  const Counting input(255);
  BlockScratch scratch(nullptr);
  const auto content = *compress_block(input.raw, {}, RunLengthCodec(), scratch);
  EXPECT_EQ(content.codec, 0);
  EXPECT_EQ(content.payload.data(), input.raw.data());
}

}  // namespace
}  // namespace hitchless::test::block_coding
