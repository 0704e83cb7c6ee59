// What both writers share: the buffer in hand, the section's types, limits, and the first failure.
#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/context.hpp>
#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/wire.hpp>
#include <hitchless/core/detail/write/buffer.hpp>
#include <hitchless/core/detail/write/type_table.hpp>
#include <hitchless/core/limits.hpp>

namespace hitchless::detail {

struct EncoderSettings {
  Limits limits = {};
  const Context* context = nullptr;
  std::uint32_t data_version = 0;
  bool record_names = false;
  /// False leaves the names out of shapes, for messages.
  bool shape_names = true;
};

/// Encodes one section at a time, on one thread at a time. After a failure it has no room, so
/// every write takes the slow path and is dropped there.
class Encoder {
 public:
  explicit Encoder(Allocator* allocator) noexcept : types_(allocator) {}

  /// Must succeed once before `start`. Up to `types` types per section then allocate nothing.
  [[nodiscard]] bool reserve(std::size_t types) noexcept { return types_.reserve(types); }

  /// Takes no buffer until the first write.
  void start(BufferExchange& exchange, const EncoderSettings& settings) noexcept;

  /// Starts a section that drops every write. It needs no `reserve`, and allocates nothing.
  void start_failed(const EncoderSettings& settings, const Error& error) noexcept;

  /// Hands over the last buffer, and returns the first failure.
  Result<void> finish();

  /// Keeps the first error, and gives back the buffer in hand.
  void fail(const Error& error);
  [[nodiscard]] bool failed() const noexcept { return !status_; }
  [[nodiscard]] const EncoderSettings& settings() const noexcept { return settings_; }

  /// Gives the section this context, unless it has one. Null gives none.
  void offer_context(const Context* context) noexcept;

  /// Sends the section's buffers through `other` from now on. Returns where they went until now,
  /// which is null after `start_failed`.
  BufferExchange* interpose(BufferExchange& other) noexcept {
    return std::exchange(exchange_, &other);
  }

  // The inline path: a cursor over `bytes()` from `used()`, for no more than `room()`.
  [[nodiscard]] HITCHLESS_INLINE std::span<std::byte> bytes() const noexcept { return bytes_; }
  [[nodiscard]] HITCHLESS_INLINE std::size_t used() const noexcept { return next_ - origin(); }
  [[nodiscard]] HITCHLESS_INLINE std::size_t room() const noexcept { return limit_ - next_; }

  /// Where a value will end. Advance there once it is whole, so an exception leaves none of it.
  enum class Mark : std::uintptr_t {};
  [[nodiscard]] HITCHLESS_INLINE Mark mark_after(std::uint64_t size) const noexcept {
    return Mark{next_ + static_cast<std::uintptr_t>(size)};
  }
  HITCHLESS_INLINE void advance_to(Mark end) noexcept {
    HITCHLESS_ASSERT(static_cast<std::uintptr_t>(end) <= limit_);
    next_ = static_cast<std::uintptr_t>(end);
  }

  /// Whether an entry of this size may be written inline. Never, while names are recorded.
  [[nodiscard]] HITCHLESS_INLINE bool entry_fits(std::uint64_t size) const noexcept {
    return next_ + size <= entry_limit_;
  }
  [[nodiscard]] HITCHLESS_INLINE const TypeTable& types() const noexcept { return types_; }

  /// Finds `size` bytes of room, in a new buffer if need be. False after a failure, and for a size
  /// that is better written in pieces; a number always finds room.
  bool make_room(std::uint64_t size);

  /// Marks the `count` values written from `offset` on as worth regrouping.
  void note_run(const Type* type, std::size_t offset, std::size_t count) noexcept;

  // The slow path: each call checks for room, and may go on in a new buffer.
  /// Returns the type's id, or 0 after a failure.
  std::uint16_t put_entry_header(KeyView key, const Type& type);
  /// The same for a value that is copied from a section of the data version `written_at`.
  void put_copied_header(KeyView key, const Type& type, std::uint32_t written_at);
  /// The same for a type described at compile time, whose id it caches.
  void put_entry_header(KeyView key, const Type& type, std::uint8_t cache_line);
  void put_bytes(std::span<const std::byte> bytes);
  void put_number(std::uint64_t bits, std::size_t size);
  /// Fails the section, and returns false, if `count` elements are past the limit.
  HITCHLESS_INLINE bool check_elements(std::uint64_t count) {
    if (count <= settings_.limits.max_elements) [[likely]]
      return true;
    fail_too_many(count);
    return false;
  }
  /// The size of a string or blob.
  bool put_length(std::uint64_t size);

  /// Goes one level deeper, or fails and returns false. Each success is matched by `leave`.
  HITCHLESS_INLINE bool enter() {
    if (depth_ >= settings_.limits.max_depth) [[unlikely]] {
      fail_too_deep();
      return false;
    }
    ++depth_;
    return true;
  }
  HITCHLESS_INLINE void leave() noexcept {
    HITCHLESS_ASSERT(depth_ != 0);
    --depth_;
  }

  /// Fails the section if it is destroyed by an exception, which leaves a value half written.
  class Unfinished {
   public:
    HITCHLESS_INLINE explicit Unfinished(Encoder& encoder) noexcept : encoder_(&encoder) {}
    Unfinished(const Unfinished&) = delete;
    Unfinished& operator=(const Unfinished&) = delete;
    HITCHLESS_INLINE ~Unfinished() {
      if (encoder_ != nullptr) encoder_->fail_interrupted();
    }
    HITCHLESS_INLINE void done() noexcept { encoder_ = nullptr; }

   private:
    Encoder* encoder_;
  };

 private:
  [[nodiscard]] HITCHLESS_INLINE std::uintptr_t origin() const noexcept {
    return Backend::origin_of(bytes_);
  }
  /// The next `size` bytes of the buffer in hand.
  [[nodiscard]] View<std::byte> ahead(std::size_t size) const noexcept {
    return View<std::byte>(bytes_).subview(used(), size);
  }
  void begin(const EncoderSettings& settings) noexcept;
  bool next_buffer();
  Result<void> submit();
  void set_limits() noexcept;
  void put_name(std::string_view name);
  void put_key_name(KeyView key);
  std::uint16_t put_header(KeyView key, TypeTable::Versioned type);
  void put_type_reference(TypeTable::Versioned type, bool key_is_number);
  void put_history(const Type& type, std::uint32_t written_at);
  void put_definition(const Type& type, std::uint32_t written_at);
  void fail_too_deep();
  void fail_too_many(std::uint64_t count);
  void fail_interrupted() noexcept;

  std::span<std::byte> bytes_;
  // Indices into `bytes_`, each plus `origin()`.
  std::uintptr_t next_ = 0;
  std::uintptr_t limit_ = 0;
  std::uintptr_t entry_limit_ = 0;
  std::uint32_t depth_ = 0;
  EncoderSettings settings_;
  bool has_context_ = false;
  TypeTable types_;
  BufferExchange* exchange_ = nullptr;
  Buffer* buffer_ = nullptr;
  std::uint64_t submitted_ = 0;
  /// Second hashes of recently recorded names, so that a repeated key stores its name once.
  std::array<std::uint64_t, 256> recent_names_{};
  Result<void> status_;
};

}  // namespace hitchless::detail
