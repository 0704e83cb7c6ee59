#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "harness/stopwatch.hpp"
#include "reference_world.hpp"

namespace bench {

/// A world in play, which a load is to put back as it was saved.
class LiveWorld {
 public:
  using World = std::vector<reference::Entity>;

  explicit LiveWorld(World saved) : world_(std::move(saved)) {}

  /// Changes every value but no size, times `load` over the world, and copies the result to `out`.
  void reload(World& out, Stopwatch& watch, std::invocable<World&> auto&& load) {
    for (reference::Entity& e : world_) {
      std::fill(e.name.begin(), e.name.end(), '?');
      std::fill(e.inventory.begin(), e.inventory.end(), reference::Item{});
      reference::Entity blank;
      blank.name = std::move(e.name);
      blank.inventory = std::move(e.inventory);
      e = std::move(blank);
    }
    watch.time([&] { load(world_); });
    out = world_;
  }

 private:
  World world_;
};

}  // namespace bench
