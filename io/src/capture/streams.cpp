#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_reader.hpp>
#include <hitchless/core/detail/container/container_writer.hpp>
#include <hitchless/io/streams.hpp>

#include "capture/direct_capture.hpp"
#include "capture/file_consumer.hpp"
#include "capture/save_settings.hpp"
#include "store/pool/pool.hpp"

namespace hitchless {
namespace detail {
namespace {

/// The rest of a stream, or `ErrorCode::limit_exceeded` as soon as it passes `max_size`.
Result<Bytes> read_to_end(std::istream& stream, std::uint64_t max_size, Allocator* allocator) {
  Bytes bytes(allocator);
  for (;;) {
    const std::size_t start = bytes.size();
    if (!bytes.resize(start + uncompressed_buffer_size)) return out_of_memory();
    const auto got = read_next(stream, bytes.span().subspan(start));
    HITCHLESS_TRY(got);
    bytes.truncate(start + *got);
    if (*got == 0) return bytes;
    if (bytes.size() > max_size) {
      return Error(ErrorCode::limit_exceeded,
                   {"the stream is longer than max_file_size (", max_size, ")"});
    }
  }
}

}  // namespace

Result<void> write_save(Sink& sink, const SaveOptions& options, const StreamOptions& stream,
                        CaptureCallback write, const Metadata* exact) {
  const auto codec = writing_codec(stream.compress, stream.codec);
  const auto metadata = new_metadata(options, stream.clock, exact);
  HITCHLESS_TRY(metadata);
  FileConsumer consumer(sink, metadata->id,
                        {.limits = stream.limits,
                         .allocator = stream.allocator,
                         .codec = codec.get(),
                         .cipher = stream.cipher.get(),
                         .regroup = stream.regroup,
                         .recompress = stream.recompress,
                         .jobs = stream.jobs});
  std::size_t buffer_size = stream.buffer_size;
  if (buffer_size == 0) buffer_size = codec ? compressible_buffer_size : uncompressed_buffer_size;
  HITCHLESS_TRY(DirectCapturer(buffer_size, stream.allocator)
                    .run(consumer, encoder_settings(options, stream.limits, exact), write));
  return without_exceptions(
      [&] { return consumer.container().finish(*metadata, options.thumbnail); });
}

}  // namespace detail

Result<void> save_to(Sink& out, const Save& save, const StreamOptions& stream) {
  const auto carry = [&](Capture& capture) { capture.carry(save); };
  return detail::write_save(out, {.thumbnail = save.thumbnail()}, stream,
                            detail::CaptureCallback(&carry), &save.metadata());
}

Result<void> save_to(std::ostream& out, const Save& save, const StreamOptions& stream) {
  OstreamSink sink(out);
  HITCHLESS_TRY(save_to(sink, save, stream));
  return sink.flush();
}

Result<Save> load_from(Source& source, const LoadOptions& options) {
  return detail::without_exceptions([&]() -> Result<Save> {
    detail::ContainerReader reader(source, detail::read_settings(options),
                                   detail::ContainerReader::Goal::load);
    HITCHLESS_TRY(reader.run());
    return reader.save();
  });
}

Result<Save> load_from(std::span<const std::byte> bytes, const LoadOptions& options) {
  SpanSource source(bytes);
  return load_from(source, options);
}

Result<Save> load_from(std::istream& stream, const LoadOptions& options) {
  return detail::without_exceptions([&]() -> Result<Save> {
    if (auto source = IstreamSource::over(stream)) return load_from(*source, options);
    const auto bytes = detail::read_to_end(stream, options.limits.max_file_size, options.allocator);
    HITCHLESS_TRY(bytes);
    return load_from(bytes->span(), options);
  });
}

Result<SaveInfo> load_info_from(Source& source, const LoadOptions& options) {
  return detail::without_exceptions(
      [&] { return detail::read_info(source, detail::read_settings(options), true); });
}

Result<void> verify_checksums(Source& source, const LoadOptions& options) {
  return detail::without_exceptions([&] {
    return detail::ContainerReader(source, detail::read_settings(options),
                                   detail::ContainerReader::Goal::verify)
        .run();
  });
}

}  // namespace hitchless
