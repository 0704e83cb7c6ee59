// The physics world, with every body and joint registered in a scene.
#pragma once

#include "joint_formatters.hpp"

#include <map>
#include <stdexcept>

/// The value, where the game cannot go on without it.
template <class T>
T must(hitchless::Result<T> result) {
  if (!result) throw std::runtime_error(std::string(result.error().message()));
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

class Playground final : private hitchless::SceneHost, private b2DestructionListener {
 public:
  static constexpr std::chrono::microseconds tick{16'667};

  /// A new game.
  Playground();

  void step();

  /// Without an id, what these make is spawned; with one, it is part of the level.
  b2Body& add_box(b2Vec2 position, b2Vec2 half_size, hitchless::ObjectId id = {});
  b2Body& add_ball(b2Vec2 position, float radius, hitchless::ObjectId id = {});
  void add_joint(const Joint::Definition& definition, hitchless::ObjectId id = {});
  /// Two balls on a spring.
  void add_bolas(b2Vec2 position);

  /// Destroys the body and its joints.
  void remove(b2Body& body);
  /// The dynamic body there, or null.
  b2Body* body_at(b2Vec2 point);

  b2World& physics() { return physics_; }
  hitchless::World& world() { return world_; }

 private:
  struct Body {
    hitchless::Colorf paint;
    hitchless::Registration registration;
  };

  b2Body& make_body(const hitchless::ObjectOptions& options);
  Joint& make_joint(const hitchless::ObjectOptions& options);
  b2Body& add_body(b2Vec2 position, const b2Shape& shape, hitchless::ObjectId id);
  hitchless::ObjectOptions options_for(const hitchless::Key& prefab, hitchless::ObjectId id);

  void destroy(hitchless::Object object) override;
  void SayGoodbye(b2Joint* joint) override;
  void SayGoodbye(b2Fixture* /*fixture*/) override {}

  b2World physics_{{0, -10}};
  hitchless::Context context_;
  hitchless::World world_{{.read = {.context = &context_}}};
  hitchless::Scene scene_{world_, "yard", *this};
  std::map<hitchless::ObjectId, Body> bodies_;
  std::map<hitchless::ObjectId, Joint> joints_;
};

/// Adds the authored bodies and joints.
void build_level(Playground& playground);
