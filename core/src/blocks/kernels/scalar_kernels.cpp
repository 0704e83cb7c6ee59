// The kernels for any processor. Most treat a 64-bit word as a vector of 8 bytes.
#include <algorithm>
#include <array>
#include <bit>

#include "blocks/kernels/kernels.hpp"
#include "blocks/put_little.hpp"

namespace hitchless::detail {
namespace scalar {
namespace {

template <class Word>
using Square = std::array<Word, 8>;

template <class Word>
constexpr Word in_each_byte(std::uint8_t byte) noexcept {
  return static_cast<Word>(0x0101010101010101U * byte);
}

/// Transposes 8 by 8 cells of `CellBits` each: bytes across a word, or bits within each byte.
template <std::size_t CellBits, class Word>
HITCHLESS_INLINE void transpose(Square<Word>& rows) noexcept {
  constexpr std::array<std::uint64_t, 3> of_bytes{0x00000000FFFFFFFF, 0x0000FFFF0000FFFF,
                                                  0x00FF00FF00FF00FF};
  constexpr std::array<std::uint64_t, 3> of_bits{0x0F0F0F0F0F0F0F0F, 0x3333333333333333,
                                                 0x5555555555555555};
  const auto swap = [&](std::size_t row, std::size_t round) HITCHLESS_INLINE_LAMBDA {
    const std::size_t distance = 4U >> round;
    const std::uint64_t low = rows[row];
    const std::uint64_t differing = ((low >> (CellBits * distance)) ^ rows[row + distance]) &
                                    (CellBits == 8 ? of_bytes : of_bits)[round];
    rows[row + distance] ^= static_cast<Word>(differing);
    rows[row] ^= static_cast<Word>(differing << (CellBits * distance));
  };
  for (std::size_t i = 0; i < 4; ++i) swap(i, 0);
  for (std::size_t i = 0; i < 4; ++i) swap(i + (i & 2), 1);
  for (std::size_t i = 0; i < 4; ++i) swap(2 * i, 2);
}

void to_planes(const Strip& given, ByteView rows, View<std::byte> planes) noexcept {
  const Strip strip = given;  // A store of bytes might change the original.
  for (std::size_t row = 0; row < strip.rows; row += 8) {
    for (std::size_t first = 0; first < strip.planes; first += 8) {
      Square<std::uint64_t> tile{};
      for (std::size_t i = 0; i < 8; ++i)
        tile[i] = rows.little<std::uint64_t>(((row + i) * strip.row_size) + first);
      transpose<8>(tile);
      for (std::size_t i = 0; i < 8; ++i) {
        if (first + i < strip.planes)
          store_little(planes, ((first + i) * strip.stride) + row, tile[i]);
      }
    }
  }
}

void to_rows(const Strip& given, ByteView planes, View<std::byte> rows) noexcept {
  const Strip strip = given;
  // The odd planes go first, so that the next 8 repair what their whole words spoil.
  for (std::size_t first = 0, count = ((strip.planes - 1) % 8) + 1; first < strip.planes;
       first += std::exchange(count, 8)) {
    for (std::size_t row = 0; row < strip.rows; row += 8) {
      Square<std::uint64_t> tile{};
      for (std::size_t i = 0; i < 8; ++i) {
        if (i < count) tile[i] = planes.little<std::uint64_t>(((first + i) * strip.stride) + row);
      }
      transpose<8>(tile);
      for (std::size_t i = 0; i < 8; ++i)
        store_little(rows, ((row + i) * strip.row_size) + first, tile[i]);
    }
  }
}

ByteBounds bounds(ByteView plane) noexcept {
  const auto first = plane.little<std::uint8_t>(0);
  std::size_t same = 0;
  while (same < plane.size() &&
         plane.little<std::uint64_t>(same) == in_each_byte<std::uint64_t>(first)) {
    same += 8;
  }
  // A store for each byte is quicker than six comparisons.
  std::array<bool, 256> seen{};
  seen[first] = true;
  for (const std::byte byte : plane.subview(same, plane.size() - same).span())
    seen[std::to_integer<std::uint8_t>(byte)] = true;

  ByteBounds found{0xFF, 0, 0xFF, 0, 0xFF, 0};
  for (std::size_t value = 0; value < seen.size(); ++value) {
    if (!seen[value]) continue;
    const auto byte = static_cast<std::uint8_t>(value);
    const auto biased = static_cast<std::uint8_t>(value ^ 0x80U);
    found = {std::min(found.least, byte),
             byte,
             std::min(found.least_signed, biased),
             std::max(found.most_signed, biased),
             static_cast<std::uint8_t>(found.bits_in_all & byte),
             static_cast<std::uint8_t>(found.bits_in_any | byte)};
  }
  return found;
}

template <class Word>
HITCHLESS_INLINE Word add_to_each_byte(Word word, std::uint8_t byte) noexcept {
  constexpr Word low = in_each_byte<Word>(0x7F);
  const Word other = in_each_byte<Word>(byte);
  return static_cast<Word>(((word & low) + (other & low)) ^ ((word ^ other) & ~low));
}

template <class Word>
HITCHLESS_INLINE void pack_at(std::size_t at, Packing packing, ByteView plane,
                              View<std::byte> packed) noexcept {
  const std::size_t stripe = plane.size() / 8;
  Square<Word> square{};
  for (std::size_t i = 0; i < 8; ++i) {
    square[i] = add_to_each_byte(plane.little<Word>((i * stripe) + at),
                                 static_cast<std::uint8_t>(-packing.base));
  }
  transpose<1>(square);
  for (std::size_t bit = 0; bit < 8; ++bit) {
    if (((packing.mask >> bit) & 1) != 0)
      store_little(packed, std::exchange(at, at + stripe), square[bit]);
  }
}

template <class Word>
HITCHLESS_INLINE void unpack_at(std::size_t at, Packing packing, ByteView packed,
                                View<std::byte> plane) noexcept {
  const std::size_t stripe = plane.size() / 8;
  Square<Word> square{};
  for (std::size_t bit = 0, next = at; bit < 8; ++bit) {
    if (((packing.mask >> bit) & 1) != 0)
      square[bit] = packed.little<Word>(std::exchange(next, next + stripe));
  }
  transpose<1>(square);
  for (std::size_t i = 0; i < 8; ++i)
    store_little(plane, (i * stripe) + at, add_to_each_byte(square[i], packing.base));
}

void pack(Packing packing, ByteView plane, View<std::byte> packed) noexcept {
  std::size_t at = 0;
  for (; at + 8 <= plane.size() / 8; at += 8) pack_at<std::uint64_t>(at, packing, plane, packed);
  for (; at < plane.size() / 8; ++at) pack_at<std::uint8_t>(at, packing, plane, packed);
}

void unpack(Packing packing, ByteView packed, View<std::byte> plane) noexcept {
  std::size_t at = 0;
  for (; at + 8 <= plane.size() / 8; at += 8) unpack_at<std::uint64_t>(at, packing, packed, plane);
  for (; at < plane.size() / 8; ++at) unpack_at<std::uint8_t>(at, packing, packed, plane);
}

void mark(ByteView plane, std::byte common, View<std::byte> marks) noexcept {
  constexpr auto low = in_each_byte<std::uint64_t>(0x7F);
  const auto commons = in_each_byte<std::uint64_t>(std::to_integer<std::uint8_t>(common));
  for (std::size_t i = 0; i < plane.size() / 8; ++i) {
    const std::uint64_t differing = plane.little<std::uint64_t>(8 * i) ^ commons;
    const std::uint64_t top_bits = (((differing & low) + low) | differing) & ~low;
    // The product collects the top bit of each byte in its highest byte.
    marks[i] = static_cast<std::byte>((top_bits * 0x0002040810204081U) >> 56U);
  }
}

std::size_t count_marks(ByteView marks, ByteView others) noexcept {
  return count_bits_of_either(marks, others);
}

// These two do not branch on a mark, which could not be predicted.
void gather(ByteView marks, ByteView plane, View<std::byte> out) noexcept {
  std::size_t next = 0;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto bits = marks.little<std::uint8_t>(i);
    const auto word = plane.little<std::uint64_t>(8 * i);
    std::uint64_t kept = 0;
    std::size_t count = 0;
    for (std::size_t bit = 0; bit < 8; ++bit) {
      const std::size_t is_marked = (bits >> bit) & 1;
      kept |= ((word >> (8 * bit)) & (0xFFU * is_marked)) << (8 * count);
      count += is_marked;
    }
    store_little(out, std::exchange(next, next + count), kept);
  }
}

void scatter(ByteView marks, std::byte common, std::size_t first, View<std::byte> plane) noexcept {
  const auto commons = in_each_byte<std::uint64_t>(std::to_integer<std::uint8_t>(common));
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const auto bits = marks.little<std::uint8_t>(i);
    const std::uint64_t kept = plane.little<std::uint64_t>(first) ^ commons;
    std::uint64_t word = 0;
    std::size_t count = 0;
    for (std::size_t bit = 0; bit < 8; ++bit) {
      const std::size_t is_marked = (bits >> bit) & 1;
      word |= ((kept >> (8 * count)) & (0xFFU * is_marked)) << (8 * bit);
      count += is_marked;
    }
    store_little(plane, 8 * i, word ^ commons);
    first += count;
  }
}

constexpr Kernels kernels{to_planes, to_rows,     bounds, pack,   unpack,
                          mark,      count_marks, gather, scatter};

}  // namespace
}  // namespace scalar

const Kernels& scalar_kernels() noexcept { return scalar::kernels; }

}  // namespace hitchless::detail
