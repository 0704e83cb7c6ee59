// Keyed values as the body of a message: a save's encoding and tolerance, without its container.
#pragma once

#include <hitchless/core/detail/read/document_decoder.hpp>
#include <hitchless/core/detail/write/first_definitions.hpp>
#include <hitchless/core/document.hpp>
#include <hitchless/io/detail/message_history.hpp>
#include <hitchless/writer.hpp>

#include <concepts>
#include <optional>
#include <span>

namespace hitchless {

namespace detail {

struct MessageHeader;

}  // namespace detail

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
  /// Leaves out of each message what earlier ones have told. For a connection that delivers every
  /// message once and in order, to a `MessageDecoder` of its own. Otherwise each stands alone.
  bool send_shapes_once = false;
};

/// Makes message bodies, on one thread at a time. It keeps its memory, so once it has made its
/// largest message it allocates no more. A failure spoils no other message.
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

  /// With `send_shapes_once`: the next message needs no earlier one. Call it when a receiver joins
  /// or reconnects, and after a body that you did not send.
  void start_over() noexcept { history_.close(); }

 private:
  Result<void> begin();
  Result<Body> end();
  Result<Body> end_connected() noexcept;
  [[nodiscard]] std::uint32_t find_heading(Body items) const noexcept;
  /// The message, whose items begin at `start` in `body_`.
  Body with_header(const detail::MessageHeader& header, std::size_t start) noexcept;
  Result<detail::Buffer*> acquire() override;
  Result<void> submit(detail::Buffer& buffer) override;

  detail::EncoderSettings settings_;
  std::uint32_t data_version_;
  bool sends_shapes_once_;
  bool is_unfinished_ = false;
  detail::FirstDefinitions first_definitions_;
  detail::Encoder encoder_;
  /// All its memory, of which `size_` bytes are written and `buffer_` ends at `room_end_`.
  detail::Bytes body_;
  std::size_t size_ = 0;
  std::size_t room_end_ = 0;
  detail::Buffer buffer_;
  detail::MessageHistory history_;
  detail::HashIndex heading_numbers_;
  /// The bytes of the definitions in the messages before this one.
  std::size_t earlier_definitions_ = 0;
};

/// Reads message bodies, on one thread at a time. It remembers the shapes that it has seen, and
/// reuses the memory of documents that are no longer held, so once warm it allocates nothing.
class MessageDecoder {
 public:
  /// The allocator must outlive the decoder and its documents.
  explicit MessageDecoder(const Limits& limits = {}, Allocator* allocator = nullptr) noexcept;

  /// Copies and validates a body, which may come from anyone. A body has no checksum: damage that
  /// leaves it well formed is for the transport to catch. The document may be kept, passed to
  /// another thread, and outlive the decoder.
  ///
  /// `ErrorCode::mismatch` if the body was made with `send_shapes_once` and comes out of turn.
  Result<Document> decode(std::span<const std::byte> body) noexcept;

 private:
  Result<Document> decode_whole(const detail::MessageHeader& header,
                                std::span<const std::byte> body,
                                std::span<const std::byte> items) noexcept;
  Result<Document> decode_items(const detail::DocumentDecoder::Input& items) noexcept;
  [[nodiscard]] const Document* last_whole() const noexcept {
    return last_whole_ ? &*last_whole_ : nullptr;
  }

  Limits limits_;
  detail::DocumentDecoder documents_;
  detail::MessageHistory history_;
  /// It has all the types of the history.
  std::optional<Document> last_whole_;
  /// Messages that came in turn and were refused since the last good one. Their loss has been
  /// reported, so the next may be one of them again or the one after.
  std::uint32_t refused_ = 0;
};

/// What a new `MessageDecoder` makes of one body.
Result<Document> decode_message(std::span<const std::byte> body, const Limits& limits = {},
                                Allocator* allocator = nullptr);

}  // namespace hitchless
