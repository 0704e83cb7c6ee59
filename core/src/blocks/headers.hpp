// The headers of a file and of a block, which checksums and encryption bind a block to.
#pragma once

#include <hitchless/core/detail/container/container_format.hpp>

#include <array>
#include <optional>
#include <span>

namespace hitchless::detail {

inline constexpr std::size_t max_cipher_overhead = 1024;

/// Puts little-endian numbers one after another, into room that is known to hold them.
class FieldWriter {
 public:
  explicit FieldWriter(std::span<std::byte> out) noexcept : rest_(out) {}

  template <std::unsigned_integral... Numbers>
  void put(Numbers... numbers) noexcept {
    (put_one(numbers), ...);
  }
  template <std::size_t Size>
  void put_all(const std::array<std::uint8_t, Size>& bytes) noexcept {
    for (const std::uint8_t byte : bytes) put(byte);
  }

 private:
  template <std::unsigned_integral Number>
  void put_one(Number number) noexcept {
    HITCHLESS_ASSERT(sizeof number <= rest_.size());
    store_little(rest_, number);
    rest_ = rest_.subspan(sizeof number);
  }

  std::span<std::byte> rest_;
};

struct BlockHeader {
  static constexpr std::size_t size = 40;
  /// The part before the checksum.
  static constexpr std::size_t fields_size = 32;
  static constexpr std::array<std::uint8_t, 4> marker{'H', 'L', 'B', 'K'};
  static constexpr std::uint8_t number_flag = 1;
  static constexpr std::uint8_t last_flag = 2;
  using Encoded = std::array<std::byte, size>;
  using CipherContext = std::array<std::byte, FileHeader::size + fields_size>;

  /// Nothing if these bytes cannot be a block header.
  static std::optional<BlockHeader> decode(std::span<const std::byte, size> bytes) noexcept;
  [[nodiscard]] Encoded encode() const noexcept;
  [[nodiscard]] std::uint64_t checksum_of(const FileHeader& file,
                                          std::span<const std::byte> stored) const noexcept;
  [[nodiscard]] CipherContext cipher_context(const FileHeader& file) const noexcept;

  StreamInfo stream;
  std::uint32_t index = 0;
  bool last = false;
  std::uint8_t codec = 0;
  bool regrouped = false;
  std::uint32_t raw_size = 0;
  std::uint32_t stored_size = 0;
  std::uint64_t checksum = 0;
};

/// Whether the role is known, and only a section has an id.
bool is_valid(const StreamInfo& stream) noexcept;

}  // namespace hitchless::detail
