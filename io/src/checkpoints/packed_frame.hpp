// A checkpoint in little memory, and the way back from it.
#pragma once

#include <atomic>

#include "checkpoints/frame_pool.hpp"

namespace hitchless::detail {

/// Its old bytes are not kept, and it takes only a little more than is asked.
[[nodiscard]] bool resize_unkept(Bytes& bytes, std::size_t size) noexcept;

/// Counts some bytes towards a total for as long as it lives. Any threads may share the total.
class Charge {
 public:
  explicit Charge(std::atomic<std::size_t>& total) noexcept : total_(&total) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { set(0); }

  void set(std::size_t size) noexcept { *total_ += size - std::exchange(size_, size); }

 private:
  std::atomic<std::size_t>* total_;
  std::size_t size_ = 0;
};

/// One state of one section: a *key*, which stands alone, or a delta. It holds its base, so frames
/// can be dropped from either end. Frames in which the section did not change share it.
struct PackedPart final : Counted {
  struct Block {
    std::uint32_t size = 0;
    std::uint32_t recipe_size = 0;
  };

  PackedPart(const StreamInfo& info, std::atomic<std::size_t>& total, Allocator* allocator) noexcept
      : stream(info), delta(allocator), blocks(allocator), recipes(allocator), charge(total) {}

  StreamInfo stream;
  std::size_t raw_size = 0;
  /// One of these two is set.
  Shared<SectionData> key;
  Shared<PackedPart> base;
  /// Compressed if it is shorter than `delta_size`.
  Bytes delta;
  std::size_t delta_size = 0;
  /// As they were captured, so that in a slot it is as small as any other save.
  Vector<Block> blocks;
  Bytes recipes;
  Charge charge;
};

struct PackedFrame final : Counted {
  enum class State : std::uint8_t { waiting, packed, failed };

  PackedFrame(Shared<SaveData> whole, std::atomic<std::size_t>& total,
              Allocator* allocator) noexcept
      : source(std::move(whole)),
        thumbnail(allocator),
        parts(allocator),
        carried(allocator),
        charge(total) {}

  /// The rest is the packer's while it is `waiting`, and then never changes.
  std::atomic<State> state{State::waiting};
  Shared<SaveData> source;
  Metadata metadata;
  Bytes thumbnail;
  Vector<Shared<PackedPart>> parts;
  Vector<Section> carried;
  Charge charge;
};

/// Makes packed frames whole again.
class FrameUnpacker {
 public:
  FrameUnpacker(const Codec& codec, Allocator* allocator) noexcept
      : codec_(&codec), other_(allocator), scratch_(allocator), between_(allocator) {}

  /// Arranged, and not decoded. May throw.
  Result<Shared<SaveData>> unpack(const PackedFrame& frame, FramePool& pool,
                                  const ReadSettings& settings);
  [[nodiscard]] std::size_t memory_size() const noexcept {
    return other_.capacity() + scratch_.capacity() + between_.capacity();
  }

 private:
  Result<void> expand(const PackedPart& part, std::span<std::byte> out, Bytes& below, Bytes& spare);

  const Codec* codec_;
  Bytes other_;
  Bytes scratch_;
  Bytes between_;
};

}  // namespace hitchless::detail
