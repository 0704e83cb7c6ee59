// What the seeds hold and the fuzzers read.
#pragma once

#include <hitchless/core/fields.hpp>
#include <hitchless/core/limits.hpp>
#include <hitchless/pointers.hpp>

#include <chrono>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace hitchless::fuzz {

struct Point {
  float x = 0;
  std::int16_t y = 0;
};
HITCHLESS_FIELDS(Point, x, y)

struct Unit {
  std::uint64_t id = 0;
  std::string name;
  std::vector<Point> path;
  std::optional<std::int32_t> target;
  std::array<std::uint8_t, 3> colour{};
};
HITCHLESS_FIELDS(Unit, id, name, path, target, colour)

struct Squad {
  std::vector<Unit> units;
  std::vector<Squad> squads;
  std::map<std::string, double> scores;
  std::chrono::milliseconds age{};
  std::vector<std::byte> blob;
};
HITCHLESS_FIELDS(Squad, units, squads, scores, age, blob)

/// Nested, yet unpacked in one go where the stored layout is its own.
struct Outline {
  std::uint16_t number = 0;
  std::optional<std::string> title;
  std::array<std::vector<std::string>, 2> notes;
  std::vector<Outline> parts;
  bool operator==(const Outline&) const = default;
};
HITCHLESS_FIELDS(Outline, number, title, notes, parts)

/// No shared pointer leads back to a room, so that no input makes a cycle that leaks.
struct Room {
  std::shared_ptr<const Point> light;
  std::weak_ptr<Room> next;
  Room* seen = nullptr;
  std::vector<std::unique_ptr<Room>> closets;
};
HITCHLESS_FIELDS(Room, light, next, seen, closets)

/// Small enough that no allowed input runs the fuzzer out of memory or stack.
inline constexpr Limits limits{
    .max_decoded_size = 1 << 20, .max_depth = 64, .max_elements = 1 << 16};

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace hitchless::fuzz
