#include "store/packs/assembly.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

namespace hitchless::detail::store {
namespace {

bool needs_base(const Stage& last) noexcept {
  for (const Stage* stage = &last; stage != nullptr; stage = stage->previous.get()) {
    if (stage->changes.is_whole) return false;
  }
  return true;
}

Result<void> check_section_count(const PackStack& stack, const Limits& limits) {
  std::uint64_t count = stack.loose.size();
  for (const PackStack::Layer& layer : stack.layers) count += layer.pack->entries().size();
  // That counts hidden entries too, but takes no time for each section.
  if (count > limits.max_sections) count = stack.list().size();
  if (count <= limits.max_sections) return {};
  return Error(ErrorCode::limit_exceeded, {"the number of sections (", count,
                                           ") is past max_sections (", limits.max_sections, ")"});
}

Shared<SectionHandle> handle_of(const Shared<SectionData>& data) noexcept {
  return Shared<SectionHandle>::share(data.get());
}

}  // namespace

Result<void> step_upkeep(Stage& stage) {
  const Result<bool> done = stage.upkeep->step();
  HITCHLESS_TRY(done);
  if (*done) stage.upkeep.reset();
  return {};
}

void give_up_upkeep(SlotFolder& folder, Stage& stage, const Error& cause) noexcept {
  stage.upkeep.reset();
  folder.environment().log(LogLevel::warning, {"merging packs: ", cause.message()});
}

Assembly::Assembly(SlotFolder& folder, std::shared_ptr<Stage> stage, const SaveRecord& save,
                   std::string_view slot, SaveStats& stats)
    : folder_(&folder), stage_(std::move(stage)), save_(&save), slot_(slot), stats_(&stats) {}

Result<bool> Assembly::step() {
  if (phase_ == nullptr) return true;
  HITCHLESS_TRY((this->*phase_)());
  return false;
}

Result<void> Assembly::find_base() {
  phase_ = &Assembly::fold;
  if (!stage_->changes.is_whole) HITCHLESS_TRY(standing_of(stage_.get()).check_world());
  if (!needs_base(*stage_)) return {};
  Stage& base = base_of(*stage_);
  if (base.file) {
    scan_.emplace(*folder_, folder_->current().name_of(*base.file), ContainerReader::Goal::load,
                  Decode::root_only);
    phase_ = &Assembly::load_ordinary_base;
  } else if (base.state != Stage::State::settled) {
    // The changes alone would pass for the player's game, and push that out.
    const auto names = folder_->names();
    HITCHLESS_TRY(names);
    if (std::any_of(names->begin(), names->end(),
                    [](const std::string& name) { return SlotFiles::owning(name).has_value(); })) {
      return Error(ErrorCode::invalid_argument,
                   "there is no save to change: load one, or call forget_parent for a new game");
    }
    base.previous = std::make_shared<Stage>();
    base.previous->state = Stage::State::settled;
  }
  return {};
}

Result<void> Assembly::load_ordinary_base() {
  const OrdinaryFile& base = *base_of(*stage_).file;
  const Result<bool> loaded = scan_->step();
  if (failed_with(loaded, ErrorCode::not_found) ||
      (loaded && *loaded && data_of(scan_->save())->metadata.id != base.id)) {
    return loss_of(base);
  }
  if (!loaded) return loaded.error().within({"reading '", base.name, "', the save to change"});
  if (!*loaded) return {};
  const Save save = scan_->save();
  scan_.reset();
  for (const Section& section : save.sections()) streams_.push_back(data_of(section));
  streams_.push_back(data_of(*data_of(save)->root));
  if (const auto& game_data = data_of(save)->game_data) streams_.push_back(data_of(*game_data));
  gathering_.emplace(*folder_, true, *stats_);
  phase_ = &Assembly::take_in_ordinary_base;
  return {};
}

Result<void> Assembly::take_in_ordinary_base() {
  if (gathering_->has_pack_to_write({})) return gathering_->write_pack({});
  if (!streams_.empty()) {
    const Result<bool> added = gathering_->add({.carried = streams_.back()}, nullptr);
    HITCHLESS_TRY(added);
    if (*added) streams_.pop_back();
    return {};
  }
  Stage& base = base_of(*stage_);
  base.file.reset();
  base.state = Stage::State::captured;
  base.changes = gathering_->take();
  gathering_.reset();
  phase_ = &Assembly::fold;
  return {};
}

Result<Changes> Assembly::collect_changes() {
  std::vector<const Changes*> captured;
  for (Stage* stage = stage_.get(); stage != nullptr; stage = stage->previous.get()) {
    if (stage->state == Stage::State::capturing && stage->is_ordinary) {
      return Error(ErrorCode::would_block, "the save to change is still being captured");
    }
    if (stage->state == Stage::State::capturing) passed_.push_back(stage);
    captured.push_back(&stage->changes);
    if (stage->changes.is_whole) break;
  }
  Changes all;
  std::for_each(captured.rbegin(), captured.rend(), [&](const Changes* each) { all.then(*each); });
  HITCHLESS_TRY(all.check_debt());
  return all;
}

Result<void> Assembly::fold() {
  auto changes = collect_changes();
  HITCHLESS_TRY(changes);
  const Contents& base = base_of(*stage_).contents;
  contents_ = changes->is_whole ? Contents{base.stack} : base;
  if (changes->root) contents_.root = changes->root;
  if (changes->game_data) contents_.game_data = changes->game_data;

  // A game that has taken up encryption leaves nothing in the clear, and a whole save owes nothing
  // to a pack whose sections are unknown. Either begins anew, and copies what it keeps.
  const bool is_encrypted = folder_->environment().options().cipher != nullptr;
  const auto is_unfit = [&](const PackStack::Layer& layer) {
    const Pack& pack = *layer.pack;
    return pack.loss() ? pack.is_opaque() && changes->is_whole : is_encrypted != pack.encrypted();
  };
  if (std::any_of(base.stack.layers.begin(), base.stack.layers.end(), is_unfit)) {
    if (!changes->is_whole) {
      for (const Location& kept : base.stack.list()) changes->sections.try_emplace(kept.id, kept);
    }
    contents_.stack = {};
  }
  apply(*changes, contents_.stack);
  HITCHLESS_TRY(check_section_count(contents_.stack, folder_->environment().options().limits));
  new_packs_ = changes->packs.size();
  securing_.emplace(*folder_, contents_.stack, Securing::Goal::either_name);
  phase_ = &Assembly::look_for_packs;
  return {};
}

Result<void> Assembly::look_for_packs() {
  const Result<bool> done = securing_->step();
  HITCHLESS_TRY(done);
  if (!*done) return {};
  lacks_roster_pack_ = securing_->lacks_roster_pack();
  securing_.reset();
  phase_ = &Assembly::write_packs;
  return {};
}

Result<void> Assembly::write_packs() {
  if (merge_) {
    const Result<bool> done = merge_->step();
    HITCHLESS_TRY(done);
    if (*done) merge_.reset();
    return {};
  }
  MergePlan overflow = plan_overflow(contents_, folder_->environment().options().limits);
  if (!overflow.is_empty()) {
    ++new_packs_;
    merge_.emplace(*folder_, contents_.stack, std::move(overflow), *stats_);
  } else if (std::exchange(lacks_roster_pack_, false) || needs_roster_pack(contents_.stack, 2)) {
    merge_.emplace(*folder_, contents_.stack, *stats_);
  } else {
    return begin_manifest();
  }
  return {};
}

Result<void> Assembly::begin_manifest() {
  const PackStack& stack = contents_.stack;
  PackTable table{
      .packs = refs_of(stack, [](const PackStack::Layer& each) { return !each.is_in_roster_pack; }),
      .roster_pack = stack.roster_pack};
  table.idle = folder_->packs().idle_packs(*save_, slot_, table.files());
  const PackStack& before = base_of(*stage_).contents.stack;
  for (const Location& each : stack.loose) {
    const Location* earlier = before.find_loose(each.id);
    is_stale_ = is_stale_ || (earlier != nullptr && earlier->loose.get() == each.loose.get());
    if (each) {
      table.digests.push_back(each.digest);
      streams_.push_back(handle_of(each.loose));
    } else {
      table.removed.push_back(each.id);
    }
  }
  if (contents_.game_data) streams_.push_back(handle_of(contents_.game_data));
  if (contents_.root) streams_.push_back(handle_of(contents_.root));

  auto transaction = folder_->begin();
  HITCHLESS_TRY(transaction);
  file_.emplace(*folder_, std::move(*transaction), save_->id, *stats_, FileKind::manifest);
  phase_ = &Assembly::write_manifest;
  return file_->set_pack_table(table);
}

Result<void> Assembly::write_manifest() {
  if (streams_.empty()) {
    phase_ = nullptr;
    return {};
  }
  const Result<bool> whole = file_->add({.carried = streams_.back()});
  HITCHLESS_TRY(whole);
  if (*whole) streams_.pop_back();
  return {};
}

Result<bool> Assembly::secure() {
  if (!securing_) securing_.emplace(*folder_, contents_.stack, Securing::Goal::regular_name);
  return securing_->step();
}

void Assembly::conclude() {
  if (passed_.empty()) {
    // A save that writes many packs leaves as many more to be joined and cleaned.
    stage_->settle(*folder_, contents_, is_stale_, 1 + (2 * new_packs_));
  }
  for (Stage* earlier : passed_) {
    earlier->passed_by = stage_;
    earlier->passed_at = slot_;
  }
}

}  // namespace hitchless::detail::store
