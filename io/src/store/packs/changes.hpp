// What one save changes, and how that is laid over an earlier one. These calls may throw.
#pragma once

#include <hitchless/core/detail/container/pack_stack.hpp>

#include <map>
#include <set>

namespace hitchless::detail::store {

/// All of an incremental save but its metadata.
struct Contents {
  PackStack stack = {};
  /// Either may be null.
  Shared<SectionData> root = {};
  Shared<SectionData> game_data = {};
};

struct Changes {
  /// Becomes these changes followed by the later ones.
  void then(const Changes& later);
  /// For a save that cannot be written: keeps only what it would have changed.
  void turn_into_debt();
  /// Fails if writing these would silently leave out what an earlier save lost.
  Result<void> check_debt() const;

  /// An empty location is a removal.
  std::map<KeyId, Location> sections = {};
  /// Written for these changes. Every id in them is in `sections`.
  std::vector<Shared<Pack>> packs = {};
  Shared<SectionData> root = {};
  Shared<SectionData> game_data = {};
  /// Whatever it lacks is removed.
  bool is_whole = false;

  /// What was lost with a failed save, and has not been written since.
  std::set<KeyId> owed = {};
  bool owes_root = false;
  bool owes_everything = false;
};

/// Takes time for each change, and for each section only if the changes are whole. Sections in
/// packs that the stack lacks end up among its loose ones, and have yet to be copied.
void apply(const Changes& changes, PackStack& stack);

/// Whether a save needs the entry: nothing hides it, and if it is a removal it hides something.
[[nodiscard]] bool is_live(const PackStack& stack, std::size_t layer,
                           const PackEntry& entry) noexcept;

}  // namespace hitchless::detail::store
