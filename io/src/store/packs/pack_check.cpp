#include "store/packs/pack_check.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail::store {

Result<void> PackCheck::choose_packs() {
  if (!folder_->packs().has_met_packs()) later_.clear();
  if (later_.empty()) return {};
  const std::string next = later_.back();
  std::set<PackId> ids;
  for (const std::string& file : std::exchange(later_, {})) {
    const auto used = folder_->packs().packs_of(file);
    HITCHLESS_TRY(used);
    ids.insert(used->begin(), used->end());
  }
  const auto shared = folder_->packs().packs_of(earlier_);
  HITCHLESS_TRY(shared);
  std::size_t in_common = 0;
  for (const PackId id : *shared) in_common += ids.erase(id);
  if (in_common == 0 && !shared->empty()) HITCHLESS_TRY(look_for_sections(next));
  packs_.assign(ids.begin(), ids.end());
  // The last comes first. While it stays faulty, each save then pays for that one alone.
  std::partition(packs_.begin(), packs_.end(),
                 [&](PackId id) { return id != folder_->packs().suspect; });
  return {};
}

Result<void> PackCheck::look_for_sections(const std::string& file) {
  const auto source = folder_->open(file);
  const auto table = source ? read_pack_table(**source, folder_->read_settings()) : source.error();
  if (failed_with(table, ErrorCode::out_of_memory)) return table.error();
  if (!table) return {};
  if (!*table) {
    scan_.emplace(*folder_, file, ContainerReader::Goal::load, Decode::root_only);
  } else if ((*table)->packs.empty() && (*table)->digests.empty()) {
    note_dropped();
  }
  return {};
}

// One that is too large for the memory has sections.
Result<bool> PackCheck::scan_next_save() {
  const Result<bool> done = scan_->step();
  if (done && !*done) return false;
  if (done) {
    const Save save = scan_->save();
    if (save.sections().empty()) note_dropped();
  }
  scan_.reset();
  return false;
}

void PackCheck::note_dropped() {
  was_dropped_ = true;
  fault_ = Error(ErrorCode::mismatch, "the save after it has none of its sections");
}

Result<bool> PackCheck::step() {
  if (!later_.empty()) HITCHLESS_TRY(choose_packs());
  if (scan_) return scan_next_save();
  if (packs_.empty() || was_dropped_) return true;
  if (!pack_) {
    auto pack = folder_->packs().open(packs_.back());
    if (!pack) return found(pack.error());
    pack_ = std::move(*pack);
    next_entry_ = 0;
  } else if (next_entry_ == pack_->entries().size()) {
    pack_ = {};
    packs_.pop_back();
  } else {
    const PackEntry& entry = pack_->entries()[next_entry_];
    if (!folder_->packs().fetch({.pack = pack_, .entry = &entry})) return false;
    ++next_entry_;
    if (entry.is_removal) return false;
    if (const auto read = pack_->read(entry); !read) return found(read.error());
  }
  return false;
}

Result<bool> PackCheck::found(const Error& fault) {
  if (fault.code() == ErrorCode::out_of_memory) return fault;
  folder_->packs().suspect = packs_.back();
  fault_ = fault;
  pack_ = {};
  return true;
}

}  // namespace hitchless::detail::store
