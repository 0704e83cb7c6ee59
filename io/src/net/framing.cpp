#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/framing.hpp>

#include <algorithm>

namespace hitchless {

FramePrefix::FramePrefix(std::uint32_t body_size) noexcept {
  for (; body_size >= 0x80; body_size >>= 7U) {
    bytes_[size_++] = static_cast<std::byte>((body_size & 0x7FU) | 0x80U);
  }
  bytes_[size_++] = static_cast<std::byte>(body_size);
}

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
    : max_body_size_(std::min(max_body_size, max_frame_size)) {}

Result<std::optional<FrameDecoder::Frame>> FrameDecoder::next(std::span<const std::byte>& input) {
  HITCHLESS_TRY(status_);
  if (!in_body_) {
    split_body_.clear();
    HITCHLESS_TRY(status_ = take_prefix(input));
    if (!in_body_) return std::nullopt;
  }
  Frame body = input.first(std::min(input.size(), body_size_ - split_body_.size()));
  input = input.subspan(body.size());
  if (body.size() != body_size_) {
    HITCHLESS_TRY(status_ = buffer(body));
    if (split_body_.size() != body_size_) return std::nullopt;
    body = split_body_;
  }
  body_size_ = 0;
  prefix_size_ = 0;
  in_body_ = false;
  return body;
}

Result<void> FrameDecoder::finish() const {
  if (!status_ || prefix_size_ == 0) return status_;
  if (!in_body_) return Error(ErrorCode::truncated, "the stream ends inside a frame's length");
  return Error(ErrorCode::truncated, {"the stream ends after ", split_body_.size(),
                                      " of a frame's ", body_size_, " bytes"});
}

Result<void> FrameDecoder::take_prefix(std::span<const std::byte>& input) {
  for (; !in_body_ && !input.empty(); input = input.subspan(1)) {
    const auto byte = std::to_integer<std::uint64_t>(input.front());
    const std::uint64_t size = body_size_ | (byte & 0x7FU) << (7U * prefix_size_);
    if (size > max_body_size_) {
      return Error(ErrorCode::limit_exceeded,
                   {"a frame of at least ", size, " bytes is past the limit of ", max_body_size_});
    }
    body_size_ = static_cast<std::uint32_t>(size);
    in_body_ = byte < 0x80;
    if (++prefix_size_ == 5 && !in_body_) {
      return Error(ErrorCode::damaged, "a frame's length takes more than five bytes");
    }
  }
  return {};
}

Result<void> FrameDecoder::buffer(std::span<const std::byte> piece) {
  return detail::without_exceptions([&]() -> Result<void> {
    const std::size_t needed = split_body_.size() + piece.size();
    if (needed > split_body_.capacity()) {
      split_body_.reserve(std::min<std::size_t>(needed * 2, body_size_));
    }
    split_body_.insert(split_body_.end(), piece.begin(), piece.end());
    return {};
  });
}

}  // namespace hitchless
