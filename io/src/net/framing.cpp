#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/framing.hpp>

#include <algorithm>

namespace hitchless {

FramePrefix::FramePrefix(std::uint32_t body_size) noexcept
    : size_(static_cast<std::uint8_t>(detail::put_varint(body_size, std::span(bytes_)))) {}

Result<void> write_frame(Sink& sink, std::span<const std::byte> body) {
  if (body.size() > max_frame_size) {
    return Error(ErrorCode::limit_exceeded,
                 {"a frame holds at most ", max_frame_size, " bytes, not ", body.size()});
  }
  const FramePrefix prefix(static_cast<std::uint32_t>(body.size()));
  HITCHLESS_TRY(sink.append(prefix.bytes()));
  return sink.append(body);
}

FrameDecoder::FrameDecoder(std::uint32_t max_body_size) noexcept
    : prefix_(std::min(max_body_size, max_frame_size), detail::max_varint_size<std::uint32_t>) {}

Result<std::optional<FrameDecoder::Frame>> FrameDecoder::next(std::span<const std::byte>& input) {
  HITCHLESS_TRY(status_);
  if (!in_body()) {
    split_body_.clear();
    HITCHLESS_TRY(status_ = take_prefix(input));
    if (!in_body()) return std::nullopt;
  }
  Frame body = input.first(std::min(input.size(), body_size() - split_body_.size()));
  input = input.subspan(body.size());
  if (body.size() != body_size()) {
    HITCHLESS_TRY(status_ = buffer(body));
    if (split_body_.size() != body_size()) return std::nullopt;
    body = split_body_;
  }
  prefix_.reset();
  return body;
}

Result<void> FrameDecoder::finish() const {
  if (!status_ || !prefix_.has_begun()) return status_;
  if (!in_body()) return Error(ErrorCode::truncated, "the stream ends inside a frame's length");
  return Error(ErrorCode::truncated, {"the stream ends after ", split_body_.size(),
                                      " of a frame's ", body_size(), " bytes"});
}

Result<void> FrameDecoder::take_prefix(std::span<const std::byte>& input) {
  using Outcome = detail::VarintDecoder::Outcome;
  const Outcome status = prefix_.take(input);
  if (status == Outcome::too_large) {
    return Error(ErrorCode::limit_exceeded, {"a frame of at least ", prefix_.value(),
                                             " bytes is past the limit of ", prefix_.most()});
  }
  if (status == Outcome::too_long) {
    return Error(ErrorCode::damaged, "a frame's length takes more than five bytes");
  }
  return {};
}

Result<void> FrameDecoder::buffer(std::span<const std::byte> piece) {
  return detail::without_exceptions([&]() -> Result<void> {
    const std::size_t needed = split_body_.size() + piece.size();
    if (needed > split_body_.capacity()) {
      split_body_.reserve(std::min(needed * 2, body_size()));
    }
    split_body_.insert(split_body_.end(), piece.begin(), piece.end());
    return {};
  });
}

}  // namespace hitchless
