#include "checkpoints/frame_packer.hpp"

#include <hitchless/core/detail/base/side_by_side.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>

#include <algorithm>
#include <cstring>

#include "capture/save_settings.hpp"
#include "checkpoints/delta.hpp"

namespace hitchless::detail {
namespace {

template <class T>
bool assign_exactly(Vector<T>& to, std::span<const T> from) noexcept {
  to.truncate(0);
  return to.reserve(from.size()) && to.append(from);
}

bool copy_layout(const SectionData& section, PackedPart& part) noexcept {
  part.raw_size = section.raw_size();
  if (!part.blocks.reserve(section.block_count())) return false;
  for (std::size_t i = 0; i < section.block_count(); ++i) {
    const auto recipe = section.recipe(i);
    if (!part.blocks.push_back(
            {section.block_size(i), static_cast<std::uint32_t>(recipe.size())}) ||
        !part.recipes.append(recipe)) {
      return false;
    }
  }
  return true;
}

}  // namespace

/// The right to pack. Jobs hold it, and may outlive the packer.
class FramePacker::Turn final : public TaskBatch {
 public:
  explicit Turn(FramePacker& owner) noexcept : packer(&owner) {}

  // One frame at a time, so that the ring's thread never waits for more than it needs.
  void help() noexcept override {
    for (bool more = true; more && !is_wanted;) {
      const std::unique_lock lock(mutex, std::try_to_lock);
      more = lock && packer != nullptr && packer->pack_next();
    }
  }

  std::unique_lock<std::mutex> take() noexcept {
    is_wanted = true;
    std::unique_lock lock(mutex);
    is_wanted = false;
    return lock;
  }

  std::mutex mutex;
  std::atomic<bool> is_wanted{false};
  FramePacker* packer;
};

FramePacker::FramePacker(const CheckpointOptions& options)
    : jobs_(options.jobs),
      reading_{.allocator = options.allocator, .codecs = {writing_codec(true, options.codec)}},
      queue_(options.allocator),
      tracks_(options.allocator),
      next_tracks_(options.allocator),
      delta_(options.allocator),
      compressed_(options.allocator),
      table_(options.allocator) {}

FramePacker::~FramePacker() {
  if (!turn_) return;
  const auto turn = turn_->take();
  turn_->packer = nullptr;
}

Shared<PackedFrame> FramePacker::add(Shared<SaveData> whole) noexcept {
  if (!turn_) turn_ = Counted::make<Turn>(nullptr, *this);
  auto frame =
      Counted::make<PackedFrame>(reading_.allocator, std::move(whole), total_, reading_.allocator);
  if (!turn_ || !frame) return {};
  {
    const std::lock_guard lock(queue_mutex_);
    // Frames that the ring has dropped would pile up if no job ever ran.
    const auto is_dropped = [](const Shared<PackedFrame>& one) { return one->is_unique(); };
    queue_.truncate(static_cast<std::size_t>(
        std::remove_if(queue_.begin(), queue_.end(), is_dropped) - queue_.begin()));
    if (!queue_.push_back(frame)) return {};
  }
  if (jobs_ != nullptr) {
    jobs_->run(Job(Shared<TaskBatch>::share(turn_.get())));
  } else {
    finish(*frame);
  }
  return frame;
}

void FramePacker::finish(const PackedFrame& frame) noexcept {
  if (frame.state != PackedFrame::State::waiting) return;
  const auto turn = turn_->take();
  while (frame.state == PackedFrame::State::waiting && pack_next()) {
  }
}

bool FramePacker::pack_next() noexcept {
  Shared<PackedFrame> frame;
  {
    const std::lock_guard lock(queue_mutex_);
    if (queue_.empty()) return false;
    frame = std::move(queue_[0]);
    std::move(std::next(queue_.begin()), queue_.end(), queue_.begin());
    queue_.truncate(queue_.size() - 1);
  }
  const Result<void> packed = without_exceptions([&] { return pack(*frame); });
  if (!packed) {
    // The frame stays whole, and the next starts afresh.
    frame->parts.truncate(0);
    tracks_.truncate(0);
    next_tracks_.truncate(0);
  }
  count_own_memory();
  frame->source = {};
  frame->state = packed ? PackedFrame::State::packed : PackedFrame::State::failed;
  return true;
}

Result<void> FramePacker::pack(PackedFrame& frame) {
  const SaveData& whole = *frame.source;
  frame.metadata = whole.metadata;
  if (!assign_exactly(frame.thumbnail, whole.thumbnail.span())) return out_of_memory();
  const auto pack_part = [&](const Section& part) -> Result<void> {
    SectionData* own = SectionData::reusable(part);
    if (own == nullptr) return frame.carried.push_back(part) ? Result<void>() : out_of_memory();
    if (!next_tracks_.push_back(take_track(own->info()))) return out_of_memory();
    const auto packed = pack(*own, next_tracks_.back());
    HITCHLESS_TRY(packed);
    return frame.parts.push_back(*packed) ? Result<void>() : out_of_memory();
  };
  Result<void> outcome;
  whole.each_part([&](const Section& part) {
    if (outcome) outcome = pack_part(part);
  });
  HITCHLESS_TRY(outcome);
  std::swap(tracks_, next_tracks_);
  next_tracks_.truncate(0);
  std::sort(tracks_.begin(), tracks_.end(),
            [](const Track& a, const Track& b) { return stream_less(a.stream, b.stream); });
  const Metadata& metadata = frame.metadata;
  frame.charge.set(sizeof frame + frame.thumbnail.capacity() + metadata.title.size() +
                   metadata.game_version.size() + metadata.scene_name.size() +
                   metadata.playthrough.size() +
                   ((frame.parts.capacity() + frame.carried.capacity()) * sizeof(Section)));
  return {};
}

FramePacker::Track FramePacker::take_track(const StreamInfo& stream) noexcept {
  Track* found = std::partition_point(tracks_.begin(), tracks_.end(), [&](const Track& track) {
    return stream_less(track.stream, stream);
  });
  if (found != tracks_.end() && !stream_less(stream, found->stream)) return std::move(*found);
  Track fresh;
  fresh.stream = stream;
  for (Track::Level& level : fresh.levels) level.raw = Bytes(reading_.allocator);
  return fresh;
}

Result<Shared<PackedPart>> FramePacker::pack(SectionData& section, Track& track) {
  const auto raw = section.payloads();
  const Track::Level& last = track.levels[0];
  if (last.part && raw.size() == last.raw.size() &&
      (raw.empty() || std::memcmp(raw.data(), last.raw.begin(), raw.size()) == 0)) {
    return last.part;
  }
  auto part =
      Counted::make<PackedPart>(reading_.allocator, track.stream, total_, reading_.allocator);
  if (!part || !copy_layout(section, *part)) return out_of_memory();

  std::size_t level = last.part ? 0 : level_count;
  ++track.count;
  while (level < level_count && track.count % next_level_every[level] == 0) ++level;
  if (level < level_count) {
    if (!make_delta(track.levels[level].raw.span(), raw, delta_, table_)) return out_of_memory();
    if (delta_.size() >= track.key_size) level = level_count;
  }
  if (level < level_count) {
    HITCHLESS_TRY(store_delta(*part, track.levels[level]));
  } else {
    HITCHLESS_TRY(store_key(*part, section));
    track.count = 0;
    track.key_size = part->key->stored_size();
  }
  part->charge.set(sizeof(PackedPart) + part->delta.capacity() + part->recipes.capacity() +
                   (part->blocks.capacity() * sizeof(PackedPart::Block)) +
                   (part->key ? part->key->memory_size() : 0));

  for (std::size_t i = 0; i <= level && i < level_count; ++i) {
    track.levels[i].part = part;
    if (!resize_unkept(track.levels[i].raw, raw.size())) return out_of_memory();
    std::copy(raw.begin(), raw.end(), track.levels[i].raw.begin());
  }
  return part;
}

// Most deltas are the changed bytes of floats. What gains little is not worth a restore's time.
Result<void> FramePacker::store_delta(PackedPart& part, const Track::Level& base) {
  constexpr std::size_t least_worth_trying = 256;
  part.base = base.part;
  part.delta_size = delta_.size();
  std::span<const std::byte> stored = delta_.span();
  if (stored.size() >= least_worth_trying) {
    if (!resize_unkept(compressed_, stored.size() - (stored.size() / 3))) return out_of_memory();
    const Result<std::size_t> size = codec().compress(stored, compressed_.span());
    HITCHLESS_TRY(size);
    if (*size != 0) stored = compressed_.span().first(*size);
  }
  if (!assign_exactly(part.delta, stored)) return out_of_memory();
  return {};
}

Result<void> FramePacker::store_key(PackedPart& part, SectionData& section) {
  // The compressor would give an empty section back, which could then not be reused.
  if (section.block_count() == 0) {
    auto empty = SectionData::make(section.info(), reading_);
    HITCHLESS_TRY(empty);
    part.key = std::move(*empty);
  }
  SectionCompressor compressor(Shared<SectionData>::share(&section), codec(), reading_);
  while (!part.key) {
    auto compressed = compressor.step();
    HITCHLESS_TRY(compressed);
    part.key = std::move(*compressed);
  }
  return {};
}

void FramePacker::count_own_memory() noexcept {
  std::size_t size = delta_.capacity() + compressed_.capacity() +
                     (table_.capacity() * sizeof(std::uint32_t)) +
                     ((tracks_.capacity() + next_tracks_.capacity()) * sizeof(Track));
  for (const Track& track : tracks_) {
    for (const Track::Level& level : track.levels) size += level.raw.capacity();
  }
  own_memory_.set(size);
}

}  // namespace hitchless::detail
