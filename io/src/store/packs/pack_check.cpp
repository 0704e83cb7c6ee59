#include "store/packs/pack_check.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail::store {

Result<void> PackCheck::choose_packs() {
  if (!folder_->packs().has_met_packs()) later_.clear();
  std::set<PackId> ids;
  for (const std::string& file : std::exchange(later_, {})) {
    const auto used = folder_->packs().packs_of(file);
    HITCHLESS_TRY(used);
    ids.insert(used->begin(), used->end());
  }
  if (ids.empty()) return {};
  const auto shared = folder_->packs().packs_of(earlier_);
  HITCHLESS_TRY(shared);
  for (const PackId id : *shared) ids.erase(id);
  packs_.assign(ids.begin(), ids.end());
  // The last comes first. While it stays faulty, each save then pays for that one alone.
  std::partition(packs_.begin(), packs_.end(),
                 [&](PackId id) { return id != folder_->packs().suspect; });
  return {};
}

Result<bool> PackCheck::step() {
  if (!later_.empty()) HITCHLESS_TRY(choose_packs());
  if (packs_.empty()) return true;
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
