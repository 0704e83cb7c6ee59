#include "load/world_index.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

#include "save/scene_format.hpp"

namespace hitchless::detail {
namespace {

void carry_stored(Capture& capture, SceneData& scene) {
  // Once an incremental save has it, what an ordinary one decoded should not stay in memory either.
  if (scene.stored.save && place_of(*data_of(*scene.stored.section))) scene.stored.save.reset();
  if (scene.stored.section && !scene.is_live()) capture.carry(*scene.stored.section);
  if (scene.stored.thumbnail) capture.carry(*scene.stored.thumbnail);
  for (const Section& arrival : scene.stored.arrivals) capture.carry(arrival);
  if (scene.stored.failure) capture.fail(*scene.stored.failure);
}

void write_entry(Writer& out, const SceneData& scene) {
  out.write("name", scene.name);
  if (scene.is_live() || scene.stored.section || scene.stored.is_missing)
    out.write("has_state", true);
  out.scope("arrivals", [&](Writer& list) {
    std::uint64_t count = 0;
    for (const Section& arrival : scene.stored.arrivals)
      list.write(Key::number(count++), arrival.id().value());
  });
}

std::optional<Section> section_in(const Save& save, const Key& id) {
  const Section* section = save.find_section(id);
  return section != nullptr ? std::optional(*section) : std::nullopt;
}

/// Why the first of the scene's sections that is among the `lost` is so.
std::optional<Error> find_loss(const StoredScene& stored, const IdSet& lost) {
  const auto is_lost = [&](const Section& section) { return lost.contains(section.id().value()); };
  const auto arrival = std::find_if(stored.arrivals.begin(), stored.arrivals.end(), is_lost);
  const bool is_own = stored.section && is_lost(*stored.section);
  if (!is_own && arrival == stored.arrivals.end()) return std::nullopt;
  const Result<Document> document = (is_own ? *stored.section : *arrival).decode();
  return document ? std::nullopt : std::optional(document.error());
}

/// False if the save lacks a section that the entry lists. Each arrival is `taken` once, however
/// often a file lists it, or it could be decoded without end.
Result<bool> find_sections(const Save& save, const Reader& in, WorldIndex::Entry& entry,
                           const SceneData* known, IdSet& taken) {
  StoredScene& stored = entry.stored;
  // Making an id may allocate.
  const std::string name(known != nullptr ? std::string_view() : entry.name);
  stored.section =
      section_in(save, known != nullptr ? known->section_id : SceneData::section_id_of(name));
  if (stored.section && !data_of(save)->is_manifest) stored.save = save;
  stored.thumbnail =
      section_in(save, known != nullptr ? known->thumbnail_id : SceneData::thumbnail_id_of(name));
  stored.is_missing = !stored.section && in.get("has_state", false);
  bool is_whole = !stored.is_missing;
  for (MemberWalk arrival(scope_in(place_of(in), "arrivals")); arrival.next();) {
    const auto id = Value(arrival.place()).get(std::uint64_t{0});
    if (id == 0 || taken.contains(id)) continue;
    if (!taken.insert(id)) return out_of_memory();
    const std::optional<Section> section = section_in(save, Key::from_hash(id));
    if (section) stored.arrivals.push_back(*section);
    is_whole = is_whole && section;
  }
  // What seems to be missing may be in a pack that is yet to arrive.
  if (!is_whole) HITCHLESS_TRY(data_of(save)->check_sections_are_known());
  return is_whole;
}

// Since `now` always changes, an incremental save keeps this section in its manifest.
void write_times(Writer& out, WorldData& world, Timestamp now) {
  const auto ticks = [](Timestamp time) -> std::int64_t { return time.time_since_epoch().count(); };
  out.write("now", ticks(now));
  out.scope("scenes", [&](Writer& list) {
    const auto write_stored = [&](const Key& id) {
      if (const Timestamp* time = world.written_at.find(id.value())) list.write(id, ticks(*time));
    };
    for (const auto& scene : world.scenes) {
      if (scene->is_live()) {
        list.write(scene->section_id, ticks(now));
      } else if (scene->stored.section) {
        write_stored(scene->section_id);
      }
      for (const Section& arrival : scene->stored.arrivals) write_stored(arrival.id());
    }
  });
}

/// A world loads without them.
std::optional<Document> times_of(const Save& save) {
  const std::optional<Section>& apart = data_of(save)->times;
  const Result<Document> times = apart ? apart->decode() : save.section_document(times_section);
  return times ? std::optional(*times) : std::nullopt;
}

std::optional<Timestamp> time_in(const Value& value) {
  std::int64_t ticks = 0;
  if (!value.read(ticks)) return std::nullopt;
  return Timestamp(std::chrono::microseconds(ticks));
}

// Names only serve reports, so one that finds no room is no failure.
void learn_names(Catalog& catalog, const Place& names) {
  for (MemberWalk name(names); name.next();) {
    if (catalog.names.find(name.key().value) == nullptr)
      static_cast<void>(catalog.remember(Key::from(Value(name.place()).get(std::string_view()))));
  }
}

}  // namespace

std::optional<Timestamp> time_of_section(const Save& save, const Key& id) {
  const std::optional<Document> times = times_of(save);
  return times ? time_in(times->root().scope("scenes").value(id)) : std::nullopt;
}

void write_world_index(Capture& capture, WorldData& world, Timestamp now) {
  capture.section(contents_section, 0, [&](Writer& out) {
    out.write("game_time", static_cast<std::int64_t>(world.game_time.count()));
    out.write("ids_used", world.ids_used);
    out.write("departures", world.departures);
    if (world.knows_all_emigrants) write_ids(out, "emigrants", world.emigrants.ids());
    out.scope("names", [&](Writer& list) {
      for (const Key& key : world.catalog.names.values()) list.write(key, key.name());
    });
    out.scope("scenes", [&](Writer& list) {
      std::uint64_t count = 0;
      for (const auto& named : world.scenes.by_name()) {
        const SceneData* scene = named.second;
        if (!scene->is_live() && scene->stored.empty()) continue;
        list.scope(Key::number(count++), [&](Writer& entry) { write_entry(entry, *scene); });
      }
    });
  });
  capture.section(times_section, 0, [&](Writer& out) { write_times(out, world, now); });
  for (const auto& scene : world.scenes) carry_stored(capture, *scene);
}

Result<WorldIndex> WorldIndex::read(const Save& save, const SceneList& known,
                                    std::vector<Entry> room) {
  const Result<Document> document = save.section_document(contents_section);
  if (!document) return document.error().within({"the save's list of scenes"});
  WorldIndex index{*document, times_of(save), std::move(room), {}, {}};
  IdSet lost(nullptr);
  for (const Section& section : save.lost_sections()) {
    if (!lost.insert(section.id().value())) return out_of_memory();
  }
  IdSet taken(nullptr);
  for (MemberWalk walk(scope_in(place_of(index.document.root()), "scenes")); walk.next();) {
    const Reader in = Value(walk.place()).scope();
    Entry entry{in.get("name", ""), {}, index.scenes.size()};
    const Result<bool> is_whole = find_sections(save, in, entry, known.find(entry.name), taken);
    HITCHLESS_TRY(is_whole);
    if (!*is_whole) index.incomplete.push_back(entry.name);
    if (!entry.stored.empty()) index.scenes.push_back(std::move(entry));
  }
  // Of two with one name, the first counts.
  std::vector<Entry>& all = index.scenes;
  std::sort(all.begin(), all.end(), [](const Entry& a, const Entry& b) {
    return a.name != b.name ? a.name.compare(b.name) < 0 : a.ordinal < b.ordinal;
  });
  const auto is_same = [](const Entry& a, const Entry& b) { return a.name == b.name; };
  all.erase(std::unique(all.begin(), all.end(), is_same), all.end());
  for (const Entry& entry : all) {
    if (const std::optional<Error> loss = find_loss(entry.stored, lost))
      index.lost.emplace_back(entry.name, loss->message());
  }
  return index;
}

StoredScene WorldIndex::stored(std::string_view scene) const {
  const auto found = std::partition_point(scenes.begin(), scenes.end(), [&](const Entry& entry) {
    return entry.name.compare(scene) < 0;
  });
  return found != scenes.end() && found->name == scene ? found->stored : StoredScene();
}

void WorldIndex::install(WorldData& world) const {
  const Reader in = document.root();
  world.game_time = std::chrono::microseconds(in.get("game_time", std::int64_t{0}));
  world.ids_used = std::max(world.ids_used, in.get("ids_used", std::uint64_t{0}));
  world.departures = std::max(world.departures, in.get("departures", std::uint64_t{0}));
  learn_names(world.catalog, scope_in(place_of(in), "names"));
  world.written_at.clear();
  for (MemberWalk walk(times ? scope_in(place_of(times->root()), "scenes") : Place());
       walk.next();) {
    const std::optional<Timestamp> time = time_in(Value(walk.place()));
    if (time && walk.key().value != 0) world.note_written(Key(walk.key()), *time);
  }
  for (const auto& scene : world.scenes) {
    scene->stored = {};
    scene->last_save.forget();
    scene->destroyed_known = false;
  }
  world.moves.clear();
  // Without the list, resetting a scene only takes longer.
  const Value emigrants = in.value("emigrants");
  world.knows_all_emigrants = emigrants && read_ids(emigrants, world.emigrants);
  for (const Entry& entry : scenes) world.scenes.named(entry.name).stored = entry.stored;
}

void WorldIndex::rewind_counters(WorldData& world, std::uint64_t least_ids_used) const {
  const Reader in = document.root();
  world.ids_used = std::max(least_ids_used, in.get("ids_used", world.ids_used));
  world.departures = in.get("departures", world.departures);
  if (!world.knows_all_emigrants) return;
  world.emigrants.clear();
  world.knows_all_emigrants = read_ids(in.value("emigrants"), world.emigrants);
}

void WorldIndex::rewind_names(WorldData& world) const {
  const Place names = scope_in(place_of(document.root()), "names");
  if (world.catalog.names.size() == size_of(names)) return;
  world.catalog.names.clear();
  learn_names(world.catalog, names);
}

}  // namespace hitchless::detail
