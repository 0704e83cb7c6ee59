// The column codec, behind the checksums. An input is a `u16` raw size and a payload. Both forms of
// the kernels must make the same of it, and whatever decodes must come back through the encoder.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "blocks/block_coding.hpp"
#include "support/save_bytes.hpp"

namespace {

using namespace hitchless;
using namespace hitchless::detail;

void check_round_trip(std::span<const std::byte> raw, std::span<const std::byte> recipe,
                      const Codec& codec) {
  BlockScratch scratch(nullptr);
  const BlockContent content = *compress_block(raw, recipe, codec, scratch);
  if (content.codec == 0) return;
  std::vector<std::byte> back(raw.size());
  Bytes room;
  if (!expand_block(content, codec, back, room) ||
      !std::equal(raw.begin(), raw.end(), back.begin()))
    std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const auto input = std::as_bytes(std::span(data, size));
  const auto payload = input.subspan(2);
  const test::RunLengthCodec codec;
  // Different fillings show up any byte that is left as it was.
  std::vector<std::byte> raw(load_little<std::uint16_t>(input.data()), std::byte{1});
  std::vector<std::byte> other(raw.size(), std::byte{2});

  test::MeteredAllocator memory;
  Bytes scratch(&memory);
  const bool decodes = static_cast<bool>(decode_columns(payload, codec, raw, scratch));
  if (memory.peak > (4 * raw.size()) + (std::size_t{64} << 10)) std::abort();
  std::fill(scratch.begin(), scratch.end(), std::byte{0xA5});
  if (static_cast<bool>(decode_columns(payload, codec, other, scratch, scalar_kernels())) !=
          decodes ||
      (decodes && raw != other)) {
    std::abort();
  }

  // A block that is compressed anew brings its own recipe, which need not fit.
  if (const auto recipe = leading_recipe(payload))
    check_round_trip(decodes ? raw : payload.subspan(recipe->size()), *recipe, codec);
  return 0;
}
