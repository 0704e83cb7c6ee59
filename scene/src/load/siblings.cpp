#include "load/siblings.hpp"

#include <algorithm>

#include "world/lifecycle.hpp"

namespace hitchless::detail {
namespace {

struct Placement {
  Rank rank;
  Object child;
  std::string socket;

  friend bool operator<(const Placement& a, const Placement& b) noexcept { return a.rank < b.rank; }
};

/// Nothing if it no longer wants this parent, or is in its place.
std::optional<Placement> wanted_place(WorldData& world, Object child, Object parent) {
  if (!child || child.scene() != parent.scene()) return {};
  const ObjectData& data = world.objects[WorldData::slot_of(child)];
  if (data.awaits_restore && data.details && data.details->record) {
    const ObjectRecord stored(data.details->record->place);
    if (stored.parent != parent.id().value || is_in_place(world, child, stored)) return {};
    return Placement{{stored.order, data.id}, child, std::string(stored.socket())};
  }
  if (child.parent() || data.parent != parent.id().value) return {};
  return Placement{data.rank(), child, std::string(child.socket())};
}

/// In their order.
std::vector<Placement> take_waiting(WorldData& world, Object parent) {
  SceneData& scene = *world.objects[WorldData::slot_of(parent)].scene;
  std::vector<Placement> places;
  for (const Object& child : scene.waiting_children.take(parent.id().value)) {
    if (auto place = wanted_place(world, child, parent)) places.push_back(std::move(*place));
  }
  std::sort(places.begin(), places.end());
  const auto is_same = [](const Placement& a, const Placement& b) { return a.child == b.child; };
  places.erase(std::unique(places.begin(), places.end(), is_same), places.end());
  return places;
}

/// The first child that belongs after that rank, or `no_index`. The search starts at the nearest
/// child that an earlier one has passed, so all of them together pass each child once.
std::uint32_t first_after(WorldData& world, std::uint32_t parent, Rank rank) {
  SceneData& scene = *world.objects[parent].scene;
  const std::uint32_t last = world.tree[parent].last_child;
  if (!scene.saved_at.ordered || last == no_index || world.objects[last].rank() < rank)
    return no_index;
  auto& passed = scene.passed_siblings;
  std::uint32_t at = world.tree[parent].first_child;
  for (auto after = passed.lower_bound({parent, rank}); after != passed.begin();) {
    const auto before = std::prev(after);
    if (before->first.first != parent) break;
    const std::uint32_t slot = before->second;
    if (world.tree[slot].parent == parent && world.objects[slot].rank() == before->first.second) {
      at = world.tree[slot].next;
      break;
    }
    passed.erase(before);
  }
  for (; at != no_index && world.objects[at].rank() < rank; at = world.tree[at].next)
    passed[{parent, world.objects[at].rank()}] = at;
  return at;
}

void attach_last(WorldData& world, Object parent, std::span<const Placement> places,
                 ObjectLoader& loader) {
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

/// False if the host did not do it.
bool attach_before(WorldData& world, Object parent, const Placement& place, Object next) {
  if (!place.child.set_parent(parent, place.socket) || next.parent() != parent) return false;
  const std::uint32_t child = WorldData::slot_of(place.child);
  world.tree.link_before(child, WorldData::slot_of(next));
  world.objects[child].order = place.rank.first;
  return world.objects[child].scene->host->attach_before(place.child, next, place.socket);
}

void take_out(WorldData& world, Object child, Object parent) {
  child.announce();
  if (parent && child.parent() == parent) world.link(WorldData::slot_of(child), no_index);
}

}  // namespace

bool is_in_place(WorldData& world, Object object, const ObjectRecord& stored) {
  const ObjectData& data = world.objects[WorldData::slot_of(object)];
  return object.parent().id().value == stored.parent && object.socket() == stored.socket() &&
         (!data.scene->saved_at.ordered || data.order == stored.order);
}

void attach_waiting_children(WorldData& world, Object parent, ObjectLoader& loader) {
  if (!parent) return;
  std::vector<Placement> places = take_waiting(world, parent);
  for (const Placement& place : places) take_out(world, place.child, parent);
  auto next = places.begin();
  for (; next != places.end() && parent; ++next) {
    const Object after =
        world.object_at(first_after(world, WorldData::slot_of(parent), next->rank));
    if (!after) {
      attach_last(world, parent, {&*next, 1}, loader);
    } else if (next->child && !attach_before(world, parent, *next, after)) {
      break;
    }
  }
  if (next == places.end() || !parent) return;

  // This host only appends, so the siblings that follow are attached again, in one pass for all.
  places.erase(places.begin(), next);
  take_out(world, places.front().child, parent);
  if (!parent) return;
  for (auto at = first_after(world, WorldData::slot_of(parent), places.front().rank);
       at != no_index; at = world.tree[at].next) {
    const Object sibling = world.object_at(at);
    places.push_back({world.objects[at].rank(), sibling, std::string(sibling.socket())});
  }
  std::sort(places.begin(), places.end());
  attach_last(world, parent, places, loader);
}

}  // namespace hitchless::detail
