#include "store/packs/current_save.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "store/packs/merge.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {
namespace {

bool is_left_over(const std::shared_ptr<Stage>& stage) noexcept {
  return stage && stage->state == Stage::State::captured && !stage->has_job;
}

Result<void> keep_in_memory(const std::optional<Section>& section, Shared<SectionData>& kept) {
  if (!section) return {};
  auto data = data_of(*section)->in_memory();
  HITCHLESS_TRY(data);
  kept = std::move(*data);
  return {};
}

}  // namespace

Error loss_of(const OrdinaryFile& file) {
  return {ErrorCode::io,
          {"the current save, '", file.name,
           "', has been removed or replaced: save everything, or load a save"}};
}

Result<void> Standing::check_world() const {
  if (stray.empty()) return {};
  return Error(ErrorCode::invalid_argument,
               {stray, " was saved whole with none of the sections of ", world,
                ": load the world again, save all of it, or call forget_parent for a new game"});
}

Result<void> Standing::check_not_behind(std::uint64_t load_given) const {
  if (!load || *load >= load_given) return {};
  return Error(ErrorCode::invalid_argument,
               "a save that began during the last load has taken its place: load again, or save "
               "everything");
}

Result<void> Standing::check_load(std::uint64_t load_given) const {
  if (!load || *load <= load_given) return check_not_behind(load_given);
  return Error(ErrorCode::invalid_argument,
               "it began before the game had the result of the last load, and would mix two "
               "worlds: take that result first, or save everything");
}

Stage::Stage() noexcept = default;

// One by one, so that a long chain takes no stack.
Stage::~Stage() {
  while (previous.use_count() == 1) previous = std::exchange(previous->previous, nullptr);
}

void Stage::settle(SlotFolder& folder, Contents whole, bool stale, std::size_t rounds) {
  if (!standing) standing = standing_of(this);
  upkeep = std::make_unique<Upkeep>(folder, contents.stack, stale, rounds);
  contents = std::move(whole);
  state = State::settled;
  previous.reset();
  changes = {};
}

void Stage::settle(OrdinaryFile whole) noexcept {
  file = std::move(whole);
  state = State::settled;
  previous.reset();
  changes = {};
}

Stage& base_of(Stage& stage) noexcept {
  Stage* base = &stage;
  while (base->previous) base = base->previous.get();
  return *base;
}

Standing standing_of(const Stage* stage) {
  while (stage != nullptr && !stage->standing) stage = stage->previous.get();
  return stage != nullptr ? *stage->standing : Standing();
}

Result<void> CurrentSave::loaded(const std::string& file, const Save& save,
                                 std::optional<PackStack> stack) {
  auto stage = std::make_shared<Stage>();
  const bool has_sections = (stack && !stack->layers.empty()) || !save.sections().empty();
  stage->standing = Standing{.world = has_sections ? "'" + file + "'" : "", .load = ++loads_};
  if (stack) {
    Contents contents{std::move(*stack)};
    HITCHLESS_TRY(keep_in_memory(data_of(save)->root, contents.root));
    HITCHLESS_TRY(keep_in_memory(data_of(save)->game_data, contents.game_data));
    stage->settle(*folder_, std::move(contents), true, 1);
    stage->was_loaded = true;
  } else {
    stage->settle({file, save.metadata().id});
  }
  playthrough = save.metadata().playthrough;
  head_ = std::move(stage);
  return {};
}

void CurrentSave::forget() {
  head_.reset();
  playthrough.clear();
  head_ = std::make_shared<Stage>();
  head_->state = Stage::State::settled;
}

std::shared_ptr<Stage> CurrentSave::begin(bool is_ordinary) {
  // However many saves fail, only the latest version of each section is held.
  if (is_left_over(head_) && is_left_over(head_->previous)) {
    Changes both = head_->previous->changes;
    both.then(head_->changes);
    if (!head_->standing) head_->standing = head_->previous->standing;
    head_->changes = std::move(both);
    head_->previous = std::shared_ptr<Stage>(head_->previous->previous);
  }
  auto stage = std::make_shared<Stage>();
  stage->is_ordinary = is_ordinary;
  stage->has_job = true;
  stage->previous = std::exchange(head_, stage);
  return stage;
}

CurrentSave::Found CurrentSave::find(const Stage* stage, const KeyId& id) noexcept {
  for (; stage != nullptr; stage = stage->previous.get()) {
    if (stage->file) return {{id}, &*stage->file};
    if (stage->state == Stage::State::settled) return {stage->contents.stack.find(id)};
    const auto changed = stage->changes.sections.find(id);
    if (changed != stage->changes.sections.end()) return {changed->second};
    if (stage->changes.is_whole) break;
  }
  return {{id}};
}

std::string CurrentSave::name_of(const OrdinaryFile& file) const {
  const Catalog::Files& files = folder_->catalog().files();
  const auto holds_it = [&](const auto& known) {
    return known.second.record && known.second.record->id == file.id;
  };
  const auto named = files.find(file.name);
  if (named != files.end() && holds_it(*named)) return file.name;
  const auto other = std::find_if(files.begin(), files.end(), holds_it);
  if (other != files.end()) return other->first;
  // The catalog does not read a file that has just become a backup.
  const std::optional<SlotFiles> slot = SlotFiles::owning(file.name);
  const bool was_replaced = named != files.end() && named->second.record;
  return was_replaced && slot ? slot->backup : file.name;
}

bool CurrentSave::builds_on(const Stage& earlier) const noexcept {
  const Stage* stage = head_.get();
  while (stage != nullptr && stage != &earlier && !stage->changes.is_whole)
    stage = stage->previous.get();
  return stage == &earlier;
}

std::set<PackId> CurrentSave::packs() const {
  std::set<PackId> ids;
  for (const Stage* stage = head_.get(); stage != nullptr; stage = stage->previous.get()) {
    for (const Shared<Pack>& pack : stage->changes.packs) ids.insert(pack->id());
    for (const PackStack::Layer& layer : stage->contents.stack.layers) ids.insert(layer.pack->id());
    ids.insert(stage->contents.stack.roster_pack);
  }
  return ids;
}

}  // namespace hitchless::detail::store
