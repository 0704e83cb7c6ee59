// The section that lists a world's scenes, which docs/scenes.md describes.
#pragma once

#include <map>

#include "world/world_data.hpp"

namespace hitchless::detail {

/// Writes it, and carries every section that the open scenes do not write anew.
void write_world_index(Capture& capture, WorldData& world);

/// A save's world, before it replaces the live one.
struct WorldIndex {
  struct Entry {
    /// In `document`.
    std::string_view name;
    StoredScene stored;
  };

  static Result<WorldIndex> read(const Save& save);

  /// Empty if the save has no such scene.
  [[nodiscard]] StoredScene stored(std::string_view scene) const;
  void install(WorldData& world) const;

  Document document;
  std::vector<Entry> scenes;
  /// Indexes into `scenes`.
  std::map<std::string_view, std::size_t> by_name;
  /// Scenes of which the save lacks a section.
  std::vector<std::string_view> incomplete;
  /// Scenes with a section in a lost pack, and why it is lost.
  std::vector<std::pair<std::string_view, std::string>> lost;
};

}  // namespace hitchless::detail
