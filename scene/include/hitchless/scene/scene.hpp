// A level that is open.
#pragma once

#include <hitchless/scene/detail/factory.hpp>

namespace hitchless {

namespace detail {

struct SceneData;

}  // namespace detail

/// How a load changes the game's own objects.
class SceneHost {
 public:
  /// Destroy the object, now or later. Its registration ends when this returns. Children that are
  /// to survive were detached first.
  virtual void destroy(Object object) = 0;

  /// The object has a new parent, which may be empty, a new socket, or has come from another scene.
  /// In the last case it must from now on outlive the level that it came from.
  virtual void attach(Object /*object*/, Object /*parent*/, std::string_view /*socket*/) {}

  /// An object that came late belongs in front of its sibling `next`. Attach it there and return
  /// true. Otherwise `attach` is called for it, and again for every sibling that follows it.
  virtual bool attach_before(Object /*object*/, Object /*next*/, std::string_view /*socket*/) {
    return false;
  }

  /// The save has a component that the object lacks. Make it, and call `Object::add_component`.
  /// Otherwise its data is kept, and the report names it.
  virtual void add_component(Object /*object*/, const Key& /*key*/) {}

  /// The object had no such component when it was saved. Destroy it and return true, which ends
  /// its registration. Otherwise the report names it.
  virtual bool remove_component(Object /*object*/, const Key& /*key*/) { return false; }

 protected:
  ~SceneHost() = default;
};

/// Open it, register the level's authored objects, then call `World::load`. Until then, saves keep
/// the state that the world already has for it. Once closed, every call fails or gives nothing.
class Scene {
 public:
  /// `name` is the scene's stable id. The host must outlive it.
  Scene(World& world, std::string_view name, SceneHost& host);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  /// Closes it. The world keeps the scene as it was last saved or loaded, and no object is called.
  /// `leave` keeps it as it is now.
  ~Scene();

  /// Fails if another scene of this name was open, and after `leave`.
  Result<void> check_open() const;
  [[nodiscard]] std::string_view name() const noexcept;
  /// Whether a load has put its objects in place, and none has begun to replace them since.
  [[nodiscard]] bool is_loaded() const noexcept;

  /// The object must stay where it is until the registration ends. `ErrorCode::already_exists`,
  /// naming both objects, if the id is taken.
  template <detail::Registrable T>
  Result<Registration> add(T& object, const ObjectOptions& options) {
    return add(&object, detail::object_operations<T>, options);
  }

  /// A prefab of this scene alone, which comes before the world's.
  template <PrefabFactory Make>
  Result<void> add_prefab(const Key& prefab, Make make) {
    return add_factory(prefab, detail::erase_factory(std::move(make)));
  }

  /// Calls the prefab's factory, with a fresh id.
  Result<Object> spawn(const Key& prefab, Object parent = {}, std::string_view socket = {});

  /// Whether this authored object was destroyed or has left, so that the level need not make it.
  [[nodiscard]] bool was_destroyed(ObjectId id) const;

  [[nodiscard]] std::size_t object_count() const noexcept;

  /// Saves the object and everything below it in `SaveMode::travel`, without its own transform
  /// unless its rules for that mode ask for it, and ends their registrations. The game then
  /// destroys them. They arrive in the destination's next load; saves hold them meanwhile.
  Result<void> send(Object object, std::string_view destination);

  /// Gives the world this scene's state, for later saves and the next visit, and closes it: all
  /// registrations end, and nothing counts as destroyed. Call it before tearing the level down.
  /// It fails if the scene has a saved state and `World::load` was never called for it. After a
  /// failure it is still open.
  Result<void> leave();

  /// An image in any format, which is copied once. An empty one removes it.
  Result<void> set_thumbnail(std::span<const std::byte> image);

  /// Drops the data of unknown prefabs and components, and of objects that have not appeared.
  Result<void> discard_unclaimed();

 private:
  friend struct detail::WorldData;

  Result<Registration> add(void* object, const detail::Operations& operations,
                           const ObjectOptions& options);
  Result<void> add_factory(const Key& prefab, std::shared_ptr<detail::Factory> factory);

  detail::SceneData* data_ = nullptr;
  Result<void> open_;
};

}  // namespace hitchless
