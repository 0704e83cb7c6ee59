#include "world/world_data.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail {

WorldData::WorldData(const WorldOptions& world_options) noexcept
    : options(world_options),
      objects(options.allocator),
      slots(options.allocator),
      tree(options.allocator),
      catalog(options.allocator),
      positions_(options.allocator) {}

void WorldData::close_handle(SceneData& scene) noexcept {
  scene.handle->data_ = nullptr;
  scene.handle->open_ = Error(ErrorCode::invalid_argument, {"scene '", scene.name, "' is closed"});
}

std::uint32_t WorldData::take_slot(SceneData& scene) noexcept {
  if (first_free_ == no_index) {
    const std::size_t count = objects.size() + 1;
    if (!tree.resize(count) || !positions_.resize(count) || !record_hints.resize(count) ||
        !objects.add()) {
      return no_index;
    }
    first_free_ = static_cast<std::uint32_t>(count - 1);
    positions_[first_free_] = record_hints[first_free_] = no_index;
  }
  const std::uint32_t next_free = positions_[first_free_];
  HITCHLESS_ASSERT(objects[first_free_].self == nullptr);
  return enlist(first_free_, scene) ? std::exchange(first_free_, next_free) : no_index;
}

void WorldData::free_slot(std::uint32_t slot) noexcept {
  HITCHLESS_ASSERT(tree[slot].parent == no_index && tree[slot].first_child == no_index);
  tell_load(slot);
  SceneData& scene = *objects[slot].scene;
  HITCHLESS_ASSERT(scene.members[positions_[slot]] == slot);
  scene.members[positions_[slot]] = no_index;
  --scene.object_count;
  const std::uint32_t generation = objects[slot].generation + 1;
  objects[slot] = {};
  objects[slot].generation = std::max(generation, 1U);
  positions_[slot] = std::exchange(first_free_, slot);
}

void WorldData::link(std::uint32_t slot, std::uint32_t parent) noexcept {
  HITCHLESS_ASSERT(parent == no_index || objects[parent].scene == objects[slot].scene);
  tell_load(slot);
  tree.link(slot, parent);
  objects[slot].parent = parent != no_index ? objects[parent].id : 0;
  objects[slot].order = least_order(slot);
  objects[slot].parent_gone = false;
}

std::uint64_t WorldData::least_order(std::uint32_t slot) const noexcept {
  const std::uint32_t previous = tree[slot].previous;
  if (previous == no_index) return 0;
  return objects[previous].order + (objects[slot].id < objects[previous].id ? 1 : 0);
}

void WorldData::queue_load(SceneData& scene) {
  if (!scene.is_queued) to_load.push_back(&scene);
  scene.is_queued = true;
}

bool WorldData::enlist(std::uint32_t slot, SceneData& scene) noexcept {
  if (pins == 0 && scene.members.size() / 2 > scene.object_count) {
    std::uint32_t count = 0;
    for (const std::uint32_t member : scene.members) {
      if (member == no_index) continue;
      positions_[member] = count;
      scene.members[count++] = member;
    }
    scene.members.truncate(count);
  }
  if (!scene.members.push_back(slot)) return false;
  objects[slot].scene = &scene;
  positions_[slot] = static_cast<std::uint32_t>(scene.members.size() - 1);
  ++scene.object_count;
  return true;
}

bool WorldData::change_scene(std::uint32_t slot, SceneData& scene) noexcept {
  tell_load(slot);
  SceneData& old = *objects[slot].scene;
  const std::uint32_t old_member = positions_[slot];
  if (!enlist(slot, scene)) return false;
  old.members[old_member] = no_index;
  --old.object_count;
  if (objects[slot].saving) capturer.include(scene);
  if (!objects[slot].watched) return true;
  objects[slot].watched = false;
  return watch(slot);
}

void WorldData::move_member(std::uint32_t slot, std::uint32_t position) noexcept {
  Vector<std::uint32_t>& members = objects[slot].scene->members;
  const std::uint32_t other = std::exchange(members[position], slot);
  const std::uint32_t old = std::exchange(positions_[slot], position);
  members[old] = other;
  if (other != no_index) positions_[other] = old;
}

std::uint32_t WorldData::find_from(const SceneData& scene, std::uint64_t id) const noexcept {
  const std::uint32_t stand_in = scene.stand_ins.find(id);
  return stand_in != no_index ? stand_in : slots.find(id);
}

Details* WorldData::details_of(std::uint32_t slot) noexcept {
  Shared<Details>& details = objects[slot].details;
  if (!details) details = Counted::make<Details>(options.allocator, options.allocator);
  return details.get();
}

bool WorldData::watch(std::uint32_t slot) noexcept {
  if (objects[slot].watched) return true;
  SceneData& scene = *objects[slot].scene;
  if (pins == 0 && scene.watched.size() >= scene.watched_limit) {
    // Clearing the flag of each one that stays shows up a second mention of it.
    std::size_t count = 0;
    for (const Object& old : scene.watched) {
      ObjectData& object = objects[slot_of(old)];
      if (!old || object.scene != &scene || !object.watched) continue;
      object.watched = false;
      scene.watched[count++] = old;
    }
    scene.watched.truncate(count);
    for (const Object& kept : scene.watched) objects[slot_of(kept)].watched = true;
    scene.watched_limit = (2 * count) + 16;
  }
  objects[slot].watched = scene.watched.push_back(object_at(slot));
  return objects[slot].watched;
}

std::uint64_t WorldData::new_id() noexcept {
  for (;;) {
    const std::uint64_t id = ObjectId::first_runtime | ++ids_used;
    if (!slots.contains(id)) return id;
  }
}

std::string_view WorldData::name_of(std::uint32_t slot) const {
  const ObjectData& object = objects[slot];
  if (object.operations->name != nullptr) return object.operations->name(object.self);
  return object.details ? text_of(object.details->name) : std::string_view();
}

Error WorldData::describe(std::uint32_t slot, ErrorCode code, std::string_view problem) const {
  const std::string_view name = name_of(slot);
  return {code,
          {"'", name.empty() ? "unnamed" : name, "' (id ", objects[slot].id, ") in scene '",
           objects[slot].scene->name, "' ", problem}};
}

Result<void> WorldData::check_whole(std::uint32_t root) const {
  HashIndex inside(options.allocator);
  for (auto at = root; at != no_index; at = tree.next_within(at, root)) {
    if (!inside.set(objects[at].id, at)) return out_of_memory();
  }
  for (auto at = root; at != no_index; at = tree.next_within(at, root)) {
    if (objects[at].awaits_restore)
      return describe(at, ErrorCode::invalid_argument, "must be restored before it can leave");
    const std::uint64_t owner = objects[at].part_of();
    if (slots.contains(owner) && !inside.contains(owner))
      return describe(at, ErrorCode::invalid_argument, "is a part, and stays with its owner");
  }
  return {};
}

bool WorldData::set_socket(std::uint32_t slot, std::string_view socket) noexcept {
  if (socket.empty() && !objects[slot].has_extras) return true;
  Details* details = extras_of(slot);
  Vector<char> copy(options.allocator);
  if (details == nullptr || !copy.append(socket)) return false;
  details->socket = std::move(copy);
  return true;
}

}  // namespace hitchless::detail
