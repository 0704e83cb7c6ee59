// What the encoder and the decoder of planes agree on. See docs/format.md.
#pragma once

#include <hitchless/backend.hpp>

#include <algorithm>
#include <bit>

#include "blocks/kernels/kernels.hpp"

namespace hitchless::detail {

enum class PlaneMethod : std::uint8_t {
  raw,
  constant,
  packed,
  /// A common byte, a plane of marks for the others, and a plane of those.
  sparse,
  /// The same with the marks of the table's last sparse plane, as the bytes of one field have them.
  sparse_again,
  differences,
  codec,
  /// A few words, and a plane of their numbers.
  words,
};

inline constexpr std::size_t max_words = 256;
inline constexpr std::size_t max_word_size = 64;
/// Room for a plane of their lengths and one of their letters, after which a whole word can be
/// read.
inline constexpr std::size_t vocabulary_size =
    max_words + kernel_batch + ((max_words + 1) * max_word_size);

/// Planes inside a plane. One this deep holds no more.
inline constexpr std::size_t max_plane_depth = 3;

constexpr std::size_t whole_batches(std::size_t size) noexcept {
  return (size + kernel_batch - 1) / kernel_batch * kernel_batch;
}

/// The size of a plane's marks, and of each stripe when it is packed.
constexpr std::size_t eighth_of(std::size_t size) noexcept { return (size + 7) / 8; }

/// Room for a plane and its slack. It is an odd number of cache lines, since planes that lie a
/// power of two apart evict one another.
constexpr std::size_t plane_stride(std::size_t size) noexcept {
  return ((size + kernel_batch + 63) / 64 * 64) | 64U;
}

/// Bytes in scratch memory, with the slack that the kernels need.
class Plane {
 public:
  Plane() = default;
  Plane(View<std::byte> memory, std::size_t offset, std::size_t size) noexcept
      : room_(memory.subview(offset, size + kernel_batch)) {}

  [[nodiscard]] HITCHLESS_INLINE std::size_t size() const noexcept {
    return room_.size() - kernel_batch;
  }
  [[nodiscard]] HITCHLESS_INLINE View<std::byte> with_slack() const noexcept { return room_; }
  [[nodiscard]] HITCHLESS_INLINE std::span<std::byte> first(std::size_t count) const noexcept {
    return room_.subview(0, count).span();
  }
  [[nodiscard]] HITCHLESS_INLINE std::span<std::byte> span() const noexcept {
    return first(size());
  }
  [[nodiscard]] HITCHLESS_INLINE ByteView view() const noexcept { return {span()}; }

  /// Fills the slack, and returns the plane in whole batches.
  [[nodiscard]] ByteView padded_with(std::byte filler) const noexcept {
    std::fill_n(room_.subview(size(), kernel_batch).span().begin(), kernel_batch, filler);
    return {first(whole_batches(size()))};
  }

 private:
  View<std::byte> room_;
};

/// Spreads a number over the high bits of a hash.
constexpr std::uint64_t scramble(std::uint64_t number) noexcept {
  return number * 0x9E3779B97F4A7C15U;
}

}  // namespace hitchless::detail
