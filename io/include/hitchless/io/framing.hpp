// Messages in a byte stream: a varint32 length, then the body, as in protobuf's delimited streams.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/detail/container/varint.hpp>
#include <hitchless/core/result.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hitchless {

/// The largest body that protobuf and Netty can read.
inline constexpr std::uint32_t max_frame_size = 0x7FFF'FFFF;

/// The one to five bytes that go before a body, for callers that send the two themselves.
class FramePrefix {
 public:
  explicit FramePrefix(std::uint32_t body_size) noexcept;

  /// Valid while this lives.
  [[nodiscard]] std::span<const std::byte> bytes() const& noexcept {
    return {bytes_.data(), size_};
  }
  [[nodiscard]] std::span<const std::byte> bytes() const&& = delete;

 private:
  std::array<std::byte, 5> bytes_{};
  std::uint8_t size_ = 0;
};

/// Appends the prefix, then the body. Appends nothing if the body is over `max_frame_size`.
Result<void> write_frame(Sink& sink, std::span<const std::byte> body);

/// Finds the frames of one stream in bytes that arrive split or joined anywhere. One thread at a
/// time. Its memory grows with the bytes received, never with the length a peer announces.
class FrameDecoder {
 public:
  using Frame = std::span<const std::byte>;

  static constexpr std::uint32_t default_max_size = std::uint32_t{16} << 20U;

  explicit FrameDecoder(std::uint32_t max_body_size = default_max_size) noexcept;

  /// Takes bytes off the front of `input` up to the end of the next frame, and returns its body;
  /// or takes them all and returns nothing. A body that arrived whole points into `input`; one that
  /// was split lives in the decoder until the next call.
  ///
  /// A length past the maximum is `ErrorCode::limit_exceeded`, at the byte that shows it. A stream
  /// cannot go on after an error, so every later call repeats it.
  Result<std::optional<Frame>> next(std::span<const std::byte>& input);

  /// Call when the stream ends: `ErrorCode::truncated` if that is inside a frame.
  Result<void> finish() const;

 private:
  Result<void> take_prefix(std::span<const std::byte>& input);
  Result<void> buffer(std::span<const std::byte> piece);
  [[nodiscard]] bool in_body() const noexcept {
    return prefix_.status() == detail::VarintDecoder::Outcome::whole;
  }
  [[nodiscard]] std::size_t body_size() const noexcept {
    return static_cast<std::size_t>(prefix_.value());
  }

  /// The length of the frame under way. Once it is whole, the bytes are the body's.
  detail::VarintDecoder prefix_;
  std::vector<std::byte> split_body_;
  Result<void> status_;
};

}  // namespace hitchless
