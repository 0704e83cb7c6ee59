#include "store/packs/merge.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/zone.hpp>

#include <algorithm>

#include "capture/save_settings.hpp"

namespace hitchless::detail::store {
namespace {

std::vector<Location> sections_to_merge(const PackStack& stack, MergePlan& plan) {
  std::vector<Location> sections = std::move(plan.loose);
  for (const std::size_t layer : plan.layers) {
    const Shared<Pack>& pack = stack.layers[layer].pack;
    for (const PackEntry& entry : pack->entries()) {
      if (!is_live(stack, layer, entry)) continue;
      sections.push_back(entry.is_removal
                             ? Location{entry.id}
                             : Location{.id = entry.id, .pack = pack, .entry = &entry});
    }
  }
  std::sort(sections.begin(), sections.end(),
            [](const Location& a, const Location& b) { return a.id < b.id; });
  return sections;
}

}  // namespace

PackTable table_on(const PackStack& stack, bool with_rosters) {
  return {.packs = refs_of(stack, [&](const PackStack::Layer&) { return with_rosters; }),
          .roster_pack = stack.roster_pack};
}

PackWriting::PackWriting(SlotFolder& folder, std::vector<Location> sections, PackTable table,
                         SaveStats& stats)
    : folder_(&folder), sections_(std::move(sections)), table_(std::move(table)), stats_(&stats) {
  while (pack_id_of(id_) == 0) id_ = new_save_id();
}

Result<bool> PackWriting::step() {
  if (is_committed_) return open();
  if (!file_) {
    auto transaction = folder_->begin();
    HITCHLESS_TRY(transaction);
    file_.emplace(*folder_, std::move(*transaction), id_, *stats_, FileKind::pack);
    return false;
  }
  HITCHLESS_TRY(next_ < sections_.size() ? write_next() : commit());
  return false;
}

Result<void> PackWriting::write_next() {
  const Location& section = sections_[next_];
  if (!section) {
    for (; next_ < sections_.size() && !sections_[next_]; ++next_)
      table_.removed.push_back(sections_[next_].id);
    return {};
  }
  if (!in_hand_) {
    if (!folder_->packs().fetch(section)) return {};
    auto data = section.read();
    if (!data) {
      if (data.error().code() == ErrorCode::out_of_memory) return data.error();
      unreadable_.push_back({sections_[next_++], data.error()});
      return {};
    }
    in_hand_ = std::move(*data);
  }
  const Result<bool> whole = file_->add({.carried = Shared<SectionHandle>::share(in_hand_.get())});
  HITCHLESS_TRY(whole);
  if (!*whole) return {};
  table_.digests.push_back(section.version()->digest);
  in_hand_ = {};
  ++next_;
  return {};
}

Result<void> PackWriting::commit() {
  table_.older_files = folder_->packs().unreadable_files();
  HITCHLESS_TRY(file_->set_pack_table(table_));
  HITCHLESS_TRY(file_->finish({}, false));
  folder_->packs().note_written(pack_id_of(id_));
  is_committed_ = true;
  const Zone zone(folder_->environment().hooks(), "hitchless sync");
  return folder_->commit(file_->transaction(), pack_file_name(pack_id_of(id_), PackName::spare),
                         {});
}

Result<bool> PackWriting::open() {
  const bool is_first_try = file_.has_value();
  file_.reset();
  const PackId id = pack_id_of(id_);
  auto pack = folder_->packs().open(id);
  HITCHLESS_TRY(pack);
  pack_ = std::move(*pack);
  const std::string spare = pack_file_name(id, PackName::spare);
  if (!is_first_try || !folder_->is_held(spare)) return true;
  // This storage may not rename a file that is open, so it has to be now.
  pack_ = {};
  HITCHLESS_TRY(folder_->rename(spare, pack_file_name(id)));
  return false;
}

Changes PackWriting::changes() const {
  Changes changes{.packs = {pack_}};
  for (const PackEntry& entry : pack_->entries()) {
    changes.sections.emplace_hint(changes.sections.end(), entry.id,
                                  entry.is_removal
                                      ? Location{entry.id}
                                      : Location{.id = entry.id, .pack = pack_, .entry = &entry});
  }
  return changes;
}

Merge::Merge(SlotFolder& folder, PackStack& stack, MergePlan plan, SaveStats& stats)
    : folder_(&folder),
      stack_(&stack),
      layers_(plan.layers),
      writing_(folder, sections_to_merge(stack, plan), table_on(stack, false), stats) {}

Merge::Merge(SlotFolder& folder, PackStack& stack, SaveStats& stats)
    : folder_(&folder), stack_(&stack), writing_(folder, {}, table_on(stack, true), stats) {}

Result<bool> Merge::step() {
  Result<bool> done = writing_.step();
  if (!done || !*done) return done;
  if (!layers_) {
    stack_->roster_pack = writing_.pack()->id();
    for (PackStack::Layer& layer : stack_->layers) layer.is_in_roster_pack = true;
    return true;
  }
  Changes changes = writing_.changes();
  PackStack merged = *stack_;
  std::vector<PackWriting::Unreadable> without_home;
  for (const PackWriting::Unreadable& each : writing_.unreadable()) {
    folder_->environment().log(LogLevel::error, {each.cause.message()});
    if (merged.find_loose(each.section.id) != nullptr) {
      without_home.push_back(each);
    } else {
      // It stays where it is: the file may yet be mended, or salvaged.
      merged.layers[*merged.layer_of(each.section.id, merged.layers.size())].is_faulty = true;
    }
  }
  HITCHLESS_TRY(give_up(without_home, changes));
  for (const std::size_t layer : *layers_) merged.layers[layer].live_size = 0;
  apply(changes, merged);
  *stack_ = std::move(merged);
  return true;
}

// They were carried from a pack that this save cannot use. A pack that never existed stands for
// them, so that they read as lost and not as absent or as an older version.
Result<void> Merge::give_up(std::span<const PackWriting::Unreadable> sections, Changes& changes) {
  if (sections.empty()) return {};
  PackRef ref{.id = pack_id_of(new_save_id()) | 1U, .roster = Roster()};
  for (const PackWriting::Unreadable& each : sections) {
    if (each.cause.code() != ErrorCode::damaged) return each.cause;
    ref.roster->sections.push_back(each.section.id);
  }
  const auto pack = Pack::lost(ref, {ErrorCode::not_found, ""}, folder_->environment().allocator());
  HITCHLESS_TRY(pack);
  changes.packs.push_back(*pack);
  for (const PackEntry& entry : (*pack)->entries())
    changes.sections[entry.id] = {.id = entry.id, .pack = *pack, .entry = &entry};
  return {};
}

Result<bool> Upkeep::step() {
  if (merge_) {
    const Zone zone(folder_->environment().hooks(), "hitchless merge");
    const Result<bool> done = merge_->step();
    HITCHLESS_TRY(done);
    if (*done) merge_.reset();
    return false;
  }
  MergePlan plan;
  if (joinings_ != 0) {
    plan = plan_joining(*stack_, std::exchange(stale_, false));
    joinings_ = plan.is_empty() ? 0 : joinings_ - 1;
  }
  if (plan.is_empty() && cleanings_ != 0) {
    plan = plan_cleaning(*stack_);
    cleanings_ = plan.is_empty() ? 0 : cleanings_ - 1;
  }
  if (!plan.is_empty()) {
    merge_.emplace(*folder_, *stack_, std::move(plan), stats_);
  } else if (needs_roster_pack(*stack_, 1)) {
    merge_.emplace(*folder_, *stack_, stats_);
  }
  return !merge_;
}

}  // namespace hitchless::detail::store
