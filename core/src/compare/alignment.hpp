// Which elements of two lists belong together, going by a word for each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hitchless::detail::comparing {

using Words = std::span<const std::uint64_t>;

/// A stretch of each list. One of them may be empty.
struct Gap {
  std::uint32_t a = 0;
  std::uint32_t a_end = 0;
  std::uint32_t b = 0;
  std::uint32_t b_end = 0;

  [[nodiscard]] std::uint32_t a_size() const noexcept { return a_end - a; }
  [[nodiscard]] std::uint32_t b_size() const noexcept { return b_end - b; }
};

/// Where the lists differ, in order. Between the gaps they are equal. A few edits give the fewest
/// changes, insertions and removals; any number of them take time of about n log n.
std::vector<Gap> gaps_between(Words a, Words b);

/// The same for lists in which no element moves.
std::vector<Gap> gaps_in_place(Words a, Words b);

}  // namespace hitchless::detail::comparing
