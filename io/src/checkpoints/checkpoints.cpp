#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/checkpoints.hpp>

#include <algorithm>
#include <optional>
#include <vector>

#include "capture/save_settings.hpp"
#include "checkpoints/frame_packer.hpp"

namespace hitchless {
namespace detail {

/// A ring's checkpoints. With a budget, each captured one is whole at first, then waits for the
/// packer, and then is only packed.
class Timeline {
 public:
  Timeline(std::size_t capacity, const CheckpointOptions& options)
      : capacity_(capacity),
        options_(options),
        pool_({options.limits, options.allocator}),
        writer_(pool_, {options.limits, options.allocator}),
        last_id_(new_save_id()) {
    options_.whole = std::clamp<std::size_t>(options.whole, 1, SIZE_MAX / 4);
    if (options.budget == 0) return;
    packer_.emplace(options);
    unpacker_.emplace(packer_->codec(), options.allocator);
  }

  Result<void> capture(const SaveOptions& options, CaptureCallback write);
  void push(Save checkpoint);
  const Save* find(std::size_t age) noexcept;
  void drop_latest(std::size_t count) noexcept;
  [[nodiscard]] std::size_t size() const noexcept { return count_; }
  [[nodiscard]] std::size_t memory_size() const noexcept;

 private:
  struct Entry {
    std::optional<Save> whole;
    Shared<PackedFrame> packed;
    /// Of `whole`.
    std::size_t size = 0;
    /// `whole` is from the pool.
    bool is_own = false;
  };
  /// A packed frame that was found.
  struct Unpacked {
    const PackedFrame* frame = nullptr;
    Entry entry;
  };

  Entry& at(std::size_t age) noexcept {
    return entries_[(oldest_ + count_ - 1 - age) % entries_.size()];
  }
  void make_room();
  void add(Entry entry) noexcept;
  void drop(Entry& entry) noexcept;
  void drop_oldest() noexcept;
  void release_whole(Entry& entry) noexcept;
  void forget_what_was_found() noexcept;
  void pack_older() noexcept;
  Entry* unpack(const PackedFrame& frame) noexcept;
  SaveId next_id() noexcept;

  std::size_t capacity_;
  CheckpointOptions options_;
  FramePool pool_;
  SnapshotWriter writer_;
  SaveId last_id_;
  std::optional<FramePacker> packer_;
  std::optional<FrameUnpacker> unpacker_;
  /// A circle, of which `count_` from `oldest_` on are in use.
  std::vector<Entry> entries_;
  std::size_t oldest_ = 0;
  std::size_t count_ = 0;
  /// The sum of the entries' sizes.
  std::size_t whole_size_ = 0;
  /// The decoded size of the latest capture.
  std::size_t latest_size_ = 0;
  /// No entry of this age or more was found since the ring changed.
  std::size_t found_below_ = 0;
  std::array<Unpacked, 2> unpacked_;
  std::size_t last_unpacked_ = 0;
  bool is_capturing_ = false;
};

// Asking the system for entropy would take longer than a small capture. So the first id is random,
// and the others count on from it.
SaveId Timeline::next_id() noexcept {
  for (std::uint8_t& byte : last_id_.bytes) {
    if (++byte != 0) break;
  }
  return last_id_;
}

Result<void> Timeline::capture(const SaveOptions& options, CaptureCallback write) {
  if (is_capturing_)
    return Error(ErrorCode::invalid_argument, "a ring cannot capture from its own callback");
  auto blank = pool_.blank_save();
  HITCHLESS_TRY(blank);
  SaveData& save = **blank;
  HITCHLESS_TRY(without_exceptions([&]() -> Result<void> {
    assign_metadata(save.metadata, options);
    return {};
  }));
  save.metadata.id = next_id();
  save.metadata.time = clock_or_system(options_.clock).now();

  struct Capturing {
    ~Capturing() { flag = false; }

    bool& flag;
  };
  const Capturing capturing{is_capturing_ = true};
  Result<void> filled = writer_.fill(save, options, write);
  if (filled) {
    filled = without_exceptions([&]() -> Result<void> {
      make_room();
      return {};
    });
  }
  if (!filled) {
    pool_.give(std::move(*blank));
    return filled;
  }
  latest_size_ = 0;
  save.each_part([&](const Section& part) {
    if (SectionData::reusable(part) != nullptr) latest_size_ += part.size();
  });
  const std::size_t size = memory_size_of(save);
  add({Save(std::move(*blank)), {}, size, true});
  return {};
}

void Timeline::push(Save checkpoint) {
  make_room();
  const SaveData& save = *data_of(checkpoint);
  std::size_t size = sizeof save + save.thumbnail.size();
  // The sections of an incremental save are in its files, and may be listed by another thread.
  if (!save.packed) save.each_part([&](const Section& part) { size += part.stored_size(); });
  add({std::move(checkpoint), {}, size, false});
}

void Timeline::make_room() {
  if (count_ < entries_.size() || count_ == capacity_) return;
  std::vector<Entry> larger(std::min(capacity_, (2 * count_) + 8));
  for (std::size_t age = 0; age < count_; ++age) larger[count_ - 1 - age] = std::move(at(age));
  entries_ = std::move(larger);
  oldest_ = 0;
}

void Timeline::add(Entry entry) noexcept {
  forget_what_was_found();
  if (count_ == capacity_) drop_oldest();
  ++count_;
  whole_size_ += entry.size;
  at(0) = std::move(entry);
  if (!packer_) return;
  pack_older();
  while (count_ > 1 && memory_size() > options_.budget) {
    if (!pool_.drop_surplus()) drop_oldest();
  }
}

void Timeline::pack_older() noexcept {
  const std::size_t kept =
      std::clamp<std::size_t>(options_.budget / 4 / at(0).size, 1, options_.whole);
  // Oldest first. Jobs may lag by as many frames as are kept whole.
  for (std::size_t age = std::min(count_, (2 * options_.whole) + 1); age-- != 0;) {
    Entry& entry = at(age);
    if (!entry.whole || !entry.is_own) continue;
    if (!entry.packed && age >= kept) entry.packed = packer_->add(data_of(*entry.whole));
    if (!entry.packed) continue;
    if (age >= 2 * kept) packer_->finish(*entry.packed);
    if (entry.packed->state == PackedFrame::State::packed) release_whole(entry);
  }
}

void Timeline::release_whole(Entry& entry) noexcept {
  if (!entry.whole) return;
  Shared<SaveData> save = data_of(*entry.whole);
  entry.whole.reset();
  whole_size_ -= entry.size;
  // The memory of a frame that was much larger would take from the history for good.
  constexpr std::size_t small_frame = std::size_t{64} << 10;
  const bool is_oversized = packer_ && entry.size / 4 > latest_size_ + small_frame;
  if (entry.is_own && !is_oversized) pool_.give(std::move(save));
}

void Timeline::drop(Entry& entry) noexcept {
  release_whole(entry);
  entry.packed = {};
}

void Timeline::drop_oldest() noexcept {
  drop(at(count_ - 1));
  oldest_ = (oldest_ + 1) % entries_.size();
  --count_;
}

void Timeline::drop_latest(std::size_t count) noexcept {
  if (count == 0) return;
  forget_what_was_found();
  for (; count != 0 && count_ != 0; --count, --count_) drop(at(0));
}

// Their indexes go back to the decoder, so that a few serve the whole ring and stay in cache.
void Timeline::forget_what_was_found() noexcept {
  for (std::size_t age = 0; age < found_below_; ++age) {
    const Entry& entry = at(age);
    if (entry.whole && entry.is_own && data_of(*entry.whole)->is_unique())
      data_of(*entry.whole)->drop_documents();
  }
  found_below_ = 0;
  for (Unpacked& unpacked : unpacked_) {
    unpacked.frame = nullptr;
    release_whole(unpacked.entry);
  }
}

Timeline::Entry* Timeline::unpack(const PackedFrame& frame) noexcept {
  if (unpacked_[last_unpacked_].frame != &frame) last_unpacked_ = 1 - last_unpacked_;
  Unpacked& unpacked = unpacked_[last_unpacked_];
  if (unpacked.frame == &frame) return &unpacked.entry;
  unpacked.frame = nullptr;
  release_whole(unpacked.entry);
  auto save =
      without_exceptions([&] { return unpacker_->unpack(frame, pool_, writer_.settings()); });
  if (!save) return nullptr;
  const std::size_t size = memory_size_of(**save);
  whole_size_ += size;
  unpacked = {&frame, {Save(std::move(*save)), {}, size, true}};
  return &unpacked.entry;
}

const Save* Timeline::find(std::size_t age) noexcept {
  if (age >= count_) return nullptr;
  const Entry* entry = &at(age);
  if (entry->whole) {
    found_below_ = std::max(found_below_, age + 1);
  } else {
    entry = unpack(*entry->packed);
  }
  if (entry == nullptr || (entry->is_own && !data_of(*entry->whole)->decode_roots()))
    return nullptr;
  return &*entry->whole;
}

std::size_t Timeline::memory_size() const noexcept {
  const std::size_t packed = packer_ ? packer_->memory_size() + unpacker_->memory_size() : 0;
  return (entries_.capacity() * sizeof(Entry)) + whole_size_ + pool_.memory_size() + packed;
}

}  // namespace detail

CheckpointRing::CheckpointRing(std::size_t capacity, CheckpointOptions options) noexcept
    : capacity_(std::max<std::size_t>(capacity, 1)), options_(std::move(options)) {}

CheckpointRing::CheckpointRing(const CheckpointRing& other)
    : CheckpointRing(other.capacity_, other.options_) {
  for (std::size_t age = other.size(); age-- != 0;) {
    if (const Save* checkpoint = other.find(age)) push(*checkpoint);
  }
}

CheckpointRing::CheckpointRing(CheckpointRing&& other) noexcept = default;
CheckpointRing::~CheckpointRing() = default;

CheckpointRing& CheckpointRing::operator=(CheckpointRing other) noexcept {
  capacity_ = other.capacity_;
  options_ = std::move(other.options_);
  timeline_ = std::move(other.timeline_);
  return *this;
}

detail::Timeline& CheckpointRing::timeline() {
  if (!timeline_) timeline_ = std::make_unique<detail::Timeline>(capacity_, options_);
  return *timeline_;
}

Result<void> CheckpointRing::capture_with(const SaveOptions& options,
                                          detail::CaptureCallback write) {
  const auto made =
      detail::without_exceptions([&] { return Result<detail::Timeline*>(&timeline()); });
  HITCHLESS_TRY(made);
  return (*made)->capture(options, write);
}

void CheckpointRing::push(Save checkpoint) { timeline().push(std::move(checkpoint)); }

const Save* CheckpointRing::find(std::size_t age) const noexcept {
  return timeline_ ? timeline_->find(age) : nullptr;
}

void CheckpointRing::drop_latest(std::size_t count) noexcept {
  if (timeline_) timeline_->drop_latest(count);
}

std::size_t CheckpointRing::size() const noexcept { return timeline_ ? timeline_->size() : 0; }

std::size_t CheckpointRing::memory_size() const noexcept {
  return timeline_ ? timeline_->memory_size() : 0;
}

}  // namespace hitchless
