// Saving in every frame, for rollback, rewind, replays and undo. See docs/rollback.md.
#pragma once

#include <hitchless/io/streams.hpp>

#include <cstddef>
#include <memory>

namespace hitchless {

namespace detail {

class Timeline;

}  // namespace detail

/// What these point to must outlive the ring, and the allocator every handle from it.
struct CheckpointOptions {
  /// In bytes. With a budget, older checkpoints are kept as differences, and the oldest are dropped
  /// to stay within it. 0 keeps each one whole.
  std::size_t budget = 0;
  /// With a budget: how many of the latest stay whole, if they fit in a quarter of it.
  std::size_t whole = 8;
  /// Works out and compresses the differences. Without it, or if it falls behind, `capture` does.
  JobSystem* jobs = nullptr;
  /// For the same. Null means zstd at level 1, where the build has it.
  std::shared_ptr<const Codec> codec = nullptr;
  Limits limits = {};
  Allocator* allocator = nullptr;
  const Clock* clock = nullptr;
};

/// The latest snapshots. Read one like any save or give it to `World::load`; `Capture::carry`
/// writes it to a slot or a stream. For one thread at a time.
class CheckpointRing {
 public:
  /// It holds at least one.
  explicit CheckpointRing(std::size_t capacity, CheckpointOptions options = {}) noexcept;
  /// A copy has the same options, and is given each checkpoint by `push`.
  CheckpointRing(const CheckpointRing& other);
  CheckpointRing(CheckpointRing&& other) noexcept;
  CheckpointRing& operator=(CheckpointRing other) noexcept;
  ~CheckpointRing();

  /// Takes a snapshot as the latest, in the memory of one that was dropped and that the game holds
  /// no handle to. Drops the oldest if the ring is full. A failure, or an exception from `write`,
  /// leaves the checkpoints as they were.
  template <SaveCallback Write>
  Result<void> capture(const SaveOptions& options, Write&& write) {
    const auto call = [&](Capture& target) { detail::run_capture(target, write); };
    return capture_with(options, detail::CaptureCallback(&call));
  }
  template <SaveCallback Write>
  Result<void> capture(Write&& write) {
    return capture({}, write);
  }

  /// Adds a save that the game has, and keeps it as it is. Drops the oldest if the ring is full.
  void push(Save checkpoint);

  /// Age 0 is the latest. Null past the oldest, or if memory runs out. The pointer and what is read
  /// through it are valid until the ring changes, and with a budget only for the last two calls.
  /// A copy of the `Save` stays valid for good.
  [[nodiscard]] const Save* find(std::size_t age) const noexcept;

  /// Drops the latest `count`, as after going back to the one of that age.
  void drop_latest(std::size_t count) noexcept;

  [[nodiscard]] std::size_t size() const noexcept;
  /// The bytes that count against the budget: the checkpoints, and the memory kept for the next.
  /// Sections that a capture carried, and the indexes of what is being read, do not count.
  [[nodiscard]] std::size_t memory_size() const noexcept;

 private:
  Result<void> capture_with(const SaveOptions& options, detail::CaptureCallback write);
  detail::Timeline& timeline();

  std::size_t capacity_;
  CheckpointOptions options_;
  /// Null until the first checkpoint.
  std::unique_ptr<detail::Timeline> timeline_;
};

}  // namespace hitchless
