// A duel on a line. Each frame follows from the one before and from both players' inputs.
#pragma once

#include <hitchless/hitchless.hpp>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

namespace duel {

struct Input {
  friend bool operator==(const Input&, const Input&) = default;

  int direction = 0;
  bool fires = false;
};

struct Fighter {
  int position = 0;
  int damage = 0;
};
HITCHLESS_FIELDS(Fighter, position, damage)

struct Shot {
  std::uint32_t target = 0;
  int position = 0;
  int speed = 0;
  int power = 0;
};
HITCHLESS_FIELDS(Shot, target, position, speed, power)

struct Game {
  std::array<Fighter, 2> fighters{{{.position = -40}, {.position = 40}}};
  std::vector<Shot> shots;
  /// Every third shot is a strong one.
  int shots_fired = 0;

  /// The planted bug: a game that counts its shots here, where no checkpoint sees them.
  bool has_bug = false;
  int unsaved_shots_fired = 0;

  void step(const std::array<Input, 2>& inputs) {
    for (std::uint32_t player = 0; player < 2; ++player) {
      fighters[player].position += inputs[player].direction;
      if (inputs[player].fires) fire(player);
    }
    std::erase_if(shots, [&](const Shot& shot) { return has_ended(shot); });
    for (Shot& shot : shots) {
      shot.position += shot.speed;
      if (has_hit(shot)) fighters[shot.target].damage += shot.power;
    }
  }

  void fire(std::uint32_t player) {
    const int count = ++(has_bug ? unsaved_shots_fired : shots_fired);
    const int position = fighters[player].position;
    const int speed = fighters[1 - player].position < position ? -5 : 5;
    shots.push_back({1 - player, position, speed, count % 3 == 0 ? 10 : 1});
  }
  [[nodiscard]] bool has_hit(const Shot& shot) const {
    return std::abs(shot.position - fighters[shot.target].position) < 4;
  }
  [[nodiscard]] bool has_ended(const Shot& shot) const {
    return has_hit(shot) || std::abs(shot.position - fighters[shot.target].position) > 300;
  }
};
HITCHLESS_FIELDS(Game, fighters, shots, shots_fired)

}  // namespace duel
