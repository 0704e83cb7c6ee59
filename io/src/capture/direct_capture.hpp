// Captures for streams and snapshots, whose parts need no queue.
#pragma once

#include <hitchless/io/streams.hpp>

#include "capture/part_consumer.hpp"

namespace hitchless::detail {

/// Runs `write`, and passes each part to the consumer at once, on the thread that filled it. The
/// consumer is not used again after this returns or throws.
Result<void> capture_directly(PartConsumer& consumer, const EncoderSettings& settings,
                              std::size_t buffer_size, Allocator* allocator, CaptureCallback write);

}  // namespace hitchless::detail
