#include "world/catalog.hpp"

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless::detail {

std::shared_ptr<Factory> Catalog::factory_of(SceneData& scene, std::uint64_t prefab) noexcept {
  const auto* factory = scene.prefabs.find(prefab);
  if (factory == nullptr) factory = prefabs.find(prefab);
  return factory != nullptr ? *factory : nullptr;
}

Result<void> Catalog::add_factory(Prefabs& to, const Key& prefab,
                                  std::shared_ptr<Factory> factory) {
  if (prefab.value() == 0) return Error(ErrorCode::invalid_argument, "0 is not a prefab's key");
  if (!remember(prefab) || !to.set(prefab.value(), std::move(factory))) return out_of_memory();
  return {};
}

bool Catalog::remember(const Key& key) noexcept {
  return key.name().empty() || key.value() == 0 || names.set(key.value(), key);
}

Key Catalog::named(KeyId key) noexcept {
  const Key* known = key.is_number ? nullptr : names.find(key.value);
  return known != nullptr ? *known : Key(key);
}

}  // namespace hitchless::detail
