// A game as it was written for cereal. No step of the move changes this file.
#pragma once

#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <cstdint>
#include <iostream>

namespace game {

struct Item {
  virtual ~Item() = default;
  [[nodiscard]] virtual int strike() = 0;
};

struct Sword final : Item {
  [[nodiscard]] int strike() override { return edge > 1 ? edge-- : 1; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(edge);
  }

  int edge = 9;
};

struct Wand final : Item {
  [[nodiscard]] int strike() override { return ++casts % 3 == 0 ? 7 : 0; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(CEREAL_NVP(casts));
  }

  int casts = 0;
};

struct Creature {
  template <class Archive>
  void serialize(Archive& archive, std::uint32_t version) {
    archive(CEREAL_NVP(name), CEREAL_NVP(wounds), CEREAL_NVP(weapon), CEREAL_NVP(enemy));
    if (version < 1) wounds *= 10;  // They used to be counted in tens.
  }

  std::string name;
  int wounds = 0;
  /// Two creatures may take turns with one.
  std::shared_ptr<Item> weapon;
  std::weak_ptr<Creature> enemy;
};

struct World {
  template <class Archive>
  void serialize(Archive& archive) {
    archive(CEREAL_NVP(turn), CEREAL_NVP(creatures));
  }

  int turn = 0;
  std::vector<std::shared_ptr<Creature>> creatures;
};

inline World new_world() {
  const auto sword = std::make_shared<Sword>();
  World world;
  const auto add = [&](const char* name, std::shared_ptr<Item> weapon) {
    world.creatures.push_back(std::make_shared<Creature>(Creature{name, 0, std::move(weapon), {}}));
  };
  add("Ash", sword);
  add("Birch", sword);
  add("Cedar", std::make_shared<Wand>());
  for (std::size_t i = 0; i < 3; ++i) world.creatures[i]->enemy = world.creatures[(i + 1) % 3];
  return world;
}

/// Plays one turn, and prints how things stand.
inline void play(World& world) {
  std::cout << "turn " << ++world.turn << ':';
  for (const auto& creature : world.creatures) {
    if (const auto enemy = creature->enemy.lock()) enemy->wounds += creature->weapon->strike();
  }
  for (const auto& creature : world.creatures)
    std::cout << ' ' << creature->name << ' ' << creature->wounds;
  std::cout << '\n';
}

}  // namespace game

CEREAL_CLASS_VERSION(game::Creature, 1)
CEREAL_REGISTER_TYPE(game::Sword)
CEREAL_REGISTER_TYPE(game::Wand)
CEREAL_REGISTER_POLYMORPHIC_RELATION(game::Item, game::Sword)
CEREAL_REGISTER_POLYMORPHIC_RELATION(game::Item, game::Wand)
