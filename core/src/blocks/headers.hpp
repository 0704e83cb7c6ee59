// The headers of a file and of a block, which checksums and encryption bind a block to.
#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/metadata.hpp>
#include <hitchless/core/section.hpp>

#include <array>
#include <optional>
#include <span>

namespace hitchless::detail {

/// The one that is written. Format 1 is read too.
inline constexpr std::uint16_t format_version = 2;
inline constexpr std::size_t max_cipher_overhead = 1024;

/// Kept as its bytes, to which encryption binds the tail of the file.
struct FileHeader {
  static constexpr std::size_t size = 40;
  static constexpr std::array<std::uint8_t, 8> magic{0x89, 'H', 'L', 'S', '\r', '\n', 0x1A, '\n'};

  static FileHeader make(const SaveId& id, std::uint8_t cipher,
                         FileKind kind = FileKind::save) noexcept;
  /// Puts in the magic, and the checksum of the rest.
  void seal() noexcept;
  [[nodiscard]] bool intact() const noexcept;

  [[nodiscard]] std::uint16_t version() const noexcept { return at<std::uint16_t>(8); }
  /// 0 for none.
  [[nodiscard]] std::uint8_t cipher() const noexcept { return at<std::uint8_t>(10); }
  [[nodiscard]] FileKind kind() const noexcept { return FileKind{at<std::uint8_t>(11)}; }
  /// All are reserved.
  [[nodiscard]] std::uint32_t features() const noexcept { return at<std::uint32_t>(12); }
  [[nodiscard]] SaveId id() const noexcept;
  /// The header's checksum, which stands for this file in its blocks.
  [[nodiscard]] std::uint64_t origin() const noexcept { return at<std::uint64_t>(32); }

  template <class Number>
  [[nodiscard]] Number at(std::size_t offset) const noexcept {
    return ByteView(bytes).little<Number>(offset);
  }

  std::array<std::byte, size> bytes{};
};

/// What is authenticated along with the payload of a block.
struct CipherContext {
  [[nodiscard]] std::span<const std::byte> span() const noexcept {
    return std::span(bytes).first(size);
  }

  std::array<std::byte, 2 * FileHeader::size> bytes{};
  std::size_t size = 0;
};

/// Its functions take the file's header for the format's version: format 1 lacks the origin, and
/// binds every block to the file instead.
struct BlockHeader {
  /// As it is written.
  static constexpr std::size_t size = 48;
  static constexpr std::array<std::uint8_t, 4> marker{'H', 'L', 'B', 'K'};
  static constexpr std::uint8_t number_flag = 1;
  static constexpr std::uint8_t last_flag = 2;

  static std::size_t size_in(const FileHeader& file) noexcept {
    return file.version() == 1 ? size - sizeof origin : size;
  }

  /// Nothing if `bytes` do not start with what can be a block header.
  static std::optional<BlockHeader> decode(std::span<const std::byte> bytes,
                                           const FileHeader& file) noexcept;
  /// Only the first `size_in(file)` bytes count.
  [[nodiscard]] std::array<std::byte, size> encode(const FileHeader& file) const noexcept;
  [[nodiscard]] std::uint64_t checksum_of(const FileHeader& file,
                                          std::span<const std::byte> stored) const noexcept;
  [[nodiscard]] CipherContext cipher_context(const FileHeader& file) const noexcept;

  /// Whether it uses a code that is reserved. That only means a newer format if its checksum holds.
  [[nodiscard]] bool is_newer() const noexcept;

  StreamInfo stream;
  /// That of its file.
  std::uint64_t origin = 0;
  std::uint32_t index = 0;
  bool last = false;
  std::uint8_t codec = 0;
  bool regrouped = false;
  std::uint32_t raw_size = 0;
  std::uint32_t stored_size = 0;
  std::uint64_t checksum = 0;
  /// Zero unless the block is of a newer format.
  std::uint8_t reserved_flags = 0;
  std::uint8_t reserved_filter = 0;
};

/// Whether it is the root or a section, as against the tail that describes one file.
inline bool is_body(const StreamInfo& stream) noexcept {
  return stream.role <= StreamRole::section;
}

}  // namespace hitchless::detail
