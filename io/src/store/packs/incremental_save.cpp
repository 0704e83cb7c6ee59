#include "store/packs/incremental_save.hpp"

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless::detail::store {

IncrementalSave::IncrementalSave(SlotFolder& folder, bool is_whole, SaveStats& stats)
    : folder_(&folder),
      stats_(&stats),
      writing_(folder.packs()),
      gathering_(folder, is_whole, stats),
      thumbnail_(folder.environment().allocator()) {
  if (!folder.packs().has_had_census()) census_.emplace(folder.packs(), Census::Depth::new_files);
}

Result<bool> IncrementalSave::add(const Part& part, const Stage* stage) {
  if (!part.carried && part.stream.role == StreamRole::thumbnail) {
    has_lost_thumbnail_ = has_lost_thumbnail_ || !thumbnail_.append(part.bytes);
    return true;
  }
  is_adding_ = true;
  Result<bool> added =
      gathering_.add(part, stage != nullptr ? stage : folder_->current().head().get());
  is_adding_ = !added;
  return added;
}

void IncrementalSave::note_lost(const Part& part) noexcept {
  const Result<void> noted = without_exceptions([&]() -> Result<void> {
    gathering_.note_lost(part);
    return {};
  });
  has_lost_track_ = has_lost_track_ || !noted;
}

Result<bool> IncrementalSave::do_chore(Stage& stage) {
  Stage& base = base_of(stage);
  if (storage_failure_) return false;
  if (census_) {
    chore_ = Chore::census;
    const Result<bool> done = census_->step();
    HITCHLESS_TRY(done);
    if (*done) census_.reset();
  } else if (base.upkeep && !gathering_.is_writing_pack()) {
    chore_ = Chore::upkeep;
    HITCHLESS_TRY(step_upkeep(base));
  } else if (stage.state == Stage::State::capturing &&
             gathering_.has_pack_to_write(base.contents.stack)) {
    chore_ = Chore::pack;
    HITCHLESS_TRY(gathering_.write_pack(base.contents.stack));
  } else {
    chore_ = Chore::none;
  }
  return is_busy();
}

bool IncrementalSave::recover(const Error& error, Stage* stage) noexcept {
  if (is_adding_ || stage == nullptr || storage_failure_ || assembly_) return false;
  const Chore chore = std::exchange(chore_, Chore::none);
  if (chore == Chore::census) {
    census_.reset();
  } else if (chore == Chore::upkeep) {
    give_up_upkeep(*folder_, base_of(*stage), error);
  } else {
    gathering_.drop_pack();
    storage_failure_ = error;
  }
  return true;
}

void IncrementalSave::end_capture(Stage& stage) noexcept {
  stage.changes = gathering_.take();
  stage.state = Stage::State::captured;
}

Changes IncrementalSave::take_debt() {
  Changes debt = gathering_.take();
  debt.turn_into_debt();
  debt.owes_everything = has_lost_track_;
  return debt;
}

Result<bool> IncrementalSave::assemble(const std::shared_ptr<Stage>& stage, const SaveRecord& save,
                                       std::string_view slot) {
  if (storage_failure_) return *storage_failure_;
  if (!assembly_) assembly_.emplace(*folder_, stage, save, slot, *stats_);
  Result<bool> done = assembly_->step();
  if (!done || !*done || has_lost_thumbnail_) return done;
  return assembly_->file().add({.bytes = thumbnail_.span(), .stream = {StreamRole::thumbnail}});
}

}  // namespace hitchless::detail::store
