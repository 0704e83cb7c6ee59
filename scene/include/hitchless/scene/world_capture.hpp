// Saving a world over many frames, as it was at one instant.
#pragma once

#include <hitchless/io/budget.hpp>
#include <hitchless/scene/world.hpp>

namespace hitchless {

/// Between `begin` and the last `step` the game calls `Object::announce` just before it changes or
/// destroys an object. Objects registered meanwhile are left out. Another save, a load, `leave` and
/// `send` complete a running capture first. Destroying it while it runs fails the save.
class WorldCapture {
 public:
  explicit WorldCapture(World& world, const BudgetedOptions& options = {}) noexcept;
  WorldCapture(const WorldCapture&) = delete;
  WorldCapture& operator=(const WorldCapture&) = delete;
  ~WorldCapture();

  /// Fixes the instant that is saved. The game may finish `capture` at once: the save is complete
  /// when this has ended too.
  void begin(Capture& capture, SaveMode mode = SaveMode::normal);

  /// `Object::announce` for many. It is quicker, since it fetches some while it writes others.
  void announce(std::span<const Object> objects) const;

  /// Captures for about `budget`, and at least one object. True once the capture has ended, which
  /// it also does if the save fails.
  bool step(std::chrono::nanoseconds budget = detail::default_capture_budget);

  /// Captures all that is left, now.
  void finish() { step((std::chrono::nanoseconds::max)()); }

  /// Cancels the whole save, if a capture is running. The slot keeps what it had.
  void cancel() noexcept;

  [[nodiscard]] bool running() const noexcept;
  /// From 0 to 1.
  [[nodiscard]] float progress() const noexcept;

 private:
  detail::Shared<detail::WorldData> world_;
  BudgetedOptions options_;
};

}  // namespace hitchless
