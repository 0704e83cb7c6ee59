#include "blocks/block_coding.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "blocks/columns/plane_encoder.hpp"
#include "blocks/regroup.hpp"

namespace hitchless::detail {
namespace {

/// In a smaller block the codec takes little time, and the columns' fixed costs may count.
constexpr std::size_t min_size_for_estimates = 8192;

}  // namespace

bool resize_scratch(Bytes& scratch, std::size_t size) noexcept {
  scratch.truncate(0);
  // Rounded up, so that blocks of nearly one size share an allocation.
  return scratch.reserve((size + 4095) & ~std::size_t{4095}) && scratch.resize(size);
}

std::optional<std::span<const std::byte>> leading_recipe(
    std::span<const std::byte> payload) noexcept {
  return holds_columns(payload) ? leading_column_recipe(payload) : leading_regroup_recipe(payload);
}

Result<BlockContent> compress_block(std::span<const std::byte> raw,
                                    std::span<const std::byte> recipe, const Codec& codec,
                                    BlockScratch& scratch) {
  HITCHLESS_ASSERT(raw.size() <= max_block_size);
  BlockContent best = BlockContent::of_raw(raw);
  if (raw.size() < 2) return best;
  // Each way has to beat the best so far. Readers rely on a payload smaller than the raw bytes.
  const auto attempt = [&](Bytes& room, bool regrouped, auto write) -> Result<void> {
    if (!resize_scratch(room, best.payload.size() - 1)) return out_of_memory();
    const Result<std::size_t> size = write(room.span());
    HITCHLESS_TRY(size);
    if (*size != 0) best = {room.span().first(*size), best.raw_size, codec.id(), regrouped};
    return {};
  };

  Bytes translated(scratch.compressed.allocator());
  if (!holds_columns(recipe) && leading_regroup_recipe(recipe)) {
    if (!append_as_column_recipe(recipe, translated)) return out_of_memory();
    recipe = translated.span();
  }
  if (recipe.empty() && codec.id() == Codec::columns_id) recipe = empty_recipe;
  ColumnEncoder columns(scratch.columns);
  const auto has_columns = columns.split(recipe, raw);
  HITCHLESS_TRY(has_columns);
  const SizeEstimate& estimate = columns.estimate();
  const bool is_small = raw.size() < min_size_for_estimates;
  const std::size_t much = codec.favours_size() ? 0 : estimate.all / 4;
  if (!*has_columns || is_small || estimate.repeated > much) {
    HITCHLESS_TRY(attempt(scratch.compressed, false, [&](std::span<std::byte> room) {
      return compress_checked(codec, raw, room);
    }));
  }
  if (*has_columns && (is_small || best.payload.size() > much)) {
    HITCHLESS_TRY(attempt(scratch.regrouped, true,
                          [&](std::span<std::byte> room) { return columns.write(codec, room); }));
  }
  return best;
}

Result<void> expand_block(const BlockContent& content, const Codec& codec, std::span<std::byte> raw,
                          Bytes& scratch) {
  HITCHLESS_ASSERT(content.codec == codec.id() && raw.size() == content.raw_size);
  if (!content.regrouped) return codec.decompress(content.payload, raw);
  if (holds_columns(content.payload)) return decode_columns(content.payload, codec, raw, scratch);

  if (const auto recipe = leading_regroup_recipe(content.payload)) {
    if (!resize_scratch(scratch, raw.size())) return out_of_memory();
    HITCHLESS_TRY(codec.decompress(content.payload.subspan(recipe->size()), scratch.span()));
    if (ungroup(*recipe, scratch.span(), raw)) return {};
  }
  return Error(ErrorCode::damaged, "its regrouping recipe does not fit its bytes");
}

Result<SealedBlock> seal_block(const BlockContent& content, const BlockPlace& place,
                               const FileHeader& file, const Cipher* cipher,
                               BlockScratch& scratch) {
  HITCHLESS_ASSERT(file.cipher() == (cipher != nullptr ? cipher->id() : 0));
  const std::size_t size = content.payload.size() + (cipher != nullptr ? cipher->overhead() : 0);
  SealedBlock block{{.stream = place.stream,
                     .origin = file.origin(),
                     .index = place.index,
                     .last = place.last,
                     .codec = content.codec,
                     .regrouped = content.regrouped,
                     .raw_size = content.raw_size,
                     .stored_size = static_cast<std::uint32_t>(size)},
                    content.payload};
  if (cipher != nullptr) {
    if (!resize_scratch(scratch.encrypted, size)) return out_of_memory();
    HITCHLESS_TRY(cipher->encrypt(content.payload, block.header.cipher_context(file).span(),
                                  scratch.encrypted.span()));
    block.stored = scratch.encrypted.span();
  }
  // Over the encrypted bytes, so that a file can be verified without its key.
  block.header.checksum = block.header.checksum_of(file, block.stored);
  return block;
}

bool checksum_holds(const SealedBlock& block, const FileHeader& file) noexcept {
  HITCHLESS_ASSERT(block.stored.size() == block.header.stored_size);
  return block.header.checksum_of(file, block.stored) == block.header.checksum;
}

std::optional<std::size_t> payload_size_of(const BlockHeader& header, const Cipher* cipher) {
  const std::size_t overhead = cipher != nullptr ? cipher->overhead() : 0;
  if (header.stored_size < overhead) return std::nullopt;
  const std::size_t size = header.stored_size - overhead;
  const bool fits = header.codec == 0 ? size == header.raw_size : size < header.raw_size;
  return fits ? std::optional(size) : std::nullopt;
}

bool decrypt_block(const SealedBlock& block, const FileHeader& file, const Cipher& cipher,
                   std::span<std::byte> payload) {
  HITCHLESS_ASSERT(payload.size() + cipher.overhead() == block.stored.size());
  return cipher.decrypt(block.stored, block.header.cipher_context(file).span(), payload);
}

}  // namespace hitchless::detail
