#include "world/lifecycle.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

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
  ObjectData& object = world.objects[slot];
  SceneData& scene = *world.objects[slot].scene;
  UnclaimedObject* kept = scene.unclaimed.find(object.id);
  const bool claims = kept != nullptr && kept->data;
  if (given.name.empty() && given.socket.empty() && !given.part_of && !claims) return true;
  Details* details = given.part_of ? world.extras_of(slot) : world.details_of(slot);
  if (details == nullptr || !details->name.append(given.name) ||
      !world.set_socket(slot, given.socket))
    return false;
  details->part_of = given.part_of.value;
  if (claims) {
    world.capturer.announce(scene, *kept);
    details->record = std::exchange(kept->data, std::nullopt);
  }
  const std::uint32_t owner = world.find_from(scene, details->part_of);
  if (owner == no_index || !world.objects[owner].details) return true;
  // A lost part that is made again is no longer lost.
  Vector<std::uint64_t>& lost = world.objects[owner].details->lost_parts;
  if (auto* found = std::find(lost.begin(), lost.end(), object.id); found != lost.end()) {
    object.revenant = true;
    world.capturer.announce(owner);
    *found = lost.back();
    lost.truncate(lost.size() - 1);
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
  world.link(slot, parent);
  const bool has_hooks = operations.before_save != nullptr || operations.after_save != nullptr;
  if (!(*stand_in ? scene.stand_ins : world.slots).set(id, slot) ||
      (has_hooks && !world.watch(slot)) || !world.catalog.remember(given.prefab) ||
      !take_details(world, slot, given)) {
    unregister(world, slot, Ending::unrecorded);
    return out_of_memory();
  }
  if (scene.state == SceneData::State::ready && scene.destroyed.erase(id))
    world.objects[slot].revenant = true;
  return world.object_at(slot);
}

void record_absence(WorldData& world, std::uint32_t slot) noexcept {
  SceneData& scene = *world.objects[slot].scene;
  const std::uint64_t id = world.objects[slot].id;
  if (!world.rules.is_ever_saved(slot)) return;
  if (const std::uint64_t owner_id = world.objects[slot].part_of(); owner_id != 0) {
    const Object owner = world.object_at(world.slots.find(owner_id));
    owner.announce();
    if (!owner) return;
    Details* details = world.extras_of(WorldData::slot_of(owner));
    if (details == nullptr || !details->lost_parts.push_back(id)) scene.broken = true;
  } else if (world.objects[slot].origin != Origin::spawned && !scene.destroyed.insert(id)) {
    scene.broken = true;
  }
}

void unregister(WorldData& world, std::uint32_t slot, Ending ending) noexcept {
  world.capturer.note_removal(slot);
  if (ending == Ending::destroyed && !world.objects[slot].doomed && !world.objects[slot].stand_in)
    record_absence(world, slot);
  while (world.tree[slot].first_child != no_index) {
    const std::uint32_t child = world.tree[slot].first_child;
    world.capturer.announce(child);
    world.link(child, no_index);
    static_cast<void>(world.set_socket(child, {}));
  }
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
  world.capturer.note_closing(scene);
  for (const std::uint32_t slot : scene.members) {
    if (slot != no_index) unregister(world, slot, Ending::unrecorded);
  }
  WorldData::close_handle(scene);
  scene.state = SceneData::State::closed;
  ++scene.times_closed;
  for (Arrival& arrival : scene.stored.arrivals) arrival.delivered = false;
  static_cast<OpenScene&>(scene) = OpenScene(world.options.allocator);
}

}  // namespace hitchless::detail
