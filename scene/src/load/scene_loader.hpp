// One load of a world's open scenes, in small steps.
#pragma once

#include <hitchless/core/detail/base/try.hpp>

#include "load/load_plan.hpp"
#include "load/object_loader.hpp"
#include "load/world_index.hpp"

namespace hitchless::detail {

class SceneLoader {
 public:
  /// Without a save it loads from what the world holds.
  SceneLoader(WorldData& world, const Save* save);
  SceneLoader(const SceneLoader&) = delete;
  SceneLoader& operator=(const SceneLoader&) = delete;
  ~SceneLoader() { end(); }

  bool step(std::chrono::nanoseconds budget);
  Result<SceneReport> finish();
  [[nodiscard]] float progress() const noexcept { return running_ ? progress_ : 1.0F; }
  [[nodiscard]] bool committed() const noexcept { return committed_; }

 private:
  using Count = std::size_t (SceneLoader::*)() const;
  /// Does the work for one index. It takes `next_` back if it needs another turn.
  using Work = void (SceneLoader::*)(std::size_t index);
  struct Phase {
    Count count;
    void (SceneLoader::*run)(std::size_t turns);
  };
  template <Count CountOf, Work WorkOn>
  static constexpr Phase phase() noexcept {
    return {CountOf, &SceneLoader::run<CountOf, WorkOn>};
  }
  static std::span<const Phase> phases() noexcept;

  /// One of the objects that were there at first. The place holds `no_index` once it has gone.
  struct MemberPlace {
    std::uint32_t target;
    std::uint32_t position;
  };

  struct Memory;

  /// Trades its lists for those that the world keeps between loads of snapshots.
  void swap_memory() noexcept;
  void give_back_memory() noexcept;
  IdSet take_set() noexcept;
  void give_set(IdSet& set) noexcept;

  void work_for(std::chrono::nanoseconds budget);
  /// Takes up to that many turns of the current phase.
  template <Count CountOf, Work WorkOn>
  void run(std::size_t turns);
  /// Whether the next phase would have to wait for storage.
  [[nodiscard]] bool awaits_storage() const noexcept;
  /// Sees to what the game did in or between turns, which may fail the load.
  void catch_up();
  void check(const Result<void>& outcome) {
    if (!outcome) fail(outcome.error());
  }
  void check(bool had_memory) {
    if (!had_memory) fail(out_of_memory());
  }
  /// The first failure stays.
  void fail(const Error& error);
  void end() noexcept;
  /// Whether it loads a snapshot, after which the world must go on just as it did then.
  [[nodiscard]] bool is_exact() const noexcept { return static_cast<bool>(memory_); }
  /// The live object of a record, if it is in the record's scene.
  Object object_of(LoadRecord& record);
  /// The record of a live object in a scene that is being loaded, or null.
  LoadRecord* record_of(std::uint32_t slot);
  LoadEvent event_of(std::uint32_t slot);
  /// The steps that take a record go through the involved ones alone.
  LoadRecord& involved(std::size_t index) { return plan_.records[plan_.index().involved()[index]]; }
  std::uint32_t slot_of_member(std::size_t member) const {
    return plan_.targets[members_[member].target].scene->members[members_[member].position];
  }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static)
  std::size_t once() const { return 1; }
  std::size_t target_count() const { return plan_.targets.size(); }
  std::size_t stored_count() const { return stored_count_; }
  std::size_t record_count() const { return plan_.index().involved().size(); }
  std::size_t spawn_count() const { return plan_.to_make.size(); }
  std::size_t sibling_count() const { return plan_.siblings.size(); }
  std::size_t member_count() const { return members_.size(); }
  std::size_t newcomer_count() const { return world_->loading->newcomers.size(); }
  std::size_t doomed_count() const { return doomed_.size(); }
  std::size_t subject_count() const { return subjects_.size(); }
  std::size_t once_if_exact() const { return is_exact() ? 1 : 0; }
  std::size_t exact_record_count() const { return is_exact() ? plan_.records.size() : 0; }

  // In the order they run. Nothing changes before `commit`.
  void fetch(std::size_t target);
  void decode(std::size_t target);
  void index(std::size_t /*entry*/);
  void decide_object(std::size_t record);
  void decide_part(std::size_t record);
  void check_as_built(std::size_t target);
  void sort(std::size_t /*once*/);
  void commit(std::size_t /*once*/);
  void take_from_other_scene(std::size_t record);
  void list_members(std::size_t target);
  void doom(std::size_t member);
  void rescue_children(std::size_t doomed);
  void destroy(std::size_t doomed);
  void rewind_counters(std::size_t /*once*/);
  void spawn(std::size_t index);
  void match_makeup(std::size_t record);
  void detach(std::size_t record);
  void attach(std::size_t record);
  void attach_in_order(std::size_t sibling);
  void gather_member(std::size_t member);
  void gather_newcomer(std::size_t newcomer);
  void read(std::size_t subject);
  void keep_unclaimed(std::size_t record);
  void read_latecomer(std::size_t newcomer);
  void arrange_member(std::size_t record);
  void forget_visitors(LoadTarget& target);
  void finish_rewinding(std::size_t /*once*/);
  void make_ready(std::size_t /*once*/);
  void post_load(std::size_t subject);

  /// The slot of the object with this id, in any scene, or `no_index`.
  std::uint32_t find_object(const SceneData& scene, std::uint64_t id);
  void add_source(std::size_t target, const Section& section, bool is_arrival);
  void add_target(SceneData& scene);
  void note_scene(SceneFinding::Kind kind, std::string_view scene, std::string_view cause = {});
  void list_member(const LoadRecord& record);
  void replace_records(LoadTarget& target);
  /// For a member that is not plain, before any is destroyed.
  void note_for_rewinding(std::uint32_t slot, bool stays);
  void make(LoadRecord& record);
  /// Gives the children the order numbers of the save, so that absent siblings keep their places.
  void renumber_children(Object parent);
  void gather(Object object);
  /// Does so if the object's scene or owner has it as gone.
  bool destroy_if_gone(Object object);

  Shared<WorldData> world_;
  Shared<Memory> memory_;
  std::optional<WorldIndex> index_;
  LoadPlan plan_;
  SceneReport report_;
  ObjectLoader objects_;
  Result<void> status_;
  bool running_ = false;
  bool stepping_ = false;
  bool committed_ = false;
  /// Every object has its data, and only `post_load` is left.
  bool is_ready_ = false;
  float progress_ = 0;
  /// The sum of the world's counters at the commit.
  std::uint64_t counted_ = 0;
  /// The counter must stay past the run-time ids of objects that the snapshot leaves alone.
  std::uint64_t least_ids_used_ = 0;

  std::size_t phase_ = 0;
  std::size_t next_ = 0;
  std::size_t stored_count_ = 0;
  std::size_t next_source_ = 0;
  std::optional<MemberWalk> walk_;
  /// Where among its scene's members the object of the next record may be.
  std::size_t likely_member_ = 0;
  /// Records or slots that wait for their parents.
  std::vector<LoadRecord*> spawning_;
  std::vector<Object> reading_;
  /// The child that was last put in its place.
  Object previous_sibling_;
  Vector<MemberPlace> members_;
  Vector<Object> doomed_;
  /// The objects that it reads.
  Vector<ObjectKey> subjects_;
};

/// Empty lists, so that going back in every frame allocates nothing.
struct SceneLoader::Memory final : Counted {
  explicit Memory(WorldData& world) noexcept;

  LoadPlan plan;
  std::vector<WorldIndex::Entry> scenes;
  WorldData::Loading loading;
  Vector<IdSet> sets;
  std::vector<LoadRecord*> spawning;
  std::vector<Object> reading;
  Vector<MemberPlace> members;
  Vector<Object> doomed;
  Vector<ObjectKey> subjects;
};

}  // namespace hitchless::detail
