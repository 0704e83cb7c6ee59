// What a world holds for each scene, open or not.
#pragma once

#include <hitchless/io/detail/section_copy.hpp>
#include <hitchless/scene/world.hpp>

#include <map>

#include "save/stored_scene.hpp"
#include "world/object_data.hpp"

namespace hitchless::detail {

using Prefabs = IdMap<std::shared_ptr<Factory>>;

/// How and when a section was written.
struct SavedAt {
  SaveMode mode = SaveMode::normal;
  std::optional<std::chrono::microseconds> game_time;
  /// Only older sections hold it themselves: see `WorldData::written_at`.
  std::optional<Timestamp> wall_time;
  /// Whether it has the order of siblings.
  bool ordered = false;
  /// It is no state of the scene, and only lists objects that live elsewhere.
  bool as_authored = false;
};

struct UnclaimedObject {
  /// Empty once it is claimed.
  std::optional<Unclaimed> data;
  std::uint32_t captured_in = 0;
};

/// Objects that are to be attached to a parent once it, or the first of them, is restored.
class WaitingChildren {
 public:
  explicit WaitingChildren(Allocator* allocator) noexcept : last_(allocator), entries_(allocator) {}

  /// False if memory ran out.
  [[nodiscard]] bool add(std::uint64_t parent, Object child) noexcept {
    return parent == 0 || (entries_.push_back({child, last_.find(parent)}) &&
                           last_.set(parent, static_cast<std::uint32_t>(entries_.size() - 1)));
  }
  /// Removes them. Some may have gone, or have another parent by now.
  std::vector<Object> take(std::uint64_t parent) {
    std::vector<Object> children;
    for (auto at = last_.find(parent); at != no_index; at = entries_[at].earlier)
      children.push_back(entries_[at].child);
    last_.erase(parent);
    return children;
  }

 private:
  struct Entry {
    Object child;
    std::uint32_t earlier = no_index;
  };

  HashIndex last_;
  Vector<Entry> entries_;
};

/// What an open scene falls back on if it is closed without `leave`: its last save, or else its
/// stored section, corrected for the objects that have changed scenes since.
struct LastSave {
  explicit LastSave(Allocator* allocator) noexcept
      : copy(allocator), next(allocator), departed(allocator) {}

  /// Keeps the memory.
  void forget() noexcept {
    mode.reset();
    arrived.clear();
    departed.clear();
    has_moves = false;
  }

  /// The mode that `copy` was saved in. Empty while there is none.
  std::optional<SaveMode> mode;
  SectionCopy copy;
  /// Filled by a running capture, which may yet fail.
  SectionCopy next;
  /// Objects that have come since, as they were saved elsewhere.
  std::vector<Section> arrived;
  IdSet departed;
  /// Whether one of the world's `moves` is from or to this scene.
  bool has_moves = false;
};

/// How the last save found a scene that has a stored state and was never loaded.
struct UnloadedVisit {
  /// Of the first `member_count` members.
  std::uint64_t print = 0;
  std::size_t member_count = 0;
  /// An authored object was registered since.
  bool has_grown = false;
  bool is_played = false;
};

/// What exists only while a scene is open.
struct OpenScene {
  explicit OpenScene(Allocator* allocator) noexcept
      : members(allocator),
        watched(allocator),
        destroyed(allocator),
        gone_in_play(allocator),
        unclaimed(allocator),
        stand_ins(allocator),
        waiting_children(allocator),
        prefabs(allocator),
        last_save(allocator) {}

  Scene* handle = nullptr;
  SceneHost* host = nullptr;
  /// Slots in the order of registration, and `no_index` where one has gone.
  Vector<std::uint32_t> members;
  std::size_t object_count = 0;
  /// Objects with save hooks or filters on children, so that a save need not look at all to begin.
  /// Some may have gone or moved away, and one that has moved back may be there twice.
  Vector<Object> watched;
  std::size_t watched_limit = 0;
  IdSet destroyed;
  /// The destroyed objects that went since the load. Registering one of these makes
  /// it anew, whereas any other is taken for a latecomer that a load would have destroyed.
  IdSet gone_in_play;
  /// Whether `destroyed` has what the stored section says.
  bool destroyed_known = false;
  /// Memory ran out where no error could be returned, so no save of it would be true.
  bool broken = false;
  IdMap<UnclaimedObject> unclaimed;
  /// Their slots, by the ids that the world finds the real objects under.
  HashIndex stand_ins;
  WaitingChildren waiting_children;
  /// Where to start looking for a late child's place: slots by their parent's slot and their rank.
  /// Some may have changed since.
  std::map<std::pair<std::uint32_t, Rank>, std::uint32_t> passed_siblings;
  Prefabs prefabs;
  SavedAt saved_at;
  LastSave last_save;
  UnloadedVisit unloaded;
  /// A load has begun to replace its objects, and none has ended since.
  bool half_replaced = false;
  /// A load has taken it on, whatever came of that.
  bool load_was_tried = false;
  /// A load has made it ready, so its objects may no longer be as the level built them.
  bool was_played = false;
};

/// It lives as long as its world.
struct SceneData : OpenScene {
  enum class State : std::uint8_t { closed, waiting, loading, ready };

  SceneData(WorldData& owner, std::string_view scene_name, Allocator* allocator)
      : OpenScene(allocator),
        world(owner),
        name(scene_name),
        section_id(section_id_of(name)),
        thumbnail_id(thumbnail_id_of(name)) {}

  static Key section_id_of(const std::string& scene) { return Key::from("scene/" + scene); }
  static Key thumbnail_id_of(const std::string& scene) {
    return Key::from("scene-thumbnail/" + scene);
  }

  /// Whether its objects, rather than `stored`, are its state.
  [[nodiscard]] bool is_live() const noexcept {
    return state == State::ready || (state == State::waiting && !stored.section && !half_replaced);
  }

  /// Looks into the stored section if the scene has not been loaded.
  bool was_destroyed(std::uint64_t id);

  WorldData& world;
  std::string name;
  Key section_id;
  Key thumbnail_id;
  State state = State::closed;
  StoredScene stored;

  /// It is among the world's `to_load`.
  bool is_queued = false;
  /// Its index among the targets of the running load.
  std::uint32_t load_target = no_index;

  /// The running capture's list of scenes goes through them, so that it allocates nothing.
  SceneData* next_in_capture = nullptr;
  bool in_capture = false;
  /// `due` from when the capture has listed it as live until its section is `finished`.
  enum class Part : std::uint8_t { none, due, finished };
  Part part = Part::none;

  /// How far a running capture has got.
  struct Sweep {
    explicit Sweep(SectionWriter opened) noexcept : section(std::move(opened)) {}

    SectionCopy::Tap tap;
    SectionWriter section;
    std::size_t next = 0;
    std::size_t member_count = 0;
    std::size_t end = 0;
  };
  std::optional<Sweep> sweep;
};

}  // namespace hitchless::detail
