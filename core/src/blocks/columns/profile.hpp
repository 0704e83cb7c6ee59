// Judging planes from their bounds and a small sample: how to store each, and whether a block
// repeats itself, which planes would hide. None of it is part of the format.
#pragma once

#include "blocks/columns/plane.hpp"

namespace hitchless::detail {

inline constexpr std::size_t profile_samples = 64;

struct PlaneProfile {
  [[nodiscard]] std::size_t bits() const noexcept {
    return static_cast<std::size_t>(std::popcount(packing.mask));
  }

  PlaneMethod method = PlaneMethod::constant;
  Packing packing;
  std::byte common{};
  /// Pairs of samples that are equal.
  std::uint16_t equal_pairs = 0;
  /// The bits that `profile_samples` bytes should take.
  std::uint16_t cost = 0;
  /// It has far fewer different bytes than its packing allows for.
  bool suits_codec = false;
  /// Some of those bytes are more common than others, so a codec may gain a little.
  bool is_uneven = false;
};

/// For a plane that is not empty, and lies `depth` inside others. Never `sparse_again` or `codec`.
PlaneProfile profile_of(const Kernels& kernels, Plane plane, std::size_t depth) noexcept;

/// Whether long stretches of the plane occur twice, as in a map that is laid out from rooms.
bool has_recurring_stretches(ByteView plane) noexcept;

/// The planes of one table.
struct TablePlanes {
  [[nodiscard]] Plane operator[](std::size_t index) const noexcept {
    return {memory, index * plane_stride(rows), rows};
  }

  View<std::byte> memory;
  std::size_t rows = 0;
  View<PlaneProfile> profiles;
};

/// In bytes, as planes.
struct SizeEstimate {
  std::size_t all = 0;
  /// The part that lies in values, or rows of values, which occur several times.
  std::size_t repeated = 0;
  /// The rows are too few to tell, or so plain that stretches of them recur by chance.
  bool is_guess = false;
};

SizeEstimate estimate_size(const TablePlanes& table) noexcept;

}  // namespace hitchless::detail
