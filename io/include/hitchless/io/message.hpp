// Keyed values as the body of a message: a save's encoding and tolerance, without its container.
#pragma once

#include <hitchless/core/document.hpp>
#include <hitchless/writer.hpp>

#include <array>
#include <concepts>
#include <span>

namespace hitchless {

struct MessageOptions {
  /// The version of the data, which the receiver's readers report. 0 takes the game's
  /// `data_version()`, as it is at each message.
  std::uint32_t data_version = 0;
  /// Stores the names of keys, structs and fields, for tools.
  bool record_names = false;
  /// For formatters. It must outlive the encoder, as must the allocator.
  const Context* context = nullptr;
  Allocator* allocator = nullptr;
  Limits limits = {};
};

/// Makes message bodies, on one thread at a time. It keeps its memory, so once it has made its
/// largest message it allocates no more. Each message stands alone, and a failure spoils no other.
class MessageEncoder final : private detail::BufferExchange {
 public:
  /// Valid until the encoder is used again or destroyed.
  using Body = std::span<const std::byte>;

  explicit MessageEncoder(const MessageOptions& options = {}) noexcept;
  MessageEncoder(const MessageEncoder&) = delete;
  MessageEncoder& operator=(const MessageEncoder&) = delete;
  ~MessageEncoder() = default;

  /// One value. Its key tells the receiver what kind of message this is.
  template <detail::Savable T>
  Result<Body> encode(const Key& key, const T& value) {
    return encode([&](Writer& writer) { writer.write(key, value); });
  }

  /// Whatever `write(Writer&)` writes.
  template <std::invocable<Writer&> Write>
  Result<Body> encode(Write&& write) {
    if (const auto begun = begin(); !begun) return begun.error();
    Writer writer(encoder_);
    write(writer);
    return end();
  }

 private:
  Result<void> begin();
  Result<Body> end();
  Result<detail::Buffer*> acquire() override;
  Result<void> submit(detail::Buffer& buffer) override;

  detail::EncoderSettings settings_;
  detail::Encoder encoder_;
  detail::Bytes body_;
  detail::Buffer buffer_;
  std::array<std::byte, 2048> room_{};
};

/// Copies and validates a body, which may come from anyone. A body has no checksum: damage that
/// leaves it well formed is for the transport to catch.
Result<Document> decode_message(std::span<const std::byte> body, const Limits& limits = {},
                                Allocator* allocator = nullptr);

}  // namespace hitchless
