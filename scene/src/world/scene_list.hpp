// Every scene that a world has heard of.
#pragma once

#include <map>

#include "world/scene_data.hpp"

namespace hitchless::detail {

/// None is ever removed or moved. They are in the order in which they were first named.
class SceneList {
 public:
  explicit SceneList(WorldData& world, Allocator* allocator) noexcept
      : world_(world), allocator_(allocator) {}

  /// Null if there is none.
  [[nodiscard]] SceneData* find(std::string_view name) const noexcept;
  /// Adds a closed one if there is none.
  SceneData& named(std::string_view name);

  [[nodiscard]] std::size_t size() const noexcept { return scenes_.size(); }
  SceneData& operator[](std::size_t index) const noexcept { return *scenes_[index]; }
  [[nodiscard]] auto begin() const noexcept { return scenes_.begin(); }
  [[nodiscard]] auto end() const noexcept { return scenes_.end(); }
  /// In an order that does not depend on how the game came by them.
  [[nodiscard]] const auto& by_name() const noexcept { return by_name_; }

 private:
  WorldData& world_;
  Allocator* allocator_;
  std::vector<std::unique_ptr<SceneData>> scenes_;
  /// A tree, since a file chooses the names and could make their hashes collide.
  std::map<std::string_view, SceneData*> by_name_;
};

}  // namespace hitchless::detail
