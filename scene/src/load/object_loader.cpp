#include "load/object_loader.hpp"

#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/read/loss_watch.hpp>

#include <algorithm>

#include "load/siblings.hpp"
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

// Member by member, since a copy of a `Place` that was just written waits for each of its stores.
HITCHLESS_INLINE Value ObjectLoader::offered(const Place& place) const {
  const WorldOptions& options = world_.options;
  const std::uint32_t version =
      place.type != nullptr ? place.data_version : inherited_version(options.data_version);
  return Value({place.index, place.type, place.at, options.read, version});
}

void ObjectLoader::remove_lost_parts(Object object, const ObjectRecord& stored) {
  const std::uint32_t slot = WorldData::slot_of(object);
  if (!stored.has_lost_parts && !world_.objects[slot].has_extras) return;
  const auto details = Shared<Details>::share(world_.extras_of(slot));
  // An object that has waited got these with its record, and may have lost more since.
  if (details && !details->record) {
    details->lost_parts.clear();
    details->lost_in_play.truncate(0);
  }
  if (!details || !stored.read_lost_parts(details->lost_parts)) {
    out_of_memory_ = true;
    return;
  }
  for (std::size_t i = 0; object && i < details->lost_parts.ids().size(); ++i) {
    const std::uint32_t part = world_.slots.find(details->lost_parts.ids()[i]);
    if (part == no_index || world_.objects[part].part_of() != object.id().value) continue;
    world_.objects[part].doomed = true;
    destroy_object(world_, world_.object_at(part));
    ++report_.destroyed;
  }
}

void ObjectLoader::match_makeup(Object object, const ObjectRecord& stored) {
  if (!object) return;
  const std::uint32_t slot = WorldData::slot_of(object);
  world_.objects[slot].in_play = true;
  remove_lost_parts(object, stored);
  each_stored_component(stored, [&](KeyId key, const Place& /*value*/) {
    if (!object) return;
    const ObjectData& data = world_.objects[slot];
    if (!data.details || component_of(*data.details, key.value) == nullptr)
      data.scene->host->add_component(object, world_.catalog.named(key));
  });
}

void ObjectLoader::remove_components(Object object, const ObjectRecord& stored, SaveMode mode) {
  const std::uint32_t slot = WorldData::slot_of(object);
  const Shared<Details> details = world_.objects[slot].details;
  const Place removed = stored.has_removed ? scope_in(stored.place(), "removed") : Place();
  for (std::size_t i = 0; object && i < details->components.size(); ++i) {
    const Component component = details->components[i];
    if (component.self == nullptr) continue;
    const bool was_removed = stored.has_removed && Reader(removed).contains(Key(component.key));
    const bool came_later = component.added_in_play && component.loaded &&
                            Rules::passes(world_.rules.of(slot, mode).components, component.key) &&
                            find_stored_component(stored, component.key).type == nullptr;
    if (!was_removed && !came_later) continue;
    const Key key = world_.catalog.named(component.key);
    const bool done = world_.objects[slot].scene->host->remove_component(object, key);
    const bool is_left = !done && object && component_of(*details, key.value()) != nullptr;
    if (is_left) note(SceneFinding::Kind::extra_component, object.id(), component.key);
    // If the host does not help, a recorded removal still holds, and what the game added later
    // goes on being saved. Neither loses anything.
    if (done || was_removed) object.remove_component(key);
  }

  // The save's own list replaces the object's, but for those that the host could not bring back.
  std::size_t count = 0;
  for (const RemovedComponent& old : details->removed) {
    if (find_stored_component(stored, old.key).type != nullptr)
      details->removed[count++] = {old.key, false};
  }
  details->removed.truncate(count);
  for (MemberWalk walk(removed); object && walk.next();) {
    world_.objects[slot].has_extras = true;
    if (!details->removed.push_back({walk.key()})) out_of_memory_ = true;
  }
}

void ObjectLoader::attach(Object object, const ObjectRecord& stored, bool again) {
  if (!object) return;
  Object parent = world_.object_at(world_.slots.find(stored.parent));
  if (parent.scene() != object.scene()) parent = {};
  const std::string_view socket = stored.socket();
  const bool in_place = object.parent() == parent && object.socket() == socket;
  if ((!in_place || (again && parent)) && !attach_object(world_, object, parent, socket)) {
    note(SceneFinding::Kind::refused_data, object.id());
  } else if (object && !parent && !object.parent()) {
    // The parent may yet appear, and saves go on naming it.
    ObjectData& data = world_.objects[WorldData::slot_of(object)];
    data.parent = stored.parent;
    data.order = stored.order;
    if (!data.scene->waiting_children.add(stored.parent, object)) out_of_memory_ = true;
  }
}

template <std::predicate Read>
void ObjectLoader::watch_read(ObjectId object, KeyId key, const Place& source, Read&& read) {
  std::optional<ReferenceCheck::Reading> reading;
  if (world_.options.read.report != nullptr) reading.emplace(references_, object);
  // A `load` member may well ignore what its reads return.
  const LossWatch losses(source);
  if (read() && !losses.dropped()) return;
  if (losses.ran_out_of_memory()) {
    out_of_memory_ = true;
    return;
  }
  note(SceneFinding::Kind::refused_data, object, key);
  if (const Result<void> cause = losses.result(); !cause)
    report_.findings.back().detail = cause.error().message();
}

void ObjectLoader::read_component(Details& details, std::size_t index, const Place& place,
                                  LoadEvent event) {
  event.has_data = place.type != nullptr;
  details.components[index].loaded = true;
  details.components[index].awaits_restore = false;
  details.components[index].had_data = event.has_data;
  const Component component = details.components[index];
  watch_read(event.owner.id(), component.key, place,
             [&] { return component.operations->read(offered(place), component.self, event); });
}

void ObjectLoader::read(const Object& object, const ObjectRecord* stored, const Document* document,
                        const LoadEvent& of_load) {
  const auto is_registered = [&] { return WorldData::of(object) != nullptr; };
  if (!is_registered()) return;
  const std::uint32_t slot = WorldData::slot_of(object);
  count_as_present(world_, slot);
  ObjectData& data = world_.objects[slot];
  const ObjectId id{data.id};
  const Operations& operations = *data.operations;
  void* const self = data.self;
  data.in_play = data.loaded = true;
  data.owed_post_load = operations.post_load != nullptr;
  owes_post_load_ = owes_post_load_ || data.owed_post_load;
  data.revenant = false;
  data.had_data = stored != nullptr;
  const LoadEvent event{object, of_load.mode, stored != nullptr, of_load.game_time_elapsed,
                        of_load.wall_time_elapsed};
  if (data.details) {
    // From here on `loaded` tells the components that were there from those that `load` adds.
    for (Component& component : data.details->components) component.loaded = true;
  }

  if (stored != nullptr && operations.read_traits != nullptr) {
    Place quiet = place_of(offered(stored->place()));
    quiet.options.report = nullptr;
    watch_read(id, no_key, quiet, [&] { return operations.read_traits(Reader(quiet), self); });
  }
  const Value state = stored != nullptr ? offered(stored->state()) : offered({});
  if (is_registered())
    watch_read(id, no_key, place_of(state), [&] { return operations.read(state, self, event); });
  if (!is_registered()) return;

  const bool has_components = stored != nullptr && (stored->has_components || stored->has_removed);
  if (has_components && world_.details_of(slot) == nullptr) out_of_memory_ = true;
  if (world_.objects[slot].details) read_components(object, stored, document, event);
}

void ObjectLoader::read_components(Object object, const ObjectRecord* stored,
                                   const Document* document, const LoadEvent& event) {
  const std::uint32_t slot = WorldData::slot_of(object);
  const Shared<Details> details = world_.objects[slot].details;
  world_.objects[slot].owed_post_load = owes_post_load_ = true;
  if (stored != nullptr) remove_components(object, *stored, event.mode);
  details->unclaimed.truncate(0);
  for (Component& component : details->components) component.loaded = false;
  // One component's `load` may add another, which comes last.
  for (std::size_t i = 0; object && i < details->components.size(); ++i) {
    const Component& component = details->components[i];
    if (component.self == nullptr || component.loaded) continue;
    read_component(*details, i,
                   stored != nullptr ? find_stored_component(*stored, component.key) : Place(),
                   event);
  }
  if (stored == nullptr) return;
  each_stored_component(*stored, [&](KeyId key, const Place& value) {
    Component* component = component_of(*details, key.value);
    if (!object || (component != nullptr && component->loaded)) return;
    if (component != nullptr) component->awaits_restore = true;
    if (!details->unclaimed.push_back({key, *document, value})) out_of_memory_ = true;
    world_.objects[slot].has_extras = true;
    note(SceneFinding::Kind::unknown_component, object.id(), key);
  });
}

void ObjectLoader::read_late(Object object, const LoadEvent& event) {
  const std::uint32_t slot = WorldData::slot_of(object);
  SceneData& scene = *world_.objects[slot].scene;
  const Shared<Details> details = world_.objects[slot].details;
  if (const std::optional<Unclaimed> record = details ? details->record : std::nullopt) {
    const ObjectRecord stored(record->place);
    match_makeup(object, stored);
    const Object parent = world_.object_at(world_.slots.find(stored.parent));
    if (!object || parent.scene() != object.scene()) {
      attach(object, stored);
    } else if (!is_in_place(world_, object, stored)) {
      if (!scene.waiting_children.add(stored.parent, object)) out_of_memory_ = true;
      attach_waiting_children(world_, parent, *this);
    }
    read(object, &stored, &record->document, event);
  } else {
    read(object, nullptr, nullptr, event);
  }
  attach_waiting_children(world_, object, *this);
}

void ObjectLoader::post_load(Object object, LoadEvent event) {
  if (!object) return;
  ObjectData& data = world_.objects[WorldData::slot_of(object)];
  if (!data.owed_post_load) return;
  data.owed_post_load = false;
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
  report_broken_references();
  for (const std::size_t i : added) {
    if (object) post_load_component(details->components[i], event);
  }
}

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
    const LoadEvent event = loader.event_for(scene.saved_at);
    loader.read_late(object, event);
    loader.report_broken_references();
    loader.post_load(object, event);
  }
  if (loader.ran_out_of_memory()) return detail::out_of_memory();
  for (const SceneFinding& finding : report.findings) {
    if (finding.kind != SceneFinding::Kind::refused_data) continue;
    return Error(ErrorCode::mismatch, {"the saved data of object ", own_id.value, " does not fit ",
                                       finding.key.name().empty() ? "it" : finding.key.name(),
                                       finding.detail.empty() ? "" : ": ", finding.detail});
  }
  return {};
}

}  // namespace hitchless
