// Who does a store's work, and how others wait for it: all that differs between the work modes.
#pragma once

#include <atomic>
#include <concepts>
#include <condition_variable>
#include <mutex>

#include "backend/worker.hpp"
#include "store/environment.hpp"

namespace hitchless::detail::store {

/// What a step of work came to.
struct StepResult {
  enum class Outcome : std::uint8_t {
    worked,
    idle,
    /// A change to the storage is under way.
    settling,
    /// The same, and only the game's return to its event loop will let it end.
    stalled,
  };

  Outcome outcome = Outcome::idle;
  /// When idle: there may be work after this long, even if nothing new arrives.
  Duration rest = Duration::max();
};

class Steppable {
 public:
  virtual StepResult step() noexcept = 0;

 protected:
  ~Steppable() = default;
};

/// "The writer" is whichever thread is stepping the work; there is one at a time. It is the store's
/// own, or else the game's threads take turns. Any thread may call this.
class Driver {
 public:
  Driver(Steppable& work, const Environment& environment) noexcept
      : work_(&work), environment_(&environment) {}

  Result<void> start() noexcept;
  /// Waits for the step under way, after which there is no other: the caller is the writer for
  /// good.
  void stop() noexcept;

  [[nodiscard]] bool has_thread() const noexcept { return mode() == WorkMode::background; }

  /// Wakes the thread, tells the game, or does the work, as the mode has it. With a thread it takes
  /// no lock and allocates nothing.
  void announce_work() noexcept;
  /// For a caller that is about to wait, and so needs to tell nobody but the thread.
  void wake_thread() noexcept;
  /// Does all the work that can be done, if that is the mode.
  void work_straight_through() noexcept;
  /// Without a thread. False if there is nothing to do now.
  bool pump(Duration budget) noexcept;

  /// Stops asking `is_met` once it is true. Fails with `timed_out`, or `would_block` where the
  /// storage cannot be waited for.
  template <std::predicate Condition>
  Result<void> wait_until(Condition is_met, Duration timeout = Duration::max()) noexcept {
    const Clock& clock = environment_->clock();
    const Duration start = clock.steady();
    for (bool first = true;; first = false) {
      // Read before asking, so that a step in between is not waited for.
      const std::uint64_t seen = steps_;
      const bool stalled = stalled_ && has_thread();
      if (is_met()) return {};
      const Duration left = timeout < Duration() ? Duration() : timeout - (clock.steady() - start);
      if (left <= Duration() && !first) return Error(ErrorCode::timed_out, "work is still pending");
      if (stalled || !await_step(seen, left)) return is_met() ? Result<void>() : cannot_wait();
    }
  }

 private:
  [[nodiscard]] WorkMode mode() const noexcept { return environment_->options().mode; }
  static Error cannot_wait() noexcept;

  void run_thread() noexcept;
  StepResult step() noexcept;
  /// Waits for another thread's next step, or makes one. False if no wait could help.
  bool await_step(std::uint64_t seen, Duration timeout) noexcept;

  [[nodiscard]] bool try_take_turn() noexcept;
  void take_turn() noexcept;
  void end_turn() noexcept;

  Steppable* work_;
  const Environment* environment_;
  backend::Worker worker_;
  std::atomic<bool> stopped_{false};
  std::atomic<bool> stalled_{false};
  /// The game has been told of work since it last pumped.
  std::atomic<bool> announced_{false};

  std::mutex mutex_;
  /// Signalled after each step and each turn.
  std::condition_variable progressed_;
  /// Changes only under the mutex.
  std::atomic<std::uint64_t> steps_{0};
  bool turn_taken_ = false;
};

}  // namespace hitchless::detail::store
