// The yardstick: what a programmer writes by hand for speed alone. Values go in order, in host byte
// order, with 32-bit lengths, no keys and no checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "reference_world.hpp"
#include "workloads.hpp"

namespace bench::positional {
namespace detail {

/// Copied whole. A `Modifier` has padding, which would be stored with it.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_same_v<T, Modifier>;

// Every function takes the position by value and returns the next, which keeps it in a register.
// A position is a pointer to write at, or a byte count when only measuring.
inline std::byte* put_bytes(std::byte* at, const void* data, std::size_t size) {
  std::memcpy(at, data, size);
  return at + size;
}
inline std::size_t put_bytes(std::size_t at, const void* /*data*/, std::size_t size) {
  return at + size;
}

template <class At, class T>
At put(At at, const std::vector<T>& values);

template <class At, Plain T>
inline At put(At at, const T& value) {
  return put_bytes(at, &value, sizeof value);
}

template <class At>
inline At put(At at, const std::string& text) {
  at = put(at, static_cast<std::uint32_t>(text.size()));
  return put_bytes(at, text.data(), text.size());
}

template <class At, class... T>
inline At put_all(At at, const T&... values) {
  ((at = put(at, values)), ...);
  return at;
}

template <class At>
inline At put_fields(At at, const reference::Entity& e) {
  return put_all(at, e.id, e.name, e.position, e.rotation, e.scale, e.velocity, e.health, e.level,
                 e.flags, e.alive, e.target, e.inventory);
}
template <class At>
inline At put_fields(At at, const Node& n) {
  return put_all(at, n.id, n.kind, n.enabled, n.priority, n.weight, n.value, n.label, n.children);
}
template <class At>
inline At put_fields(At at, const DialogueLine& line) {
  return put_all(at, line.key, line.speaker, line.text, line.tags);
}
template <class At>
inline At put_fields(At at, const Modifier& m) {
  return put_all(at, m.kind, m.strength);
}
template <class At>
inline At put_fields(At at, const Weapon& w) {
  return put_all(at, w.name, w.damage, w.modifiers);
}
template <class At>
inline At put_fields(At at, const Creature& c) {
  at = put_all(at, c.position, c.mana, c.health, c.name, c.bag, c.faction, c.weapons);
  return put(put_fields(at, c.equipped), c.path);
}
template <class At>
inline At put_fields(At at, const std::string& text) {
  return put(at, text);
}

template <class At, class T>
inline At put(At at, const std::vector<T>& values) {
  at = put(at, static_cast<std::uint32_t>(values.size()));
  if constexpr (Plain<T>) {
    if (!values.empty()) at = put_bytes(at, values.data(), values.size() * sizeof(T));
  } else {
    for (const T& value : values) at = put_fields(at, value);
  }
  return at;
}

template <class T>
const std::byte* get(const std::byte* at, std::vector<T>& values);

template <Plain T>
inline const std::byte* get(const std::byte* at, T& value) {
  std::memcpy(&value, at, sizeof value);
  return at + sizeof value;
}

inline const std::byte* get(const std::byte* at, std::string& text) {
  std::uint32_t size = 0;
  at = get(at, size);
  text.assign(reinterpret_cast<const char*>(at), size);
  return at + size;
}

template <class... T>
inline const std::byte* get_all(const std::byte* at, T&... values) {
  ((at = get(at, values)), ...);
  return at;
}

inline const std::byte* get(const std::byte* at, reference::Entity& e) {
  return get_all(at, e.id, e.name, e.position, e.rotation, e.scale, e.velocity, e.health, e.level,
                 e.flags, e.alive, e.target, e.inventory);
}
inline const std::byte* get(const std::byte* at, Node& n) {
  return get_all(at, n.id, n.kind, n.enabled, n.priority, n.weight, n.value, n.label, n.children);
}
inline const std::byte* get(const std::byte* at, DialogueLine& line) {
  return get_all(at, line.key, line.speaker, line.text, line.tags);
}
inline const std::byte* get(const std::byte* at, Modifier& m) {
  return get_all(at, m.kind, m.strength);
}
inline const std::byte* get(const std::byte* at, Weapon& w) {
  return get_all(at, w.name, w.damage, w.modifiers);
}
inline const std::byte* get(const std::byte* at, Creature& c) {
  at = get_all(at, c.position, c.mana, c.health, c.name, c.bag, c.faction, c.weapons);
  return get(get(at, c.equipped), c.path);
}

template <class T>
inline const std::byte* get(const std::byte* at, std::vector<T>& values) {
  std::uint32_t count = 0;
  at = get(at, count);
  values.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) at = get(at, values.emplace_back());
  return at;
}

}  // namespace detail

/// The number of bytes that `write` needs.
template <class T>
std::size_t size_of(const std::vector<T>& items) {
  return detail::put(std::size_t{0}, items);
}

/// Writes to `out`, which must have room for `size_of(items)` bytes. Returns the bytes written.
template <class T>
std::size_t write(const std::vector<T>& items, std::byte* out) {
  return static_cast<std::size_t>(detail::put(out, items) - out);
}

/// The same bytes for a part of such a vector.
template <class T>
std::size_t write(std::span<const T> items, std::byte* out) {
  std::byte* at = detail::put(out, static_cast<std::uint32_t>(items.size()));
  for (const T& item : items) at = detail::put_fields(at, item);
  return static_cast<std::size_t>(at - out);
}

/// Reads what `write` wrote onto the end of a vector, trusting every byte.
template <class T>
void read(const std::byte* in, std::vector<T>& items) {
  detail::get(in, items);
}

/// Reads over a world that is in use, keeping the memory of its names and inventories.
inline void read_over(const std::byte* in, std::vector<reference::Entity>& world) {
  std::uint32_t count = 0;
  in = detail::get(in, count);
  world.resize(count);
  for (reference::Entity& e : world) {
    in = detail::get_all(in, e.id, e.name, e.position, e.rotation, e.scale, e.velocity, e.health,
                         e.level, e.flags, e.alive, e.target, count);
    e.inventory.resize(count);
    for (reference::Item& item : e.inventory) in = detail::get(in, item);
  }
}

}  // namespace bench::positional
