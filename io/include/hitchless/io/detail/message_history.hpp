// Message format 2, in which an encoder and a decoder both remember what has been sent. See
// docs/messages.md.
#pragma once

#include <hitchless/core/detail/base/hash_index.hpp>
#include <hitchless/core/detail/base/wire.hpp>

#include <array>
#include <span>

namespace hitchless::detail {

/// The bytes that messages of one kind start with: the type and key of their first entry.
using Heading = std::array<std::byte, wire::entry_header_size>;

/// What both ends know of the messages since the last opening one, besides their types. They keep
/// it with this one code.
class MessageHistory {
 public:
  explicit MessageHistory(Allocator* allocator) noexcept : headings_(allocator) {}

  /// False before the first opening message, and once the next has to be one.
  [[nodiscard]] bool is_open() const noexcept { return is_open_; }
  [[nodiscard]] std::uint32_t data_version() const noexcept { return data_version_; }
  [[nodiscard]] std::uint32_t next_number() const noexcept { return next_number_; }
  /// What the next message carries to show that it rests on this very history.
  [[nodiscard]] std::uint32_t next_stamp() const noexcept {
    return static_cast<std::uint32_t>(print_) + next_number_;
  }
  [[nodiscard]] std::span<const Heading> headings() const noexcept { return headings_.span(); }

  /// Must succeed before `add_whole`.
  [[nodiscard]] bool make_room() noexcept;
  void open(std::uint32_t number, std::uint32_t data_version) noexcept;
  void close() noexcept { is_open_ = false; }
  /// Counts messages that add nothing.
  void pass(std::uint32_t count) noexcept { next_number_ += count; }

  struct Whole {
    std::span<const std::byte> body;
    /// Its items from its heading on. If they are too few, it has none.
    std::span<const std::byte> from_heading;
    /// Of all messages since the opening one, this one included.
    std::size_t type_count = 0;
    std::size_t definitions_size = 0;
  };
  void add_whole(const Whole& message) noexcept;

 private:
  Vector<Heading> headings_;
  std::uint64_t print_ = 0;
  std::uint32_t next_number_ = 0;
  std::uint32_t data_version_ = 0;
  bool is_open_ = false;
};

}  // namespace hitchless::detail
