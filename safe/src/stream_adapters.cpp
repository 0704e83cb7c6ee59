#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/safe/stream_adapters.hpp>

#include <algorithm>
#include <istream>
#include <ostream>

namespace hitchless {
namespace {

// Streams take chars, so bytes are converted through a chunk of this type instead of being cast.
using Chunk = std::array<char, 8192>;

Result<void> state_of(const std::ostream& stream) noexcept {
  if (stream.good()) return {};
  return Error(ErrorCode::io, "the stream failed while the save was written to it");
}

Error read_failed() noexcept {
  return {ErrorCode::io, "the stream failed while the save was read from it"};
}

/// Returns how many bytes it filled. Going to the buffer makes the end of the stream no error.
std::size_t read_some(std::istream& stream, std::span<std::byte> out) {
  Chunk chunk;
  std::size_t done = 0;
  while (done < out.size()) {
    const auto wanted = static_cast<std::streamsize>(std::min(out.size() - done, chunk.size()));
    const auto got = static_cast<std::size_t>(stream.rdbuf()->sgetn(chunk.data(), wanted));
    if (got == 0) break;
    std::copy_n(std::as_bytes(std::span(chunk)).begin(), got, out.subspan(done).begin());
    done += got;
  }
  return done;
}

}  // namespace

Result<void> OstreamSink::append(std::span<const std::byte> bytes) {
  return detail::without_exceptions([&] {
    Chunk chunk;
    while (!bytes.empty() && stream_->good()) {
      const std::size_t size = std::min(bytes.size(), chunk.size());
      std::copy_n(bytes.begin(), size, std::as_writable_bytes(std::span(chunk)).begin());
      stream_->write(chunk.data(), static_cast<std::streamsize>(size));
      bytes = bytes.subspan(size);
    }
    return state_of(*stream_);
  });
}

Result<void> OstreamSink::flush() {
  return detail::without_exceptions([&] { return state_of(stream_->flush()); });
}

std::optional<IstreamSource> IstreamSource::over(std::istream& stream) {
  if (stream.fail()) return std::nullopt;
  const std::streamoff start = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
  if (start < 0) return std::nullopt;
  const std::streamoff end = stream.rdbuf()->pubseekoff(0, std::ios::end, std::ios::in);
  if (end < start) return std::nullopt;
  return IstreamSource(stream, static_cast<std::uint64_t>(start),
                       static_cast<std::uint64_t>(end - start));
}

Result<void> IstreamSource::read(std::uint64_t offset, std::span<std::byte> out) {
  return detail::without_exceptions([&]() -> Result<void> {
    const auto target = static_cast<std::streamoff>(start_ + offset);
    if (offset != position_ && stream_->rdbuf()->pubseekoff(target, std::ios::beg, std::ios::in) !=
                                   std::streampos(target)) {
      return read_failed();
    }
    position_ = offset + read_some(*stream_, out);
    if (position_ != offset + out.size()) return read_failed();
    return {};
  });
}

Result<void> SpanSource::read(std::uint64_t offset, std::span<std::byte> out) {
  if (offset > bytes_.size() || out.size() > bytes_.size() - offset) {
    return Error(ErrorCode::truncated, {"cannot read past the end, at offset ", offset});
  }
  std::copy_n(bytes_.subspan(static_cast<std::size_t>(offset)).begin(), out.size(), out.begin());
  return {};
}

Result<std::size_t> detail::read_next(std::istream& stream, std::span<std::byte> out) {
  if (stream.fail()) return read_failed();
  return read_some(stream, out);
}

}  // namespace hitchless
