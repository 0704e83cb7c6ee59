#include "capture/file_consumer.hpp"

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless::detail {

Result<bool> FileConsumer::add(const Part& part) {
  if (!part.carried) {
    HITCHLESS_TRY(add_bytes(part));
    return true;
  }
  if (!carried_) carried_.emplace(Section(part.carried));
  Result<bool> whole = container_.carry(*carried_);
  if (whole && *whole) carried_.reset();
  return whole;
}

Result<void> FileConsumer::add_bytes(const Part& part) {
  if (part.stream.role == StreamRole::thumbnail) {
    has_lost_thumbnail_ = has_lost_thumbnail_ || !thumbnail_.append(part.bytes);
    return {};
  }
  auto* stream = state_of_stream(streams_, part.stream_number);
  if (stream == nullptr) return out_of_memory();
  if (!*stream) {
    const auto opened = container_.open(part.stream);
    HITCHLESS_TRY(opened);
    *stream = *opened;
  }
  return container_.add(**stream, part.buffer(), part.last);
}

}  // namespace hitchless::detail
