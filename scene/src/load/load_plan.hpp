// What a load is going to do, worked out before it changes anything.
#pragma once

#include "save/scene_format.hpp"

namespace hitchless::detail {

/// An open scene that is being loaded.
struct LoadTarget {
  SceneData* scene = nullptr;
  std::uint64_t times_closed = 0;
  /// False if it only receives what was sent to it.
  bool whole = false;
  /// Whether there is a state to match, so that spawned objects which it lacks must go.
  bool replaces = false;
  StoredScene stored;
  IdSet destroyed;
  SavedAt saved_at = {};
  /// How many members it had when the load began to change it.
  std::size_t earlier_members = 0;
};

/// A decoded section: a scene's own, or objects that were sent to it.
struct LoadSource {
  std::size_t target = 0;
  Document document;
  bool is_arrival = false;
  LoadEvent event = {};
};

struct LoadRecord {
  std::uint64_t id = 0;
  StoredObject stored;
  std::uint32_t source = 0;
  /// The object that last had its id, which spares most look-ups.
  Object live = {};
  /// Its factory is to make it.
  bool spawn = false;
  /// The live object with this id is to go.
  bool replace = false;
  bool spawn_begun = false;
  /// Its factory returned an error.
  bool failed = false;
  /// A live object has taken it, or it is to be dropped.
  bool settled = false;
};

struct LoadPlan {
  /// Owners of owners are followed this far.
  static constexpr int max_nesting = 64;

  explicit LoadPlan(WorldData& owner) noexcept
      : world(owner),
        records(owner.options.allocator),
        spared(owner.options.allocator),
        by_slot_(owner.options.allocator) {}

  LoadTarget& target_of(const LoadRecord& record) { return targets[sources[record.source].target]; }
  /// Null if the scene is not being loaded whole.
  [[nodiscard]] const LoadTarget* whole_target(const SceneData& scene) const noexcept;

  /// The slot of the object with the record's id, or `no_index`.
  std::uint32_t slot_of(LoadRecord& record) noexcept;
  /// The record with the id of the object in that slot, or null.
  LoadRecord* record_at(std::uint32_t slot) noexcept;

  /// Sets `spawn` and `replace`: for all objects first, then for all parts. Fails, when a save is
  /// restored, for one that is gone and cannot be made.
  Result<void> decide_object(LoadRecord& record);
  Result<void> decide_part(LoadRecord& record);

  [[nodiscard]] bool must_go(std::uint32_t slot, const LoadTarget& target);
  /// The record whose factory makes the object with this id, or null.
  LoadRecord* maker_of(std::uint64_t id);

  WorldData& world;
  bool restores_save = false;
  std::vector<LoadTarget> targets;
  std::vector<LoadSource> sources;
  IdMap<LoadRecord> records;
  /// Objects that the save's mode leaves out.
  HashIndex spared;

 private:
  [[nodiscard]] bool can_make(const LoadRecord& record);
  /// Whether the object was there after the last load, as opposed to never having appeared.
  [[nodiscard]] bool vanished(const LoadRecord& record);
  Result<void> cannot_make(const LoadRecord& record);

  /// Hints: indexes into `records`.
  Vector<std::uint32_t> by_slot_;
};

}  // namespace hitchless::detail
