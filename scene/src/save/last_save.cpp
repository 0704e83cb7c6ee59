#include "save/last_save.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <map>

#include "save/scene_format.hpp"

namespace hitchless::detail {
namespace {

/// The scene's own section as it was last saved, if it ever was.
Result<std::optional<Section>> last_section(const SceneData& scene) {
  if (!scene.last_save.mode) return scene.stored.section;
  const Result<Section> section = scene.last_save.copy.to_section();
  HITCHLESS_TRY(section);
  return std::optional(*section);
}

/// The same and then what has arrived since, so that later ones replace earlier ones.
Result<std::vector<Document>> decode_last_save(const SceneData& scene) {
  const Result<std::optional<Section>> own = last_section(scene);
  HITCHLESS_TRY(own);
  std::vector<Section> sections = scene.last_save.arrived;
  if (*own) sections.insert(sections.begin(), **own);
  std::vector<Document> documents;
  for (const Section& section : sections) {
    Result<Document> document = section.decode();
    HITCHLESS_TRY(document);
    documents.push_back(std::move(*document));
  }
  return documents;
}

struct MovedRecord {
  Move move;
  /// Nothing if the object was never saved.
  Place place;
};

void write_moved(Writer& out, const MovedRecord& record) {
  const Move& move = record.move;
  if (record.place.type != nullptr) {
    const ObjectRecord stored(record.place);
    const Origin origin = stored.origin == Origin::authored ? Origin::moved : stored.origin;
    write_stored_object(out, {move.id, true}, stored.place(), origin);
  } else if (move.prefab != 0) {
    write_unsaved_object(out, move.id, move.prefab, Origin::moved);
  }
}

/// The moves all start in `from`.
Result<void> hand_over(SceneData& from, IdMap<MovedRecord>& records) {
  WorldData& world = from.world;
  const Result<std::vector<Document>> documents = decode_last_save(from);
  HITCHLESS_TRY(documents);
  SavedAt saved_at;
  for (const Document& document : *documents) {
    if (&document == &documents->front()) saved_at = read_saved_at(document.root());
    for (MemberWalk walk(place_of(document.root())); walk.next();) {
      MovedRecord* record = is_stored_object(walk) ? records.find(walk.key().value) : nullptr;
      if (record != nullptr) record->place = walk.place();
    }
  }
  std::map<std::string_view, std::vector<const MovedRecord*>> by_destination;
  for (const MovedRecord& record : records.values())
    by_destination[record.move.to->name].push_back(&record);
  for (const auto& group : by_destination) {
    const Key id = new_arrival_id(world);
    const Result<Section> section = capture_in_memory(world, id, [&](Capture& capture) {
      capture.section(id, [&](Writer& out) {
        write_saved_at(out, saved_at);
        for (const MovedRecord* record : group.second) write_moved(out, *record);
      });
    });
    HITCHLESS_TRY(section);
    if (const Timestamp* time = world.written_at.find(from.section_id.value()))
      world.note_written(id, *time);
    group.second.front()->move.to->last_save.arrived.push_back(*section);
  }
  return {};
}

/// A copy of the section, or a new one, in which the objects that have left the scene are gone.
Result<Section> without_departed(const SceneData& scene, const std::optional<Section>& section) {
  std::optional<Document> document;
  if (section) {
    Result<Document> decoded = section->decode();
    HITCHLESS_TRY(decoded);
    document = std::move(*decoded);
  }
  const Reader in = document ? document->root() : Reader();
  const IdSet& departed = scene.last_save.departed;
  IdSet destroyed(scene.world.options.allocator);
  HITCHLESS_TRY(read_destroyed(in, destroyed));
  for (const std::uint64_t id : departed.ids()) {
    if (scene.destroyed.contains(id) && !destroyed.insert(id)) return out_of_memory();
  }
  const Key id = section ? section->id() : scene.section_id;
  return capture_in_memory(scene.world, id, [&](Capture& capture) {
    capture.section(id, [&](Writer& out) {
      write_saved_at(out, section ? read_saved_at(in) : authored_state);
      if (id == scene.section_id) write_destroyed(out, destroyed);
      for (MemberWalk walk(place_of(in)); walk.next();) {
        if (is_stored_object(walk) && !departed.contains(walk.key().value))
          write_stored_object(out, walk.key(), ObjectRecord(walk.place()).place());
      }
    });
  });
}

Result<void> store_last_save(SceneData& scene) {
  HITCHLESS_TRY(hand_over_moved(scene, false));
  LastSave& last = scene.last_save;
  Result<std::optional<Section>> own = last_section(scene);
  HITCHLESS_TRY(own);
  if (!last.departed.ids().empty()) {
    const Result<Section> rest = without_departed(scene, *own);
    HITCHLESS_TRY(rest);
    *own = *rest;
    for (Section& arrival : last.arrived) {
      const Result<Section> stayed = without_departed(scene, arrival);
      HITCHLESS_TRY(stayed);
      arrival = *stayed;
    }
  }
  StoredScene& stored = scene.stored;
  stored.arrivals.insert(stored.arrivals.begin(), last.arrived.begin(), last.arrived.end());
  if (last.mode || !last.departed.ids().empty()) stored.replace(*own);
  return {};
}

}  // namespace

Key new_arrival_id(WorldData& world) {
  return Key::from("scene-arrival/" + std::to_string(++world.departures));
}

void note_move(WorldData& world, std::uint32_t slot, SceneData* to) {
  const ObjectData& object = world.objects[slot];
  SceneData& from = *object.scene;
  if (!from.last_save.departed.insert(object.id)) from.broken = true;
  if (object.origin != Origin::spawned && !world.emigrants.insert(object.id))
    world.knows_all_emigrants = false;
  // A traveller that never moved needs no entry, and most do not.
  if (to == nullptr && !from.last_save.has_moves) return;
  const bool is_authored = object.origin != Origin::spawned && object.part_of() == 0;
  world.moves.push_back({object.id, &from, to, is_authored ? object.prefab : 0});
  from.last_save.has_moves = true;
  if (to == nullptr) return;
  to->last_save.has_moves = true;
  to->last_save.departed.erase(object.id);
}

Result<void> hand_over_moved(SceneData& closing, bool is_leaving) {
  if (!closing.last_save.has_moves) return {};
  WorldData& world = closing.world;
  // An object's journeys, joined into one. After it is sent, its record is in that arrival.
  IdMap<Move> journeys(world.options.allocator);
  for (const Move& move : world.moves) {
    Move* earlier = journeys.find(move.id);
    if (earlier != nullptr && earlier->to != nullptr) {
      earlier->to = move.to;
    } else if (!journeys.set(move.id, move)) {
      return out_of_memory();
    }
  }
  std::map<std::string_view, IdMap<MovedRecord>> by_start;
  for (const Move& journey : journeys.values()) {
    if (journey.to == nullptr || journey.to == journey.from) continue;
    if (is_leaving && journey.to == &closing) continue;
    auto& records = by_start.try_emplace(journey.from->name, world.options.allocator).first->second;
    if (!records.set(journey.id, {journey, {}})) return out_of_memory();
  }
  for (auto& [name, records] : by_start)
    HITCHLESS_TRY(hand_over(*world.scenes.find(name), records));
  for (const Move& move : world.moves) {
    move.from->last_save.has_moves = false;
    if (move.to != nullptr) move.to->last_save.has_moves = false;
  }
  world.moves.clear();
  return {};
}

void fall_back_on_last_save(SceneData& scene) noexcept {
  const Result<void> kept = without_exceptions([&] { return store_last_save(scene); });
  if (!kept) scene.stored.failure = kept.error().within({"closing scene '", scene.name, "'"});
}

}  // namespace hitchless::detail
