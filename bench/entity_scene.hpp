#pragma once

#include <hitchless/scene.hpp>

#include "checked.hpp"
#include "reference_fields.hpp"

namespace bench {

/// A world of one scene, with each entity as an authored object. They must outlive it.
class EntityScene final : hitchless::SceneHost {
 public:
  explicit EntityScene(std::vector<reference::Entity>& entities) {
    registrations_.reserve(entities.size());
    for (reference::Entity& entity : entities)
      registrations_.push_back(checked(scene_.add(entity, {.id = {entity.id}})));
  }

  hitchless::World& world() { return world_; }
  [[nodiscard]] const hitchless::Object& object(std::size_t index) const {
    return registrations_[index];
  }

 private:
  void destroy(hitchless::Object /*object*/) override {
    throw std::runtime_error("an entity was destroyed");
  }

  hitchless::World world_;
  std::vector<hitchless::Registration> registrations_;
  hitchless::Scene scene_{world_, "reference", *this};
};

}  // namespace bench
