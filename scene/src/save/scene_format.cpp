#include "save/scene_format.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

using std::chrono::microseconds;

bool has_component(const Details& details, KeyId key) {
  return std::any_of(details.components.begin(), details.components.end(),
                     [&](const Component& own) { return own.self != nullptr && own.key == key; });
}

void write_relations(Writer& out, const Details& details, Journey journey) {
  if (details.part_of != 0) out.write("part_of", details.part_of);
  if (!details.socket.empty() && journey != Journey::leads)
    out.write("socket", text_of(details.socket));
  if (!details.lost_parts.empty()) out.write("lost_parts", details.lost_parts.span());
}

void write_components(Writer& out, WorldData& world, const SaveEvent& event,
                      const SaveRules& mode_rules) {
  const std::uint32_t slot = WorldData::slot_of(event.owner);
  const Details* details = world.objects[slot].details.get();
  // A component's `save` may end the registration, and the details with it.
  const auto is_registered = [&] { return WorldData::of(event.owner) != nullptr; };
  const auto write_all = [&](Writer& list) {
    const bool with_names = encoder_of(list).settings().record_names;
    for (std::size_t i = 0; is_registered() && i < details->components.size(); ++i) {
      const Component& component = details->components[i];
      const KeyId key = component.key;
      const SaveRules& rules = world.objects[slot].has_extras
                                   ? world.rules.of(slot, event.mode, mode_rules)
                                   : mode_rules;
      if (component.self == nullptr || !Rules::passes(rules.components, key)) continue;
      component.operations->write(list, with_names ? world.catalog.named(key) : Key(key),
                                  component.self, event);
    }
  };
  if (!details->components.empty()) out.scope("components", write_all);
  if (!is_registered() || !world.objects[slot].has_extras || details->unclaimed.empty()) return;
  out.scope("unclaimed", [&](Writer& list) {
    for (const Unclaimed& kept : details->unclaimed) {
      if (has_component(*details, kept.key)) continue;
      list.scope(world.catalog.named(kept.key), [&](Writer& entry) {
        entry.write("version", kept.place.data_version);
        entry.write("value", Value(kept.place));
      });
    }
  });
}

void write_traits_of(Writer& out, const WorldData& world, std::uint32_t slot,
                     const SaveRules& rules, Journey journey) {
  const ObjectData& object = world.objects[slot];
  const auto is_for_travel = [&](const ModeRules& own) { return own.mode == SaveMode::travel; };
  if (journey != Journey::leads ||
      (object.details &&
       std::any_of(object.details->rules.begin(), object.details->rules.end(), is_for_travel))) {
    object.operations->write_traits(out, object.self, rules);
  } else {
    object.operations->write_traits(
        out, object.self, {.name = rules.name, .active = rules.active, .transform = std::nullopt});
  }
}

Place value_of_unclaimed(const Place& entry) {
  const Reader in = Value(entry).scope();
  Place value = place_of(in.value("value"));
  value.data_version = in.get("version", entry.data_version);
  return value;
}

}  // namespace

void write_saved_at(Writer& out, const WorldData& world, SaveMode mode) {
  const Timestamp now = clock_or_system(world.options.clock).now();
  out.write("mode", static_cast<std::uint32_t>(mode));
  out.write("game_time", static_cast<std::int64_t>(world.game_time.count()));
  out.write("wall_time", static_cast<std::int64_t>(now.time_since_epoch().count()));
}

SavedAt read_saved_at(const Reader& in) {
  SavedAt saved{static_cast<SaveMode>(in.get("mode", std::uint32_t{0})), {}, {}};
  std::int64_t time = 0;
  if (in.read("game_time", time)) saved.game_time = microseconds(time);
  if (in.read("wall_time", time)) saved.wall_time = Timestamp(microseconds(time));
  return saved;
}

void write_destroyed(Writer& out, const SceneData& scene) {
  out.write("destroyed", scene.destroyed.ids());
}

Result<void> read_destroyed(const Reader& in, IdSet& destroyed) {
  for (const Value id : in.value("destroyed").elements()) {
    if (!destroyed.insert(id.get(std::uint64_t{0}))) return out_of_memory();
  }
  return {};
}

void write_object(Writer& out, WorldData& world, std::uint32_t slot, SaveMode mode,
                  const SaveRules& mode_rules, Journey journey) {
  const ObjectData& object = world.objects[slot];
  const SaveRules& rules = object.has_extras ? world.rules.of(slot, mode, mode_rules) : mode_rules;
  if (!rules.saved || object.stand_in) return;
  const SaveEvent event{world.object_at(slot), mode};
  out.scope(Key::number(object.id), [&](Writer& fields) {
    const bool moves = journey != Journey::none && object.origin == Origin::authored;
    const Origin origin = moves ? Origin::moved : object.origin;
    if (object.prefab != 0) fields.write("prefab", object.prefab);
    if (origin != usual_origin(object.prefab))
      fields.write("origin", static_cast<std::uint8_t>(origin));
    if (object.parent != 0 && journey != Journey::leads) fields.write("parent", object.parent);
    const bool has_details = static_cast<bool>(object.details);
    if (has_details && object.has_extras) write_relations(fields, *object.details, journey);

    // From here on the game runs, and `object` may move.
    const Operations& operations = *object.operations;
    const void* const self = object.self;
    if (operations.write_traits != nullptr) write_traits_of(fields, world, slot, rules, journey);
    operations.write(fields, "state", self, event);
    if (has_details && WorldData::of(event.owner) != nullptr)
      write_components(fields, world, event, mode_rules);
  });
}

void write_unclaimed_object(Writer& out, const Unclaimed& object) {
  out.scope(Key(object.key), [&](Writer& fields) {
    for (MemberWalk walk(object.place); walk.next();) {
      if (walk.key() != id_of(Key("version")))
        copy_entry(encoder_of(fields), {walk.key(), walk.name()}, walk.place());
    }
    fields.write("version", object.place.data_version);
  });
}

StoredObject::StoredObject(const Place& stored) : place(stored) {
  std::optional<std::uint8_t> stated_origin;
  for (MemberWalk walk(stored); walk.next();) {
    const Value value(walk.place());
    switch (walk.key().is_number ? 0 : walk.key().value) {
      case Xxh64::of("version"):
        value.read(place.data_version);
        break;
      case Xxh64::of("prefab"):
        value.read(prefab);
        break;
      case Xxh64::of("parent"):
        value.read(parent);
        break;
      case Xxh64::of("part_of"):
        value.read(part_of);
        break;
      case Xxh64::of("origin"):
        stated_origin = value.get(std::uint8_t{0});
        break;
      case Xxh64::of("socket"):
        has_socket = true;
        break;
      case Xxh64::of("lost_parts"):
        has_lost_parts = true;
        break;
      case Xxh64::of("components"):
      case Xxh64::of("unclaimed"):
        has_components = true;
        break;
      default:
        break;
    }
  }
  origin = stated_origin ? std::min(static_cast<Origin>(*stated_origin), Origin::moved)
                         : usual_origin(prefab);
}

Place find_stored_component(const StoredObject& object, KeyId key) {
  const Reader in(object.place);
  if (const Value value = in.scope("components").value(Key(key))) return place_of(value);
  return value_of_unclaimed(place_of(in.scope("unclaimed").value(Key(key))));
}

bool keep_unknown_components(const StoredObject& object, const Document& document,
                             Details& details) {
  const Reader in(object.place);
  for (const bool wrapped : {false, true}) {
    const Reader list = wrapped ? in.scope("unclaimed") : in.scope("components");
    for (MemberWalk walk(place_of(list)); walk.next();) {
      if (has_component(details, walk.key())) continue;
      const Place value = wrapped ? value_of_unclaimed(walk.place()) : walk.place();
      if (!details.unclaimed.push_back({walk.key(), document, value})) return false;
    }
  }
  return true;
}

}  // namespace hitchless::detail
