#include "capture/direct_capture.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <mutex>

#include "capture/capture_target.hpp"

namespace hitchless::detail {
namespace {

/// A base, so that it is built before the target that refers to it.
struct OwnPool {
  Pool own_pool;
};

/// A section that is left open keeps it alive, past the call and the consumer.
class DirectCapture final : public Counted, private OwnPool, public CaptureTarget {
 public:
  DirectCapture(PartConsumer& consumer, const PoolOptions& options, Allocator* allocator) noexcept
      : OwnPool{{options, false, allocator}}, CaptureTarget(own_pool), consumer_(&consumer) {}

  /// Lets go of the consumer, and gives the result.
  Result<void> detach() noexcept {
    const std::lock_guard lock(mutex_);
    const Error left_open(ErrorCode::invalid_argument,
                          "a section was still open when the callback returned");
    if (!completed_) fail(left_open);
    return completed_ || !status() ? status() : left_open;
  }

 private:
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
  PartConsumer* consumer_;
  bool completed_ = false;
};

struct DetachOnExit {
  ~DetachOnExit() { static_cast<void>(target->detach()); }

  Shared<DirectCapture> target;
};

}  // namespace

Result<void> capture_directly(PartConsumer& consumer, const EncoderSettings& settings,
                              std::size_t buffer_size, Allocator* allocator,
                              CaptureCallback write) {
  if (buffer_size < min_buffer_size || buffer_size > max_block_size) {
    return Error(ErrorCode::invalid_argument, {"buffer_size is ", buffer_size, "; it must be from ",
                                               min_buffer_size, " to ", max_block_size});
  }
  const PoolOptions pool{.buffer_size = buffer_size, .max_size = SIZE_MAX, .types_per_section = 64};
  const auto target = Counted::make<DirectCapture>(allocator, consumer, pool, allocator);
  if (!target) return out_of_memory();
  const DetachOnExit detach{target};
  retain(target.get());  // Until it completes.
  Capture capture(target.get(), settings);
  write(capture);
  return target->detach();
}

}  // namespace hitchless::detail
