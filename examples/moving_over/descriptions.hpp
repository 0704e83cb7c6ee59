// The last step, which can be taken one type at a time. A description comes before a type's cereal
// function, which stays for importing old saves.
#pragma once

#include <hitchless/hitchless.hpp>

#include "game.hpp"

namespace game {

/// Its value had no name, so it was stored under its number.
constexpr auto hitchless_describe(hitchless::TypeTag<Sword>) {
  using namespace hitchless;
  return describe<Sword>("Sword", field("edge", &Sword::edge).formerly(Key::number(0)));
}

/// What the cereal function does for an older class version becomes a migration.
constexpr auto hitchless_describe(hitchless::TypeTag<Creature>) {
  using namespace hitchless;
  return describe<Creature>("Creature", field("name", &Creature::name),
                            field("wounds", &Creature::wounds), field("weapon", &Creature::weapon),
                            field("enemy", &Creature::enemy),
                            migrate(1, [](const Reader& in, Creature& creature) {
                              if (in.get("cereal_class_version", 0) < 1) creature.wounds *= 10;
                            }));
}

}  // namespace game
