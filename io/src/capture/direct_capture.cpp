#include "capture/direct_capture.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <mutex>

#include "capture/capture_target.hpp"

namespace hitchless::detail {

/// A base, so that it is built before the target that refers to it.
struct OwnPool {
  Pool own_pool;
};

/// A section that is left open keeps it alive, past the call and the consumer.
class DirectCapture final : public Counted, private OwnPool, public CaptureTarget {
 public:
  DirectCapture(const PoolOptions& options, Allocator* allocator) noexcept
      : OwnPool{{options, false, allocator}}, CaptureTarget(own_pool) {}

  /// Begins a capture, which holds this until it completes.
  void attach(PartConsumer& consumer) noexcept {
    restart(0);
    consumer_ = &consumer;
    makes_snapshot_ = consumer.makes_snapshot();
    completed_ = false;
    retain(this);
  }

  [[nodiscard]] bool stays_in_memory() const noexcept override { return makes_snapshot_; }

  /// Lets go of the consumer, and gives the result.
  Result<void> detach() noexcept {
    const std::lock_guard lock(mutex_);
    const Error left_open(ErrorCode::invalid_argument,
                          "a section was still open when the callback returned");
    if (!completed_) fail(left_open);
    return completed_ || !status() ? status() : left_open;
  }

 private:
  Lane::Room final_room(const StreamInfo& stream, std::uint32_t number) noexcept override {
    const std::lock_guard lock(mutex_);
    return has_failed() ? Lane::Room() : consumer_->final_room(stream, number);
  }

  Result<void> send(Lane& /*lane*/, Part&& part) noexcept override {
    const std::lock_guard lock(mutex_);
    while (!has_failed()) {
      const Result<bool> whole = without_exceptions([&] { return consumer_->add(part); });
      if (!whole) fail(whole.error());
      if (whole && *whole) break;
    }
    own_pool.give(part);
    return status();
  }

  void complete() noexcept override {
    {
      const std::lock_guard lock(mutex_);
      completed_ = true;
    }
    release(this);
  }

  std::mutex mutex_;
  PartConsumer* consumer_ = nullptr;
  bool makes_snapshot_ = false;
  bool completed_ = false;
};

Result<void> DirectCapturer::run(PartConsumer& consumer, const EncoderSettings& settings,
                                 CaptureCallback write) {
  if (buffer_size_ < min_buffer_size || buffer_size_ > max_block_size) {
    return Error(ErrorCode::invalid_argument,
                 {"buffer_size is ", buffer_size_, "; it must be from ", min_buffer_size, " to ",
                  max_block_size});
  }
  if (!target_ || !target_->is_unique()) {
    const PoolOptions pool{
        .buffer_size = buffer_size_, .max_size = SIZE_MAX, .types_per_section = 64};
    target_ = Counted::make<DirectCapture>(allocator_, pool, allocator_);
    if (!target_) return out_of_memory();
  }
  struct DetachOnExit {
    ~DetachOnExit() { static_cast<void>(target->detach()); }

    DirectCapture* target;
  };
  const DetachOnExit detach{target_.get()};
  target_->attach(consumer);
  Capture capture(target_.get(), settings);
  write(capture);
  return target_->detach();
}

}  // namespace hitchless::detail
