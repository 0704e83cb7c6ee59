#include "store/slots/survey.hpp"

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_reader.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "store/slots/inspection.hpp"

namespace hitchless::detail::store {

bool Survey::Found::was_known_to(const SaveRecord& save) const noexcept {
  const Lineage& lineage = save.lineage;
  if (wreck && includes(lineage.seen, *wreck)) return true;
  return plain && (includes(lineage.ancestors, *plain) || includes(lineage.left, *plain) ||
                   includes(lineage.seen, *plain) || includes(lineage.passed, *plain));
}

Result<bool> Survey::step() {
  if (!std::exchange(is_listed_, true)) {
    HITCHLESS_TRY(list());
  } else if (next_ < found_.size()) {
    HITCHLESS_TRY(read(found_[next_++]));
  }
  if (next_ < found_.size()) return false;
  // What vanished after the listing was pruned or renamed by another store.
  std::erase_if(found_, [](const Found& found) {
    return !found.slot.has_backup && found.slot.problem &&
           found.slot.problem->code() == ErrorCode::not_found;
  });
  sort();
  return true;
}

void Survey::sort() {
  std::sort(found_.begin(), found_.end(), [](const Found& a, const Found& b) {
    return a.record.has_value() != b.record.has_value() ? a.record.has_value()
                                                        : a.slot.name < b.slot.name;
  });
}

float Survey::progress() const noexcept {
  return static_cast<float>(next_) / static_cast<float>(found_.size() + 1);
}

Result<void> Survey::list() {
  HITCHLESS_TRY(folder_->list());
  const Catalog::Files& all = folder_->catalog().files();
  for (const auto& [name, file] : all) {
    if (scope_ == Scope::set_aside) {
      if (auto files = SlotFiles::owning_set_aside(name))
        found_.push_back({{std::move(files->slot), name, {}}, {name}});
      continue;
    }
    const std::optional<SlotFiles> files = SlotFiles::owning(name);
    if (!files || (name == files->backup && all.contains(files->save))) continue;
    found_.push_back({*files, {.name = files->slot, .has_backup = all.contains(files->backup)}});
  }
  if (scope_ == Scope::changed_slots) leave_out_unchanged();
  return {};
}

void Survey::leave_out_unchanged() {
  constexpr std::size_t latest_rechecked = 16;
  const auto urgency = [&](const Found& found) {
    const Catalog::File* file = folder_->catalog().find(found.files.save);
    if (file == nullptr) file = folder_->catalog().find(found.files.backup);
    if (file->needs_reading) return UINT64_MAX;
    return file->record ? std::min(file->record->sequence, UINT64_MAX - 1) : 0;
  };
  std::vector<std::uint64_t> known;
  known.reserve(found_.size());
  for (const Found& found : found_) known.push_back(urgency(found));
  std::erase(known, UINT64_MAX);
  if (known.size() <= latest_rechecked) return;
  const auto oldest_rechecked = known.end() - latest_rechecked;
  std::nth_element(known.begin(), oldest_rechecked, known.end());
  // Saves that were made outside a store all have the number 0.
  const std::uint64_t least = std::max<std::uint64_t>(*oldest_rechecked, 1);
  std::erase_if(found_, [&](const Found& found) { return urgency(found) < least; });
}

Result<void> Survey::read(Found& found) {
  const auto save = read_file(found, found.files.save);
  if (save) {
    found.slot.save = *save;
    return {};
  }
  if (save.error().code() == ErrorCode::out_of_memory) return save.error();
  found.slot.problem = save.error();
  HITCHLESS_TRY(identify_unreadable(found));
  // The next save must still be numbered above it.
  folder_->catalog().note_sequence(sequence_in_name(found.files.slot));
  return found.slot.has_backup ? read_backup(found) : Result<void>();
}

Result<void> Survey::identify_unreadable(Found& found) {
  const bool is_refused = found.slot.problem->code() == ErrorCode::wrong_key;
  if (!is_refused && !is_damage(*found.slot.problem)) return {};
  const auto source = folder_->open(found.files.save);
  if (!source) return {};
  if (is_refused) {
    ReadSettings settings = folder_->read_settings();
    settings.accept_unencrypted = true;
    const Result<SaveInfo> info = read_info(**source, settings, false);
    const auto record = info ? SaveRecord::of(info->metadata(), settings.allocator) : info.error();
    if (failed_with(record, ErrorCode::out_of_memory)) return record.error();
    if (!record) return {};
    found.plain = record->lineage.self;
  }
  found.wreck = {checksum(std::as_bytes(std::span(found.files.save)), (*source)->size()), 0};
  return {};
}

Result<void> Survey::read_backup(Found& found) {
  const auto backup = read_file(found, found.files.backup);
  if (failed_with(backup, ErrorCode::out_of_memory)) return backup.error();
  if (backup) found.slot.backup = *backup;
  return {};
}

Result<std::optional<SaveInfo>> Survey::read_file(Found& found, const std::string& name) {
  const Catalog::File* before = folder_->catalog().find(name);
  const SaveId known = before != nullptr && before->record ? before->record->id : SaveId();
  Result<SaveInfo> info = folder_->info(name, keep_ == Keep::thumbnails);
  HITCHLESS_TRY(info);
  data_of(*info)->slot = found.files.slot;
  data_of(*info)->is_backup = name == found.files.backup;
  found.file = name;
  found.record = folder_->catalog().find(name)->record;
  found.was_known = found.record->id == known;
  return keep_ == Keep::nothing ? std::nullopt : std::optional(std::move(*info));
}

History Survey::history() const {
  std::vector<const SaveRecord*> records;
  for (const Found& found : found_) {
    if (found.record) records.push_back(&*found.record);
  }
  return History(records);
}

void Survey::note_arrivals() const {
  for (const Found& found : found_) {
    if (found.record && !found.was_known)
      folder_->descent().note_arrival(found.record->lineage.self);
  }
}

void Survey::make_familiar(Familiarity from, Familiarity to) const noexcept {
  for (const Found& found : found_) {
    Catalog::File* file = folder_->catalog().find(found.file);
    if (file != nullptr && file->familiarity == from) file->familiarity = to;
  }
}

}  // namespace hitchless::detail::store
