#include "capture/direct_target.hpp"

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <mutex>

#include "capture/capture_target.hpp"

namespace hitchless::detail {
namespace {

#if HITCHLESS_BACKEND_SAFE
/// The safe backend asks nothing of the system, yet a game's threads may still write sections.
class TargetLock {
 public:
  void lock() noexcept {
    while (taken_.exchange(true, std::memory_order_acquire)) {
    }
  }
  void unlock() noexcept { taken_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> taken_{false};
};
#else
using TargetLock = std::mutex;
#endif

class DirectTarget final : public Counted, public CaptureTarget {
 public:
  DirectTarget(SectionConsumer& consumer, std::size_t buffer_size, Allocator* allocator) noexcept
      : consumer_(&consumer), buffer_size_(buffer_size), lanes_(allocator) {}

  Result<Encoder*> open(const StreamInfo& stream, const EncoderSettings& settings) override {
    Lane* lane = nullptr;
    const auto lent = guarded([&]() -> Result<void> {
      const auto opened = consumer_->open(stream);
      HITCHLESS_TRY(opened);
      lane = idle_lane();
      if (lane == nullptr) return out_of_memory();
      lane->stream = *opened;
      lane->phase = Lane::Phase::open;
      lane->lent = true;
      return {};
    });
    HITCHLESS_TRY(lent);
    lane->encoder.start(*lane, settings);
    return &lane->encoder;
  }

  Result<void> close(Encoder& encoder) override {
    Lane& lane = lane_of(encoder);
    lane.phase = Lane::Phase::closing;
    auto result = encoder.finish();
    if (result && lane.phase == Lane::Phase::closing) {
      result = guarded([&] { return consumer_->add(lane.stream, {}, true); });
    }
    const std::lock_guard held(lock_);
    lane.lent = false;
    return result;
  }

  Result<void> carry(const Section& section) override {
    return guarded([&] { return consumer_->carry(section); });
  }

  void fail(const Error& error) noexcept override {
    const std::lock_guard held(lock_);
    if (status_) status_ = error;
  }

  /// Lets go of the consumer. Sections that are still open keep this object alive, and fail.
  Result<void> detach() noexcept {
    const std::lock_guard held(lock_);
    if (status_ && !completed_) {
      status_ =
          Error(ErrorCode::invalid_argument, "a section was still open when the callback returned");
    }
    return status_;
  }

 private:
  struct Lane final : Counted, BufferExchange {
    enum class Phase : std::uint8_t { open, closing, closed };

    Lane(DirectTarget& owner, Allocator* allocator) noexcept
        : target(&owner), encoder(allocator), memory(allocator) {}

    Result<Buffer*> acquire() override {
      if (!memory.resize(target->buffer_size_)) return out_of_memory();
      buffer.bytes = memory.span();
      return &buffer;
    }

    Result<void> submit(Buffer& filled) override {
      if (filled.used == 0) return {};
      const bool last = phase == Phase::closing;
      if (last) phase = Phase::closed;
      return target->guarded([&] { return target->consumer_->add(stream, filled, last); });
    }

    DirectTarget* target;
    Encoder encoder;
    Bytes memory;
    Buffer buffer;
    std::uint32_t stream = 0;
    Phase phase = Phase::open;
    bool lent = false;
  };

  void complete() noexcept override {
    {
      const std::lock_guard held(lock_);
      completed_ = true;
    }
    release(this);
  }

  /// Runs `work` under the lock, unless the save has failed.
  template <std::invocable Work>
  Result<void> guarded(Work&& work) noexcept {
    const std::lock_guard held(lock_);
    if (status_) status_ = without_exceptions(work);
    return status_;
  }

  Lane* idle_lane() noexcept {
    for (const auto& lane : lanes_) {
      if (!lane->lent) return lane.get();
    }
    const auto lane = Counted::make<Lane>(lanes_.allocator(), *this, lanes_.allocator());
    return lane && lane->encoder.reserve(64) && lanes_.push_back(lane) ? lane.get() : nullptr;
  }

  Lane& lane_of(const Encoder& encoder) noexcept {
    const std::lock_guard held(lock_);
    std::size_t index = 0;
    while (&lanes_[index]->encoder != &encoder) ++index;
    return *lanes_[index];
  }

  SectionConsumer* consumer_;
  std::size_t buffer_size_;
  TargetLock lock_;
  Vector<Shared<Lane>> lanes_;
  Result<void> status_;
  bool completed_ = false;
};

struct DetachOnExit {
  ~DetachOnExit() { static_cast<void>(target->detach()); }

  Shared<DirectTarget> target;
};

}  // namespace

Result<void> capture_directly(SectionConsumer& consumer, const EncoderSettings& settings,
                              std::size_t buffer_size, Allocator* allocator,
                              CaptureCallback write) {
  if (buffer_size < min_buffer_size || buffer_size > max_block_size) {
    return Error(ErrorCode::invalid_argument, {"buffer_size is ", buffer_size, "; it must be from ",
                                               min_buffer_size, " to ", max_block_size});
  }
  const auto target = Counted::make<DirectTarget>(allocator, consumer, buffer_size, allocator);
  if (!target) return out_of_memory();
  const DetachOnExit detach{target};
  retain(target.get());  // Until it completes.
  Capture capture(target.get(), settings);
  write(capture);
  return target->detach();
}

}  // namespace hitchless::detail
