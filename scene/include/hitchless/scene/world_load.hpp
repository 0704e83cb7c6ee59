// Loading a world over many frames.
#pragma once

#include <hitchless/scene/world.hpp>

namespace hitchless {

namespace detail {

class SceneLoader;

}  // namespace detail

/// `World::load` in steps, for the world's thread. It may be destroyed unfinished: see `committed`.
class WorldLoad {
 public:
  explicit WorldLoad(World& world);
  WorldLoad(World& world, const Save& save);
  WorldLoad(WorldLoad&& other) noexcept;
  WorldLoad& operator=(WorldLoad&& other) noexcept;
  ~WorldLoad();

  /// Works for about `budget`, and on at least one object. Decoding a scene is one piece of work.
  /// It does not wait for a scene that is being read from storage. True once the load has ended.
  bool step(std::chrono::nanoseconds budget);

  /// Does all that is left, now.
  Result<SceneReport> finish();

  /// False while it only decodes and checks: the world and its saves are as if it had not begun.
  /// Once true, saves hold the state that is being loaded, and if this load is abandoned the next
  /// completes or replaces it.
  [[nodiscard]] bool committed() const noexcept;

  /// From 0 to 1. It never goes back.
  [[nodiscard]] float progress() const noexcept;

 private:
  std::unique_ptr<detail::SceneLoader> loader_;
};

}  // namespace hitchless
