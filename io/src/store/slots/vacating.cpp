#include "store/slots/vacating.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail::store {

bool supersedes(const SaveRecord& later, const SaveRecord& earlier) noexcept {
  // Saves without lineage cannot say what they replaced, so their order has to do.
  const bool by_number =
      !later.has_lineage && !earlier.has_lineage && later.sequence >= earlier.sequence;
  return later.descends_from(earlier) || later.lineage.replaces == earlier.id || by_number;
}

Vacating::Vacating(SlotFolder& folder, SlotFiles files, std::optional<SaveRecord> incoming,
                   Familiarity given_up, const SaveId& verified)
    : folder_(&folder),
      files_(std::move(files)),
      incoming_(std::move(incoming)),
      given_up_(given_up),
      game_version_(
          std::max(folder.descent().game_version(), incoming_ ? incoming_->data_version : 0)),
      // A damaged file must not push out a good backup.
      save_(folder, files_.save,
            folder.environment().options().keep_backups ? Inspection::Depth::every_checksum
                                                        : Inspection::Depth::metadata,
            game_version_, verified),
      backup_(folder, files_.backup, Inspection::Depth::metadata, game_version_),
      check_(folder, {files_.save}, files_.backup) {}

Result<bool> Vacating::step() {
  if (phase_ == Phase::done) return true;
  if (phase_ == Phase::packs) return place_superseded_backup();
  Result<bool> inspected = (phase_ == Phase::save ? save_ : backup_).step();
  if (!inspected || !*inspected) return inspected;
  return phase_ == Phase::save ? place_save() : place_backup();
}

Result<bool> Vacating::place_save() {
  if (save_.verdict() == Inspection::Verdict::missing) {
    const Result<bool> has_backup = folder_->has(files_.backup);
    HITCHLESS_TRY(has_backup);
    keep_old_as_ = *has_backup ? files_.new_set_aside() : files_.backup;
    return true;
  }
  if (save_.verdict() != Inspection::Verdict::good) {
    keep_old_as_ = set_aside(files_.save, save_);
    return true;
  }
  replaced_earlier_ = folder_->catalog().replaced_by(files_.save, save_.record()->id);
  if (save_.familiarity() >= given_up_) knowingly_replaced_ = save_.record()->id;
  if (knowingly_replaced_ && incoming_ && !supersedes(*incoming_, *save_.record()))
    folder_->catalog().note_replacing(files_.save, incoming_->id, knowingly_replaced_);
  if (folder_->environment().options().keep_backups) {
    keep_old_as_ = files_.backup;
    phase_ = Phase::backup;
    return false;
  }
  if (!knowingly_replaced_ && !(incoming_ && supersedes(*incoming_, *save_.record())))
    keep_old_as_ = set_aside(files_.save, save_);
  return true;
}

Result<bool> Vacating::place_backup() {
  phase_ = Phase::done;
  if (backup_.verdict() == Inspection::Verdict::missing) return true;
  if (backup_.verdict() == Inspection::Verdict::good) {
    const SaveRecord& backup = *backup_.record();
    if ((replaced_earlier_ && backup.id == replaced_earlier_) ||
        supersedes(*save_.record(), backup) || (incoming_ && supersedes(*incoming_, backup))) {
      phase_ = Phase::packs;
      return place_superseded_backup();
    }
  }
  HITCHLESS_TRY(folder_->rename(files_.backup, set_aside(files_.backup, backup_)));
  return false;
}

// Nor must a damaged pack push out the last save that does without it.
Result<bool> Vacating::place_superseded_backup() {
  Result<bool> checked = check_.step();
  if (!checked || !*checked) return checked;
  phase_ = Phase::done;
  if (!check_.fault()) return true;
  HITCHLESS_TRY(
      folder_->rename(files_.backup, set_aside(files_.backup, check_.fault()->message())));
  return false;
}

std::string Vacating::set_aside(const std::string& file, const Inspection& inspection) {
  const bool is_good = inspection.verdict() == Inspection::Verdict::good;
  return set_aside(file,
                   is_good ? "no later save carries on from it" : inspection.cause().message());
}

std::string Vacating::set_aside(const std::string& file, std::string_view why) {
  sets_aside_ = true;
  std::string name = files_.new_set_aside();
  folder_->environment().log(LogLevel::warning,
                             {"setting '", file, "' aside as '", name, "': ", why});
  return name;
}

}  // namespace hitchless::detail::store
