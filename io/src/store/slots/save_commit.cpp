#include "store/slots/save_commit.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/zone.hpp>

#include "store/packs/assembly.hpp"
#include "store/requests/request.hpp"

namespace hitchless::detail::store {

SaveCommit::SaveCommit(Engine& engine, Operation& save, SaveFile& file, Descent::Head& place,
                       std::string_view slot, Metadata metadata, bool with_thumbnail,
                       const SaveId& verified, Assembly* assembly)
    : engine_(&engine),
      folder_(&engine.folder()),
      save_(&save),
      file_(&file),
      place_(&place),
      files_{std::string(slot), {}, {}},
      metadata_(std::move(metadata)),
      with_thumbnail_(with_thumbnail),
      verified_(verified),
      assembly_(assembly) {
  if (folder_->catalog().count_save_and_ask_for_listing())
    survey_.emplace(*folder_, Survey::Scope::changed_slots, Survey::Keep::nothing);
}

Result<bool> SaveCommit::step() {
  switch (phase_) {
    case Phase::survey:
      HITCHLESS_TRY(survey_ ? survey() : choose_files());
      break;
    case Phase::vacate: {
      const Zone zone(folder_->environment().hooks(), "hitchless verify");
      const Result<bool> vacated = vacating_->step();
      HITCHLESS_TRY(vacated);
      if (*vacated) phase_ = Phase::commit;
      break;
    }
    case Phase::commit:
      HITCHLESS_TRY(commit());
      break;
    case Phase::secure:
      HITCHLESS_TRY(secure());
      break;
    case Phase::confirm:
      confirm();
      // Verifying packs and deleting a file would take longer than the save itself has.
      if (pruning_ && assembly_ != nullptr && prune_later(*engine_, *pruning_)) return true;
      return !pruning_;
    case Phase::prune:
      return pruning_->step();
  }
  return false;
}

// It lets this save say that it came after what others have written. Nothing is lost without it.
Result<void> SaveCommit::survey() {
  const Result<bool> done = survey_->step();
  if (failed_with(done, ErrorCode::out_of_memory)) return done.error();
  if (done && !*done) return {};
  if (!done) folder_->environment().log(LogLevel::warning, {done.error().message()});
  survey_->note_arrivals();
  survey_.reset();
  return {};
}

Result<void> SaveCommit::choose_files() {
  SaveRecord& record = place_->record;
  record.sequence = engine_->agenda().sequence_of(*save_);
  if (record.kind != SaveKind::manual) {
    const std::string own = generated_name(record.kind, record.sequence, record.lineage.self.run);
    files_.slot = own;
    // Two machines count alike, and file sync would keep one file of each name. Only the first game
    // in an empty folder has the number alone.
    if (!place_->origin && record.playthrough.empty() && record.lineage.seen.empty() &&
        folder_->descent().arrivals().empty()) {
      const SlotFiles plain = *SlotFiles::of(generated_name(record.kind, record.sequence, {}));
      const Result<bool> is_taken = folder_->has(plain);
      if (is_taken && !*is_taken) files_.slot = plain.slot;
    }
    if (files_.slot != own) name_for_rival_ = (*SlotFiles::of(own)).save;
    save_->ticket->slot = files_.slot;
  }
  auto files = SlotFiles::of(files_.slot);
  HITCHLESS_TRY(files);
  files_ = std::move(*files);
  if (name_for_rival_.empty()) {
    vacating_.emplace(*folder_, files_, record,
                      place_->origin ? Familiarity::shown : Familiarity::found, verified_);
  }
  phase_ = vacating_ ? Phase::vacate : Phase::commit;
  return {};
}

Result<void> SaveCommit::commit() {
  Lineage& lineage = place_->record.lineage;
  lineage.passed = folder_->descent().arrivals();
  lineage.demands = folder_->demands();
  if (vacating_) lineage.replaces = vacating_->knowingly_replaced();
  auto encoded = encode_lineage(lineage, folder_->environment().allocator());
  HITCHLESS_TRY(encoded);
  metadata_.lineage = std::move(*encoded);
  metadata_.sequence = place_->record.sequence;
  metadata_.parent = place_->parent;
  metadata_.playthrough = place_->record.playthrough;
  HITCHLESS_TRY(file_->finish(metadata_, with_thumbnail_));

  const Zone zone(folder_->environment().hooks(), "hitchless sync");
  committing_since_ = folder_->environment().clock().steady();
  phase_ = assembly_ != nullptr ? Phase::secure : Phase::confirm;
  return folder_->commit(file_->transaction(), files_.save,
                         vacating_ ? vacating_->keep_old_as() : name_for_rival_);
}

Result<void> SaveCommit::secure() {
  if (!durable_at_) durable_at_ = folder_->environment().clock().steady();
  const Result<bool> done = assembly_->secure();
  HITCHLESS_TRY(done);
  if (!*done) return {};
  if (assembly_->was_restored()) durable_at_.reset();
  assembly_->conclude();
  phase_ = Phase::confirm;
  return {};
}

void SaveCommit::confirm() {
  phase_ = Phase::prune;
  if (!durable_at_) durable_at_ = folder_->environment().clock().steady();
  save_->ticket->stats.sync_time = *durable_at_ - committing_since_;
  save_->ticket->id = metadata_.id;
  engine_->agenda().overtake(*save_, files_.slot);
  folder_->catalog().note(files_.save, place_->record).familiarity = Familiarity::shown;
  if (metadata_.kind != SaveKind::manual) {
    pruning_.emplace(Pruning::after(*folder_, place_->record));
  } else if (vacating_->sets_aside()) {
    pruning_.emplace(Pruning::of_set_aside(*folder_, files_));
  }
}

}  // namespace hitchless::detail::store
