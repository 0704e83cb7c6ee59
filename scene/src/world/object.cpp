#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "save/last_save.hpp"
#include "world/lifecycle.hpp"

namespace hitchless {

using detail::no_index;
using detail::WorldData;

namespace {

Error not_registered() { return {ErrorCode::not_found, "the object is not registered"}; }

detail::Details* details_of(const Object& object) noexcept {
  const WorldData* world = WorldData::of(object);
  return world != nullptr ? world->objects[WorldData::slot_of(object)].details.get() : nullptr;
}

detail::Component* component_of(const Object& object, const Key& key) noexcept {
  detail::Details* details = details_of(object);
  return details != nullptr ? component_of(*details, key.value()) : nullptr;
}

template <class Item>
Item* find_keyed(detail::Vector<Item>& items, detail::KeyId key) noexcept {
  return std::find_if(items.begin(), items.end(),
                      [&](const Item& item) { return item.key == key; });
}

/// Removes the first item with that key, and says whether there was one.
template <class Item>
bool erase_keyed(detail::Vector<Item>& items, detail::KeyId key) noexcept {
  Item* found = find_keyed(items, key);
  if (found == items.end()) return false;
  std::swap(*found, items.back());
  items.truncate(items.size() - 1);
  return true;
}

Object linked(const Object& object, std::uint32_t detail::Hierarchy::Links::* link) noexcept {
  WorldData* world = WorldData::of(object);
  return world != nullptr ? world->object_at(world->tree[WorldData::slot_of(object)].*link)
                          : Object();
}

Result<void> change_rules(const Object& object, detail::ModeRules rules) {
  object.announce();
  WorldData* world = WorldData::of(object);
  if (world == nullptr) return not_registered();
  const std::uint32_t slot = WorldData::slot_of(object);
  detail::Details* details = world->extras_of(slot);
  if (details == nullptr || (!rules.rules.children.passes_all() && !world->watch(slot)) ||
      !put_rules(details->rules, std::move(rules))) {
    return detail::out_of_memory();
  }
  return {};
}

}  // namespace

Object::operator bool() const noexcept { return WorldData::of(*this) != nullptr; }

ObjectId Object::id() const noexcept {
  const WorldData* world = WorldData::of(*this);
  return {world != nullptr ? world->objects[slot_].id : 0};
}

std::string_view Object::name() const {
  const WorldData* world = WorldData::of(*this);
  return world != nullptr ? world->name_of(slot_) : std::string_view();
}

Scene* Object::scene() const noexcept {
  const WorldData* world = WorldData::of(*this);
  return world != nullptr ? world->objects[slot_].scene->handle : nullptr;
}

void* Object::find(detail::TypeId type) const noexcept {
  const WorldData* world = WorldData::of(*this);
  if (world == nullptr || world->objects[slot_].operations->type != type) return nullptr;
  return world->objects[slot_].self;
}

void* Object::find_component(const Key& key, detail::TypeId type) const noexcept {
  const detail::Component* component = component_of(*this, key);
  return component != nullptr && component->operations->type == type ? component->self : nullptr;
}

Result<void> Object::add_component(const Key& key, void* component,
                                   const detail::Operations& operations) const {
  announce();
  WorldData* world = WorldData::of(*this);
  if (world == nullptr) return not_registered();
  if (component_of(*this, key) != nullptr) {
    return world->describe(slot_, ErrorCode::already_exists, "has one already")
        .within({"cannot add component '", key.name(), "'"});
  }
  detail::Details* details = world->details_of(slot_);
  const bool has_hooks = operations.before_save != nullptr || operations.after_save != nullptr;
  if (details == nullptr || !world->catalog.remember(key) || (has_hooks && !world->watch(slot_)))
    return detail::out_of_memory();
  detail::Component added{component, &operations, detail::id_of(key)};
  const bool comes_back = erase_keyed(details->removed, added.key);
  added.added_in_play = world->objects[slot_].in_play && !comes_back;
  added.awaits_restore = find_keyed(details->unclaimed, added.key) != details->unclaimed.end();
  world->objects[slot_].makeup ^= static_cast<std::uint16_t>(key.value());
  // They stay in the order in which they came. Whoever walks them pins the world or holds them.
  auto& list = details->components;
  if (world->pins == 0 && details->is_unique()) {
    const auto is_removed = [](const detail::Component& entry) { return entry.self == nullptr; };
    list.truncate(static_cast<std::size_t>(std::remove_if(list.begin(), list.end(), is_removed) -
                                           list.begin()));
  }
  // Most objects have few, and a save is quicker the less memory it walks.
  if ((list.size() < 4 && !list.reserve(list.size() + 1)) || !list.push_back(added))
    return detail::out_of_memory();
  return {};
}

void Object::remove_component(const Key& key) const {
  announce();
  detail::Component* component = component_of(*this, key);
  if (component == nullptr) return;
  const detail::Component removed = std::exchange(*component, {});
  WorldData& world = *WorldData::of(*this);
  detail::Details& details = *details_of(*this);
  world.objects[slot_].makeup ^= static_cast<std::uint16_t>(key.value());
  if (removed.awaits_restore) erase_keyed(details.unclaimed, removed.key);
  if (removed.added_in_play) return;
  world.objects[slot_].has_extras = true;
  if (!details.removed.push_back({removed.key})) world.objects[slot_].scene->broken = true;
}

Result<void> Object::discard_saved() const {
  const Object object = *this;
  announce();
  WorldData* world = WorldData::of(object);
  if (world == nullptr) return not_registered();
  HITCHLESS_TRY(world->capturer.check_idle());
  detail::ObjectData& data = world->objects[slot_];
  data.revenant = false;
  if (detail::Details* details = data.details.get()) {
    if (details->record) details->lost_parts.clear();
    for (detail::Component& component : details->components) {
      if (std::exchange(component.awaits_restore, false))
        erase_keyed(details->unclaimed, component.key);
    }
  }
  if (data.awaits_restore) count_as_present(*world, slot_);
  return {};
}

Object Object::parent() const noexcept { return linked(*this, &detail::Hierarchy::Links::parent); }
Object Object::first_child() const noexcept {
  return linked(*this, &detail::Hierarchy::Links::first_child);
}
Object Object::next_sibling() const noexcept {
  return linked(*this, &detail::Hierarchy::Links::next);
}

std::string_view Object::socket() const noexcept {
  const WorldData* world = WorldData::of(*this);
  if (details_of(*this) == nullptr || world->objects[slot_].parent_gone) return {};
  return text_of(details_of(*this)->socket);
}

Result<void> Object::set_parent(Object parent, std::string_view socket) const {
  WorldData* world = WorldData::of(*this);
  // Destructors do this, so it must not announce.
  if (world != nullptr && parent == Object() && socket.empty()) {
    detach(*world, slot_);
    return {};
  }
  announce();
  world = WorldData::of(*this);
  if (world == nullptr || (!parent && parent != Object())) return not_registered();
  if (parent && parent.scene() != scene())
    return world->describe(slot_, ErrorCode::invalid_argument, "needs a parent in that scene");
  if (parent && parent != this->parent() && world->tree.is_within(parent.slot_, slot_))
    return world->describe(slot_, ErrorCode::invalid_argument, "cannot be its own ancestor");
  if (!world->set_socket(slot_, socket)) return detail::out_of_memory();
  world->link(slot_, parent ? parent.slot_ : no_index);
  return {};
}

Result<void> Object::move_to(Scene& scene) const {
  announce_tree();
  HITCHLESS_TRY(scene.check_open());
  WorldData* world = WorldData::of(*this);
  if (world == nullptr) return not_registered();
  detail::SceneData& from = *world->objects[slot_].scene;
  detail::SceneData& to = *WorldData::of(scene);
  if (&to.world != world || !from.is_live() || !to.is_live()) {
    return world->describe(slot_, ErrorCode::invalid_argument,
                           "can only move between loaded scenes of one world");
  }
  HITCHLESS_TRY(world->capturer.check_idle());
  if (&from == &to) return set_parent({});
  HITCHLESS_TRY(world->check_whole(slot_));
  HITCHLESS_TRY(set_parent({}));
  for (auto at = slot_; at != no_index; at = world->tree.next_within(at, slot_)) {
    detail::ObjectData& object = world->objects[at];
    note_move(*world, at, &to);
    if (object.part_of() == 0) record_absence(*world, at);
    if (object.origin == detail::Origin::authored) object.origin = detail::Origin::moved;
    object.changes_scenes = true;
    to.destroyed.erase(object.id);
    if (!world->change_scene(at, to)) {
      from.broken = true;
      return detail::out_of_memory();
    }
  }
  return {};
}

Result<void> Object::set_rules(const SaveRules& rules) const {
  return change_rules(*this, {std::nullopt, rules});
}
Result<void> Object::set_rules(SaveMode mode, const SaveRules& rules) const {
  return change_rules(*this, {mode, rules});
}

void Object::capture_now(bool with_tree) const {
  WorldData::prefetch(*this);
  WorldData* world = WorldData::of(*this);
  if (world != nullptr && !with_tree) {
    world->capturer.announce(slot_);
    return;
  }
  for (auto at = world != nullptr ? slot_ : no_index; at != no_index;) {
    const Object visited = world->object_at(at);
    world->capturer.announce(at);
    at = visited && *this ? world->tree.next_within(at, slot_) : no_index;
  }
}

Registration::Registration(Object object) noexcept : Object(object) {
  static_cast<WorldData*>(world_)->add_registration();
}

Registration& Registration::operator=(Registration&& other) noexcept {
  const auto taken = std::exchange<Object>(other, {});
  reset();
  Object::operator=(taken);
  return *this;
}

void Registration::reset() noexcept {
  if (generation_ == 0) return;
  auto* world = static_cast<WorldData*>(world_);
  if (*this) unregister(*world, slot_, detail::Ending::destroyed);
  Object::operator=({});
  world->drop_registration();
}

}  // namespace hitchless
