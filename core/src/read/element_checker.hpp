#pragma once

#include <hitchless/core/limits.hpp>

#include <array>

#include "read/document_data.hpp"

namespace hitchless::detail {

/// A list that starts closer than this to the node around it needs none of its own.
inline constexpr std::uint32_t min_node_gap = 16;

/// The parser's short cut through the elements of a list, if no scope lies inside them. It turns
/// their type into a few moves, each past some fixed bytes and a count, and runs those in one loop.
///
/// It never refuses anything. Where it meets something wrong, cut short or out of the ordinary, it
/// stops in front of that element, which the parser then goes through in its own way.
class ElementChecker {
 public:
  struct Elements {
    const Type* type = nullptr;
    std::uint32_t offset = 0;
    std::uint32_t count = 0;
    /// Where the innermost node around them starts.
    std::uint32_t node_start = 0;
    /// How many more levels `max_depth` allows.
    std::uint32_t depth_left = 0;
  };

  ElementChecker(DocumentData& document, const Limits& limits) noexcept
      : document_(&document), max_elements_(limits.max_elements) {}

  /// Checking waits for one count after another, and leaves the memory bus idle. So while a section
  /// arrives in blocks that fit the cache, it fetches the place where the next will be written.
  void expect_block(std::size_t size) noexcept { lead_ = size <= (512 << 10) ? size : 0; }

  /// Small enough to come back in one register.
  struct Passed {
    std::uint32_t end = 0;
    std::uint16_t count = 0;
    /// The next element reaches past the bytes that there are, and is worth waiting for.
    bool wants_more = false;
  };

  /// Validates the leading ones of up to `checkpoint_interval` elements, and indexes their lists.
  Passed pass(const Elements& elements) noexcept;

 private:
  /// Has no initialisers, so that a section without lists pays nothing for the room.
  struct Move {
    std::uint32_t fixed;
    /// Of a flat type: the fixed bytes from these elements up to the end of the next count.
    std::uint32_t gap;
    /// 0 if there is no count, or if it is that of a list whose elements vary in size.
    std::uint32_t element_size;
    std::uint32_t max_count;
    /// Of the count: the last of the fixed bytes.
    std::uint8_t count_size;
    bool opens_list;
    /// The first move of that list's elements.
    std::uint8_t inner;
    bool ends_element;
  };
  static constexpr std::size_t max_moves = 32;
  class Planner;

  // Each gives the offset that it came to, which may lie past the end.
  std::uint64_t pass_flat(std::uint32_t count, Passed& passed) const noexcept;
  std::uint64_t pass_nested(const Elements& elements, Passed& passed) noexcept;

  DocumentData* document_;
  std::uint32_t max_elements_;
  /// What the moves are for. There are none if it does not suit.
  const Type* type_ = nullptr;
  std::array<Move, max_moves> moves_;
  std::size_t move_count_ = 0;
  /// The most levels that the parser counts from one list to the next. 0 for a flat type.
  std::uint32_t levels_per_list_ = 0;
  /// Offsets before which it does not plan again, or try again. So both take linear time.
  std::uint64_t next_plan_ = 0;
  std::uint64_t next_try_ = 0;
  std::size_t lead_ = 0;
};

}  // namespace hitchless::detail
