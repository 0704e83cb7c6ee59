// What a load is going to do, worked out before it changes anything.
#pragma once

#include "save/scene_format.hpp"

namespace hitchless::detail {

/// An open scene that is being loaded.
struct LoadTarget {
  SceneData* scene = nullptr;
  /// False if it only receives what was sent to it.
  bool whole = false;
  /// Whether there is a state to match, so that spawned objects which it lacks must go.
  bool replaces = false;
  StoredScene stored;
  IdSet destroyed;
  /// While a snapshot loads: the objects and parts that had gone in play.
  IdSet gone_in_play;
  /// How many of its members are in the snapshot's order.
  std::uint32_t arranged = 0;
  SavedAt saved_at = {};
  /// For its objects without data.
  LoadEvent event = {};
};

/// A decoded section: a scene's own, or objects that were sent to it.
struct LoadSource {
  std::size_t target = 0;
  /// The hash of the section's id.
  std::uint64_t section = 0;
  Document document;
  bool is_arrival = false;
  SavedAt saved_at = {};
  LoadEvent event = {};
};

struct LoadRecord {
  // Not defaulted: a new one would be zeroed first, which costs as much as filling it.
  LoadRecord() noexcept {}  // NOLINT(modernize-use-equals-default)

  std::uint64_t id = 0;
  ObjectRecord stored;
  std::uint32_t source = 0;
  /// The record of the nearest earlier sibling that is to be made, which is then made first.
  std::uint32_t made_after = no_index;
  /// Where the object with its id last was, which spares most look-ups.
  std::uint32_t slot = no_index;
  /// Its factory is to make it.
  bool spawn : 1 = false;
  /// The live object with this id is to go.
  bool replace : 1 = false;
  bool spawn_begun : 1 = false;
  /// Its factory returned an error.
  bool failed : 1 = false;
  /// Its object was not there in time for the steps that come before reading.
  bool missed_steps : 1 = false;
  /// A live object has taken it, or it is to be dropped.
  bool settled : 1 = false;
};

struct LoadPlan {
  /// Owners of owners are followed this far.
  static constexpr int max_nesting = 64;

  explicit LoadPlan(WorldData& owner) noexcept
      : world(owner),
        records(owner.options.allocator),
        spared(owner.options.allocator),
        siblings(owner.options.allocator),
        to_make(owner.options.allocator) {}

  LoadTarget& target_of(const LoadRecord& record) { return targets[sources[record.source].target]; }
  /// Null if the scene is not being loaded whole.
  [[nodiscard]] const LoadTarget* whole_target(const SceneData& scene) const noexcept;

  /// Adds a record, or replaces the one with its id. `slot` is that of its object, or `no_index`.
  /// False if memory ran out.
  [[nodiscard]] bool add(std::uint64_t id, const Place& stored, std::uint32_t source,
                         std::uint32_t slot);
  /// Null if there is none.
  LoadRecord* find(std::uint64_t id) noexcept;
  /// Only while the load runs.
  [[nodiscard]] RecordIndex& index() const noexcept { return world.loading->records; }

  /// The slot of the object with the record's id, or `no_index`.
  std::uint32_t slot_of(LoadRecord& record) noexcept;
  /// The record with the id of the object in that slot, or null.
  LoadRecord* record_at(std::uint32_t slot) noexcept;

  /// Sets `spawn` and `replace`: for all objects first, then for all parts. Fails, when a save is
  /// restored, for one that is gone and cannot be made.
  Result<void> decide_object(LoadRecord& record);
  Result<void> decide_part(LoadRecord& record);

  /// Whether the save says where among its siblings the object is.
  [[nodiscard]] bool is_ordered(const LoadRecord& record) const noexcept {
    return record.stored.parent != 0 && sources[record.source].saved_at.ordered;
  }
  /// Sorts `siblings` and sets `made_after`, once all is decided.
  void sort_siblings();
  /// Fills `to_make`. False if memory ran out.
  [[nodiscard]] bool list_what_to_make();

  [[nodiscard]] bool must_go(std::uint32_t slot, const LoadTarget& target);
  /// Whether an object that stays has values from play or from another save, which this one would
  /// have replaced if it knew the object.
  [[nodiscard]] bool keeps_played_state(std::uint32_t slot, const LoadTarget& target);
  /// The record whose factory makes the object with this id, or null.
  LoadRecord* maker_of(std::uint64_t id);

  WorldData& world;
  bool restores_save = false;
  std::vector<LoadTarget> targets;
  std::vector<LoadSource> sources;
  Vector<LoadRecord> records;
  /// Objects that the save's mode leaves out.
  HashIndex spared;
  /// The records that have a place among siblings, by parent and then in their order.
  Vector<std::uint32_t> siblings;
  /// The records with `spawn`, each after its id if that is a run-time one and else 0. Sorted, they
  /// are in the order in which the game made them.
  Vector<std::pair<std::uint64_t, std::uint32_t>> to_make;

 private:
  /// Whether every step but reading would leave the record's object as it is.
  [[nodiscard]] bool is_plain(const LoadRecord& record) noexcept;
  [[nodiscard]] bool can_make(const LoadRecord& record);
  /// Whether the live object is to go, for the factory of the record's scene to make another. The
  /// level that made an instance may own it, and would take it along when it is torn down.
  [[nodiscard]] bool is_remade_elsewhere(const LoadRecord& record, std::uint32_t slot);
  /// Whether the object was there after the last load, as opposed to never having appeared.
  [[nodiscard]] bool vanished(const LoadRecord& record);
  Result<void> cannot_make(const LoadRecord& record);
};

}  // namespace hitchless::detail
