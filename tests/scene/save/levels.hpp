// A world of large levels in incremental saves.
#pragma once

#include <hitchless/io/faulty_storage.hpp>

#include <random>

#include "scene/game.hpp"
#include "support/save_bytes.hpp"

namespace game {

/// Far more than a save's own bookkeeping.
inline constexpr std::size_t level_size = 80'000;

/// It does not compress.
inline std::string terrain_of(unsigned seed) {
  std::minstd_rand random(seed + 1);
  std::string terrain(level_size, '\0');
  for (char& cell : terrain) cell = static_cast<char>(random() >> 8U);
  return terrain;
}

/// Built, and not yet loaded.
struct Level final : SceneHost {
  Level(World& world, unsigned number) : scene(world, name_of(number), *this) {
    self = must(scene.add(terrain, {.id = {number + 1}}));
  }
  static std::string name_of(unsigned number) { return "level " + std::to_string(number); }
  void destroy(Object /*object*/) override {}

  std::string terrain;
  Registration self;
  Scene scene;
};

/// One run of the game.
struct Playthrough {
  explicit Playthrough(const std::shared_ptr<Storage>& files, WorkMode mode = WorkMode::pumped)
      : disk(std::make_shared<FaultyStorage>(files)), store(open(disk, mode)) {}

  static SaveStore open(const std::shared_ptr<Storage>& storage, WorkMode mode) {
    StoreOptions options;
    options.mode = mode;
    options.incremental = true;
    options.keep_backups = false;
    return must(SaveStore::open(storage, options));
  }

  /// Leaves the level with that terrain.
  void play(unsigned number, unsigned seed) {
    Level level(world, number);
    must(world.load());
    level.terrain = terrain_of(seed);
    must(level.scene.leave());
  }
  void save(std::string_view slot = "slot") {
    must(save_world(world, store, slot).wait());
    must(store.flush());
  }
  SceneReport resume() { return must(world.load(must(store.load("slot")))); }
  /// "whole" if the level has that terrain, and otherwise what is wrong.
  std::string visit(unsigned number, unsigned seed) {
    const Level level(world, number);
    if (const auto loaded = world.load(); !loaded) return message_of(loaded);
    return level.terrain == terrain_of(seed) ? "whole" : "another terrain";
  }

  std::shared_ptr<FaultyStorage> disk;
  SaveStore store;
  test::MeteredAllocator memory;
  World world{{.allocator = &memory}};
};

/// Each level has its number as its seed, and was saved on its own.
inline std::shared_ptr<MemoryStorage> saved_levels(unsigned count) {
  auto files = std::make_shared<MemoryStorage>();
  Playthrough first(files);
  for (unsigned number = 0; number < count; ++number) {
    first.play(number, number);
    first.save();
  }
  return files;
}

}  // namespace game
