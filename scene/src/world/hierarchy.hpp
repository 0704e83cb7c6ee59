// Which object hangs under which. It knows objects only by their slots, and never calls the game.
#pragma once

#include "world/id_table.hpp"

namespace hitchless::detail {

class Hierarchy {
 public:
  /// Members are slots, or `no_index`.
  struct Links {
    std::uint32_t parent = no_index;
    std::uint32_t first_child = no_index;
    std::uint32_t last_child = no_index;
    std::uint32_t next = no_index;
    std::uint32_t previous = no_index;
  };

  explicit Hierarchy(Allocator* allocator) noexcept : links_(allocator) {}

  /// New slots are roots. False if memory ran out.
  [[nodiscard]] bool resize(std::size_t slots) noexcept { return links_.resize(slots); }
  const Links& operator[](std::uint32_t slot) const noexcept { return links_[slot]; }

  /// Makes it the last child, or with `no_index` a root. The parent must not be within the slot's
  /// own tree.
  void link(std::uint32_t slot, std::uint32_t parent) noexcept;
  /// The same, in front of another child.
  void link_before(std::uint32_t slot, std::uint32_t next) noexcept;
  [[nodiscard]] bool is_within(std::uint32_t slot, std::uint32_t root) const noexcept;
  /// The next slot of a walk over `root` and all below it, parents first, or `no_index`.
  [[nodiscard]] std::uint32_t next_within(std::uint32_t slot, std::uint32_t root,
                                          bool enter_children = true) const noexcept;

 private:
  Vector<Links> links_;
};

}  // namespace hitchless::detail
