// Writes one section into memory and parses it, with no file around it.
#pragma once

#include <hitchless/core/document.hpp>
#include <hitchless/fast/detail/pointer_cursor.hpp>
#include <hitchless/safe/detail/index_cursor.hpp>
#include <hitchless/writer.hpp>

#include <vector>

namespace hitchless::test {

using FastWriter = detail::BasicWriter<detail::PointerCursor>;
using SafeWriter = detail::BasicWriter<detail::IndexCursor>;

struct SectionSettings {
  std::size_t buffer_size = 4096;
  detail::EncoderSettings encoder = {};
};

class CollectedBuffers final : public detail::BufferExchange {
 public:
  explicit CollectedBuffers(std::size_t buffer_size) : memory_(buffer_size) {
    buffer_.bytes = memory_;
  }

  Result<detail::Buffer*> acquire() override { return &buffer_; }
  Result<void> submit(detail::Buffer& buffer) override {
    const auto used = buffer.bytes.first(buffer.used);
    bytes.insert(bytes.end(), used.begin(), used.end());
    return {};
  }

  std::vector<std::byte> bytes;

 private:
  std::vector<std::byte> memory_;
  detail::Buffer buffer_;
};

/// The bytes of the section that `body(W&)` writes.
template <class W = Writer, class Body>
Result<std::vector<std::byte>> encode(Body&& body, const SectionSettings& settings = {}) {
  CollectedBuffers buffers(settings.buffer_size);
  detail::Encoder encoder(nullptr);
  if (!encoder.reserve(4)) return Error(ErrorCode::out_of_memory, "no room for types");
  encoder.start(buffers, settings.encoder);
  W writer(encoder);
  body(writer);
  if (const auto finished = encoder.finish(); !finished) return finished.error();
  return std::move(buffers.bytes);
}

inline Result<Document> parse(std::span<const std::byte> section,
                              const SectionSettings& settings = {}) {
  detail::Bytes bytes;
  if (!bytes.append(section)) return Error(ErrorCode::out_of_memory, "no room for the section");
  return detail::parse_document(std::move(bytes), settings.encoder.data_version,
                                settings.encoder.limits);
}

/// Ends the test program, with the error's message, if writing or parsing fails.
template <class W = Writer, class Body>
Document written(Body&& body, const SectionSettings& settings = {}) {
  return *parse(*encode<W>(body, settings), settings);
}

}  // namespace hitchless::test
