#include "container/section_decoder.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "container/directory.hpp"

namespace hitchless::detail {

SectionDecoder::SectionDecoder(const SectionData& section, std::size_t raw_size,
                               std::size_t payload_size) noexcept
    : section_(&section),
      raw_size_(raw_size),
      payload_size_(payload_size),
      raw_(section.allocator()),
      scratch_(section.allocator()) {}

Result<SectionDecoder::Room> SectionDecoder::make_room() {
  HITCHLESS_ASSERT(!done());
  const std::size_t start = raw_.size();
  const std::size_t end = start + section_->block(next_).raw_size;
  // A claimed size is believed only up to a plausible ratio; past it, memory follows the data.
  std::uint64_t believed = (64 * std::uint64_t{payload_size_}) + 1;
  while (believed < end) believed *= 2;
  const auto capacity = static_cast<std::size_t>(std::min<std::uint64_t>(believed, raw_size_));
  if (!raw_.reserve(capacity) || !raw_.resize(end)) return out_of_memory();
  return Room{next_++, start};
}

Result<void> SectionDecoder::expand(Room room, Bytes& scratch) {
  const auto raw = raw_.span().subspan(room.offset, section_->block(room.block).raw_size);
  const auto decoded = section_->decode_block(room.block, raw, scratch);
  if (decoded) return {};
  return decoded.error().within(
      {"block ", room.block, " of ", name_of(section_->info()).message()});
}

Result<void> SectionDecoder::expand_next() {
  const auto room = make_room();
  HITCHLESS_TRY(room);
  return expand(*room, scratch_);
}

DocumentBuilder& SectionDecoder::builder(const Limits& limits) {
  if (!builder_) builder_.emplace(section_->allocator(), section_->info().data_version, limits);
  return *builder_;
}

Result<void> SectionDecoder::index(std::size_t size, const Limits& limits) {
  // The index points into the bytes, so it waits until they have their final place.
  if (raw_.capacity() < raw_size_) return {};
  return index(raw_.span().first(size), limits);
}

Result<void> SectionDecoder::index(std::span<const std::byte> leading, const Limits& limits) {
  if (leading.empty() || leading.size() == raw_size_) return {};
  const auto indexed = builder(limits).advance(leading, raw_size_);
  if (indexed) return {};
  return indexed.error().within({name_of(section_->info()).message()});
}

Result<void> SectionDecoder::step(const Limits& limits) {
  HITCHLESS_TRY(expand_next());
  return index(raw_.size(), limits);
}

Result<Bytes> SectionDecoder::bytes() {
  while (!done()) HITCHLESS_TRY(expand_next());
  return std::move(raw_);
}

Result<Document> SectionDecoder::document(const Limits& limits) {
  while (!done()) HITCHLESS_TRY(step(limits));
  return document(std::move(raw_), limits);
}

Result<Document> SectionDecoder::document(Bytes whole, const Limits& limits) {
  auto document = builder(limits).finish(whole);
  if (!document) return document.error().within({name_of(section_->info()).message()});
  return document;
}

}  // namespace hitchless::detail
