// One incremental save, up to its commit.
#pragma once

#include "store/packs/assembly.hpp"

namespace hitchless::detail::store {

/// The writer's own. Whatever the storage does, it takes in the whole capture before it fails, so
/// that its stage keeps the changes. Its calls may throw.
class IncrementalSave {
 public:
  /// Adds to `stats`.
  IncrementalSave(SlotFolder& folder, bool is_whole, SaveStats& stats);

  /// Deals with one block, and changes no file. False if the part must be passed again. `stage` is
  /// null until the save has its own.
  Result<bool> add(const Part& part, const Stage* stage);
  void note_lost(const Part& part) noexcept;

  /// Makes a step of what comes before the next part, or before the assembly. False if there is
  /// nothing to do.
  Result<bool> do_chore(Stage& stage);
  /// Whether a chore has begun, and should go on even without a part.
  [[nodiscard]] bool is_busy() const noexcept { return chore_ != Chore::none; }
  /// Whether the save goes on after that error. It may fail with it later.
  [[nodiscard]] bool recover(const Error& error, Stage* stage) noexcept;
  [[nodiscard]] bool needs_storage() const noexcept { return !storage_failure_; }

  /// Once every part but the thumbnail's is added, and it is not busy.
  void end_capture(Stage& stage) noexcept;
  /// For a capture that has failed.
  [[nodiscard]] Changes take_debt();

  /// The arguments are those of an `Assembly`. True once that has the thumbnail too.
  Result<bool> assemble(const std::shared_ptr<Stage>& stage, const SaveRecord& save,
                        std::string_view slot);
  /// Null before the first step of that.
  [[nodiscard]] Assembly* assembly() noexcept { return assembly_ ? &*assembly_ : nullptr; }
  /// Once the save is durable.
  void release_carried() noexcept { gathering_.release_carried(assembly_->stack()); }

 private:
  enum class Chore : std::uint8_t { none, census, upkeep, pack };

  SlotFolder* folder_;
  SaveStats* stats_;
  PackFolder::Writing writing_;
  std::optional<Census> census_;
  Gathering gathering_;
  Bytes thumbnail_;
  bool has_lost_thumbnail_ = false;
  bool has_lost_track_ = false;
  bool is_adding_ = false;
  Chore chore_ = Chore::none;
  std::optional<Error> storage_failure_;
  std::optional<Assembly> assembly_;
};

}  // namespace hitchless::detail::store
