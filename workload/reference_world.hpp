// The workload behind every speed and size target. Its data must never change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace reference {

struct Vec3 {
  float x = 0, y = 0, z = 0;
  bool operator==(const Vec3&) const = default;
};

struct Quat {
  float x = 0, y = 0, z = 0, w = 1;
  bool operator==(const Quat&) const = default;
};

struct Item {
  std::uint32_t id = 0;
  std::uint32_t count = 0;
  bool operator==(const Item&) const = default;
};

struct Entity {
  std::uint64_t id = 0;
  std::string name;
  Vec3 position;
  Quat rotation;
  Vec3 scale;
  Vec3 velocity;
  float health = 0;
  std::int32_t level = 0;
  std::uint32_t flags = 0;
  bool alive = false;
  std::uint64_t target = 0;
  std::vector<Item> inventory;
  bool operator==(const Entity&) const = default;
};

// SplitMix64, so that every platform builds the same world.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }
  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(next() % bound); }
  float unit() { return static_cast<float>(next() >> 40) / 16777216.0F; }

 private:
  std::uint64_t state_;
};

inline std::vector<Entity> make_world(std::size_t count, std::uint64_t seed = 1) {
  constexpr std::array kinds{"crate",       "guard",        "door",  "barrel",
                             "ammo_pickup", "patrol_drone", "torch", "treasure_chest"};
  Random random(seed);
  std::vector<Entity> world(count);
  for (std::size_t i = 0; i < count; ++i) {
    Entity& e = world[i];
    e.id = random.next();
    e.name = std::string(kinds[random.below(kinds.size())]) + "_" + std::to_string(i);
    e.position = {random.unit() * 1000, random.unit() * 50, random.unit() * 1000};
    e.rotation = {0, random.unit(), 0, random.unit()};
    e.scale = {1, 1, 1};
    if (random.below(4) == 0) e.velocity = {random.unit(), random.unit(), random.unit()};
    e.health = random.below(4) == 0 ? random.unit() * 100 : 100;
    e.level = static_cast<std::int32_t>(1 + random.below(60));
    e.flags = random.below(256);
    e.alive = random.below(10) != 0;
    if (i > 0 && random.below(4) == 0) e.target = world[random.below(i)].id;
    const std::uint32_t items = random.below(2) == 0 ? 1 + random.below(8) : 0;
    for (std::uint32_t j = 0; j < items; ++j) {
      e.inventory.push_back({random.below(500), 1 + random.below(99)});
    }
  }
  return world;
}

}  // namespace reference
