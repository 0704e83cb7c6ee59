// What a world knows by key: prefabs, assets, and the names of keys.
#pragma once

#include "world/scene_data.hpp"

namespace hitchless::detail {

struct Asset {
  const void* self = nullptr;
  TypeId type = {};
};

struct Catalog {
  explicit Catalog(Allocator* allocator) noexcept
      : prefabs(allocator), assets(allocator), names(allocator) {}

  /// Null if neither the scene nor the world has it.
  std::shared_ptr<Factory> factory_of(SceneData& scene, std::uint64_t prefab) noexcept;
  Result<void> add_factory(Prefabs& to, const Key& prefab, std::shared_ptr<Factory> factory);

  /// Remembers the name of a prefab's or component's key, for reports. False if memory ran out.
  [[nodiscard]] bool remember(const Key& key) noexcept;
  Key named(KeyId key) noexcept;

  Prefabs prefabs;
  IdMap<Asset> assets;
  IdMap<Key> names;
};

}  // namespace hitchless::detail
