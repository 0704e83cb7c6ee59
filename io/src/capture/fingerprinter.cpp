#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/fingerprinter.hpp>

namespace hitchless::detail {

Result<void> Fingerprinter::start(const EncoderSettings& settings) {
  // An exception may have left the last object unfinished.
  static_cast<void>(encoder_.finish());
  if (!reserve()) return out_of_memory();
  EncoderSettings nameless = settings;
  nameless.record_names = nameless.shape_names = nameless.use_tables = false;
  nameless.follows_pointers = false;
  encoder_.start(*this, nameless);
  print_ = 0;
  size_ = 0;
  return {};
}

Result<Buffer*> Fingerprinter::acquire() {
  buffer_.bytes = bytes_;
  return &buffer_;
}

Result<void> Fingerprinter::submit(Buffer& buffer) {
  print_ = checksum(buffer.bytes.first(buffer.used), print_);
  size_ += buffer.used;
  return {};
}

}  // namespace hitchless::detail
