#include "load/object_loader.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "world/lifecycle.hpp"

namespace hitchless {
namespace detail {
namespace {

// Never negative, and safe for any two stored numbers.
std::chrono::microseconds time_between(std::chrono::microseconds then,
                                       std::chrono::microseconds now) {
  if (now <= then) return {};
  const auto span =
      static_cast<std::uint64_t>(now.count()) - static_cast<std::uint64_t>(then.count());
  return std::chrono::microseconds(
      static_cast<std::int64_t>(std::min<std::uint64_t>(span, INT64_MAX)));
}

void post_load_component(const Component& component, LoadEvent event) {
  if (component.self == nullptr || component.operations->post_load == nullptr) return;
  event.has_data = component.had_data;
  component.operations->post_load(component.self, event);
}

}  // namespace

LoadEvent ObjectLoader::event_for(const SavedAt& saved) const {
  LoadEvent event{.owner = {}, .mode = saved.mode};
  if (saved.game_time) event.game_time_elapsed = time_between(*saved.game_time, world_.game_time);
  if (saved.wall_time) {
    const Timestamp now = clock_or_system(world_.options.clock).now();
    event.wall_time_elapsed =
        time_between(saved.wall_time->time_since_epoch(), now.time_since_epoch());
  }
  return event;
}

void ObjectLoader::note(SceneFinding::Kind kind, ObjectId object, KeyId key) {
  report_.findings.push_back({kind, object, world_.catalog.named(key)});
}

Value ObjectLoader::offered(Place place) const {
  place.options = world_.options.read;
  if (place.type == nullptr) place.data_version = world_.options.data_version;
  return Value(place);
}

void ObjectLoader::remove_lost_parts(Object object, const StoredObject& stored) {
  const std::vector<std::uint64_t> lost = stored.lost_parts();
  for (const std::uint64_t id : lost) {
    const std::uint32_t part = world_.slots.find(id);
    if (!object || part == no_index || world_.objects[part].part_of() != object.id().value)
      continue;
    world_.objects[part].doomed = true;
    destroy_object(world_, world_.object_at(part));
    ++report_.destroyed;
  }
  if (!object || (lost.empty() && !world_.objects[WorldData::slot_of(object)].has_extras)) return;
  Details* details = world_.extras_of(WorldData::slot_of(object));
  if (details != nullptr) details->lost_parts.truncate(0);
  if (details == nullptr || !details->lost_parts.append(lost)) out_of_memory_ = true;
}

void ObjectLoader::attach(Object object, const StoredObject& stored) {
  if (!object) return;
  Object parent = world_.object_at(world_.slots.find(stored.parent));
  if (parent.scene() != object.scene()) parent = {};
  const std::string_view socket = stored.socket();
  const std::uint32_t slot = WorldData::slot_of(object);
  const bool in_place = object.parent() == parent && object.socket() == socket;
  if (!in_place && !attach_object(world_, object, parent, socket)) {
    note(SceneFinding::Kind::refused_data, object.id());
  } else if (object && !parent) {
    // The parent may yet appear, and saves go on naming it.
    world_.objects[slot].parent = stored.parent;
    if (stored.parent != 0 && !world_.objects[slot].scene->orphans.push_back(object))
      out_of_memory_ = true;
  }
}

void ObjectLoader::read_component(Details& details, std::size_t index, const Place& place,
                                  LoadEvent event) {
  const ObjectId owner = event.owner.id();
  event.has_data = place.type != nullptr;
  details.components[index].loaded = true;
  details.components[index].had_data = event.has_data;
  const Component component = details.components[index];
  if (!component.operations->read(offered(place), component.self, event))
    note(SceneFinding::Kind::refused_data, owner, component.key);
}

void ObjectLoader::read(Object object, const StoredObject* stored, const Document* document,
                        LoadEvent event) {
  if (!object) return;
  const std::uint32_t slot = WorldData::slot_of(object);
  ObjectData& data = world_.objects[slot];
  const ObjectId id{data.id};
  const Operations& operations = *data.operations;
  void* const self = data.self;
  data.loaded = true;
  data.revenant = false;
  data.had_data = event.has_data = stored != nullptr;
  event.owner = object;

  const Reader in = stored != nullptr ? Reader(stored->place) : Reader();
  bool all_read = true;
  if (stored != nullptr && operations.read_traits != nullptr) {
    Place quiet = place_of(offered(stored->place));
    quiet.options.report = nullptr;
    all_read = operations.read_traits(Reader(quiet), self);
  }
  if (object)
    all_read = operations.read(offered(place_of(in.value("state"))), self, event) && all_read;
  if (!all_read) note(SceneFinding::Kind::refused_data, id);
  if (!object) return;

  if (stored != nullptr && stored->has_components && world_.details_of(slot) == nullptr)
    out_of_memory_ = true;
  const Shared<Details> details = world_.objects[slot].details;
  if (!details) return;
  details->record.reset();
  details->unclaimed.truncate(0);
  for (std::size_t i = 0; object && i < details->components.size(); ++i) {
    if (details->components[i].self == nullptr) continue;
    const KeyId key = details->components[i].key;
    read_component(*details, i, stored != nullptr ? find_stored_component(*stored, key) : Place(),
                   event);
  }
  if (stored == nullptr) return;
  // A component that was added while others loaded has not been read.
  for (std::size_t i = 0; object && i < details->components.size(); ++i) {
    const Component& component = details->components[i];
    if (component.self != nullptr && !component.loaded)
      read_component(*details, i, find_stored_component(*stored, component.key), event);
  }
  if (!keep_unknown_components(*stored, *document, *details)) out_of_memory_ = true;
  if (object && !details->unclaimed.empty()) world_.objects[slot].has_extras = true;
  for (const Unclaimed& kept : details->unclaimed)
    note(SceneFinding::Kind::unknown_component, id, kept.key);
}

void ObjectLoader::post_load(Object object, LoadEvent event) {
  if (!object) return;
  const ObjectData& data = world_.objects[WorldData::slot_of(object)];
  const Shared<Details> details = data.details;
  event.owner = object;
  event.has_data = data.had_data;
  if (data.operations->post_load != nullptr) data.operations->post_load(data.self, event);
  for (std::size_t i = 0; object && details && i < details->components.size(); ++i) {
    if (details->components[i].loaded) post_load_component(details->components[i], event);
  }
}

void ObjectLoader::load_new_components(Object object, LoadEvent event) {
  const Shared<Details> details = world_.objects[WorldData::slot_of(object)].details;
  event.owner = object;
  std::vector<std::size_t> added;
  for (std::size_t i = 0; object && details && i < details->components.size(); ++i) {
    if (details->components[i].self == nullptr || details->components[i].loaded) continue;
    Vector<Unclaimed>& unclaimed = details->unclaimed;
    auto* found = std::find_if(unclaimed.begin(), unclaimed.end(), [&](const Unclaimed& kept) {
      return kept.key == details->components[i].key;
    });
    std::optional<Unclaimed> claimed;
    if (found != unclaimed.end()) {
      claimed = std::exchange(*found, Unclaimed(unclaimed.back()));
      unclaimed.truncate(unclaimed.size() - 1);
    }
    read_component(*details, i, claimed ? claimed->place : Place(), event);
    added.push_back(i);
  }
  for (const std::size_t i : added) {
    if (object) post_load_component(details->components[i], event);
  }
}

namespace {

void adopt_orphans(WorldData& world, SceneData& scene, Object parent) {
  const std::uint64_t id = parent.id().value;
  for (std::size_t i = 0; parent && i < scene.orphans.size(); ++i) {
    const Object orphan = scene.orphans[i];
    if (!orphan || orphan.parent() || world.objects[WorldData::slot_of(orphan)].parent != id)
      continue;
    attach_object(world, orphan, parent, std::string(orphan.socket()));
  }
}

void restore_first_time(WorldData& world, Object object, ObjectLoader& loader) {
  const std::uint32_t slot = WorldData::slot_of(object);
  SceneData& scene = *world.objects[slot].scene;
  const LoadEvent event = loader.event_for(scene.saved_at);
  const Shared<Details>& details = world.objects[slot].details;
  if (const std::optional<Unclaimed> record = details ? details->record : std::nullopt) {
    const StoredObject stored(record->place);
    loader.remove_lost_parts(object, stored);
    loader.attach(object, stored);
    loader.read(object, &stored, &record->document, event);
  } else {
    loader.read(object, nullptr, nullptr, event);
  }
  adopt_orphans(world, scene, object);
  loader.post_load(object, event);
}

}  // namespace
}  // namespace detail

Result<void> Object::restore() const {
  using detail::WorldData;
  announce_tree();
  const Object object = *this;
  WorldData* world = WorldData::of(object);
  if (world == nullptr) return Error(ErrorCode::not_found, "the object is not registered");
  HITCHLESS_TRY(world->capturer.check_idle());
  const detail::SceneData& scene = *world->objects[slot_].scene;
  if (scene.state != detail::SceneData::State::ready)
    return world->describe(slot_, ErrorCode::invalid_argument, "must wait for its scene to load");

  // The game's callbacks may destroy this handle.
  const ObjectId own_id = id();
  SceneReport report;
  detail::ObjectLoader loader(*world, report);
  if (world->objects[slot_].revenant || world->objects[slot_].stand_in) {
    destroy_object(*world, object);
  } else if (world->objects[slot_].loaded) {
    loader.load_new_components(object, loader.event_for(scene.saved_at));
  } else {
    detail::restore_first_time(*world, object, loader);
  }
  if (loader.ran_out_of_memory()) return detail::out_of_memory();
  for (const SceneFinding& finding : report.findings) {
    if (finding.kind != SceneFinding::Kind::refused_data) continue;
    return Error(ErrorCode::mismatch, {"the saved data of object ", own_id.value, " does not fit ",
                                       finding.key.name().empty() ? "it" : finding.key.name()});
  }
  return {};
}

}  // namespace hitchless
