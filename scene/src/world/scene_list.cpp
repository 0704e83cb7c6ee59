#include "world/scene_list.hpp"

namespace hitchless::detail {

SceneData* SceneList::find(std::string_view name) const noexcept {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

SceneData& SceneList::named(std::string_view name) {
  if (SceneData* known = find(name)) return *known;
  SceneData& scene = *scenes_.emplace_back(std::make_unique<SceneData>(world_, name, allocator_));
  by_name_.emplace(scene.name, &scene);
  return scene;
}

}  // namespace hitchless::detail
