// Who runs the store's work, and how others wait for it. Each backend has its own.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/result.hpp>
#include <hitchless/io/store_options.hpp>

#include <chrono>

namespace hitchless::detail::store {

using Duration = std::chrono::nanoseconds;

/// What a step of work came to.
struct StepResult {
  enum class Outcome : std::uint8_t { worked, idle, settling };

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

class Runner : public Counted {
 public:
  /// Starts a thread that steps `work`. Not called in a backend without threads.
  virtual Result<void> start_thread(Steppable& work, StoreHooks* hooks) noexcept = 0;
  virtual void stop_thread() noexcept = 0;

  /// Tells the thread that work has arrived. Takes no lock, and allocates nothing.
  virtual void wake() noexcept = 0;

  /// The number of steps that the thread has made.
  [[nodiscard]] virtual std::uint64_t steps() const noexcept = 0;
  /// Waits until the thread has made more than `seen` steps or has stopped, or for `timeout`.
  virtual void wait_for_step(std::uint64_t seen, Duration timeout) noexcept = 0;

  // Without a thread, the game's threads take turns at stepping.
  [[nodiscard]] virtual bool try_take_turn() noexcept = 0;
  virtual void end_turn() noexcept = 0;
  /// Gives the storage, or the thread whose turn it is, a moment.
  virtual void pause() noexcept = 0;
};

/// Null when memory runs out.
[[nodiscard]] Shared<Runner> make_runner(Allocator* allocator) noexcept;

}  // namespace hitchless::detail::store
