#include "store/slots/save_commit.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/zone.hpp>

#include "store/engine.hpp"

namespace hitchless::detail::store {

SaveCommit::SaveCommit(Engine& engine, Operation& save, SaveFile& file, std::string_view slot,
                       Metadata metadata, bool with_thumbnail)
    : engine_(&engine),
      folder_(&engine.folder()),
      save_(&save),
      file_(&file),
      files_{std::string(slot), {}, {}},
      metadata_(std::move(metadata)),
      with_thumbnail_(with_thumbnail) {}

Result<bool> SaveCommit::step() {
  switch (phase_) {
    case Phase::list:
      HITCHLESS_TRY(folder_->refresh());
      unsurveyed_ = folder_->slots_to_recheck();
      phase_ = Phase::survey;
      break;
    case Phase::survey:
      HITCHLESS_TRY(survey());
      break;
    case Phase::vacate: {
      const Zone zone(folder_->environment().options().hooks, "hitchless verify");
      const Result<bool> vacated = vacating_->step();
      if (!vacated) return vacated;
      if (*vacated) phase_ = Phase::commit;
      break;
    }
    case Phase::commit:
      HITCHLESS_TRY(commit());
      break;
    case Phase::confirm:
      confirm();
      return !pruning_;
    case Phase::prune:
      return pruning_->step();
  }
  return false;
}

// Reading a slot's metadata tells the folder its sequence number.
Result<void> SaveCommit::survey() {
  if (!unsurveyed_.empty()) {
    HITCHLESS_TRY(describe_slot(*folder_, unsurveyed_.back(), false));
    unsurveyed_.pop_back();
    return {};
  }
  metadata_.sequence = engine_->agenda().sequence_of(*save_);
  if (metadata_.kind != SaveKind::manual) {
    files_.slot = generated_name(metadata_.kind, metadata_.sequence);
    save_->ticket->slot = files_.slot;
  }
  auto files = SlotFiles::of(files_.slot);
  if (!files) return files.error();
  files_ = std::move(*files);
  vacating_.emplace(*folder_, files_);
  phase_ = Phase::vacate;
  return {};
}

Result<void> SaveCommit::commit() {
  if (!metadata_.parent) metadata_.parent = folder_->parent;
  HITCHLESS_TRY(file_->finish(metadata_, with_thumbnail_));
  const Zone zone(folder_->environment().options().hooks, "hitchless sync");
  committing_since_ = folder_->environment().clock().steady();
  phase_ = Phase::confirm;
  return folder_->commit(file_->transaction(), files_.save, vacating_->keep_old_as());
}

void SaveCommit::confirm() {
  phase_ = Phase::prune;
  durable_at_ = folder_->environment().clock().steady();
  save_->ticket->stats.sync_time = durable_at_ - committing_since_;
  save_->ticket->id = folder_->parent = metadata_.id;
  engine_->agenda().overtake(*save_, files_.slot);
  folder_->note_sequence(files_.save, metadata_.sequence);
  if (metadata_.kind != SaveKind::manual) {
    pruning_.emplace(*folder_, metadata_.kind, metadata_.sequence);
  }
}

}  // namespace hitchless::detail::store
