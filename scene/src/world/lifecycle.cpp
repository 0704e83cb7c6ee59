#include "world/lifecycle.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "save/scene_format.hpp"

namespace hitchless::detail {
namespace {

// True for a stand-in.
Result<bool> check_id(WorldData& world, SceneData& scene, void* self, const Operations& operations,
                      const ObjectOptions& given) {
  if (scene.stand_ins.contains(given.part_of.value)) return true;
  const std::uint32_t holder = world.slots.find(given.id.value);
  if (holder == no_index) return false;
  if (scene.state != SceneData::State::ready && world.objects[holder].scene != &scene &&
      (scene.was_destroyed(given.id.value) || scene.was_destroyed(given.part_of.value))) {
    return true;
  }
  const std::string_view name = operations.name != nullptr ? operations.name(self) : given.name;
  return world.describe(holder, ErrorCode::already_exists, "has this id already")
      .within(
          {"cannot register '", name.empty() ? "unnamed" : name, "' in scene '", scene.name, "'"});
}

bool take_details(WorldData& world, std::uint32_t slot, const ObjectOptions& given) noexcept {
  if (given.name.empty() && given.socket.empty() && !given.part_of) return true;
  Details* details = given.part_of ? world.extras_of(slot) : world.details_of(slot);
  if (details == nullptr) return false;
  details->part_of = given.part_of.value;
  return details->name.append(given.name) && world.set_socket(slot, given.socket);
}

/// Null unless the object is a part that its owner has on record as lost.
Details* owner_that_lost(WorldData& world, std::uint32_t slot) noexcept {
  const ObjectData& part = world.objects[slot];
  if (part.part_of() == 0) return nullptr;
  const std::uint32_t owner = world.find_from(*part.scene, part.part_of());
  Details* details = owner != no_index ? world.objects[owner].details.get() : nullptr;
  return details != nullptr && details->lost_parts.contains(part.id) ? details : nullptr;
}

/// Gives a new object what its scene has on record under its id. False if memory ran out.
bool meet_record(WorldData& world, std::uint32_t slot) {
  SceneData& scene = *world.objects[slot].scene;
  const std::uint64_t id = world.objects[slot].id;
  if (world.objects[slot].stand_in) return true;
  if (UnclaimedObject* kept = scene.unclaimed.find(id); kept != nullptr && kept->data) {
    world.capturer.announce(scene, *kept);
    if (!await_restore(world, slot, *kept->data)) return false;
    kept->data.reset();
  } else if (is_recorded_as_gone(world, slot)) {
    world.objects[slot].revenant = true;
    const Details* owner = owner_that_lost(world, slot);
    if (owner != nullptr
            ? std::count(owner->lost_in_play.begin(), owner->lost_in_play.end(), id) != 0
            : scene.gone_in_play.contains(id)) {
      count_as_present(world, slot);
    } else if (scene.state != SceneData::State::waiting) {
      world.objects[slot].awaits_restore = true;
    }
  }
  return true;
}

}  // namespace

Result<Object> register_object(WorldData& world, SceneData& scene, void* self,
                               const Operations& operations, const ObjectOptions& given) {
  const Result<bool> stand_in = check_id(world, scene, self, operations, given);
  if (!stand_in) return stand_in.error();
  std::uint32_t parent = world.find_from(scene, given.parent.value);
  if (given.parent && (parent == no_index || world.objects[parent].scene != &scene)) {
    if (!*stand_in && !scene.was_destroyed(given.parent.value)) {
      return Error(ErrorCode::not_found, {"the parent ", given.parent.value, " of object ",
                                          given.id.value, " is not in scene '", scene.name, "'"});
    }
    parent = no_index;
  }

  const std::uint32_t slot = world.take_slot(scene);
  if (slot == no_index) return out_of_memory();

  ObjectData& object = world.objects[slot];
  const std::uint64_t id = given.id ? given.id.value : world.new_id();
  object.id = id;
  object.self = self;
  object.operations = &operations;
  object.prefab = given.prefab.value();
  object.origin = given.spawned || !given.id ? Origin::spawned : Origin::authored;
  object.captured_in = world.capturer.number();
  object.stand_in = *stand_in;
  if (object.origin == Origin::authored) scene.unloaded.has_grown = true;
  if (parent != no_index) world.link(slot, parent);
  const bool has_hooks = operations.before_save != nullptr || operations.after_save != nullptr;
  if (!(*stand_in ? scene.stand_ins : world.slots).set(id, slot) ||
      (has_hooks && !world.watch(slot)) ||
      (object.prefab != 0 && !world.catalog.remember(given.prefab)) ||
      !take_details(world, slot, given) ||
      (world.loading && world.loading->has_committed &&
       !world.loading->newcomers.push_back(world.object_at(slot)))) {
    unregister(world, slot, Ending::unrecorded);
    return out_of_memory();
  }
  const Object added = world.object_at(slot);
  if (meet_record(world, slot)) return added;
  unregister(world, slot, Ending::unrecorded);
  return out_of_memory();
}

bool await_restore(WorldData& world, std::uint32_t slot, const Unclaimed& record) {
  Details* details = world.extras_of(slot);
  const ObjectRecord stored(record.place);
  if (details == nullptr || !stored.read_lost_parts(details->lost_parts) ||
      !world.objects[slot].scene->waiting_children.add(stored.parent, world.object_at(slot))) {
    return false;
  }
  details->record = record;
  world.objects[slot].awaits_restore = true;
  return true;
}

bool is_recorded_as_gone(WorldData& world, std::uint32_t slot) noexcept {
  const ObjectData& object = world.objects[slot];
  return object.scene->destroyed.contains(object.id) || owner_that_lost(world, slot) != nullptr;
}

void count_as_present(WorldData& world, std::uint32_t slot) {
  ObjectData& object = world.objects[slot];
  const std::uint64_t id = object.id;
  object.awaits_restore = false;
  object.scene->destroyed.erase(id);
  if (!object.details) return;
  object.details->record.reset();
  const auto owner = Shared<Details>::share(owner_that_lost(world, slot));
  if (!owner) return;
  world.capturer.announce(world.find_from(*object.scene, object.part_of()));
  owner->lost_parts.erase(id);
  Vector<std::uint64_t>& recent = owner->lost_in_play;
  recent.truncate(
      static_cast<std::size_t>(std::remove(recent.begin(), recent.end(), id) - recent.begin()));
}

void record_absence(WorldData& world, std::uint32_t slot) noexcept {
  const ObjectData& object = world.objects[slot];
  SceneData& scene = *object.scene;
  if (!world.rules.is_ever_saved(slot) || (object.awaits_restore && object.revenant)) return;
  bool recorded = false;
  if (object.part_of() != 0) {
    const std::uint32_t owner = world.slots.find(object.part_of());
    if (owner == no_index) return;
    Details* details = world.extras_of(owner);
    if (details != nullptr && details->lost_parts.contains(object.id)) return;
    recorded = details != nullptr && details->lost_parts.insert(object.id) &&
               details->lost_in_play.push_back(object.id);
    if (recorded && world.capturer.hold_back(owner)) ++details->lost_later;
  } else {
    if (object.origin == Origin::spawned) return;
    recorded = scene.destroyed.insert(object.id) && scene.gone_in_play.insert(object.id);
  }
  if (!recorded) scene.broken = true;
}

void detach(WorldData& world, std::uint32_t slot) noexcept {
  if (world.capturer.hold_back(slot)) {
    world.tree.link(slot, no_index);
    world.objects[slot].parent_gone = true;
  } else {
    world.link(slot, no_index);
    static_cast<void>(world.set_socket(slot, {}));
  }
}

void unregister(WorldData& world, std::uint32_t slot, Ending ending) noexcept {
  world.capturer.note_removal(slot);
  if (ending == Ending::destroyed && !world.objects[slot].doomed && !world.objects[slot].stand_in)
    record_absence(world, slot);
  while (world.tree[slot].first_child != no_index) detach(world, world.tree[slot].first_child);
  world.link(slot, no_index);
  SceneData& scene = *world.objects[slot].scene;
  (world.objects[slot].stand_in ? scene.stand_ins : world.slots).erase(world.objects[slot].id);
  world.free_slot(slot);
}

void destroy_object(WorldData& world, Object object) {
  if (!object) return;
  const std::uint32_t root = WorldData::slot_of(object);
  std::vector<Object> going{object};
  std::vector<Object> survivors;
  for (std::uint32_t at = world.tree.next_within(root, root); at != no_index;) {
    const bool goes_too =
        world.objects[at].doomed || world.objects[at].part_of() == world.objects[root].id;
    if (!world.objects[at].doomed) (goes_too ? going : survivors).push_back(world.object_at(at));
    // What is below a doomed child was moved away before the load destroyed anything.
    at = world.tree.next_within(at, root, goes_too && !world.objects[at].doomed);
  }
  for (const Object& survivor : survivors) attach_object(world, survivor, {}, {});
  for (const Object& next : going) {
    next.announce();
    if (next) world.objects[WorldData::slot_of(next)].scene->host->destroy(next);
    if (next) unregister(world, WorldData::slot_of(next), Ending::destroyed);
  }
}

bool attach_object(WorldData& world, Object object, Object parent, std::string_view socket) {
  if (!object.set_parent(parent, socket)) return false;
  world.objects[WorldData::slot_of(object)].scene->host->attach(object, parent, socket);
  return true;
}

void close_scene(WorldData& world, SceneData& scene) noexcept {
  if (scene.state == SceneData::State::closed) return;
  HITCHLESS_ASSERT(scene.part == SceneData::Part::none);
  if (scene.load_target != no_index) world.loading->closed = &scene;
  for (const std::uint32_t slot : scene.members) {
    if (slot != no_index) unregister(world, slot, Ending::unrecorded);
  }
  WorldData::close_handle(scene);
  scene.state = SceneData::State::closed;
  scene.stored.drop_fetched();
  static_cast<OpenScene&>(scene) = OpenScene(world.options.allocator);
}

}  // namespace hitchless::detail
