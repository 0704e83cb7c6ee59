// A world's table of objects, and the parts that do its other jobs. Objects are addressed by slot.
// Game code may end a registration and give its slot to another, so whoever calls the game checks
// its objects again afterwards.
#pragma once

#include "load/record_index.hpp"
#include "save/capturer.hpp"
#include "world/catalog.hpp"
#include "world/hierarchy.hpp"
#include "world/rules.hpp"
#include "world/scene_list.hpp"

namespace hitchless::detail {

/// An object that has changed scenes since the world was last saved.
struct Move {
  std::uint64_t id = 0;
  SceneData* from = nullptr;
  /// Null if it was sent, which saves it.
  SceneData* to = nullptr;
  /// For an authored object, of which `from` may have no record yet. Otherwise 0.
  std::uint64_t prefab = 0;
};

/// An `Object` of a known world, in a third of the room.
struct ObjectKey {
  std::uint32_t slot;
  std::uint32_t generation;
};

struct WorldData final : Counted, WorldFlags {
  explicit WorldData(const WorldOptions& world_options) noexcept;

  static WorldData& of(const World& world) noexcept { return *world.data_; }
  /// Null if it is closed.
  static SceneData* of(const Scene& scene) noexcept { return scene.data_; }
  /// Makes every call of its `Scene` fail.
  static void close_handle(SceneData& scene) noexcept;
  /// Null unless the object is registered.
  static WorldData* of(const Object& object) noexcept {
    if (object.generation_ == 0) return nullptr;
    auto* world = static_cast<WorldData*>(object.world_);
    return world->objects[object.slot_].generation == object.generation_ ? world : nullptr;
  }
  static std::uint32_t slot_of(const Object& object) noexcept { return object.slot_; }
  static ObjectKey key_of(const Object& object) noexcept {
    return {object.slot_, object.generation_};
  }
  /// `no_index` unless the object is registered.
  [[nodiscard]] std::uint32_t slot_of(ObjectKey key) const noexcept {
    return objects[key.slot].generation == key.generation ? key.slot : no_index;
  }
  /// Asks for what announcing the object reads first. It may be of any world, or of none.
  HITCHLESS_INLINE static void prefetch(const Object& object) noexcept {
    // Its own size is in its slot, which is not there yet either.
    constexpr std::size_t usual_size = 192;
    if (object.generation_ == 0) return;
    Backend::prefetch(object.self_, usual_size);
    const ObjectData& data = static_cast<WorldData*>(object.world_)->objects[object.slot_];
    Backend::prefetch(&data, 1);
    Backend::prefetch(&data.generation, 1);
  }

  /// Empty for `no_index`.
  Object object_at(std::uint32_t slot) noexcept {
    Object object;
    if (slot == no_index) return object;
    object.world_ = this;
    object.self_ = objects[slot].self;
    object.slot_ = slot;
    object.generation_ = objects[slot].generation;
    return object;
  }

  /// Registrations may outlive the world, and together hold one reference to this.
  void add_registration() noexcept {
    // Only the world's thread adds one, and a locked instruction would wait for every earlier
    // store.
    const std::size_t earlier = registrations_.load(std::memory_order_relaxed);
    registrations_.store(earlier + 1, std::memory_order_relaxed);
    if (earlier == 0) retain(this);
  }
  void drop_registration() noexcept {
    if (registrations_.fetch_sub(1, std::memory_order_acq_rel) == 1) release(this);
  }

  /// An empty slot, as the scene's last member. `no_index` if memory ran out.
  std::uint32_t take_slot(SceneData& scene) noexcept;
  /// Every `Object` of that slot becomes false. It must have no parent and no children.
  void free_slot(std::uint32_t slot) noexcept;
  /// The slot of the scene's stand-in with this id, or else of the real object.
  [[nodiscard]] std::uint32_t find_from(const SceneData& scene, std::uint64_t id) const noexcept;
  /// Where the object is among its scene's `members`.
  [[nodiscard]] std::uint32_t position_of(std::uint32_t slot) const noexcept {
    return positions_[slot];
  }
  /// Swaps it with whatever is at that place among them. No capture may be running.
  void move_member(std::uint32_t slot, std::uint32_t position) noexcept;
  /// Null if memory ran out.
  Details* details_of(std::uint32_t slot) noexcept;
  /// The same, to change rules, socket, parts or unclaimed components.
  Details* extras_of(std::uint32_t slot) noexcept {
    tell_load(slot);
    objects[slot].has_extras = true;
    return details_of(slot);
  }
  [[nodiscard]] bool watch(std::uint32_t slot) noexcept;
  std::uint64_t new_id() noexcept;
  [[nodiscard]] std::string_view name_of(std::uint32_t slot) const;
  /// Such as "'door' (id 12) in scene 'cave'".
  [[nodiscard]] Error describe(std::uint32_t slot, ErrorCode code, std::string_view problem) const;

  /// The one way in which the world's context reaches a save. A save's own comes first.
  Writer& with_context(Writer& out) const noexcept {
    encoder_of(out).offer_context(options.read.context);
    return out;
  }

  /// Makes it the last child, unchecked.
  void link(std::uint32_t slot, std::uint32_t parent) noexcept;
  /// The lowest `order` that puts it after its previous sibling.
  [[nodiscard]] std::uint64_t least_order(std::uint32_t slot) const noexcept;
  /// Fails if the tree cannot change scenes: it holds a part without the object whose factory makes
  /// it, or an object that is yet to be restored.
  Result<void> check_whole(std::uint32_t root) const;
  [[nodiscard]] bool set_socket(std::uint32_t slot, std::string_view socket) noexcept;
  /// Changes the scene's lists alone.
  [[nodiscard]] bool change_scene(std::uint32_t slot, SceneData& scene) noexcept;

  /// Calls `mark(slot)` for all that filters on children leave out. It returns false if the object
  /// was marked before.
  template <std::predicate<std::uint32_t> Mark>
  void mark_filtered(const SceneData& scene, SaveMode mode, Mark&& mark) {
    const auto filter_children = [&](std::uint32_t parent) {
      if (parent == no_index || objects[parent].scene != &scene) return;
      if (rules.of(parent, mode).children.passes_all()) return;
      for (auto child = tree[parent].first_child; child != no_index; child = tree[child].next) {
        if (rules.passes_parent(child, mode)) continue;
        for (auto at = child; at != no_index;) at = tree.next_within(at, child, mark(at));
      }
    };
    if (rules.of(mode).children.passes_all()) {
      for (const Object& object : scene.watched)
        filter_children(object ? slot_of(object) : no_index);
    } else {
      for (const std::uint32_t slot : scene.members) filter_children(slot);
    }
  }

  WorldOptions options;
  ObjectTable objects;
  /// By id. Stand-ins are not among them.
  HashIndex slots;
  Hierarchy tree;
  /// How many captures and loads run. They hold indexes into `members` and `watched`, so those are
  /// not compacted meanwhile.
  std::size_t pins = 0;

  SceneList scenes{*this, options.allocator};
  Catalog catalog;
  Rules rules{*this, options.allocator};

  /// How many run-time ids were given out.
  std::uint64_t ids_used = 0;
  /// How many times objects were sent, which names their sections.
  std::uint64_t departures = 0;
  std::chrono::microseconds game_time{};
  /// By the hash of a section's id: when it was captured. Sections leave that out, so that equal
  /// states have equal bytes.
  IdMap<Timestamp> written_at{options.allocator};
  [[nodiscard]] Timestamp now() const noexcept { return clock_or_system(options.clock).now(); }
  /// Without room for it, a load is only told that no time has passed.
  void note_written(const Key& section, Timestamp time) noexcept {
    static_cast<void>(written_at.set(section.value(), time));
  }
  std::vector<Move> moves;
  /// The authored objects that have changed scenes, in this run or in any save that it has loaded.
  IdSet emigrants{options.allocator};
  /// False if the loaded save did not list them.
  bool knows_all_emigrants = true;

  /// Has the next load look at the scene.
  void queue_load(SceneData& scene);
  /// All scenes that wait for a load or have arrivals, and some that no longer do.
  std::vector<SceneData*> to_load;
  /// The closed scenes that the game has asked to have read, the latest last.
  std::vector<SceneData*> prefetched;
  /// Objects of a load that was abandoned in its last step, some of which are owed `post_load`.
  Vector<ObjectKey> unfinished{options.allocator};

  /// What the running load needs to hear of.
  struct Loading {
    /// Objects that were registered since it began to change the scenes.
    Vector<Object> newcomers;
    RecordIndex records;
    bool has_committed = false;
    /// One of its scenes that was closed.
    const SceneData* closed = nullptr;
  };
  std::optional<Loading> loading;
  /// The lists of the last load of a snapshot, for the next.
  Shared<Counted> load_memory;
  /// For `Loading::records`.
  Vector<std::uint32_t> record_hints{options.allocator};

  Capturer capturer{*this, options.allocator};

 private:
  void unreferenced() noexcept override { delete this; }
  bool enlist(std::uint32_t slot, SceneData& scene) noexcept;
  /// The object is about to change its place or its makeup, or to go.
  void tell_load(std::uint32_t slot) noexcept {
    if (loading) loading->records.involve(slot, objects[slot].id);
  }

  /// By slot: its index in its scene's `members`, or for a free one the next that is free.
  Vector<std::uint32_t> positions_;
  std::uint32_t first_free_ = no_index;
  std::atomic<std::size_t> registrations_{0};
};

}  // namespace hitchless::detail
