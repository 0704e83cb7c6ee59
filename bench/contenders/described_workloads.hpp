// How Hitchless is told about each workload: described, and with a key per value.
#pragma once

#include <hitchless/writer.hpp>

#include "reference_fields.hpp"
#include "workloads.hpp"

namespace bench {

HITCHLESS_FIELDS(Particle, position, velocity, life, colour)
HITCHLESS_FIELDS(Node, id, kind, enabled, priority, weight, value, label, children)
HITCHLESS_FIELDS(DialogueLine, key, speaker, text, tags)
HITCHLESS_FIELDS(Modifier, kind, strength)
HITCHLESS_FIELDS(Weapon, name, damage, modifiers)
HITCHLESS_FIELDS(Creature, position, mana, health, name, bag, faction, weapons, equipped, path)
HITCHLESS_FIELDS(Tile, kind, rotation, height)

struct Described {
  template <class W, class T>
  static void write(W& out, const std::vector<T>& items) {
    out.write("items", items);
  }
};

/// A scope for each entity and a key for each of its fields. It loads into the same structs.
struct PerKey {
  template <class W>
  static void write(W& out, const std::vector<reference::Entity>& world) {
    out.scope("items", [&](W& items) {
      std::uint64_t index = 0;
      for (const reference::Entity& e : world) {
        items.scope(hitchless::Key::number(index++), [&](W& entity) {
          entity.write("id", e.id);
          entity.write("name", e.name);
          entity.write("position", e.position);
          entity.write("rotation", e.rotation);
          entity.write("scale", e.scale);
          entity.write("velocity", e.velocity);
          entity.write("health", e.health);
          entity.write("level", e.level);
          entity.write("flags", e.flags);
          entity.write("alive", e.alive);
          entity.write("target", e.target);
          entity.write("inventory", e.inventory);
        });
      }
    });
  }
};

}  // namespace bench
