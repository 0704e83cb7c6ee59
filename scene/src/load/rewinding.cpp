// What the load of a snapshot does beyond any other: it puts back what decides later ids and
// orders, and leaves its memory for the next.
#include <algorithm>

#include "load/scene_loader.hpp"

namespace hitchless::detail {
namespace {

/// Puts them in their stored order, and the entries of removed ones behind.
void arrange_components(Details& details, const ObjectRecord& stored) {
  auto rest = details.components.span();
  for (MemberWalk walk(scope_in(stored.place(), "components")); walk.next();) {
    const auto found = std::find_if(rest.begin(), rest.end(), [&](const Component& component) {
      return component.self != nullptr && component.key == walk.key();
    });
    if (found == rest.end()) continue;
    std::rotate(rest.begin(), found, std::next(found));
    rest = rest.subspan(1);
  }
  while (!details.components.empty() && details.components.back().self == nullptr)
    details.components.truncate(details.components.size() - 1);
}

}  // namespace

SceneLoader::Memory::Memory(WorldData& world) noexcept
    : plan(world),
      loading{Vector<Object>(world.options.allocator),
              {world.record_hints, world.options.allocator}},
      sets(world.options.allocator),
      members(world.options.allocator),
      doomed(world.options.allocator),
      subjects(world.options.allocator) {}

void SceneLoader::swap_memory() noexcept {
  Memory& other = *memory_;
  std::swap(plan_.targets, other.plan.targets);
  std::swap(plan_.sources, other.plan.sources);
  std::swap(plan_.records, other.plan.records);
  std::swap(plan_.spared, other.plan.spared);
  std::swap(plan_.siblings, other.plan.siblings);
  std::swap(plan_.to_make, other.plan.to_make);
  std::swap(spawning_, other.spawning);
  std::swap(reading_, other.reading);
  std::swap(members_, other.members);
  std::swap(doomed_, other.doomed);
  std::swap(subjects_, other.subjects);
}

void SceneLoader::give_back_memory() noexcept {
  // In reverse, so that each set comes to the same use again and is large enough for it.
  std::for_each(plan_.targets.rbegin(), plan_.targets.rend(), [&](LoadTarget& target) {
    give_set(target.gone_in_play);
    give_set(target.destroyed);
  });
  plan_.targets.clear();
  plan_.sources.clear();
  plan_.records.truncate(0);
  plan_.spared.clear();
  plan_.siblings.truncate(0);
  plan_.to_make.truncate(0);
  members_.truncate(0);
  doomed_.truncate(0);
  subjects_.truncate(0);
  swap_memory();
  memory_->scenes = std::move(index_->scenes);
  memory_->scenes.clear();
  index_.reset();
  WorldData::Loading& loading = memory_->loading;
  loading.newcomers.truncate(0);
  loading.records.clear();
  loading.has_committed = false;
  loading.closed = nullptr;
  world_->load_memory = Shared<Counted>::adopt(memory_.detach());
}

IdSet SceneLoader::take_set() noexcept {
  if (!memory_ || memory_->sets.empty()) return IdSet(world_->options.allocator);
  IdSet set = std::move(memory_->sets.back());
  memory_->sets.truncate(memory_->sets.size() - 1);
  return set;
}

void SceneLoader::give_set(IdSet& set) noexcept {
  if (!memory_) return;
  set.clear();
  static_cast<void>(memory_->sets.push_back(std::move(set)));
}

void SceneLoader::note_for_rewinding(std::uint32_t slot, bool stays) {
  const ObjectData& object = world_->objects[slot];
  if (object.details) {
    for (const std::uint64_t part : object.details->lost_in_play)
      check(plan_.targets[object.scene->load_target].gone_in_play.insert(part));
  }
  const std::uint64_t number = object.id - ObjectId::first_runtime;
  if (stays && number <= world_->ids_used && world_->rules.is_ever_saved(slot))
    least_ids_used_ = std::max(least_ids_used_, number);
}

// Only now that what came later is gone, so an abandoned load leaves no id to be given out twice.
// Nor may one come again that the game has taken during this load.
void SceneLoader::rewind_counters(std::size_t /*once*/) {
  if (world_->ids_used + world_->departures == counted_)
    index_->rewind_counters(*world_, least_ids_used_);
}

// An object that was made again has joined the members last. A snapshot has them in their order.
void SceneLoader::arrange_member(std::size_t record) {
  LoadRecord& own = plan_.records[record];
  LoadTarget& target = plan_.target_of(own);
  const std::uint32_t slot = plan_.slot_of(own);
  if (slot == no_index || world_->objects[slot].scene != target.scene) return;
  // One that has left and come back since was not made again, and still counts as moved.
  if (Origin& origin = world_->objects[slot].origin; origin == Origin::moved)
    origin = own.stored.origin;
  const std::uint32_t position = world_->position_of(slot);
  if (position > target.arranged) world_->move_member(slot, target.arranged);
  if (position >= target.arranged) ++target.arranged;
  Details* details = world_->objects[slot].details.get();
  if (details != nullptr && details->components.size() > 1 && details->is_unique())
    arrange_components(*details, own.stored);
}

// An object that came to this scene after the snapshot, and is back in its own, was never here.
void SceneLoader::forget_visitors(LoadTarget& target) {
  SceneData& scene = *target.scene;
  for (std::size_t index = scene.destroyed.ids().size(); index-- != 0;) {
    const std::uint64_t id = scene.destroyed.ids()[index];
    LoadRecord* record = target.destroyed.contains(id) ? nullptr : plan_.find(id);
    if (record == nullptr || &plan_.target_of(*record) == &target || !object_of(*record)) continue;
    scene.destroyed.erase(id);
    scene.gone_in_play.erase(id);
  }
}

void SceneLoader::finish_rewinding(std::size_t /*once*/) {
  index_->rewind_names(*world_);
  // Registering one of these makes it anew, as it would have then. During the load it did not.
  for (const std::uint32_t record : plan_.index().involved()) {
    LoadRecord& owner = plan_.records[record];
    const Object object = owner.stored.has_lost_parts ? object_of(owner) : Object();
    Details* details = object ? world_->objects[WorldData::slot_of(object)].details.get() : nullptr;
    if (details == nullptr) continue;
    for (const std::uint64_t part : details->lost_parts.ids()) {
      if (plan_.target_of(owner).gone_in_play.erase(part))
        check(details->lost_in_play.push_back(part));
    }
  }
  for (LoadTarget& target : plan_.targets) {
    SceneData& scene = *target.scene;
    for (const std::uint64_t id : scene.gone_in_play.ids()) check(target.gone_in_play.insert(id));
    std::swap(scene.gone_in_play, target.gone_in_play);
    if (target.whole && target.replaces) forget_visitors(target);

    const auto place = [&](const Object& object) {
      const std::uint32_t slot = WorldData::slot_of(object);
      return object && world_->objects[slot].scene == &scene ? world_->position_of(slot) : no_index;
    };
    const auto is_before = [&](const Object& a, const Object& b) { return place(a) < place(b); };
    if (!std::is_sorted(scene.watched.begin(), scene.watched.end(), is_before))
      std::sort(scene.watched.begin(), scene.watched.end(), is_before);
  }
}

}  // namespace hitchless::detail
