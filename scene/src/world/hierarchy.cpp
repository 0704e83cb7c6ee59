#include "world/hierarchy.hpp"

#include <hitchless/core/detail/base/assert.hpp>

namespace hitchless::detail {

void Hierarchy::link(std::uint32_t slot, std::uint32_t parent) noexcept {
  HITCHLESS_ASSERT(slot != parent);
  Links& own = links_[slot];
  if (own.parent != no_index) {
    Links& old = links_[own.parent];
    (own.previous != no_index ? links_[own.previous].next : old.first_child) = own.next;
    (own.next != no_index ? links_[own.next].previous : old.last_child) = own.previous;
  }
  own.parent = parent;
  own.previous = own.next = no_index;
  if (parent == no_index) return;
  own.previous = std::exchange(links_[parent].last_child, slot);
  (own.previous != no_index ? links_[own.previous].next : links_[parent].first_child) = slot;
}

void Hierarchy::link_before(std::uint32_t slot, std::uint32_t next) noexcept {
  HITCHLESS_ASSERT(slot != next && links_[next].parent != no_index);
  link(slot, no_index);
  Links& own = links_[slot];
  own.parent = links_[next].parent;
  own.next = next;
  own.previous = std::exchange(links_[next].previous, slot);
  (own.previous != no_index ? links_[own.previous].next : links_[own.parent].first_child) = slot;
}

bool Hierarchy::is_within(std::uint32_t slot, std::uint32_t root) const noexcept {
  // Nothing lies deeper in a tree than the tree is large, so the shorter walk decides.
  for (std::uint32_t below = root; slot != no_index && below != no_index;) {
    if (slot == root) return true;
    slot = links_[slot].parent;
    below = next_within(below, root);
  }
  return false;
}

std::uint32_t Hierarchy::next_within(std::uint32_t slot, std::uint32_t root,
                                     bool enter_children) const noexcept {
  if (enter_children && links_[slot].first_child != no_index) return links_[slot].first_child;
  for (; slot != root; slot = links_[slot].parent) {
    if (links_[slot].next != no_index) return links_[slot].next;
  }
  return no_index;
}

}  // namespace hitchless::detail
