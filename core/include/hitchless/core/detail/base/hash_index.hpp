// The library's hash table: from 64-bit ids to indices, on the allocator seam.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>

namespace hitchless::detail {

/// Spreads ids evenly over 32 bits. With a seed that a file cannot know, it cannot choose ids that
/// all collide.
constexpr std::uint32_t scatter(std::uint64_t id, std::uint64_t seed) noexcept {
  const std::uint64_t mixed = (id ^ seed) * 0x9E3779B97F4A7C15ULL;
  return static_cast<std::uint32_t>(((mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL) >> 32);
}

/// Open addressing, at most half full. Zero is never an id. A search goes through one byte for each
/// cell, so that looking for an absent id, and adding it, wait for no cell that is out of cache.
class HashIndex {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  explicit HashIndex(Allocator* allocator) noexcept : tags_(allocator), cells_(allocator) {}

  /// `none` if it is not there.
  [[nodiscard]] std::uint32_t find(std::uint64_t id) const noexcept {
    return count_ == 0 || id == 0 ? none : look_up(id);
  }
  [[nodiscard]] bool contains(std::uint64_t id) const noexcept { return find(id) != none; }

  /// False if memory ran out, which changing a present id never does.
  [[nodiscard]] bool set(std::uint64_t id, std::uint32_t index) noexcept;
  /// Makes room for `count` ids, so that setting them allocates nothing.
  [[nodiscard]] bool reserve(std::size_t count) noexcept;
  void erase(std::uint64_t id) noexcept;
  /// Keeps the memory.
  void clear() noexcept;

 private:
  /// Without padding, and without a value until it is used.
  struct Cell {
    std::uint32_t low;
    std::uint32_t high;
    std::uint32_t index;

    [[nodiscard]] std::uint64_t id() const noexcept { return (std::uint64_t{high} << 32) | low; }
  };

  [[nodiscard]] std::uint32_t look_up(std::uint64_t id) const noexcept;
  [[nodiscard]] std::size_t home_of(std::uint32_t hash) const noexcept;
  /// The cell that holds the id, or the empty one where it belongs.
  [[nodiscard]] std::size_t cell_of(std::uint64_t id, std::uint32_t hash) const noexcept;

  /// By cell: 0 if it is empty, else some bits of its id's hash.
  Vector<std::uint8_t> tags_;
  Vector<Cell> cells_;
  std::uint32_t count_ = 0;
  std::uint32_t seed_ = 0;
};

}  // namespace hitchless::detail
