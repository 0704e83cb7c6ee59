#include "explore/own_keys.hpp"

#include <hitchless/core/detail/base/xxh64.hpp>

#include <algorithm>
#include <array>

namespace hitchless::detail {
namespace {

struct OwnKey {
  // NOLINTNEXTLINE(*-explicit-constructor)
  constexpr OwnKey(const char* text) noexcept : name(text), hash(Xxh64::of(name)) {}

  std::string_view name;
  std::uint64_t hash;
};

constexpr auto own_keys = std::to_array<OwnKey>(
    {// Metadata and lineage
     "parent", "sequence", "kind", "time", "play_time", "title", "game_version", "scene_name",
     "playthrough", "data_version", "lineage", "thumbnail_size", "game_data_size", "run", "depth",
     "ancestors", "left", "seen", "passed", "replaces", "max_depth", "max_elements", "codec",
     // The index of scenes, and a scene
     "scene-index", "game_time", "ids_used", "departures", "emigrants", "names", "scenes", "name",
     "has_state", "arrivals", "mode", "wall_time", "as_authored", "ordered", "destroyed", "image",
     "scene-times", "now",
     // An object
     "id", "prefab", "origin", "socket", "order", "part_of", "lost_parts", "active",
     "local_transform", "world_transform", "state", "components", "removed", "unclaimed", "version",
     "value",
     // An EnTT registry
     "entities", "same_entities", "values", "released", "holes"});

}  // namespace

std::string_view name_of_own_key(std::uint64_t hash) noexcept {
  const auto has_it = [&](const OwnKey& key) { return key.hash == hash; };
  const auto found = std::find_if(own_keys.begin(), own_keys.end(), has_it);  // NOLINT(*-auto)
  return found != own_keys.end() ? found->name : std::string_view();
}

}  // namespace hitchless::detail
