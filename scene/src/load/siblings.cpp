#include "load/siblings.hpp"

#include <algorithm>

#include "world/lifecycle.hpp"

namespace hitchless::detail {
namespace {

struct Placement {
  /// As `ObjectData::rank`.
  std::pair<std::uint64_t, std::uint64_t> rank;
  Object child;
  std::string socket;

  friend bool operator<(const Placement& a, const Placement& b) noexcept { return a.rank < b.rank; }
};

/// Nothing if it no longer wants this parent, or is in its place.
std::optional<Placement> wanted_place(WorldData& world, Object child, Object parent) {
  if (!child || child.scene() != parent.scene()) return {};
  const ObjectData& data = world.objects[WorldData::slot_of(child)];
  if (data.awaits_restore && data.details && data.details->record) {
    const StoredObject stored(data.details->record->place);
    if (stored.parent != parent.id().value || is_in_place(world, child, stored)) return {};
    return Placement{{stored.order, data.id}, child, std::string(stored.socket())};
  }
  if (child.parent() || data.parent != parent.id().value) return {};
  return Placement{data.rank(), child, std::string(child.socket())};
}

}  // namespace

bool is_in_place(WorldData& world, Object object, const StoredObject& stored) {
  const ObjectData& data = world.objects[WorldData::slot_of(object)];
  return object.parent().id().value == stored.parent && object.socket() == stored.socket() &&
         (!data.scene->saved_at.ordered || data.order == stored.order);
}

void attach_waiting_children(WorldData& world, Object parent, ObjectLoader& loader) {
  if (!parent) return;
  const std::uint32_t slot = WorldData::slot_of(parent);
  SceneData& scene = *world.objects[slot].scene;
  std::map<ObjectId, Placement> waiting;
  for (const Object& child : scene.waiting_children.take(parent.id().value)) {
    if (auto place = wanted_place(world, child, parent))
      waiting.emplace(child.id(), std::move(*place));
  }
  if (waiting.empty()) return;
  std::vector<Placement> places;
  places.reserve(waiting.size());
  for (auto& entry : waiting) places.push_back(std::move(entry.second));

  const auto first = std::min_element(places.begin(), places.end())->rank;
  auto at = scene.saved_at.ordered ? world.tree[slot].last_child : no_index;
  for (; at != no_index; at = world.tree[at].previous) {
    const Object sibling = world.object_at(at);
    if (waiting.contains(sibling.id())) continue;
    if (world.objects[at].rank() < first) break;
    places.push_back({world.objects[at].rank(), sibling, std::string(sibling.socket())});
  }
  std::sort(places.begin(), places.end());
  for (const Placement& place : places) {
    if (place.child && parent && !attach_object(world, place.child, parent, place.socket))
      loader.note(SceneFinding::Kind::refused_data, place.child.id());
  }
  // Only now does each follow the sibling that it should.
  for (const Placement& place : places) {
    if (!parent || place.child.parent() != parent) continue;
    const std::uint32_t child = WorldData::slot_of(place.child);
    world.objects[child].order = std::max(place.rank.first, world.least_order(child));
  }
}

}  // namespace hitchless::detail
