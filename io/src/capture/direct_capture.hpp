// Captures for streams and snapshots, whose parts need no queue.
#pragma once

#include <hitchless/io/streams.hpp>

#include "capture/part_consumer.hpp"

namespace hitchless::detail {

class DirectCapture;

/// Keeps its buffers and lanes from one capture to the next.
class DirectCapturer {
 public:
  DirectCapturer(std::size_t buffer_size, Allocator* allocator) noexcept
      : buffer_size_(buffer_size), allocator_(allocator) {}

  /// Runs `write`, and passes each part to the consumer at once, on the thread that filled it. The
  /// consumer is not used again after this returns or throws.
  Result<void> run(PartConsumer& consumer, const EncoderSettings& settings, CaptureCallback write);

 private:
  std::size_t buffer_size_;
  Allocator* allocator_;
  Shared<DirectCapture> target_;
};

}  // namespace hitchless::detail
