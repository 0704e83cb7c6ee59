// A capture target that deals with each buffer at once, on the thread that filled it.
#pragma once

#include <hitchless/io/streams.hpp>

namespace hitchless::detail {

/// Smaller blocks compress noticeably worse.
inline constexpr std::size_t compressible_buffer_size = std::size_t{256} << 10;

/// What such a target feeds. It is called by one thread at a time, and not after a failure.
class SectionConsumer {
 public:
  virtual Result<std::uint32_t> open(const StreamInfo& info) = 0;
  /// Only the last buffer of a stream may be empty.
  virtual Result<void> add(std::uint32_t stream, const Buffer& buffer, bool last) = 0;
  virtual Result<void> carry(const Section& section) = 0;

 protected:
  ~SectionConsumer() = default;
};

/// Runs `write` into the consumer, which is not used again after this returns or throws.
Result<void> capture_directly(SectionConsumer& consumer, const EncoderSettings& settings,
                              std::size_t buffer_size, Allocator* allocator, CaptureCallback write);

}  // namespace hitchless::detail
