// Blocks that are compressed and sealed side by side, and then appended in order.
#pragma once

#include <hitchless/core/detail/base/side_by_side.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "blocks/block_coding.hpp"

namespace hitchless::detail {

/// A block on its way through a batch. Its memory serves one block after another.
struct BatchedBlock {
  explicit BatchedBlock(Allocator* allocator) noexcept : recipe(allocator), kept(allocator) {}

  /// Makes `bytes` point at a copy in `kept`, unless they lie there already.
  [[nodiscard]] bool keep(std::span<const std::byte>& bytes) noexcept {
    if (bytes.empty() || bytes.data() == kept.span().data()) return true;
    if (!resize_scratch(kept, bytes.size())) return false;
    std::copy(bytes.begin(), bytes.end(), kept.begin());
    bytes = kept.span();
    return true;
  }

  std::uint32_t stream = 0;
  BlockPlace place;
  std::span<const std::byte> raw;
  Bytes recipe;
  /// Once it is encoded.
  SealedBlock sealed;
  Bytes kept;
};

/// Holds two generations: while the queued blocks are encoded, the caller appends those of the
/// batch before. So the sink is only ever called by the caller, and the helpers never wait for it.
class BlockBatch {
 public:
  BlockBatch(JobSystem* jobs, Allocator* allocator) noexcept
      : jobs_(jobs), scratch_(allocator), queued_(allocator), encoded_(allocator) {}

  /// Whether the next block should be queued. Helpers come and go, so each batch asks anew.
  [[nodiscard]] bool has_helpers() noexcept {
    if (is_empty()) seats_ = seats_of(jobs_);
    return seats_ > 1;
  }
  [[nodiscard]] std::size_t size() const noexcept { return queued_.count; }
  [[nodiscard]] bool is_empty() const noexcept { return queued_.count == 0; }
  [[nodiscard]] bool is_full() const noexcept {
    // Enough to be worth waking a thread, and little enough to stay a short step.
    constexpr std::size_t bytes_per_seat = std::size_t{768} << 10;
    constexpr std::size_t blocks_per_seat = 32;
    return queued_bytes_ >= seats_ * bytes_per_seat || queued_.count >= seats_ * blocks_per_seat;
  }

  /// Room for a block of `raw_size` bytes. Null when memory runs out.
  [[nodiscard]] BatchedBlock* queue(std::size_t raw_size) noexcept {
    Vector<BatchedBlock>& blocks = queued_.blocks;
    if (queued_.count == blocks.size() && !blocks.push_back(BatchedBlock(blocks.allocator()))) {
      return nullptr;
    }
    queued_bytes_ += raw_size;
    return &blocks[queued_.count++];
  }

  /// Runs `on_caller()`, which must `hand_over` the batch before, while any threads call
  /// `encode(block, scratch, is_on_caller)` for each queued block.
  template <std::invocable OnCaller, std::invocable<BatchedBlock&, BlockScratch&, bool> Encode>
  Result<void> encode(BlockScratch& own_scratch, const OnCaller& on_caller, const Encode& encode) {
    while (scratch_.size() < seats_ - 1) {
      if (!scratch_.push_back(BlockScratch(scratch_.allocator()))) return out_of_memory();
    }
    const auto task = [&](std::size_t index, std::size_t seat) {
      if (index == 0) return on_caller();
      return encode(queued_.blocks[index - 1], seat == 0 ? own_scratch : scratch_[seat - 1],
                    seat == 0);
    };
    HITCHLESS_TRY(side_by_side(jobs_, std::min(seats_, queued_.count), 1 + queued_.count, task));
    HITCHLESS_ASSERT(encoded_.count == 0);
    std::swap(queued_, encoded_);
    queued_bytes_ = 0;
    return {};
  }

  /// The encoded blocks, in order and once. They last until the next `queue` after an `encode`.
  [[nodiscard]] std::span<const BatchedBlock> hand_over() noexcept {
    return encoded_.blocks.span().first(std::exchange(encoded_.count, 0));
  }

 private:
  struct Generation {
    explicit Generation(Allocator* allocator) noexcept : blocks(allocator) {}

    Vector<BatchedBlock> blocks;
    std::size_t count = 0;
  };

  JobSystem* jobs_;
  std::size_t seats_ = 1;
  /// For each seat but the caller's.
  Vector<BlockScratch> scratch_;
  Generation queued_;
  Generation encoded_;
  std::size_t queued_bytes_ = 0;
};

}  // namespace hitchless::detail
