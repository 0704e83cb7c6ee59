// Deleting packs, and making sure of them, safely beside other stores.
//
// A sweep gives a pack its spare name, reads every manifest again, and only then deletes it. A save
// commits its manifest, and only then makes sure that each pack has its regular name. So either the
// sweep sees the manifest, or the save sees the pack go and brings it back.
#pragma once

#include <hitchless/core/detail/container/pack_stack.hpp>

#include "store/slots/file_copy.hpp"

namespace hitchless::detail::store {

/// Each `step` makes at most one change, and gives true once it is done. They may throw.
class Sweep {
 public:
  explicit Sweep(SlotFolder& folder) : folder_(&folder) {
    census_.emplace(folder.packs(), Census::Depth::new_files);
  }

  Result<bool> step();
  /// After a failure. One to change a file only leaves that file.
  [[nodiscard]] bool can_go_on() const noexcept { return !census_; }

 private:
  struct Change {
    std::string file;
    /// Empty to delete it.
    std::string new_name = {};
  };

  void plan();

  SlotFolder* folder_;
  std::optional<Census> census_;
  std::vector<Change> changes_;
  /// Those that had their spare name before the second census.
  std::vector<PackId> condemned_;
  bool is_second_round_ = false;
};

/// Sees to it that the packs of a stack are in the folder. One that is gone is written again from
/// its open source.
class Securing {
 public:
  enum class Goal : std::uint8_t { either_name, regular_name };

  /// The stack must outlive it.
  Securing(SlotFolder& folder, const PackStack& stack, Goal goal) noexcept
      : folder_(&folder), stack_(&stack), goal_(goal) {}

  Result<bool> step();
  [[nodiscard]] bool has_restored() const noexcept { return has_restored_; }
  [[nodiscard]] bool lacks_roster_pack() const noexcept { return lacks_roster_pack_; }

 private:
  /// False if it is gone.
  Result<bool> secure(PackId id);

  SlotFolder* folder_;
  const PackStack* stack_;
  Goal goal_;
  std::optional<std::set<std::string>> names_;
  std::size_t next_ = 0;
  std::optional<FileCopy> copy_;
  bool has_restored_ = false;
  bool lacks_roster_pack_ = false;
};

}  // namespace hitchless::detail::store
