// One of the game's objects, as a scene knows it.
//
// An object or component is saved by its members `save` and `load` if it has them, and otherwise
// like any value: by its description or its `Formatter`. Each of these is optional, and so is its
// event parameter:
//
//   void save(Writer&, const SaveEvent&) const;
//   void load(const Reader&, const LoadEvent&);    // or bool; also called without saved data
//   void before_save(const SaveEvent&);
//   void after_save(const SaveEvent&);
//   void post_load(const LoadEvent&);              // once, when every object is loaded
#pragma once

#include <hitchless/core/result.hpp>
#include <hitchless/scene/detail/operations.hpp>
#include <hitchless/scene/object_id.hpp>

#include <chrono>

namespace hitchless {

class Scene;
class World;

namespace detail {

struct WorldData;

/// The part of a world that inline code reads.
struct WorldFlags {
  bool capturing_over_frames = false;
};

}  // namespace detail

struct ObjectOptions {
  /// Zero takes a fresh run-time id, and makes the object spawned.
  ObjectId id = {};
  /// For messages and filters, where `SceneTraits` gives none. It is copied.
  std::string_view name = {};
  /// A registered object of the same scene.
  ObjectId parent = {};
  /// Where in the parent it hangs, such as the path of a bone. It is copied.
  std::string_view socket = {};
  /// The factory that can make it again.
  Key prefab = Key::number(0);
  /// The level makes an authored object, so its absence is saved. A load makes a spawned one.
  bool spawned = false;
  /// The object whose factory makes this one as well.
  ObjectId part_of = {};

  /// The options of a child that is always made together with this object.
  [[nodiscard]] ObjectOptions part(std::string_view part_name) const noexcept {
    return {.id = id.part(part_name),
            .name = part_name,
            .parent = id,
            .spawned = spawned,
            .part_of = part_of && prefab.value() == 0 ? part_of : id};
  }
};

/// A view of a registered object, to be used while its world lives. Once the registration has
/// ended it is false, queries give nothing, and changes fail with `ErrorCode::not_found`.
class Object {
 public:
  Object() noexcept = default;

  explicit operator bool() const noexcept;
  // Each shared library may have its own `no_world`, so empty ones are not told apart by that.
  friend bool operator==(const Object& a, const Object& b) noexcept {
    return a.generation_ == b.generation_ && a.slot_ == b.slot_ &&
           (a.generation_ == 0 || a.world_ == b.world_);
  }

  [[nodiscard]] ObjectId id() const noexcept;
  /// Like `socket`, a view: copy it before the object changes or its registration ends.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] Scene* scene() const noexcept;

  /// Null unless it was registered as exactly a `T`.
  template <class T>
    requires std::is_object_v<T>
  [[nodiscard]] T* get() const noexcept {
    return static_cast<T*>(find(detail::type_id<T>));
  }

  /// The component must stay where it is until it is removed or the registration ends. If the
  /// scene has kept data for it, saves hold that data until `restore` or `discard_saved`.
  template <detail::Registrable T>
    requires detail::HasState<T>
  Result<void> add_component(const Key& key, T& component) const {
    return add_component(key, &component, detail::object_operations<T>);
  }
  /// Saves record it, so that a load removes it too.
  void remove_component(const Key& key) const;
  /// Null unless there is one, of exactly this type.
  template <class T>
    requires std::is_object_v<T>
  [[nodiscard]] T* component(const Key& key) const noexcept {
    return static_cast<T*>(find_component(key, detail::type_id<T>));
  }

  [[nodiscard]] Object parent() const noexcept;
  [[nodiscard]] std::string_view socket() const noexcept;
  /// Children are in the order in which they were given their parent, which is saved.
  [[nodiscard]] Object first_child() const noexcept;
  [[nodiscard]] Object next_sibling() const noexcept;
  /// Tells the scene what the game did: it is now that parent's last child, even if it was a
  /// child before. An empty `Object` makes it a root. Refuses a parent in another scene, and a
  /// cycle.
  Result<void> set_parent(Object parent, std::string_view socket = {}) const;

  /// Makes it a root of another open scene, with everything below it.
  Result<void> move_to(Scene& scene) const;

  /// Replace the world's rules for this object: in every mode, or in one, which comes first.
  Result<void> set_rules(const SaveRules& rules) const;
  Result<void> set_rules(SaveMode mode, const SaveRules& rules) const;

  /// For an object that was registered after its scene loaded: does for it what the load would
  /// have done, which may be to destroy it. Called again, it loads components that were added
  /// since. `ErrorCode::mismatch` if some of the data was refused; the rest is loaded.
  /// Until then, saves hold what the scene had for it.
  Result<void> restore() const;
  /// In place of `restore`: it counts as new, as a respawned enemy does, and is saved as it is.
  Result<void> discard_saved() const;

  /// Call it just before changing or destroying the object while a `WorldCapture` may be running.
  /// The changes made through this class announce themselves.
  HITCHLESS_INLINE void announce() const {
    if (world_->capturing_over_frames) [[unlikely]]
      capture_now(false);
  }
  /// The same for everything below it too.
  HITCHLESS_INLINE void announce_tree() const {
    if (world_->capturing_over_frames) [[unlikely]]
      capture_now(true);
  }

 private:
  friend struct detail::WorldData;
  friend class Registration;

  void* find(detail::TypeId type) const noexcept;
  void* find_component(const Key& key, detail::TypeId type) const noexcept;
  Result<void> add_component(const Key& key, void* component,
                             const detail::Operations& operations) const;
  void capture_now(bool with_tree) const;

  static inline constinit detail::WorldFlags no_world{};

  detail::WorldFlags* world_ = &no_world;
  /// Only to prefetch: an announcement then waits for the object and for its slot at once.
  const void* self_ = nullptr;
  std::uint32_t slot_ = 0;
  /// Zero is never a live object's.
  std::uint32_t generation_ = 0;
};

/// Keeps an object registered. It may outlive its scene and its world.
class Registration : public Object {
 public:
  Registration() noexcept = default;
  Registration(Registration&& other) noexcept : Object(std::exchange<Object>(other, {})) {}
  Registration& operator=(Registration&& other) noexcept;
  ~Registration() {
    if (generation_ != 0) reset();
  }

  /// Ends the registration. In an open scene that means the object was destroyed: saves record
  /// it, and its children become roots.
  void reset() noexcept;

 private:
  friend class Scene;

  explicit Registration(Object object) noexcept;
};

struct SaveEvent {
  /// The object itself, or the one that the component belongs to.
  Object owner;
  SaveMode mode = SaveMode::normal;
};

struct LoadEvent {
  Object owner;
  /// The mode that the data was saved in.
  SaveMode mode = SaveMode::normal;
  /// False for an object or component that the save knows nothing of.
  bool has_data = false;
  /// Since the scene was saved or left, by `World::game_time` and by the calendar. Never negative.
  std::chrono::microseconds game_time_elapsed = {};
  std::chrono::microseconds wall_time_elapsed = {};
};

}  // namespace hitchless
