// The per-block seams: compression and encryption.
#pragma once

#include <hitchless/core/result.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace hitchless {

/// Compresses what columns do not suit: text, blobs and blocks that repeat themselves. It may get a
/// block whole or in pieces, each on its own. Any threads may call it at the same time.
class Codec {
 public:
  static constexpr std::uint8_t zstd_id = 1;
  /// What a build without zstd writes: columns, with their text as it is.
  static constexpr std::uint8_t columns_id = 2;
  static constexpr std::uint8_t first_user_id = 128;

  virtual ~Codec() = default;

  /// Stored with each block, so it must never change. A game's own codec takes 128 to 255.
  [[nodiscard]] virtual std::uint8_t id() const = 0;

  /// Returns the size written to `out`, or 0 if it does not fit: the bytes are then stored without
  /// it.
  virtual Result<std::size_t> compress(std::span<const std::byte> in,
                                       std::span<std::byte> out) const = 0;

  /// Fills `out` exactly, or fails. `in` passed its checksum, but may still be hostile.
  virtual Result<void> decompress(std::span<const std::byte> in,
                                  std::span<std::byte> out) const = 0;

  /// True has it tried on every column and block where it may gain at all, and the smaller result
  /// kept. Saving then takes several times as long.
  [[nodiscard]] virtual bool favours_size() const { return false; }
};

namespace detail {

/// Stands for the codec in a build that has none. It compresses nothing, which leaves the columns.
const Codec& columns_alone() noexcept;

}  // namespace detail

/// Authenticated encryption of blocks with one key. Any threads may call it at the same time.
class Cipher {
 public:
  static constexpr std::uint8_t xchacha20_poly1305_id = 1;
  static constexpr std::uint8_t first_user_id = 128;

  virtual ~Cipher() = default;

  /// Stored with each save, so it must never change. A game's own cipher takes 128 to 255.
  [[nodiscard]] virtual std::uint8_t id() const = 0;

  /// The bytes that encryption adds to a block, for nonce and tag. At most 1024.
  [[nodiscard]] virtual std::size_t overhead() const = 0;

  /// Fills `out`, which is `overhead()` larger than `in`. `context` is authenticated, not stored.
  virtual Result<void> encrypt(std::span<const std::byte> in, std::span<const std::byte> context,
                               std::span<std::byte> out) const = 0;

  /// Fills `out`, which is `overhead()` smaller than `in`. False if `in` is not authentic.
  [[nodiscard]] virtual bool decrypt(std::span<const std::byte> in,
                                     std::span<const std::byte> context,
                                     std::span<std::byte> out) const = 0;
};

}  // namespace hitchless
