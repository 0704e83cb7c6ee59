// The second half of an incremental save: from its changes to a manifest that is ready to commit.
#pragma once

#include "store/packs/gathering.hpp"
#include "store/packs/sweep.hpp"
#include "store/slots/inspection.hpp"

namespace hitchless::detail::store {

/// Makes a step of the upkeep that is due after a settled stage. A failure must be followed by
/// `give_up_upkeep`. May throw.
Result<void> step_upkeep(Stage& stage);
void give_up_upkeep(SlotFolder& folder, Stage& stage, const Error& cause) noexcept;

/// Nothing else may run between its steps, nor until the commit. They may throw.
class Assembly {
 public:
  /// Writes the save that the captured `stage` stands for, whose base needs no upkeep. `slot`
  /// counts for a manual save only. Adds to `stats`.
  Assembly(SlotFolder& folder, std::shared_ptr<Stage> stage, const SaveRecord& save,
           std::string_view slot, SaveStats& stats);

  /// True once `file` lacks only its thumbnail and its tail.
  Result<bool> step();
  [[nodiscard]] SaveFile& file() noexcept { return *file_; }

  /// Once the file is committed. True when the save's packs are sure to stay.
  Result<bool> secure();
  /// Whether the save would not have loaded until then.
  [[nodiscard]] bool was_restored() const noexcept { return securing_->has_restored(); }
  /// After that: later saves build on this one.
  void conclude();

  [[nodiscard]] const PackStack& stack() const noexcept { return contents_.stack; }

 private:
  /// Each phase is a step, and may name the next.
  using Phase = Result<void> (Assembly::*)();

  Result<void> find_base();
  Result<void> load_ordinary_base();
  Result<void> take_in_ordinary_base();
  Result<void> fold();
  Result<void> look_for_packs();
  Result<void> write_packs();
  Result<void> begin_manifest();
  Result<void> write_manifest();
  Result<Changes> collect_changes();

  SlotFolder* folder_;
  std::shared_ptr<Stage> stage_;
  const SaveRecord* save_;
  std::string slot_;
  SaveStats* stats_;
  Phase phase_ = &Assembly::find_base;

  // For a base that is an ordinary save.
  std::optional<FileScan> scan_;
  std::optional<Gathering> gathering_;
  /// What has yet to go into that, or into the manifest. The last goes first.
  std::vector<Shared<SectionHandle>> streams_;

  Contents contents_;
  /// Earlier saves whose captures are still open.
  std::vector<Stage*> passed_;
  /// Some loose section is in an earlier manifest too.
  bool is_stale_ = false;
  std::size_t new_packs_ = 0;
  bool lacks_roster_pack_ = false;
  std::optional<Securing> securing_;
  std::optional<Merge> merge_;
  std::optional<SaveFile> file_;
};

}  // namespace hitchless::detail::store
