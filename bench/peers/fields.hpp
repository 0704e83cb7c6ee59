// The workloads' fields, listed once for the peers that have no schema compiler.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

#include "reference_world.hpp"
#include "workloads.hpp"

namespace bench {

template <class T, class... Candidates>
concept OneOf = (std::same_as<std::remove_const_t<T>, Candidates> || ...);

/// Small plain values, whose field names no format needs to store.
template <class T>
concept Tuple = OneOf<T, reference::Vec3, reference::Quat, reference::Item, Particle>;

/// Objects whose fields change between versions of a game.
template <class T>
concept Record = OneOf<T, reference::Entity, Node, DialogueLine>;

template <class T>
concept Struct = Tuple<T> || Record<T>;

/// Calls `visit(name, field)` for each field in order.
template <Struct T, class Visit>
constexpr void for_each_field(T& object, Visit&& visit) {
  using namespace std::string_view_literals;
  if constexpr (OneOf<T, reference::Vec3, reference::Quat>) {
    visit("x"sv, object.x);
    visit("y"sv, object.y);
    visit("z"sv, object.z);
    if constexpr (OneOf<T, reference::Quat>) visit("w"sv, object.w);
  } else if constexpr (OneOf<T, reference::Item>) {
    visit("id"sv, object.id);
    visit("count"sv, object.count);
  } else if constexpr (OneOf<T, Particle>) {
    visit("position"sv, object.position);
    visit("velocity"sv, object.velocity);
    visit("life"sv, object.life);
    visit("colour"sv, object.colour);
  } else if constexpr (OneOf<T, reference::Entity>) {
    visit("id"sv, object.id);
    visit("name"sv, object.name);
    visit("position"sv, object.position);
    visit("rotation"sv, object.rotation);
    visit("scale"sv, object.scale);
    visit("velocity"sv, object.velocity);
    visit("health"sv, object.health);
    visit("level"sv, object.level);
    visit("flags"sv, object.flags);
    visit("alive"sv, object.alive);
    visit("target"sv, object.target);
    visit("inventory"sv, object.inventory);
  } else if constexpr (OneOf<T, Node>) {
    visit("id"sv, object.id);
    visit("kind"sv, object.kind);
    visit("enabled"sv, object.enabled);
    visit("priority"sv, object.priority);
    visit("weight"sv, object.weight);
    visit("value"sv, object.value);
    visit("label"sv, object.label);
    visit("children"sv, object.children);
  } else {
    visit("key"sv, object.key);
    visit("speaker"sv, object.speaker);
    visit("text"sv, object.text);
    visit("tags"sv, object.tags);
  }
}

/// Folds to a constant when optimised.
template <Struct T>
inline std::uint32_t field_count(const T& object) {
  std::uint32_t count = 0;
  for_each_field(object, [&](std::string_view /*name*/, const auto& /*field*/) { ++count; });
  return count;
}

/// Finds `name` among `count` keys, starting at `expected`, so that a save in today's field order
/// costs one comparison per field. Returns `count` if it is missing.
template <class KeyAt>
inline std::uint32_t find_key(std::string_view name, std::uint32_t expected, std::uint32_t count,
                              KeyAt key_at) {
  if (expected < count && key_at(expected) == name) return expected;
  std::uint32_t index = 0;
  while (index < count && key_at(index) != name) ++index;
  return index;
}

}  // namespace bench
