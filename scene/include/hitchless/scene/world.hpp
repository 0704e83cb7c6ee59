// All the scenes of a playthrough, open or left.
#pragma once

#include <hitchless/core/save.hpp>
#include <hitchless/io/capture.hpp>
#include <hitchless/io/clock.hpp>
#include <hitchless/scene/scene.hpp>

#include <string>
#include <vector>

namespace hitchless {

/// What these point to must outlive the world.
struct WorldOptions {
  /// The version of the data in every scene that this build writes. 0 takes that of the save, or
  /// that of `set_data_version`.
  std::uint32_t data_version = 0;
  /// For the readers that objects and components are given. Its context also serves their writers,
  /// unless a save has one of its own.
  ReadOptions read = {};
  /// For `Scene::leave` and `Scene::send`. A save follows its own options.
  bool record_names = false;
  Limits limits = {};
  const Clock* clock = nullptr;
  Allocator* allocator = nullptr;
};

/// Something that a load could not put in place.
struct SceneFinding {
  enum class Kind : std::uint8_t {
    unknown_prefab,     ///< Its data is kept.
    unknown_component,  ///< Its data is kept.
    absent_object,      ///< Nothing made it. Any data is kept for `Object::restore`.
    refused_data,       ///< Some data does not fit the object or component. The rest is loaded.
    in_another_scene,   ///< It is registered in a scene that was not being loaded, and stays there.
    failed_factory,     ///< Its factory returned an error. Its data is kept.
    extra_component,    ///< The save is without it, and the host did not remove it.
    missing_section,    ///< The save lists a scene's data, and lacks it. It has no `object`.
    not_in_save,        ///< It has been in play and the save lacks it, so it keeps its values.
    lost_section,       ///< A scene's data is in a lost pack, so loading it fails. No `object`.
  };

  Kind kind;
  ObjectId object;
  /// The prefab or component, with its name if the save has it; else `Key::number(0)`.
  Key key;
  /// The message of a factory's error, or what was refused or is missing.
  std::string detail = {};
};

struct SceneReport {
  std::size_t destroyed = 0;
  std::size_t spawned = 0;
  /// Objects that had saved data.
  std::size_t loaded = 0;
  std::vector<SceneFinding> findings = {};

  /// A line for each finding.
  [[nodiscard]] std::string text() const;
};

/// The world and everything in it are for one thread at a time. Destroying it closes its scenes.
class World {
 public:
  explicit World(const WorldOptions& options = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// In any open scene. Empty if there is none.
  [[nodiscard]] Object find(ObjectId id) const noexcept;

  /// A run-time id that nothing in the world has, nor any file that it has loaded. Loading a
  /// snapshot takes the counter back, so the ids given out since then come again.
  [[nodiscard]] ObjectId new_id() noexcept;

  /// A prefab for every scene. It replaces an earlier one with that key.
  template <PrefabFactory Make>
  Result<void> add_prefab(const Key& prefab, Make make) {
    return add_factory(prefab, detail::erase_factory(std::move(make)));
  }

  /// For `AssetRef`. The asset must live until it is removed or replaced.
  template <class T>
    requires std::is_object_v<T>
  Result<void> add_asset(const Key& id, const T& asset) {
    return add_asset(id, &asset, detail::type_id<T>);
  }
  void remove_asset(const Key& id) noexcept;
  /// Null unless there is one, of exactly this type.
  template <class T>
    requires std::is_object_v<T>
  [[nodiscard]] const T* asset(const Key& id) const noexcept {
    return static_cast<const T*>(find_asset(id, detail::type_id<T>));
  }

  /// For objects without rules of their own.
  Result<void> set_rules(SaveMode mode, const SaveRules& rules);

  /// Those of its options.
  [[nodiscard]] std::uint32_t data_version() const noexcept;
  [[nodiscard]] const Context& context() const noexcept;

  /// The game's own clock, which the game advances. It is saved and loaded.
  [[nodiscard]] std::chrono::microseconds game_time() const noexcept;
  void set_game_time(std::chrono::microseconds time) noexcept;

  /// Writes the open scenes, and carries those that were left. The root stays the game's, for its
  /// global data. Once a world of this size has been saved, it allocates nothing.
  void save(Capture& capture, SaveMode mode = SaveMode::normal);

  /// Loads the scenes that were opened since the last load, and whatever was sent to an open one.
  Result<SceneReport> load();

  /// Replaces the whole world with the save's, and loads the open scenes. Others are not decoded.
  /// It fails and changes nothing if the save holds no world, if an object that was destroyed since
  /// cannot be made again, or if the save has no state for a scene whose authored objects have been
  /// in play. A snapshot is restored exactly, with its run-time ids and its order.
  Result<SceneReport> load(const Save& save);

  /// Starts to read a scene that an incremental save has left in its files, and says whether its
  /// load will now find it in memory. The world holds the last 16 closed scenes that it was asked
  /// for. Opening a scene does the same.
  bool prefetch(std::string_view scene);

  /// The scenes that are open or have a state, sorted.
  [[nodiscard]] std::vector<std::string> scene_names() const;
  /// `ErrorCode::not_found` if the scene has none.
  Result<std::vector<std::byte>> thumbnail(std::string_view scene) const;

  /// Forgets a closed scene's state, so that the next visit finds it as it was authored, but for
  /// objects that live in other scenes by now. Finding those may decode the other scenes.
  Result<void> reset_scene(std::string_view scene);
  /// Gives a closed scene whose state is damaged an earlier one: the version before it, if its save
  /// still has that, or the one in `earlier`. `ErrorCode::not_found` if there is none.
  Result<void> revert_scene(std::string_view scene);
  Result<void> revert_scene(std::string_view scene, const Save& earlier);

 private:
  friend struct detail::WorldData;

  Result<void> add_factory(const Key& prefab, std::shared_ptr<detail::Factory> factory);
  Result<void> add_asset(const Key& id, const void* asset, detail::TypeId type);
  [[nodiscard]] const void* find_asset(const Key& id, detail::TypeId type) const noexcept;

  detail::Shared<detail::WorldData> data_;
};

namespace detail {

/// Gives the writer's section the world's context, unless the save has one of its own.
Writer& with_context_of(const World& world, Writer& out) noexcept;

}  // namespace detail

}  // namespace hitchless
