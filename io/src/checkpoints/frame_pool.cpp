#include "checkpoints/frame_pool.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail {

bool stream_less(const StreamInfo& a, const StreamInfo& b) noexcept {
  if (a.role != b.role) return a.role < b.role;
  return a.id != b.id ? a.id < b.id : a.data_version < b.data_version;
}

std::size_t memory_size_of(const SaveData& save) noexcept {
  std::size_t size = sizeof save + save.thumbnail.capacity();
  save.each_part([&](const Section& part) {
    if (const SectionData* own = SectionData::reusable(part)) size += own->memory_size();
  });
  return size;
}

FramePool::FramePool(const SnapshotOptions& options) noexcept
    : settings_{.limits = options.limits, .allocator = options.allocator},
      saves_(options.allocator),
      sections_(options.allocator) {}

void FramePool::give(Shared<SaveData> save) noexcept {
  if (save->is_unique()) save->drop_documents();
  const std::size_t size = memory_size_of(*save);
  if (saves_.push_back({std::move(save), size})) memory_size_ += size;
}

Shared<SaveData> FramePool::take(std::size_t index) noexcept {
  const auto rest = saves_.span().subspan(index);
  Spare spare = std::move(rest.front());
  std::move(std::next(rest.begin()), rest.end(), rest.begin());
  saves_.truncate(saves_.size() - 1);
  memory_size_ -= spare.size;
  return std::move(spare.save);
}

bool FramePool::drop_surplus() noexcept {
  // One for the next capture, and one for a frame that is unpacked.
  if (saves_.size() <= 2) return false;
  static_cast<void>(take(0));
  return true;
}

// The latest is the likeliest to be in cache. A world holds what it loaded until it is next saved,
// so one that is held may soon be free; any more of those are the game's to keep.
Shared<SaveData> FramePool::take_unique() noexcept {
  constexpr std::size_t most_awaited = 2;
  std::size_t held = 0;
  for (std::size_t index = saves_.size(); index-- != 0;) {
    if (saves_[index].save->is_unique()) return take(index);
    if (++held > most_awaited) static_cast<void>(take(index));
  }
  return {};
}

void FramePool::strip(SaveData& save) noexcept {
  save.drop_documents();
  save.each_part([&](const Section& part) {
    SectionData* own = SectionData::reusable(part);
    if (own == nullptr || !own->is_unique()) return;
    own->clear();
    static_cast<void>(sections_.push_back({own->info(), Shared<SectionData>::share(own)}));
  });
  std::sort(sections_.begin(), sections_.end(),
            [](const auto& a, const auto& b) { return stream_less(a.first, b.first); });
  save.root.reset();
  save.times.reset();
  save.game_data.reset();
  save.sections.truncate(0);
  save.documents.truncate(0);
  save.thumbnail.truncate(0);
}

Result<Shared<SaveData>> FramePool::blank_save() noexcept {
  sections_.truncate(0);
  if (!decoder_) decoder_ = Counted::make<CommonDecoder>(settings_.allocator, settings_.allocator);
  Shared<SaveData> save = take_unique();
  if (save) {
    strip(*save);
  } else {
    save = Counted::make<SaveData>(settings_.allocator, settings_.allocator);
    // So that giving them all back, as `drop_latest` may, allocates nothing.
    if (++made_ > saves_.capacity() && made_ <= most_reserved)
      static_cast<void>(saves_.reserve(2 * made_));
  }
  if (!save || !decoder_) return out_of_memory();
  return save;
}

Result<Shared<SectionData>> FramePool::blank_section(const StreamInfo& stream) noexcept {
  auto* spare = std::partition_point(sections_.begin(), sections_.end(), [&](const auto& one) {
    return stream_less(one.first, stream);
  });
  if (spare != sections_.end() && !stream_less(stream, spare->first) && spare->second)
    return std::move(spare->second);
  auto made = SectionData::make(stream, settings_);
  if (made) (*made)->make_reusable(decoder_);
  return made;
}

// With room to grow, the next capture of this section needs no other buffer and no copy.
Result<void> FramePool::finish_section(SectionData& section) {
  constexpr std::size_t least_room = 2 * min_buffer_size;
  const std::size_t size = section.raw_size();
  if (section.room().size() < least_room)
    static_cast<void>(section.reserve(0, size + (size / 8) + (2 * least_room)));
  return {};
}

}  // namespace hitchless::detail
