// Moving items of one width out of byte planes: all first bytes, then all second, and so on.
#pragma once

#include <algorithm>
#include <array>

#include "blocks/put_little.hpp"

namespace hitchless::detail {

/// Items, and bytes of each, that are moved together.
inline constexpr std::size_t plane_tile = 8;
/// This many items fill a cache line of each plane. Planes often lie a power of two apart, and a
/// line that is left half used is evicted by the next planes' lines.
inline constexpr std::size_t best_plane_batch = 64;

/// Is told where each item lies among the values, in order, and moves them in batches. The caller
/// has checked that all of it is within `in` and `out`.
class BytePlanes {
 public:
  BytePlanes() = default;

  /// For `items` items whose planes start at `start`. `rows` is scratch, a multiple of the tile.
  BytePlanes(ByteView in, View<std::byte> out, std::size_t start, std::size_t width,
             std::size_t items, View<std::uint32_t> rows) noexcept
      : in_(in), out_(out), next_(start), width_(width), stride_(items), rows_(rows) {}

  HITCHLESS_INLINE void add(std::size_t at) noexcept {
    rows_[waiting_++] = static_cast<std::uint32_t>(at);
    if (waiting_ == rows_.size()) flush();
  }

  /// Adds items that lie side by side, and returns where they end.
  HITCHLESS_INLINE std::size_t add(std::size_t at, std::size_t count) noexcept {
    if (width_ == 1 && waiting_ == 0) {
      std::memcpy(out_.subview(at, count).span().data(), in_.subview(next_, count).span().data(),
                  count);
      next_ += count;
      return at + count;
    }
    for (; count != 0; --count, at += width_) add(at);
    return at;
  }

  /// Moves what is waiting. Call it after the last item.
  HITCHLESS_NOINLINE void flush() noexcept {
    const std::size_t tiled = width_ < plane_tile ? 0 : waiting_ - (waiting_ % plane_tile);
    for (std::size_t next = 0; tiled != 0 && next < width_; next += plane_tile) {
      // The last tile overlaps the one before it.
      move_tiles(std::min(next, width_ - plane_tile), tiled);
    }
    for (std::size_t column = 0; tiled != waiting_ && column < width_; ++column)
      move_column(column, tiled);
    next_ += std::exchange(waiting_, 0);
  }

 private:
  using Tile = std::array<std::uint64_t, plane_tile>;

  /// Swaps the rows and columns of 8 by 8 bytes.
  HITCHLESS_INLINE static void transpose(Tile& rows) noexcept {
    const auto swap = [&rows](std::size_t a, std::size_t distance,
                              std::uint64_t mask) HITCHLESS_INLINE_LAMBDA {
      const std::uint64_t differing = ((rows[a] >> (8 * distance)) ^ rows[a + distance]) & mask;
      rows[a + distance] ^= differing;
      rows[a] ^= differing << (8 * distance);
    };
    for (std::size_t i = 0; i < 4; ++i) swap(i, 4, 0x00000000FFFFFFFF);
    for (std::size_t i = 0; i < 4; ++i) swap(i + (i & 2), 2, 0x0000FFFF0000FFFF);
    for (std::size_t i = 0; i < 4; ++i) swap(2 * i, 1, 0x00FF00FF00FF00FF);
  }

  // These two work on copies of the members, which a store of bytes might otherwise change.
  void move_tiles(std::size_t column, std::size_t items) const noexcept {
    const BytePlanes self = *this;
    for (std::size_t first = 0; first < items; first += plane_tile) {
      const auto value = [&](std::size_t i) { return self.rows_[first + i] + column; };
      const auto plane = [&](std::size_t i) {
        return self.next_ + first + ((column + i) * self.stride_);
      };
      Tile tile{};
      for (std::size_t i = 0; i < plane_tile; ++i)
        tile[i] = self.in_.template little<std::uint64_t>(plane(i));
      transpose(tile);
      for (std::size_t i = 0; i < plane_tile; ++i) store_little(self.out_, value(i), tile[i]);
    }
  }

  void move_column(std::size_t column, std::size_t first) const noexcept {
    const BytePlanes self = *this;
    const std::size_t plane = self.next_ + (column * self.stride_);
    for (std::size_t i = first; i < self.waiting_; ++i) {
      const std::size_t value = self.rows_[i] + column;
      self.out_[value] = self.in_[plane + i];
    }
  }

  ByteView in_;
  View<std::byte> out_;
  /// Where the first waiting item goes in the first plane.
  std::size_t next_ = 0;
  std::size_t width_ = 0;
  std::size_t stride_ = 0;
  View<std::uint32_t> rows_;
  std::size_t waiting_ = 0;
};

}  // namespace hitchless::detail
