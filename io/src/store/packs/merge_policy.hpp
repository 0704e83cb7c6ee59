// What goes into a new pack, and when. docs/architecture.md gives the reasons. These may throw.
#pragma once

#include "store/packs/changes.hpp"

namespace hitchless::detail::store {

/// What a new pack takes over.
struct MergePlan {
  [[nodiscard]] bool is_empty() const noexcept { return layers.empty() && loose.empty(); }

  /// All that is live in these.
  std::vector<std::size_t> layers = {};
  std::vector<Location> loose = {};
};

/// About what the section would take of a file.
[[nodiscard]] std::uint64_t weight_of(const Location& section) noexcept;
/// Of all that is live in its packs.
[[nodiscard]] std::uint64_t live_size_of(const PackStack& stack) noexcept;
/// The size at which a pack is full, in a world of that size.
[[nodiscard]] std::uint64_t full_pack_size(std::uint64_t world_size) noexcept;

/// What must leave the loose sections before a manifest can hold the rest.
[[nodiscard]] MergePlan plan_overflow(const Contents& contents, const Limits& limits);
/// Moves the loose sections out if they are large or `stale`, and joins small packs.
[[nodiscard]] MergePlan plan_joining(const PackStack& stack, bool stale);
/// Rewrites the emptiest packs, if dead sections take too much room.
[[nodiscard]] MergePlan plan_cleaning(const PackStack& stack);
/// Whether the rosters in a manifest would be more than `slack` times as long as they should.
[[nodiscard]] bool needs_roster_pack(const PackStack& stack, std::size_t slack) noexcept;

}  // namespace hitchless::detail::store
