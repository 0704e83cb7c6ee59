// The seeded workloads beside the reference world, each stressing another part of a serializer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "reference_world.hpp"

namespace bench {

/// Plain data without padding: a serializer may copy an array of these in bulk.
struct Particle {
  reference::Vec3 position;
  reference::Vec3 velocity;
  float life = 0;
  std::uint32_t colour = 0;
  bool operator==(const Particle&) const = default;
};

/// A small object of mixed fields, where the cost per object and per level dominates.
struct Node {
  std::uint32_t id = 0;
  std::uint8_t kind = 0;
  bool enabled = false;
  std::int16_t priority = 0;
  float weight = 0;
  double value = 0;
  std::string label;
  std::vector<Node> children;
  bool operator==(const Node&) const = default;
};

/// Nothing but text, from single words to paragraphs.
struct DialogueLine {
  std::string key;
  std::string speaker;
  std::string text;
  std::vector<std::string> tags;
  bool operator==(const DialogueLine&) const = default;
};

struct Modifier {
  std::uint16_t kind = 0;
  float strength = 0;
  bool operator==(const Modifier&) const = default;
};

struct Weapon {
  std::string name;
  std::int16_t damage = 0;
  std::vector<Modifier> modifiers;
  bool operator==(const Weapon&) const = default;
};

/// Short lists of small structs, which hold strings and lists in turn.
struct Creature {
  reference::Vec3 position;
  std::int16_t mana = 0;
  std::int16_t health = 0;
  std::string name;
  std::vector<std::uint8_t> bag;
  std::uint8_t faction = 0;
  std::vector<Weapon> weapons;
  Weapon equipped;
  std::vector<reference::Vec3> path;
  bool operator==(const Creature&) const = default;
};

struct Tile {
  std::uint16_t kind = 0;
  std::uint8_t rotation = 0;
  std::uint8_t height = 0;
  bool operator==(const Tile&) const = default;
};

namespace detail {

inline const char* random_word(reference::Random& random) {
  static constexpr std::array words{"the",      "gate",  "is",          "shut",   "until",  "dawn",
                                    "merchant", "of",    "northern",    "harbor", "sword",  "a",
                                    "remember", "never", "caf\xc3\xa9", "debt",   "winter", "you"};
  return words[random.below(words.size())];
}

/// Fills `node` and hangs descendants below it until `budget` nodes are used or `levels` run out.
inline void grow(Node& node, reference::Random& random, std::size_t& budget, int levels) {
  --budget;
  node.id = random.below(1'000'000);
  node.kind = static_cast<std::uint8_t>(random.below(12));
  node.enabled = random.below(4) != 0;
  node.priority = static_cast<std::int16_t>(static_cast<int>(random.below(200)) - 100);
  node.weight = random.unit();
  node.value = random.below(40'000) / 4.0;
  if (random.below(2) == 0) node.label = random_word(random);
  const std::uint32_t children = levels > 1 ? random.below(4) : 0;
  for (std::uint32_t i = 0; i < children && budget > 0; ++i) {
    grow(node.children.emplace_back(), random, budget, levels - 1);
  }
}

inline Weapon make_weapon(reference::Random& random) {
  Weapon weapon{random_word(random), static_cast<std::int16_t>(random.below(400)), {}};
  weapon.modifiers.resize(random.below(4));
  for (Modifier& modifier : weapon.modifiers) {
    modifier = {static_cast<std::uint16_t>(random.below(40)), random.unit()};
  }
  return weapon;
}

}  // namespace detail

inline std::vector<Particle> make_particles(std::size_t count, std::uint64_t seed = 1) {
  reference::Random random(seed);
  std::vector<Particle> particles(count);
  for (Particle& particle : particles) {
    particle.position = {random.unit() * 100, random.unit() * 100, random.unit() * 100};
    particle.velocity = {random.unit() - 0.5F, random.unit() - 0.5F, random.unit() - 0.5F};
    particle.life = random.unit() * 5;
    particle.colour = static_cast<std::uint32_t>(random.next());
  }
  return particles;
}

/// The roots of trees up to 16 levels deep that hold `count` nodes between them.
inline std::vector<Node> make_trees(std::size_t count, std::uint64_t seed = 1) {
  reference::Random random(seed);
  std::vector<Node> roots;
  while (count > 0) detail::grow(roots.emplace_back(), random, count, 16);
  return roots;
}

inline std::vector<DialogueLine> make_dialogue(std::size_t count, std::uint64_t seed = 1) {
  reference::Random random(seed);
  std::vector<DialogueLine> lines(count);
  for (DialogueLine& line : lines) {
    line.key = "dialogue.quest_" + std::to_string(random.below(100'000));
    line.speaker = detail::random_word(random);
    const std::uint32_t words = 3 + random.below(random.below(10) == 0 ? 200 : 30);
    for (std::uint32_t i = 0; i < words; ++i) {
      line.text.append(detail::random_word(random)).push_back(i + 1 < words ? ' ' : '.');
    }
    line.tags.resize(random.below(5));
    for (std::string& tag : line.tags) tag = detail::random_word(random);
  }
  return lines;
}

inline std::vector<Creature> make_creatures(std::size_t count, std::uint64_t seed = 1) {
  reference::Random random(seed);
  std::vector<Creature> creatures(count);
  for (Creature& creature : creatures) {
    creature.position = {random.unit() * 1000, random.unit() * 50, random.unit() * 1000};
    creature.mana = static_cast<std::int16_t>(random.below(500));
    creature.health = static_cast<std::int16_t>(random.below(1000));
    creature.name = detail::random_word(random);
    creature.name += "_" + std::to_string(random.below(1000));
    creature.bag.resize(random.below(10));
    for (std::uint8_t& item : creature.bag) item = static_cast<std::uint8_t>(random.below(100));
    creature.faction = static_cast<std::uint8_t>(random.below(3));
    creature.weapons.resize(random.below(8));
    for (Weapon& weapon : creature.weapons) weapon = detail::make_weapon(random);
    creature.equipped = detail::make_weapon(random);
    creature.path.resize(random.below(8));
    reference::Vec3 step = creature.position;
    for (reference::Vec3& point : creature.path) {
      point = step = {step.x + random.unit(), step.y, step.z + random.unit()};
    }
  }
  return creatures;
}

/// Copies of 40 reference entities, in random order.
inline std::vector<reference::Entity> make_prefab_copies(std::size_t count,
                                                         std::uint64_t seed = 1) {
  const std::vector<reference::Entity> prefabs = reference::make_world(40, seed);
  reference::Random random(seed);
  std::vector<reference::Entity> copies(count);
  for (reference::Entity& copy : copies) copy = prefabs[random.below(prefabs.size())];
  return copies;
}

/// A map 1,024 tiles wide, row by row, laid out from 30 rooms of 16 by 16 tiles.
inline std::vector<Tile> make_tile_map(std::size_t count, std::uint64_t seed = 1) {
  constexpr std::size_t width = 1024;
  constexpr std::size_t side = 16;
  reference::Random random(seed);
  std::vector<std::array<Tile, side * side>> rooms(30);
  for (auto& room : rooms) {
    const Tile floor{static_cast<std::uint16_t>(random.below(600)), 0,
                     static_cast<std::uint8_t>(random.below(8))};
    for (Tile& tile : room) {
      tile = floor;
      if (random.below(3) != 0) continue;
      tile.kind = static_cast<std::uint16_t>(random.below(600));
      tile.rotation = static_cast<std::uint8_t>(random.below(4));
    }
  }
  std::vector<Tile> map(count);
  std::array<std::uint32_t, width / side> row_of_rooms{};
  for (std::size_t i = 0; i < count; ++i) {
    if (i % (width * side) == 0) {
      for (std::uint32_t& room : row_of_rooms) room = random.below(rooms.size());
    }
    map[i] = rooms[row_of_rooms[i % width / side]][(i / width % side * side) + (i % side)];
  }
  return map;
}

}  // namespace bench
