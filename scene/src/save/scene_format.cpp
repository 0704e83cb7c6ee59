#include "save/scene_format.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/write/entry_header.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

using std::chrono::microseconds;

struct IdSetDefinition {
  static constexpr Type type{
      .kind = Kind::array, .element = type_of<std::uint64_t>(), .collection = Collection::set};
};

void write_lost_parts(Writer& out, const Details& details) {
  const auto lost = details.lost_parts.ids();
  if (lost.size() > details.lost_later)
    write_ids(out, "lost_parts", lost.first(lost.size() - details.lost_later));
}

void write_relations(Writer& out, WorldData& world, const Details& details, Journey journey) {
  if (details.part_of != 0) out.write("part_of", details.part_of);
  if (!details.socket.empty() && journey != Journey::leads)
    out.write("socket", text_of(details.socket));
  write_lost_parts(out, details);
  if (details.removed.empty()) return;
  out.scope("removed", [&](Writer& list) {
    for (const RemovedComponent& removed : details.removed) {
      if (removed.is_saved) list.write(world.catalog.named(removed.key), true);
    }
  });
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
      if (component.self == nullptr || component.awaits_restore ||
          !Rules::passes(rules.components, key))
        continue;
      component.operations->write(list, with_names ? world.catalog.named(key) : Key(key),
                                  component.self, event);
    }
  };
  // An object that has lost its last must be saved like one that never had any.
  const auto is_there = [](const Component& component) { return component.self != nullptr; };
  if (std::any_of(details->components.begin(), details->components.end(), is_there))
    out.scope("components", write_all);
  if (!is_registered() || !world.objects[slot].has_extras || details->unclaimed.empty()) return;
  out.scope("unclaimed", [&](Writer& list) {
    for (const Unclaimed& kept : details->unclaimed) {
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

void write_awaiting(Writer& out, const ObjectData& object) {
  if (const Details* details = object.details.get(); details != nullptr && details->record)
    write_stored_object(out, details->record->key, details->record->place, {}, details);
}

}  // namespace

SavedAt saved_now(const WorldData& world, SaveMode mode) {
  return {mode, world.game_time, std::nullopt, true};
}

void write_saved_at(Writer& out, const SavedAt& saved) {
  out.write("mode", static_cast<std::uint32_t>(saved.mode));
  if (saved.game_time) out.write("game_time", static_cast<std::int64_t>(saved.game_time->count()));
  if (saved.wall_time)
    out.write("wall_time", static_cast<std::int64_t>(saved.wall_time->time_since_epoch().count()));
  if (saved.as_authored) out.write("as_authored", true);
  if (saved.ordered) out.write("ordered", true);
}

SavedAt read_saved_at(const Reader& in) {
  SavedAt saved{static_cast<SaveMode>(in.get("mode", std::uint32_t{0})), {}, {}, false};
  std::int64_t time = 0;
  if (in.read("game_time", time)) saved.game_time = microseconds(time);
  if (in.read("wall_time", time)) saved.wall_time = Timestamp(microseconds(time));
  saved.ordered = in.get("ordered", false);
  saved.as_authored = in.get("as_authored", false);
  return saved;
}

void write_ids(Writer& out, const Key& key, std::span<const std::uint64_t> ids) {
  Encoder& encoder = encoder_of(out);
  EntryHeader<Backend::Cursor, IdSetDefinition>::put_alone(encoder, key);
  put_value<Backend::Cursor>(encoder, ids);
}

void write_destroyed(Writer& out, const IdSet& destroyed) {
  write_ids(out, "destroyed", destroyed.ids());
}

// It stops at the first that is no number, since those could be empty and any number of them.
bool read_ids(const Value& list, IdSet& ids) {
  for (const Value element : list.elements()) {
    std::uint64_t id = 0;
    if (!element.read(id)) break;
    if (!ids.insert(id)) return false;
  }
  return true;
}

Result<void> read_destroyed(const Reader& in, IdSet& destroyed) {
  if (!read_ids(in.value("destroyed"), destroyed)) return out_of_memory();
  return {};
}

void write_object(Writer& out, WorldData& world, std::uint32_t slot, SaveMode mode,
                  const SaveRules& mode_rules, Journey journey) {
  ObjectData& object = world.objects[slot];
  const SaveRules& rules = object.has_extras ? world.rules.of(slot, mode, mode_rules) : mode_rules;
  if (!rules.saved) return;
  if (object.stand_in || object.awaits_restore) [[unlikely]] {
    write_awaiting(out, object);
    return;
  }
  object.in_play = true;
  const SaveEvent event{world.object_at(slot), mode};
  out.scope(Key::number(object.id), [&](Writer& fields) {
    write_lineage(fields, object, journey);
    const bool has_details = static_cast<bool>(object.details);
    if (has_details && object.has_extras) write_relations(fields, world, *object.details, journey);

    // From here on the game runs, and `object` may go.
    const Operations& operations = *object.operations;
    const void* const self = object.self;
    if (operations.write_traits != nullptr) write_traits_of(fields, world, slot, rules, journey);
    operations.write(fields, state_key, self, event);
    if (has_details && WorldData::of(event.owner) != nullptr)
      write_components(fields, world, event, mode_rules);
  });
}

void write_stored_object(Writer& out, KeyId id, const Place& stored, std::optional<Origin> origin,
                         const Details* live) {
  const auto is_replaced = [&](const Key& key) {
    return key == "version" || (origin && key == "origin") ||
           (live != nullptr && key == "lost_parts");
  };
  out.scope(Key(id), [&](Writer& fields) {
    for (MemberWalk walk(stored); walk.next();) {
      if (!is_replaced(Key(walk.key())))
        copy_entry(encoder_of(fields), {walk.key(), walk.name()}, walk.place());
    }
    fields.write("version", stored.data_version);
    if (origin) fields.write("origin", static_cast<std::uint8_t>(*origin));
    if (live != nullptr) write_lost_parts(fields, *live);
  });
}

void write_unsaved_object(Writer& out, std::uint64_t id, std::uint64_t prefab, Origin origin) {
  out.scope(Key::number(id), [&](Writer& fields) { write_origin(fields, prefab, origin); });
}

void ObjectRecord::read_entries() {
  std::optional<std::uint8_t> stated_origin;
  for (MemberWalk walk(place()); walk.next();) {
    if (walk.key() == id_of(state_key)) {
      state_type_ = walk.place().type;
      state_at_ = walk.place().at;
      continue;
    }
    const Value value(walk.place());
    switch (walk.key().is_number ? 0 : walk.key().value) {
      case Xxh64::of("version"):
        value.read(data_version_);
        break;
      case Xxh64::of("prefab"):
        value.read(prefab);
        break;
      case Xxh64::of("parent"):
        value.read(parent);
        break;
      case Xxh64::of("order"):
        // With room to count on from there.
        order = std::min<std::uint64_t>(value.get(order), UINT64_MAX / 2);
        break;
      case Xxh64::of("removed"):
        has_removed = true;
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

bool ObjectRecord::read_lost_parts(IdSet& lost) const {
  return !has_lost_parts || read_ids(Reader(place()).value("lost_parts"), lost);
}

Place scope_in(const Place& owner, const Key& key) noexcept {
  const Place member = find_member(owner, id_of(key)).place;
  return member.kind() == Kind::scope ? member : Place();
}

Place value_of_unclaimed(const Place& entry) {
  const Reader in = Value(entry).scope();
  Place value = place_of(in.value("value"));
  value.data_version = in.get("version", entry.data_version);
  return value;
}

Place find_stored_component(const ObjectRecord& object, KeyId key) {
  const Reader in(object.place());
  if (const Value value = in.scope("components").value(Key(key))) return place_of(value);
  return value_of_unclaimed(place_of(in.scope("unclaimed").value(Key(key))));
}

}  // namespace hitchless::detail
