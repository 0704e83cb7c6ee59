// References that can be saved. Each holds ids and looks its target up on use, so none dangles, and
// the order of loading does not matter. A target that is not there now gives null.
#pragma once

#include <hitchless/scene/world.hpp>

namespace hitchless {

namespace detail {

/// What a reference points to: an object, a component of one, or an asset.
struct Target {
  std::uint64_t object = 0;
  std::uint64_t key = 0;
};

/// Tells the scene load that is reading on this thread, if there is one and it has a `LoadReport`.
void note_loaded_reference(Target target) noexcept;

}  // namespace detail

/// To an object that is registered as a `T`. Stored as its id.
template <class T>
struct Ref {
  ObjectId id = {};

  [[nodiscard]] T* get(const World& world) const noexcept { return world.find(id).get<T>(); }
  friend bool operator==(const Ref&, const Ref&) = default;
};

/// To the transform of such an object. Stored as its id.
template <class T>
struct TransformRef {
  ObjectId id = {};

  /// A `std::optional` of the type that `SceneTraits<T>::transform` returns.
  [[nodiscard]] auto get(const World& world, Space space) const
    requires detail::SavesTransform<T>
  {
    const T* object = world.find(id).get<T>();
    return object != nullptr ? std::optional(SceneTraits<T>::transform(*object, space))
                             : std::nullopt;
  }
  friend bool operator==(const TransformRef&, const TransformRef&) = default;
};

/// To a component of type `T`.
template <class T>
class ComponentRef {
 public:
  ComponentRef() noexcept = default;
  ComponentRef(ObjectId owner, const Key& key) noexcept : owner_(owner), key_(key.value()) {}

  [[nodiscard]] ObjectId owner() const noexcept { return owner_; }
  [[nodiscard]] T* get(const World& world) const noexcept {
    return world.find(owner_).component<T>(Key::from_hash(key_));
  }
  friend bool operator==(const ComponentRef&, const ComponentRef&) = default;

  friend constexpr auto hitchless_describe(TypeTag<ComponentRef> /*tag*/) {
    return describe<ComponentRef>("ComponentRef", field("owner", &ComponentRef::owner_),
                                  field("key", &ComponentRef::key_), after_load(&note_loaded));
  }

 private:
  static void note_loaded(const Reader& /*in*/, ComponentRef& loaded) noexcept {
    detail::note_loaded_reference({loaded.owner_.value, loaded.key_});
  }

  ObjectId owner_;
  std::uint64_t key_ = 0;
};

/// To an asset of `World::add_asset`. Stored as the 64 bits of its key.
template <class T>
struct AssetRef {
  std::uint64_t id = 0;

  AssetRef() noexcept = default;
  explicit AssetRef(const Key& key) noexcept : id(key.value()) {}

  [[nodiscard]] const T* get(const World& world) const noexcept {
    return world.asset<T>(Key::from_hash(id));
  }
  friend bool operator==(const AssetRef&, const AssetRef&) = default;
};

namespace detail {

template <class Reference>
struct StoredAsId {
  static std::uint64_t to_saved(const Reference& reference) noexcept {
    return ObjectId{reference.id}.value;
  }
  static void from_saved(std::uint64_t saved, Reference& reference) noexcept {
    reference.id = {saved};
    constexpr bool is_asset = std::integral<decltype(reference.id)>;
    note_loaded_reference(is_asset ? Target{0, saved} : Target{saved, 0});
  }
};

}  // namespace detail

template <class T>
struct Formatter<Ref<T>> : detail::StoredAsId<Ref<T>> {};
template <class T>
struct Formatter<TransformRef<T>> : detail::StoredAsId<TransformRef<T>> {};
template <class T>
struct Formatter<AssetRef<T>> : detail::StoredAsId<AssetRef<T>> {};

}  // namespace hitchless
