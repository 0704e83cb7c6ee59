// A frame of play in the reference world, for the history of a checkpoint ring.
#pragma once

#include "reference_world.hpp"

namespace reference {

/// A twentieth of the entities, picked anew each time, move, turn and are hurt. Of those, one in
/// four gains or loses an item and one in eight is renamed, which shifts all that is saved after
/// it.
inline void play_frame(std::vector<Entity>& world, Random& random) {
  constexpr std::size_t share = 20;
  for (std::size_t first = 0; first + share <= world.size(); first += share) {
    Entity& e = world[first + random.below(share)];
    e.velocity = {random.unit(), random.unit(), random.unit()};
    e.position = {e.position.x + e.velocity.x, e.position.y + e.velocity.y,
                  e.position.z + e.velocity.z};
    e.rotation = {0, random.unit(), 0, random.unit()};
    e.health = random.unit() * 100;
    if (random.below(4) == 0) {
      if (e.inventory.size() > random.below(8)) {
        e.inventory.erase(e.inventory.begin());
      } else {
        e.inventory.push_back({random.below(500), 1 + random.below(99)});
      }
    }
    if (random.below(8) == 0) {
      e.name.resize(e.name.rfind('_') + 1);
      e.name += std::to_string(random.below(std::size_t{10} << random.below(12)));
    }
  }
}

}  // namespace reference
