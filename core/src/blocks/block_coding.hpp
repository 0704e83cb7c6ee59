// One block to its stored form and back.
//
//     raw bytes  --compress_block-->  payload  --seal_block-->  stored bytes
//     raw bytes  <--expand_block--    payload  <--decrypt_block--
//
// These functions touch only their arguments, and codecs and ciphers may be shared. So any number
// of blocks can be coded side by side, each with its own scratch. Only the append is ordered.
#pragma once

#include <hitchless/core/codec.hpp>
#include <hitchless/core/detail/base/vector.hpp>

#include "blocks/columns/columns.hpp"
#include "blocks/headers.hpp"

namespace hitchless::detail {

/// A block without its header, and not encrypted.
struct BlockContent {
  static BlockContent of_raw(std::span<const std::byte> raw) noexcept {
    return {raw, static_cast<std::uint32_t>(raw.size())};
  }

  /// With `regrouped`, it starts with the recipe.
  std::span<const std::byte> payload;
  std::uint32_t raw_size = 0;
  std::uint8_t codec = 0;
  bool regrouped = false;
};

/// What a block needs on its way out. A result that points into it lasts until the same function
/// is next given it.
struct BlockScratch {
  explicit BlockScratch(Allocator* allocator) noexcept
      : columns(allocator), regrouped(allocator), compressed(allocator), encrypted(allocator) {}

  ColumnEncoder::Scratch columns;
  Bytes regrouped;
  Bytes compressed;
  Bytes encrypted;
};

/// Gives scratch memory a new size without copying it or growing it further than that.
[[nodiscard]] bool resize_scratch(Bytes& scratch, std::size_t size) noexcept;

/// The recipe that a regrouped payload starts with, or nothing if it is cut short.
std::optional<std::span<const std::byte>> leading_recipe(
    std::span<const std::byte> payload) noexcept;

/// Stores `raw` as columns, or hands it whole to the codec: if `recipe` is empty or does not fit,
/// or the block repeats itself. A block that does not get smaller stays as it is.
Result<BlockContent> compress_block(std::span<const std::byte> raw,
                                    std::span<const std::byte> recipe, const Codec& codec,
                                    BlockScratch& scratch);

/// Fills `raw`, which has the block's raw size. `codec` is the one that the block names. The
/// payload may be hostile.
Result<void> expand_block(const BlockContent& content, const Codec& codec, std::span<std::byte> raw,
                          Bytes& scratch);

/// Where a block stands in its stream. It says nothing of where it will lie in the file.
struct BlockPlace {
  StreamInfo stream;
  std::uint32_t index = 0;
  bool last = false;
};

struct SealedBlock {
  BlockHeader header;
  std::span<const std::byte> stored;
};

/// Encrypts the payload, unless `cipher` is null, and makes its header and checksum. `file` is its
/// origin.
Result<SealedBlock> seal_block(const BlockContent& content, const BlockPlace& place,
                               const FileHeader& file, const Cipher* cipher, BlockScratch& scratch);

[[nodiscard]] bool checksum_holds(const SealedBlock& block, const FileHeader& file) noexcept;

/// Nothing if the sizes in the header disagree. `cipher` may be null.
std::optional<std::size_t> payload_size_of(const BlockHeader& header, const Cipher* cipher);

/// Fills `payload`, which has that size. False if the block is not authentic.
[[nodiscard]] bool decrypt_block(const SealedBlock& block, const FileHeader& file,
                                 const Cipher& cipher, std::span<std::byte> payload);

}  // namespace hitchless::detail
