#include "store/packs/sweep.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail::store {

Result<bool> Sweep::step() {
  if (census_) {
    const Result<bool> done = census_->step();
    HITCHLESS_TRY(done);
    if (*done) plan();
    return false;
  }
  if (changes_.empty()) {
    if (condemned_.empty() || std::exchange(is_second_round_, true)) return true;
    census_.emplace(folder_->packs(), Census::Depth::every_file);
    return false;
  }
  const Change change = std::move(changes_.back());
  changes_.pop_back();
  // A load may have come in between.
  if (folder_->is_held(change.file)) return false;
  const Result<void> changed = change.new_name.empty()
                                   ? folder_->remove(change.file)
                                   : folder_->rename(change.file, change.new_name);
  if (!failed_with(changed, ErrorCode::not_found)) HITCHLESS_TRY(changed);
  return false;
}

void Sweep::plan() {
  using Fate = PackFolder::Fate;
  for (const auto& [id, fate] : folder_->packs().fates()) {
    const PackFolder::Names names = folder_->packs().names_of(id);
    const std::string regular = pack_file_name(id);
    const std::string spare = pack_file_name(id, PackName::spare);
    const bool is_condemned = std::binary_search(condemned_.begin(), condemned_.end(), id);
    if (fate == Fate::needed) {
      if (!names.regular) changes_.push_back({spare, regular});
    } else if (fate == Fate::left_alone || folder_->is_held(regular) || folder_->is_held(spare)) {
      continue;
    } else if (!is_second_round_) {
      condemned_.push_back(id);
      if (names.regular) changes_.push_back({regular, spare});
    } else if (is_condemned && names.spare) {
      changes_.push_back({spare});
    }
  }
  census_.reset();
}

Result<bool> Securing::step() {
  if (copy_) {
    const Result<bool> copied = copy_->step();
    HITCHLESS_TRY(copied);
    if (!*copied) return false;
    copy_.reset();
  }
  if (!names_) {
    auto names = folder_->names();
    HITCHLESS_TRY(names);
    names_.emplace(std::make_move_iterator(names->begin()), std::make_move_iterator(names->end()));
  }
  while (next_ < stack_->layers.size()) {
    const Pack& pack = *stack_->layers[next_++].pack;
    if (pack.loss()) continue;
    const Result<bool> is_there = secure(pack.id());
    HITCHLESS_TRY(is_there);
    if (!*is_there) {
      const std::string name = pack_file_name(pack.id());
      folder_->environment().log(LogLevel::warning, {"restoring '", name, "', which is gone"});
      copy_.emplace(*folder_, *pack.source(), name);
      has_restored_ = true;
    }
    if (copy_ || folder_->is_settling()) return false;
  }
  if (next_++ != stack_->layers.size() || stack_->roster_pack == 0) return true;
  const Result<bool> is_there = secure(stack_->roster_pack);
  HITCHLESS_TRY(is_there);
  lacks_roster_pack_ = !*is_there;
  return !folder_->is_settling();
}

Result<bool> Securing::secure(PackId id) {
  const std::string regular = pack_file_name(id);
  if (names_->contains(regular)) return true;
  const std::string spare = pack_file_name(id, PackName::spare);
  if (names_->contains(spare)) {
    if (goal_ == Goal::either_name || folder_->is_held(spare)) return true;
    const Result<void> renamed = folder_->rename(spare, regular);
    if (renamed) return true;
    if (!failed_with(renamed, ErrorCode::not_found)) return renamed.error();
  }
  // Another store may have renamed it first.
  return folder_->has(regular);
}

}  // namespace hitchless::detail::store
