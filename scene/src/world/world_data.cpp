#include "world/world_data.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

std::string_view or_unnamed(std::string_view name) { return name.empty() ? "unnamed" : name; }

}  // namespace

WorldData::WorldData(const WorldOptions& world_options) noexcept
    : options(world_options),
      objects(options.allocator),
      links(options.allocator),
      slots(options.allocator),
      watched(options.allocator),
      prefabs(options.allocator),
      assets(options.allocator),
      names(options.allocator),
      mode_rules(options.allocator) {}

// True for a stand-in.
Result<bool> WorldData::check_id(SceneData& scene, void* self, const Operations& operations,
                                 const ObjectOptions& given) {
  if (scene.stand_ins.contains(given.part_of.value)) return true;
  const std::uint32_t holder = slots.find(given.id.value);
  if (holder == no_index) return false;
  if (scene.state != SceneData::State::ready && objects[holder].scene != &scene &&
      (scene.was_destroyed(given.id.value) || scene.was_destroyed(given.part_of.value))) {
    return true;
  }
  const std::string_view name = operations.name != nullptr ? operations.name(self) : given.name;
  return describe(holder, ErrorCode::already_exists, "has this id already")
      .within({"cannot register '", or_unnamed(name), "' in scene '", scene.name, "'"});
}

Result<Object> WorldData::add(SceneData& scene, void* self, const Operations& operations,
                              const ObjectOptions& given) {
  const Result<bool> stand_in = check_id(scene, self, operations, given);
  if (!stand_in) return stand_in.error();
  std::uint32_t parent = find_from(scene, given.parent.value);
  if (given.parent && (parent == no_index || objects[parent].scene != &scene)) {
    if (!*stand_in && !scene.was_destroyed(given.parent.value)) {
      return Error(ErrorCode::not_found, {"the parent ", given.parent.value, " of object ",
                                          given.id.value, " is not in scene '", scene.name, "'"});
    }
    parent = no_index;
  }

  if (first_free == no_index) {
    if (!links.resize(objects.size() + 1) || !objects.push_back({})) return out_of_memory();
    first_free = static_cast<std::uint32_t>(objects.size() - 1);
  }
  const std::uint32_t slot = first_free;
  const std::uint32_t next_free = links[slot].member;
  if (!enlist(slot, scene)) return out_of_memory();
  first_free = next_free;

  ObjectData& object = objects[slot];
  const std::uint64_t id = given.id ? given.id.value : new_id();
  object.id = id;
  object.self = self;
  object.operations = &operations;
  object.prefab = given.prefab.value();
  object.origin = given.spawned || !given.id ? Origin::spawned : Origin::authored;
  object.captured_in = capturer.number();
  object.stand_in = *stand_in;
  link(slot, parent);
  const bool has_hooks = operations.before_save != nullptr || operations.after_save != nullptr;
  if (!(*stand_in ? scene.stand_ins : slots).set(id, slot) || (has_hooks && !watch(slot)) ||
      !remember(given.prefab) || !take_details(slot, given)) {
    remove(slot, Ending::unrecorded);
    return out_of_memory();
  }
  if (scene.state == SceneData::State::ready && scene.destroyed.erase(id))
    objects[slot].revenant = true;
  return object_at(slot);
}

bool WorldData::take_details(std::uint32_t slot, const ObjectOptions& given) noexcept {
  ObjectData& object = objects[slot];
  SceneData& scene = *objects[slot].scene;
  UnclaimedObject* kept = scene.unclaimed.find(object.id);
  const bool claims = kept != nullptr && kept->data;
  if (given.name.empty() && given.socket.empty() && !given.part_of && !claims) return true;
  Details* details = given.part_of ? extras_of(slot) : details_of(slot);
  if (details == nullptr || !details->name.append(given.name) || !set_socket(slot, given.socket))
    return false;
  details->part_of = given.part_of.value;
  if (claims) {
    capturer.announce(scene, *kept);
    details->record = std::exchange(kept->data, std::nullopt);
  }
  const std::uint32_t owner = find_from(scene, details->part_of);
  if (owner == no_index || !objects[owner].details) return true;
  // A lost part that is made again is no longer lost.
  Vector<std::uint64_t>& lost = objects[owner].details->lost_parts;
  if (auto* found = std::find(lost.begin(), lost.end(), object.id); found != lost.end()) {
    object.revenant = true;
    capturer.announce(owner);
    *found = lost.back();
    lost.truncate(lost.size() - 1);
  }
  return true;
}

bool WorldData::enlist(std::uint32_t slot, SceneData& scene) noexcept {
  if (pins == 0 && scene.members.size() / 2 > scene.object_count) {
    std::uint32_t count = 0;
    for (const std::uint32_t member : scene.members) {
      if (member == no_index) continue;
      links[member].member = count;
      scene.members[count++] = member;
    }
    scene.members.truncate(count);
  }
  if (!scene.members.push_back(slot)) return false;
  objects[slot].scene = &scene;
  links[slot].member = static_cast<std::uint32_t>(scene.members.size() - 1);
  ++scene.object_count;
  return true;
}

bool WorldData::change_scene(std::uint32_t slot, SceneData& scene) noexcept {
  SceneData& old = *objects[slot].scene;
  const std::uint32_t old_member = links[slot].member;
  if (!enlist(slot, scene)) return false;
  old.members[old_member] = no_index;
  --old.object_count;
  return true;
}

void WorldData::record_absence(std::uint32_t slot) noexcept {
  SceneData& scene = *objects[slot].scene;
  const std::uint64_t id = objects[slot].id;
  if (!rules_of(slot, SaveMode::normal, default_rules).saved) return;
  if (const std::uint64_t owner_id = objects[slot].part_of(); owner_id != 0) {
    const Object owner = object_at(slots.find(owner_id));
    owner.announce();
    if (!owner) return;
    Details* details = extras_of(slot_of(owner));
    if (details == nullptr || !details->lost_parts.push_back(id)) scene.broken = true;
  } else if (objects[slot].origin != Origin::spawned && !scene.destroyed.insert(id)) {
    scene.broken = true;
  }
}

void WorldData::remove(std::uint32_t slot, Ending ending) noexcept {
  capturer.note_removal(slot);
  if (ending == Ending::destroyed && !objects[slot].doomed && !objects[slot].stand_in)
    record_absence(slot);
  while (links[slot].first_child != no_index) {
    const std::uint32_t child = links[slot].first_child;
    capturer.announce(child);
    link(child, no_index);
    static_cast<void>(set_socket(child, {}));
  }
  link(slot, no_index);
  SceneData& scene = *objects[slot].scene;
  scene.members[links[slot].member] = no_index;
  --scene.object_count;
  (objects[slot].stand_in ? scene.stand_ins : slots).erase(objects[slot].id);

  const std::uint32_t generation = objects[slot].generation + 1;
  objects[slot] = {};
  objects[slot].generation = std::max(generation, 1U);
  links[slot] = {.member = std::exchange(first_free, slot)};
}

void WorldData::destroy(Object object) {
  if (!object) return;
  const std::uint32_t root = slot_of(object);
  std::vector<Object> going{object};
  std::vector<Object> survivors;
  for (std::uint32_t at = next_within(root, root); at != no_index;) {
    const bool goes_too = objects[at].doomed || objects[at].part_of() == objects[root].id;
    if (!objects[at].doomed) (goes_too ? going : survivors).push_back(object_at(at));
    // What is below a doomed child was moved away before the load destroyed anything.
    at = next_within(at, root, goes_too && !objects[at].doomed);
  }
  for (const Object& survivor : survivors) attach(survivor, {}, {});
  for (const Object& next : going) {
    if (next) objects[slot_of(next)].scene->host->destroy(next);
    if (next) remove(slot_of(next), Ending::destroyed);
  }
}

bool WorldData::attach(Object object, Object parent, std::string_view socket) {
  if (!object.set_parent(parent, socket)) return false;
  objects[slot_of(object)].scene->host->attach(object, parent, socket);
  return true;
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
  if (pins == 0 && watched.size() >= watched_limit) {
    const Object* end =
        std::remove_if(watched.begin(), watched.end(), [](const Object& old) { return !old; });
    watched.truncate(static_cast<std::size_t>(end - watched.begin()));
    watched_limit = (2 * watched.size()) + 16;
  }
  return objects[slot].watched = watched.push_back(object_at(slot));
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
  return {code,
          {"'", or_unnamed(name_of(slot)), "' (id ", objects[slot].id, ") in scene '",
           objects[slot].scene->name, "' ", problem}};
}

void WorldData::link(std::uint32_t slot, std::uint32_t parent) noexcept {
  ObjectLinks& own = links[slot];
  if (own.parent != no_index) {
    (own.previous != no_index ? links[own.previous].next : links[own.parent].first_child) =
        own.next;
    if (own.next != no_index) links[own.next].previous = own.previous;
  }
  own.parent = parent;
  own.previous = own.next = no_index;
  objects[slot].parent = parent != no_index ? objects[parent].id : 0;
  if (parent == no_index) return;
  own.next = std::exchange(links[parent].first_child, slot);
  if (own.next != no_index) links[own.next].previous = slot;
}

bool WorldData::is_within(std::uint32_t slot, std::uint32_t root) const noexcept {
  // Nothing lies deeper in a tree than the tree is large, so the shorter walk decides.
  for (std::uint32_t below = root; slot != no_index && below != no_index;) {
    if (slot == root) return true;
    slot = links[slot].parent;
    below = next_within(below, root);
  }
  return false;
}

std::uint32_t WorldData::next_within(std::uint32_t slot, std::uint32_t root,
                                     bool enter_children) const noexcept {
  if (enter_children && links[slot].first_child != no_index) return links[slot].first_child;
  for (; slot != root; slot = links[slot].parent) {
    if (links[slot].next != no_index) return links[slot].next;
  }
  return no_index;
}

Result<void> WorldData::check_whole(std::uint32_t root) const {
  IdTable inside(options.allocator);
  for (auto at = root; at != no_index; at = next_within(at, root)) {
    if (!inside.set(objects[at].id, at)) return out_of_memory();
  }
  for (auto at = root; at != no_index; at = next_within(at, root)) {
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

const SaveRules& WorldData::rules_of(SaveMode mode) const noexcept {
  for (const ModeRules& given : mode_rules) {
    if (given.mode == mode) return given.rules;
  }
  return default_rules;
}

const SaveRules& WorldData::rules_of(std::uint32_t slot, SaveMode mode,
                                     const SaveRules& fallback) const noexcept {
  const SaveRules* chosen = &fallback;
  if (!objects[slot].has_extras || !objects[slot].details) return *chosen;
  for (const ModeRules& given : objects[slot].details->rules) {
    if (given.mode == mode) return given.rules;
    if (!given.mode) chosen = &given.rules;
  }
  return *chosen;
}

bool WorldData::passes_parent(std::uint32_t slot, SaveMode mode) const {
  const Filter& filter = rules_of(links[slot].parent, mode, rules_of(mode)).children;
  return filter.passes_all() ||
         WorldData::passes(filter, {objects[slot].id, true}, id_of(Key::from(name_of(slot))));
}

bool put_rules(Vector<ModeRules>& list, ModeRules rules) noexcept {
  for (ModeRules& earlier : list) {
    if (earlier.mode != rules.mode) continue;
    earlier = std::move(rules);
    return true;
  }
  return list.push_back(std::move(rules));
}

SceneData* WorldData::find_scene(std::string_view name) const noexcept {
  for (const auto& scene : scenes) {
    if (scene->name == name) return scene.get();
  }
  return nullptr;
}

SceneData& WorldData::scene_named(std::string_view name) {
  if (SceneData* scene = find_scene(name)) return *scene;
  return *scenes.emplace_back(std::make_unique<SceneData>(*this, name, options.allocator));
}

void WorldData::close(SceneData& scene) noexcept {
  if (scene.state == SceneData::State::closed) return;
  capturer.note_closing(scene);
  for (const std::uint32_t slot : scene.members) {
    if (slot != no_index) remove(slot, Ending::unrecorded);
  }
  scene.handle->data_ = nullptr;
  scene.handle->open_ = Error(ErrorCode::invalid_argument, {"scene '", scene.name, "' is closed"});
  scene.state = SceneData::State::closed;
  ++scene.times_closed;
  for (Arrival& arrival : scene.stored.arrivals) arrival.delivered = false;
  static_cast<OpenScene&>(scene) = OpenScene(options.allocator);
}

std::shared_ptr<Factory> WorldData::factory_of(SceneData& scene, std::uint64_t prefab) noexcept {
  const auto* factory = scene.prefabs.find(prefab);
  if (factory == nullptr) factory = prefabs.find(prefab);
  return factory != nullptr ? *factory : nullptr;
}

Result<void> WorldData::add_factory(Prefabs& to, const Key& prefab,
                                    std::shared_ptr<Factory> factory) {
  if (prefab.value() == 0) return Error(ErrorCode::invalid_argument, "0 is not a prefab's key");
  if (!remember(prefab) || !to.set(prefab.value(), std::move(factory))) return out_of_memory();
  return {};
}

bool WorldData::remember(const Key& key) noexcept {
  return key.name().empty() || key.value() == 0 || names.set(key.value(), key);
}

Key WorldData::named(KeyId key) noexcept {
  const Key* known = key.is_number ? nullptr : names.find(key.value);
  return known != nullptr ? *known : Key(key);
}

}  // namespace hitchless::detail
