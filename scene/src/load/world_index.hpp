// The section that lists a world's scenes, which docs/scenes.md describes.
#pragma once

#include "world/world_data.hpp"

namespace hitchless::detail {

/// Writes it and the times of the sections, and carries every section that the open scenes do not
/// write anew.
void write_world_index(Capture& capture, WorldData& world, Timestamp now);

std::optional<Timestamp> time_of_section(const Save& save, const Key& id);

/// A save's world, before it replaces the live one.
struct WorldIndex {
  struct Entry {
    /// In `document`.
    std::string_view name;
    StoredScene stored;
    /// Its place in the save's list.
    std::size_t ordinal = 0;
  };

  /// `room` is an empty list, for its memory.
  static Result<WorldIndex> read(const Save& save, const SceneList& known, std::vector<Entry> room);

  /// Empty if the save has no such scene.
  [[nodiscard]] StoredScene stored(std::string_view scene) const;
  /// The world's counters only go up, and it remembers the emigrants and names that it knew.
  void install(WorldData& world) const;
  /// After that, these take it back to just what the save has, but for `least_ids_used`.
  void rewind_counters(WorldData& world, std::uint64_t least_ids_used) const;
  void rewind_names(WorldData& world) const;

  Document document;
  std::optional<Document> times;
  /// Sorted by name.
  std::vector<Entry> scenes;
  /// Scenes of which the save lacks a section.
  std::vector<std::string_view> incomplete;
  /// Scenes with a section in a lost pack, and why it is lost.
  std::vector<std::pair<std::string_view, std::string>> lost;
};

}  // namespace hitchless::detail
