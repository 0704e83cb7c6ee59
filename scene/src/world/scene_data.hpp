// What a world holds for each scene, open or not.
#pragma once

#include <hitchless/scene/world.hpp>

#include "world/object_data.hpp"

namespace hitchless::detail {

using Prefabs = IdMap<std::shared_ptr<Factory>>;

/// Objects on their way to a scene.
struct Arrival {
  Section section;
  /// They are among the open scene's objects.
  bool delivered = false;
};

/// The state of a scene that is not in its objects.
struct StoredScene {
  std::optional<Section> section;
  /// The save that `section` is from, which may have decoded it already.
  std::optional<Save> save;
  std::optional<Section> thumbnail;
  std::vector<Arrival> arrivals;

  [[nodiscard]] bool empty() const noexcept { return !section && !thumbnail && arrivals.empty(); }
  /// Needs a `section`.
  Result<Document> decode() const {
    return save ? save->section_document(section->id()) : section->decode();
  }
};

/// How and when a section was written.
struct SavedAt {
  SaveMode mode = SaveMode::normal;
  std::optional<std::chrono::microseconds> game_time;
  std::optional<Timestamp> wall_time;
};

struct UnclaimedObject {
  /// Empty once it is claimed.
  std::optional<Unclaimed> data;
  std::uint32_t captured_in = 0;
};

/// What exists only while a scene is open.
struct OpenScene {
  explicit OpenScene(Allocator* allocator) noexcept
      : members(allocator),
        destroyed(allocator),
        unclaimed(allocator),
        stand_ins(allocator),
        orphans(allocator),
        prefabs(allocator) {}

  Scene* handle = nullptr;
  SceneHost* host = nullptr;
  /// Slots in the order of registration, and `no_index` where one has gone.
  Vector<std::uint32_t> members;
  std::size_t object_count = 0;
  IdSet destroyed;
  /// Whether `destroyed` has what the stored section says.
  bool destroyed_known = false;
  /// Memory ran out where no error could be returned, so no save of it would be true.
  bool broken = false;
  IdMap<UnclaimedObject> unclaimed;
  /// Their slots, by the ids that the world finds the real objects under.
  HashIndex stand_ins;
  /// Loaded objects whose parents were not there.
  Vector<Object> orphans;
  Prefabs prefabs;
  SavedAt saved_at;
};

/// It lives as long as its world.
struct SceneData : OpenScene {
  enum class State : std::uint8_t { closed, waiting, loading, ready };

  SceneData(WorldData& owner, std::string_view scene_name, Allocator* allocator)
      : OpenScene(allocator), world(owner), name(scene_name), section_id(section_id_of(name)) {}

  static Key section_id_of(const std::string& scene) { return Key::from("scene/" + scene); }
  static Key thumbnail_id_of(const std::string& scene) {
    return Key::from("scene-thumbnail/" + scene);
  }

  /// Whether its objects, rather than `stored`, are its state.
  [[nodiscard]] bool is_live() const noexcept {
    return state == State::ready || (state == State::waiting && !stored.section);
  }

  /// Looks into the stored section if the scene has not been loaded.
  bool was_destroyed(std::uint64_t id);

  WorldData& world;
  std::string name;
  Key section_id;
  State state = State::closed;
  std::uint64_t times_closed = 0;
  StoredScene stored;

  /// How far a running capture has got.
  struct Sweep {
    SectionWriter section;
    std::size_t next = 0;
    std::size_t member_count = 0;
    std::size_t end = 0;
  };
  std::optional<Sweep> sweep;
};

}  // namespace hitchless::detail
