// Turns a ring's older checkpoints into differences, on whichever thread has time.
#pragma once

#include <hitchless/io/checkpoints.hpp>

#include <array>
#include <mutex>

#include "checkpoints/packed_frame.hpp"

namespace hitchless::detail {

/// Its calls are for the ring's thread. It must outlive the frames that it gives.
class FramePacker {
 public:
  explicit FramePacker(const CheckpointOptions& options);
  FramePacker(const FramePacker&) = delete;
  FramePacker& operator=(const FramePacker&) = delete;
  /// Waits for a job that is packing a frame.
  ~FramePacker();

  /// Queues a snapshot and offers a job for it, or without jobs packs it. Null if memory ran out.
  Shared<PackedFrame> add(Shared<SaveData> whole) noexcept;
  /// Returns once that frame no longer waits.
  void finish(const PackedFrame& frame) noexcept;

  [[nodiscard]] const Codec& codec() const noexcept { return *reading_.codecs[0]; }
  /// Of the frames, and of what it keeps for the next.
  [[nodiscard]] std::size_t memory_size() const noexcept { return total_; }

 private:
  class Turn;

  /// Every state of a section is a delta from the last, but every 4th is from the last such, every
  /// 16th likewise, and every 32nd is a key. So none is more than 7 deltas from a key.
  static constexpr std::size_t level_count = 3;
  static constexpr std::array<std::uint32_t, level_count> next_level_every{4, 16, 32};

  /// The states of one section that later ones are to be deltas from.
  struct Track {
    struct Level {
      Shared<PackedPart> part;
      Bytes raw;
    };

    StreamInfo stream;
    /// States since the key, which counts as 0.
    std::uint32_t count = 0;
    std::size_t key_size = 0;
    std::array<Level, level_count> levels;
  };

  // For whoever has the turn.
  /// False if none waits.
  bool pack_next() noexcept;
  Result<void> pack(PackedFrame& frame);
  Result<Shared<PackedPart>> pack(SectionData& section, Track& track);
  Result<void> store_delta(PackedPart& part, const Track::Level& base);
  Result<void> store_key(PackedPart& part, SectionData& section);
  Track take_track(const StreamInfo& stream) noexcept;
  void count_own_memory() noexcept;

  std::atomic<std::size_t> total_{0};
  JobSystem* jobs_;
  ReadSettings reading_;
  Shared<Turn> turn_;
  std::mutex queue_mutex_;
  Vector<Shared<PackedFrame>> queue_;
  /// Those of the last frame, sorted by stream.
  Vector<Track> tracks_;
  Vector<Track> next_tracks_;
  Bytes delta_;
  Bytes compressed_;
  Vector<std::uint32_t> table_;
  Charge own_memory_{total_};
};

}  // namespace hitchless::detail
