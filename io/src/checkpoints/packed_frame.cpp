#include "checkpoints/packed_frame.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "checkpoints/delta.hpp"

namespace hitchless::detail {

bool resize_unkept(Bytes& bytes, std::size_t size) noexcept {
  bytes.truncate(0);
  return (size <= bytes.capacity() || bytes.reserve(size + (size / 8))) && bytes.resize(size);
}

// The bases take turns in two buffers. `below` is for this part's, and `out` may lie in `spare`.
// NOLINTNEXTLINE(misc-no-recursion): a chain has at most eight parts
Result<void> FrameUnpacker::expand(const PackedPart& part, std::span<std::byte> out, Bytes& below,
                                   Bytes& spare) {
  if (part.key) {
    std::size_t offset = 0;
    for (std::size_t i = 0; i < part.blocks.size(); offset += part.blocks[i++].size)
      HITCHLESS_TRY(part.key->decode_block(i, out.subspan(offset, part.blocks[i].size), scratch_));
    return {};
  }
  const auto base = below.span().first(part.base->raw_size);
  HITCHLESS_TRY(expand(*part.base, base, spare, below));
  std::span<const std::byte> delta = part.delta.span();
  if (delta.size() != part.delta_size) {
    if (!resize_unkept(scratch_, part.delta_size)) return out_of_memory();
    HITCHLESS_TRY(codec_->decompress(delta, scratch_.span()));
    delta = scratch_.span();
  }
  apply_delta(base, delta, out);
  return {};
}

Result<Shared<SaveData>> FrameUnpacker::unpack(const PackedFrame& frame, FramePool& pool,
                                               const ReadSettings& settings) {
  const auto blank = pool.blank_save();
  HITCHLESS_TRY(blank);
  SaveData& save = **blank;
  save.metadata = frame.metadata;
  HITCHLESS_TRY(begin_snapshot(save, frame.thumbnail.span()));
  for (const Section& section : frame.carried) HITCHLESS_TRY(save.add_to_snapshot(section));
  for (const Shared<PackedPart>& part : frame.parts) {
    const auto section = pool.blank_section(part->stream);
    HITCHLESS_TRY(section);
    std::size_t largest = 0;
    for (const PackedPart* at = part->base.get(); at != nullptr; at = at->base.get())
      largest = std::max(largest, at->raw_size);
    if (!resize_unkept(other_, largest) || !resize_unkept(between_, largest) ||
        !(*section)->reserve(part->blocks.size(), part->raw_size)) {
      return out_of_memory();
    }
    auto recipes = part->recipes.span();
    for (const PackedPart::Block& block : part->blocks) {
      HITCHLESS_TRY((*section)->add(block.size, recipes.first(block.recipe_size)));
      recipes = recipes.subspan(block.recipe_size);
    }
    HITCHLESS_TRY(expand(*part, (*section)->unfilled(), other_, between_));
    HITCHLESS_TRY(pool.finish_section(**section));
    HITCHLESS_TRY(save.add_to_snapshot(Section(*section)));
  }
  HITCHLESS_TRY(save.arrange(settings));
  return *blank;
}

}  // namespace hitchless::detail
