#include <hitchless/core/detail/container/movable_section.hpp>

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "blocks/block_coding.hpp"

namespace hitchless::detail {
namespace {

StreamInfo stream_at(const Location& place) noexcept {
  return {StreamRole::section, place.id, place.version().value_or(SectionVersion{}).data_version};
}

}  // namespace

MovableSection::MovableSection(Shared<SectionData> blocks) noexcept
    : SectionHandle(blocks->info()), blocks_(std::move(blocks)) {}

MovableSection::MovableSection(Location place, Shared<MovableSection> previous) noexcept
    : SectionHandle(stream_at(place)), place_(std::move(place)), previous_(std::move(previous)) {}

std::size_t MovableSection::raw_size() const noexcept {
  const std::lock_guard lock(mutex_);
  return blocks_ ? blocks_->raw_size() : place_.version().value_or(SectionVersion{}).raw_size;
}

std::size_t MovableSection::stored_size() const noexcept {
  const std::lock_guard lock(mutex_);
  if (const auto& held = blocks_ ? blocks_ : place_.loose) return held->stored_size();
  return place_.entry != nullptr ? place_.entry->payload_size : 0;
}

Result<Shared<SectionData>> MovableSection::in_memory() {
  std::unique_lock lock(mutex_);
  if (blocks_) return blocks_;
  const Location place = place_;
  lock.unlock();
  return place.read();
}

Location MovableSection::place() const noexcept {
  const std::lock_guard lock(mutex_);
  return place_;
}

Shared<MovableSection> MovableSection::previous() const noexcept {
  const std::lock_guard lock(mutex_);
  return previous_;
}

// What it lets go of is freed after the lock is, since that may close a file.
void MovableSection::move_to(Location place) noexcept {
  HITCHLESS_ASSERT(place && place.id == info().id);
  Shared<SectionData> blocks;
  Shared<MovableSection> previous;
  const std::lock_guard lock(mutex_);
  if (place.pack && place.pack->loss()) return;
  // It has been read whole on the way to any other place.
  if (place.pack.get() != place_.pack.get()) std::swap(previous, previous_);
  std::swap(blocks, blocks_);
  std::swap(place, place_);
}

void MovableSection::replace_blocks(Shared<SectionData> blocks) noexcept {
  const std::lock_guard lock(mutex_);
  if (blocks_) std::swap(blocks, blocks_);
}

Result<Section> make_movable(const Section& section, Allocator* allocator) noexcept {
  if (data_of(section)->movable() != nullptr) return section;
  // A handle that cannot move is its blocks, so getting them cannot fail.
  auto made = Counted::make<MovableSection>(allocator, *data_of(section)->in_memory());
  if (!made) return out_of_memory();
  return Section(Shared<SectionHandle>::adopt(made.detach()));
}

Location place_of(SectionHandle& section) noexcept {
  const MovableSection* movable = section.movable();
  return movable != nullptr ? movable->place() : Location{};
}

void move_to(SectionHandle& section, const Location& place) noexcept {
  if (MovableSection* movable = section.movable(); movable != nullptr && place)
    movable->move_to(place);
}

Result<Document> decode(const Location& place) noexcept {
  return without_exceptions([&]() -> Result<Document> {
    const auto blocks = place.read();
    HITCHLESS_TRY(blocks);
    return (*blocks)->decode();
  });
}

bool prefetch(const Location& place) {
  if (!place.pack || place.pack->loss()) return true;
  const Pack::Extent extent = place.pack->extent(*place.entry);
  return place.pack->source()->prefetch(extent.offset, extent.size);
}

SectionCompressor::SectionCompressor(Shared<SectionData> blocks, const Codec& codec,
                                     ReadSettings reading) noexcept
    : from_(std::move(blocks)), codec_(&codec), reading_(std::move(reading)) {
  reading_.limits = from_->limits();
  reading_.allocator = from_->allocator();
}

Result<Shared<SectionData>> SectionCompressor::step() {
  if (from_->compressed() || from_->block_count() == 0) return from_;
  if (!to_) {
    auto made = SectionData::make(from_->info(), reading_);
    HITCHLESS_TRY(made);
    to_ = std::move(*made);
  }
  const std::size_t index = to_->block_count();
  BlockScratch scratch(reading_.allocator);
  const auto raw = from_->block(index).payload;
  const auto block = raw.empty() ? BlockContent::of_raw(raw)
                                 : compress_block(raw, from_->recipe(index), *codec_, scratch);
  HITCHLESS_TRY(block);
  const auto room = to_->add({.stream = from_->info(),
                              .codec = block->codec,
                              .regrouped = block->regrouped,
                              .raw_size = block->raw_size},
                             block->payload.size());
  HITCHLESS_TRY(room);
  std::copy(block->payload.begin(), block->payload.end(), room->begin());
  return to_->block_count() == from_->block_count() ? to_ : Shared<SectionData>();
}

}  // namespace hitchless::detail
