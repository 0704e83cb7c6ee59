// A world's objects, their hierarchy and its scenes. Objects are addressed by slot. Game code may
// add objects, which moves them all, so no reference to one is held across a call into the game.
#pragma once

#include "save/capturer.hpp"
#include "world/scene_data.hpp"

namespace hitchless::detail {

struct Asset {
  const void* self = nullptr;
  const char* type = nullptr;
};

/// Why a registration ends.
enum class Ending : std::uint8_t { destroyed, unrecorded };

struct WorldData final : Counted, WorldFlags {
  explicit WorldData(const WorldOptions& world_options) noexcept;

  static WorldData& of(const World& world) noexcept { return *world.data_; }
  /// Null if it is closed.
  static SceneData* of(const Scene& scene) noexcept { return scene.data_; }
  /// Null unless the object is registered.
  static WorldData* of(const Object& object) noexcept {
    if (object.generation_ == 0) return nullptr;
    auto* world = static_cast<WorldData*>(object.world_);
    return world->objects[object.slot_].generation == object.generation_ ? world : nullptr;
  }
  static std::uint32_t slot_of(const Object& object) noexcept { return object.slot_; }

  /// Empty for `no_index`.
  Object object_at(std::uint32_t slot) noexcept {
    Object object;
    if (slot == no_index) return object;
    object.world_ = this;
    object.slot_ = slot;
    object.generation_ = objects[slot].generation;
    return object;
  }

  // Registration.
  Result<Object> add(SceneData& scene, void* self, const Operations& operations,
                     const ObjectOptions& given);
  void remove(std::uint32_t slot, Ending ending) noexcept;
  /// Has the host destroy the object, once its children that are not doomed are out of the way.
  void destroy(Object object);
  /// The slot of the scene's stand-in with this id, or else of the real object.
  [[nodiscard]] std::uint32_t find_from(const SceneData& scene, std::uint64_t id) const noexcept;
  /// Null if memory ran out.
  Details* details_of(std::uint32_t slot) noexcept;
  /// The same, to change rules, socket, parts or unclaimed components.
  Details* extras_of(std::uint32_t slot) noexcept {
    objects[slot].has_extras = true;
    return details_of(slot);
  }
  [[nodiscard]] bool watch(std::uint32_t slot) noexcept;
  std::uint64_t new_id() noexcept;
  [[nodiscard]] std::string_view name_of(std::uint32_t slot) const;
  /// Such as "'door' (id 12) in scene 'cave'".
  [[nodiscard]] Error describe(std::uint32_t slot, ErrorCode code, std::string_view problem) const;

  // Hierarchy.
  void link(std::uint32_t slot, std::uint32_t parent) noexcept;
  /// Sets the parent and tells the host. False if that was refused.
  bool attach(Object object, Object parent, std::string_view socket);
  [[nodiscard]] bool is_within(std::uint32_t slot, std::uint32_t root) const noexcept;
  /// The next slot of a walk over `root` and all below it, parents first, or `no_index`.
  [[nodiscard]] std::uint32_t next_within(std::uint32_t slot, std::uint32_t root,
                                          bool enter_children = true) const noexcept;
  /// Fails if the tree holds a part without the object whose factory makes it.
  Result<void> check_whole(std::uint32_t root) const;
  [[nodiscard]] bool set_socket(std::uint32_t slot, std::string_view socket) noexcept;
  /// Changes the scene's lists alone.
  [[nodiscard]] bool change_scene(std::uint32_t slot, SceneData& scene) noexcept;
  /// Notes in the object's scene, or in its owner, that it is gone.
  void record_absence(std::uint32_t slot) noexcept;

  // Rules.
  static bool passes(const Filter& filter, KeyId key, KeyId alias) noexcept {
    return filter.passes(key, alias);
  }
  [[nodiscard]] const SaveRules& rules_of(SaveMode mode) const noexcept;
  /// The object's own, or else `fallback`.
  [[nodiscard]] const SaveRules& rules_of(std::uint32_t slot, SaveMode mode,
                                          const SaveRules& fallback) const noexcept;
  /// Whether the rules of the object's parent let it be saved.
  [[nodiscard]] bool passes_parent(std::uint32_t slot, SaveMode mode) const;
  /// Calls `mark(slot)` for all that filters on children leave out. It returns false if the object
  /// was marked before.
  template <std::predicate<std::uint32_t> Mark>
  void mark_filtered(const SceneData& scene, SaveMode mode, Mark&& mark) {
    const auto filter_children = [&](std::uint32_t parent) {
      if (parent == no_index || objects[parent].scene != &scene) return;
      if (rules_of(parent, mode, rules_of(mode)).children.passes_all()) return;
      for (auto child = links[parent].first_child; child != no_index; child = links[child].next) {
        if (passes_parent(child, mode)) continue;
        for (auto at = child; at != no_index;) at = next_within(at, child, mark(at));
      }
    };
    if (rules_of(mode).children.passes_all()) {
      for (const Object& object : watched) filter_children(object ? slot_of(object) : no_index);
    } else {
      for (const std::uint32_t slot : scene.members) filter_children(slot);
    }
  }

  // Scenes.
  [[nodiscard]] SceneData* find_scene(std::string_view name) const noexcept;
  SceneData& scene_named(std::string_view name);
  void close(SceneData& scene) noexcept;
  /// Null if neither the scene nor the world has it.
  std::shared_ptr<Factory> factory_of(SceneData& scene, std::uint64_t prefab) noexcept;
  Result<void> add_factory(Prefabs& to, const Key& prefab, std::shared_ptr<Factory> factory);

  /// Remembers the name of a prefab's or component's key, for reports.
  [[nodiscard]] bool remember(const Key& key) noexcept;
  Key named(KeyId key) noexcept;

  /// While one lives, indexes into `members` and `watched` stay valid.
  class Pin {
   public:
    explicit Pin(WorldData& world) noexcept : world_(world) { ++world_.pins; }
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin() { --world_.pins; }

   private:
    WorldData& world_;
  };

  WorldOptions options;
  Vector<ObjectData> objects;
  Vector<ObjectLinks> links;
  std::uint32_t first_free = no_index;
  IdTable slots;
  /// Objects with save hooks or filters on children, so that a save need not look at all to begin.
  Vector<Object> watched;
  std::size_t watched_limit = 0;
  std::size_t pins = 0;

  std::vector<std::unique_ptr<SceneData>> scenes;
  Prefabs prefabs;
  IdMap<Asset> assets;
  IdMap<Key> names;
  Vector<ModeRules> mode_rules;
  SaveRules default_rules;

  /// How many run-time ids were given out.
  std::uint64_t ids_used = 0;
  /// How many times objects were sent, which names their sections.
  std::uint64_t departures = 0;
  std::chrono::microseconds game_time{};
  bool loading = false;
  Capturer capturer{*this, options.allocator};

 private:
  void unreferenced() noexcept override { delete this; }
  Result<bool> check_id(SceneData& scene, void* self, const Operations& operations,
                        const ObjectOptions& given);
  bool enlist(std::uint32_t slot, SceneData& scene) noexcept;
  bool take_details(std::uint32_t slot, const ObjectOptions& given) noexcept;
};

/// Adds or replaces. False if memory ran out.
[[nodiscard]] bool put_rules(Vector<ModeRules>& list, ModeRules rules) noexcept;

}  // namespace hitchless::detail
