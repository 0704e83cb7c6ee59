#include "store/slots/pruning.hpp"

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless::detail::store {

Pruning Pruning::after(SlotFolder& folder, const SaveRecord& newest) {
  auto files = folder.catalog().names_starting_with(generated_prefix(newest.kind));
  std::erase_if(files, [](const std::string& file) {
    const std::optional<SlotFiles> owner = SlotFiles::owning(file);
    return !owner || owner->save != file;
  });
  return {folder, std::move(files), newest};
}

Pruning Pruning::of_set_aside(SlotFolder& folder, const SlotFiles& files) {
  auto names = folder.catalog().names_starting_with(files.save);
  std::erase_if(names, [&](const std::string& file) {
    const std::optional<SlotFiles> owner = SlotFiles::owning_set_aside(file);
    return !owner || owner->slot != files.slot;
  });
  return {folder, std::move(names), std::nullopt};
}

Result<bool> Pruning::step() {
  while (!unread_.empty()) {
    const std::string file = std::move(unread_.back());
    unread_.pop_back();
    const Catalog::File* known = folder_->catalog().find(file);
    const bool needs_reading = known != nullptr && known->needs_reading;
    if (needs_reading) {
      const Result<SaveInfo> info = folder_->info(file);
      if (failed_with(info, ErrorCode::out_of_memory)) return info.error();
    }
    gather(file);
    if (needs_reading) return false;
  }
  if (!lines_) plan();
  if (check_) {
    HITCHLESS_TRY(remove_if_replaceable());
    return false;
  }
  for (; !lines_->empty(); lines_->pop_back(), next_ = 0, kept_.clear()) {
    Line& line = lines_->back();
    // A line that has no more saves than it keeps needs no verifying.
    if (line.saves.size() - next_ <= line.keep) continue;
    HITCHLESS_TRY(judge(line));
    return false;
  }
  return true;
}

void Pruning::gather(const std::string& file) {
  const Catalog::File* known = folder_->catalog().find(file);
  if (known == nullptr || !known->record) return;
  StoredSave save{file, *known->record};
  if (takes_part(save)) saves_.push_back(std::move(save));
}

bool Pruning::takes_part(const StoredSave& save) const {
  const SaveRecord& record = save.record;
  if (record.data_version > folder_->descent().game_version()) return false;
  if (!newest_) return true;
  const SlotFiles files = *SlotFiles::owning(save.file);
  // A slot with a backup has been overwritten, which only the game's own choice does.
  return record.kind == newest_->kind && record.playthrough == newest_->playthrough &&
         is_generated_name(files.slot, record.kind, record.sequence) &&
         folder_->catalog().find(files.backup) == nullptr;
}

void Pruning::plan() {
  const StoreOptions& options = folder_->environment().options();
  if (newest_) {
    const bool is_quick = newest_->kind == SaveKind::quick;
    lines_ = plan_rotation(std::move(saves_), *newest_,
                           is_quick ? options.keep_quick : options.keep_automatic);
  } else {
    lines_ = plan_set_aside(std::move(saves_));
  }
}

Result<void> Pruning::judge(Line& line) {
  const StoredSave& save = line.saves[next_];
  const bool is_newest = newest_ && save.record.id == newest_->id;
  if (!inspection_ && !is_newest) {
    // A damaged file that was set aside stays, for salvage.
    const bool must_be_whole = line.keep != 0 || !newest_;
    inspection_.emplace(
        *folder_, save.file,
        must_be_whole ? Inspection::Depth::every_checksum : Inspection::Depth::metadata,
        folder_->descent().game_version());
  }
  bool is_good = true;
  bool is_rotten = false;
  if (inspection_) {
    const Result<bool> inspected = inspection_->step();
    HITCHLESS_TRY(inspected);
    if (!*inspected) return {};
    const bool is_same = inspection_->record() && inspection_->record()->id == save.record.id;
    is_good = is_same && inspection_->verdict() == Inspection::Verdict::good;
    is_rotten = is_same && inspection_->verdict() == Inspection::Verdict::damaged;
    inspection_.reset();
  }
  ++next_;
  if (line.keep != 0) {
    if (is_good) {
      --line.keep;
      kept_.push_back(save.file);
    }
  } else if (!is_newest && (is_good || (is_rotten && newest_))) {
    doomed_ = save.file;
    check_.emplace(*folder_, is_good ? kept_ : std::vector<std::string>(), doomed_);
  }
  return {};
}

Result<void> Pruning::remove_if_replaceable() {
  const Result<bool> checked = check_->step();
  HITCHLESS_TRY(checked);
  if (!*checked) return {};
  const std::optional<Error> fault = check_->fault();
  const bool was_dropped = check_->was_dropped();
  check_.reset();
  // Left in its place, it would go once the saves after it had sections again.
  if (const auto slot = SlotFiles::owning(doomed_); slot && was_dropped) {
    const std::string aside = slot->new_set_aside();
    folder_->environment().log(
        LogLevel::warning, {"setting '", doomed_, "' aside as '", aside, "': ", fault->message()});
    Result<void> moved = folder_->rename(doomed_, aside);
    return failed_with(moved, ErrorCode::not_found) ? Result<void>() : moved;
  }
  if (fault) {
    folder_->environment().log(LogLevel::warning, {"keeping '", doomed_, "': ", fault->message()});
    return {};
  }
  folder_->environment().log(LogLevel::info, {"pruning '", doomed_, "'"});
  Result<void> removed = folder_->remove(doomed_);
  // Another store was quicker.
  return failed_with(removed, ErrorCode::not_found) ? Result<void>() : removed;
}

}  // namespace hitchless::detail::store
