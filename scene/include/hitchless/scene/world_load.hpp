// Loading a world over many frames.
#pragma once

#include <hitchless/scene/world.hpp>

namespace hitchless {

namespace detail {

class SceneLoader;

}  // namespace detail

/// `World::load` in steps. Saves made meanwhile hold the state that is being loaded. It may be
/// destroyed unfinished: the next load then completes or replaces it. It is for the world's thread.
class WorldLoad {
 public:
  explicit WorldLoad(World& world);
  WorldLoad(World& world, const Save& save);
  WorldLoad(WorldLoad&& other) noexcept;
  WorldLoad& operator=(WorldLoad&& other) noexcept;
  ~WorldLoad();

  /// Works for about `budget`, and on at least one object. Decoding a scene is one piece of work.
  /// True once the load has ended.
  bool step(std::chrono::nanoseconds budget);

  /// Does all that is left, now.
  Result<SceneReport> finish();

  /// From 0 to 1. It never goes back.
  [[nodiscard]] float progress() const noexcept;

 private:
  std::unique_ptr<detail::SceneLoader> loader_;
};

}  // namespace hitchless
