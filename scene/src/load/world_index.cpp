#include "load/world_index.hpp"

#include <algorithm>

namespace hitchless::detail {
namespace {

constexpr Key world_section = "scene-index";

void carry_stored(Capture& capture, const SceneData& scene) {
  if (scene.stored.section && !scene.is_live()) capture.carry(*scene.stored.section);
  if (scene.stored.thumbnail) capture.carry(*scene.stored.thumbnail);
  for (const Arrival& arrival : scene.stored.arrivals) {
    if (!arrival.delivered || !scene.is_live()) capture.carry(arrival.section);
  }
}

void write_entry(Writer& out, const SceneData& scene) {
  out.write("name", scene.name);
  out.scope("arrivals", [&](Writer& list) {
    std::uint64_t count = 0;
    for (const Arrival& arrival : scene.stored.arrivals) {
      if (!arrival.delivered || !scene.is_live())
        list.write(Key::number(count++), arrival.section.id().value());
    }
  });
}

std::optional<Section> section_in(const Save& save, const Key& id) {
  const Section* section = save.find_section(id);
  return section != nullptr ? std::optional(*section) : std::nullopt;
}

}  // namespace

void write_world_index(Capture& capture, WorldData& world) {
  capture.section(world_section, 0, [&](Writer& out) {
    out.write("game_time", static_cast<std::int64_t>(world.game_time.count()));
    out.write("ids_used", world.ids_used);
    out.write("departures", world.departures);
    out.scope("names", [&](Writer& list) {
      for (const Key& key : world.catalog.names.values()) list.write(key, key.name());
    });
    out.scope("scenes", [&](Writer& list) {
      std::uint64_t count = 0;
      for (const auto& scene : world.scenes) {
        if (!scene->is_live() && scene->stored.empty()) continue;
        list.scope(Key::number(count++), [&](Writer& entry) { write_entry(entry, *scene); });
      }
    });
  });
  for (const auto& scene : world.scenes) carry_stored(capture, *scene);
}

Result<WorldIndex> WorldIndex::read(const Save& save) {
  const Result<Document> document = save.section_document(world_section);
  if (!document) return document.error().within({"the save's list of scenes"});
  WorldIndex index{*document, {}};
  for (const Member& member : index.document.root().scope("scenes")) {
    const Reader in = member.value.scope();
    Entry entry{std::string(in.get("name", "")), {}};
    entry.stored.section = section_in(save, SceneData::section_id_of(entry.name));
    if (entry.stored.section) entry.stored.save = save;
    entry.stored.thumbnail = section_in(save, SceneData::thumbnail_id_of(entry.name));
    for (const Member& arrival : in.scope("arrivals")) {
      const Key id = Key::from_hash(arrival.value.get(std::uint64_t{0}));
      if (const auto section = section_in(save, id)) entry.stored.arrivals.push_back({*section});
    }
    if (!entry.stored.empty()) index.scenes.push_back(std::move(entry));
  }
  return index;
}

StoredScene WorldIndex::stored(std::string_view scene) const {
  const auto found = std::find_if(scenes.rbegin(), scenes.rend(),
                                  [&](const Entry& entry) { return entry.name == scene; });
  return found != scenes.rend() ? found->stored : StoredScene();
}

void WorldIndex::install(WorldData& world) const {
  const Reader in = document.root();
  world.game_time = std::chrono::microseconds(in.get("game_time", std::int64_t{0}));
  world.ids_used = std::max(world.ids_used, in.get("ids_used", std::uint64_t{0}));
  world.departures = std::max(world.departures, in.get("departures", std::uint64_t{0}));
  // Names only serve reports, so one that finds no room is no failure.
  for (const Member& name : in.scope("names"))
    static_cast<void>(world.catalog.remember(Key::from(name.value.get(std::string_view()))));
  for (const auto& scene : world.scenes) {
    scene->stored = {};
    scene->destroyed_known = false;
  }
  for (const Entry& entry : scenes) world.scenes.named(entry.name).stored = entry.stored;
}

}  // namespace hitchless::detail
