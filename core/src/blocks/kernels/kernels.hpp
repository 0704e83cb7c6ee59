// The inner loops of the column codec, in a scalar and a vector form that give the same bytes.
//
// A plane is one byte of every row of a table. Kernels work in whole vectors, so where a contract
// says "slack", the view must go on for `kernel_batch` more bytes, which may be read or spoiled.
#pragma once

#include <hitchless/backend.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>

namespace hitchless::detail {

/// The most rows, or bytes of a plane, that any kernel takes at once.
inline constexpr std::size_t kernel_batch = 32;
/// The most planes that are transposed at once.
inline constexpr std::size_t strip_width = 16;

/// Up to `strip_width` neighbouring bytes of each row, and their planes. The planes have slack, and
/// the rows are followed by `kernel_batch` spare ones and `strip_width` spare bytes.
struct Strip {
  std::size_t rows = 0;
  std::size_t row_size = 0;
  std::size_t planes = 0;
  /// From the start of one plane to that of the next.
  std::size_t stride = 0;
};

/// The bounds of a plane's bytes.
struct ByteBounds {
  bool operator==(const ByteBounds&) const = default;

  std::uint8_t least = 0;
  std::uint8_t most = 0;
  /// As two's complement, plus 128.
  std::uint8_t least_signed = 0;
  std::uint8_t most_signed = 0;
  std::uint8_t bits_in_all = 0;
  std::uint8_t bits_in_any = 0;
};

/// Each byte of a packed plane is `base` plus some of the bits of `mask`.
struct Packing {
  std::uint8_t base = 0;
  std::uint8_t mask = 0;
};

struct Kernels {
  void (*to_planes)(const Strip& strip, ByteView rows, View<std::byte> planes) noexcept;
  /// May spoil the bytes that follow the strip in each row, up to `strip_width` from its start.
  /// Where that reaches into the next row, that row's own bytes win.
  void (*to_rows)(const Strip& strip, ByteView planes, View<std::byte> rows) noexcept;

  /// The size of `plane` is a multiple of `kernel_batch`, and not 0.
  ByteBounds (*bounds)(ByteView plane) noexcept;

  /// `plane` is 8 stripes of one size, and `packed` one such stripe for each bit of the mask. Its
  /// bytes hold that bit of the 8 bytes at the same place in the plane's stripes.
  void (*pack)(Packing packing, ByteView plane, View<std::byte> packed) noexcept;
  void (*unpack)(Packing packing, ByteView packed, View<std::byte> plane) noexcept;

  /// Sets a bit for each byte but `common`. The size of `plane` is a multiple of `kernel_batch`.
  void (*mark)(ByteView plane, std::byte common, View<std::byte> marks) noexcept;
  /// How many marks are set in either. Both have one size.
  std::size_t (*count_marks)(ByteView marks, ByteView others) noexcept;
  /// Copies the marked bytes. `plane` and `out` have slack.
  void (*gather)(ByteView marks, ByteView plane, View<std::byte> out) noexcept;
  /// Spreads the last bytes of a plane, from `first` on, over its marked places, and fills the
  /// others. `plane` has slack.
  void (*scatter)(ByteView marks, std::byte common, std::size_t first,
                  View<std::byte> plane) noexcept;
};

/// Both forms of `count_marks`, which differ in the instructions that they are compiled to.
HITCHLESS_INLINE std::size_t count_bits_of_either(ByteView bytes, ByteView others) noexcept {
  int count = 0;
  std::size_t at = 0;
  for (; at + 8 <= bytes.size(); at += 8)
    count += std::popcount(bytes.little<std::uint64_t>(at) | others.little<std::uint64_t>(at));
  for (; at < bytes.size(); ++at)
    count += std::popcount(std::to_integer<unsigned>(bytes[at] | others[at]));
  return static_cast<std::size_t>(count);
}

const Kernels& scalar_kernels() noexcept;
/// The vector form where this processor has one, and else the scalar.
const Kernels& best_kernels() noexcept;

}  // namespace hitchless::detail
