// Writing packs. Each `step` writes one block or makes one change, and gives true once it is done.
// They may throw.
#pragma once

#include "store/packs/merge_policy.hpp"
#include "store/slots/save_file.hpp"

namespace hitchless::detail::store {

/// The table's entries for the packs of a stack. `with_roster` chooses those that get one.
template <std::predicate<const PackStack::Layer&> WithRoster>
std::vector<PackRef> refs_of(const PackStack& stack, WithRoster with_roster) {
  std::vector<PackRef> refs;
  refs.reserve(stack.layers.size());
  for (const PackStack::Layer& layer : stack.layers) {
    const Pack& pack = *layer.pack;
    refs.push_back({pack.id(), pack.file_size(), layer.live_size, pack.loss().has_value()});
    if (!pack.is_opaque() && with_roster(layer)) refs.back().roster = pack.roster();
  }
  return refs;
}

/// For a pack that is built on the stack.
[[nodiscard]] PackTable table_on(const PackStack& stack, bool with_rosters);

/// Writes one pack, and opens it. Sections are sealed anew, but not compressed again.
class PackWriting {
 public:
  struct Unreadable {
    Location section;
    Error cause;
  };

  /// `sections` are sorted by id; an empty one is a removal. It fills in the rest of `table`, and
  /// adds to `stats`.
  PackWriting(SlotFolder& folder, std::vector<Location> sections, PackTable table,
              SaveStats& stats);

  Result<bool> step();

  // Once it is done.
  /// Leads from each section's old place to the new.
  [[nodiscard]] Changes changes() const;
  [[nodiscard]] const Shared<Pack>& pack() const noexcept { return pack_; }
  /// These were left out.
  [[nodiscard]] const std::vector<Unreadable>& unreadable() const noexcept { return unreadable_; }

 private:
  Result<void> write_next();
  Result<void> commit();
  Result<bool> open();

  SlotFolder* folder_;
  std::vector<Location> sections_;
  PackTable table_;
  SaveStats* stats_;
  SaveId id_;
  std::optional<SaveFile> file_;
  std::size_t next_ = 0;
  Shared<SectionData> in_hand_;
  bool is_committed_ = false;
  Shared<Pack> pack_;
  std::vector<Unreadable> unreadable_;
};

/// Rearranges a stack without changing its sections. The stack is valid between any two steps, and
/// nothing else may change it meanwhile.
class Merge {
 public:
  /// Moves what the plan names into a new pack.
  Merge(SlotFolder& folder, PackStack& stack, MergePlan plan, SaveStats& stats);
  /// Writes a new roster pack.
  Merge(SlotFolder& folder, PackStack& stack, SaveStats& stats);

  Result<bool> step();

 private:
  Result<void> give_up(std::span<const PackWriting::Unreadable> sections, Changes& changes);

  SlotFolder* folder_;
  PackStack* stack_;
  /// Nothing for a roster pack.
  std::optional<std::vector<std::size_t>> layers_;
  PackWriting writing_;
};

/// The merges that are due between two saves. Failing to make them costs only room.
class Upkeep {
 public:
  /// `stale` is as for `plan_joining`. It makes up to `rounds` merges of each kind.
  Upkeep(SlotFolder& folder, PackStack& stack, bool stale, std::size_t rounds) noexcept
      : folder_(&folder), stack_(&stack), stale_(stale), joinings_(rounds), cleanings_(rounds) {}

  Result<bool> step();

 private:
  SlotFolder* folder_;
  PackStack* stack_;
  bool stale_;
  std::size_t joinings_;
  std::size_t cleanings_;
  /// No save is charged for it.
  SaveStats stats_;
  std::optional<Merge> merge_;
};

}  // namespace hitchless::detail::store
