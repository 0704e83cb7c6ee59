// What the dungeon is made of: plain structs, with no base class.
#pragma once

#include <hitchless/scene.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <optional>

#include "program.hpp"

namespace dungeon {

using example::checked;

/// SplitMix64. Its state is part of the save.
struct Dice {
  std::uint64_t state = 0;

  int roll(int sides) {
    std::uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return static_cast<int>((bits ^ (bits >> 31)) % static_cast<std::uint64_t>(sides));
  }
};
HITCHLESS_FIELDS(Dice, state)

struct Cell {
  int x = 0;
  int y = 0;

  friend bool operator==(const Cell&, const Cell&) = default;
};
HITCHLESS_FIELDS(Cell, x, y)

/// A described component.
struct Health {
  int points = 0;
};
HITCHLESS_FIELDS(Health, points)

/// A component that saves itself, and fills up while the player is on another level.
struct Fountain {
  int water = 0;

  void save(hitchless::Writer& out, const hitchless::SaveEvent& /*event*/) const {
    out.write("water", water);
  }
  void load(const hitchless::Reader& in, const hitchless::LoadEvent& event) {
    const auto minutes_away = event.game_time_elapsed / std::chrono::minutes(1);
    const int left = event.has_data ? in.get("water", 0) : 3;
    water = static_cast<int>(std::min<std::int64_t>(left + minutes_away, 20));
  }
};

enum class Kind : std::uint8_t { player, goblin, treasure, fountain };

struct Thing {
  Kind kind = Kind::treasure;
  Cell cell;
  int gold = 0;
  /// Whom a goblin hunts, on this level or another.
  hitchless::Ref<Thing> prey;

  Health health;
  Fountain fountain;
  hitchless::Registration registration;
};
HITCHLESS_FIELDS(Thing, gold, prey)

}  // namespace dungeon

template <>
struct hitchless::SceneTraits<dungeon::Thing> {
  static dungeon::Cell transform(const dungeon::Thing& thing, Space /*space*/) {
    return thing.cell;
  }
  static void set_transform(dungeon::Thing& thing, Space /*space*/, const dungeon::Cell& cell) {
    thing.cell = cell;
  }
};
