// The layout of a scene's section, which docs/scenes.md describes.
#pragma once

#include "world/world_data.hpp"

namespace hitchless::detail {

void write_saved_at(Writer& out, const WorldData& world, SaveMode mode);
SavedAt read_saved_at(const Reader& in);

void write_destroyed(Writer& out, const SceneData& scene);
Result<void> read_destroyed(const Reader& in, IdSet& destroyed);

/// An object's place among those that are sent to another scene.
enum class Journey : std::uint8_t { none, leads, follows };

/// Writes nothing if its rules leave it out.
void write_object(Writer& out, WorldData& world, std::uint32_t slot, SaveMode mode,
                  const SaveRules& mode_rules, Journey journey);
void write_unclaimed_object(Writer& out, const Unclaimed& object);

/// A stored object. Its views are valid while the document lives.
struct StoredObject {
  explicit StoredObject(const Place& stored);

  [[nodiscard]] std::string_view socket() const {
    return has_socket ? Reader(place).get("socket", "") : std::string_view();
  }
  [[nodiscard]] std::vector<std::uint64_t> lost_parts() const {
    if (!has_lost_parts) return {};
    return Reader(place).get("lost_parts", std::vector<std::uint64_t>());
  }

  /// With the object's own data version, and no read options.
  Place place;
  std::uint64_t prefab = 0;
  std::uint64_t parent = 0;
  std::uint64_t part_of = 0;
  Origin origin = Origin::authored;
  bool has_socket = false;
  bool has_lost_parts = false;
  bool has_components = false;
};

/// What a component has stored in the object, with its own data version.
Place find_stored_component(const StoredObject& object, KeyId key);
/// Adds the stored components that `details` has no component for. False if memory ran out.
[[nodiscard]] bool keep_unknown_components(const StoredObject& object, const Document& document,
                                           Details& details);

}  // namespace hitchless::detail
