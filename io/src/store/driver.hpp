// Who does a store's work, and how others wait for it: all that differs between the work modes.
#pragma once

#include <atomic>
#include <concepts>
#include <condition_variable>
#include <mutex>
#include <optional>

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
  bool game_is_capturing = false;
};

class Steppable {
 public:
  virtual StepResult step() noexcept = 0;

 protected:
  ~Steppable() = default;
};

/// "The writer" is whichever thread has the turn to step the work. Any thread may call this.
///
/// The store's own thread, where there is one, has a low priority. So it gives way to a thread that
/// waits, and borrows that thread's priority where the system allows. Whichever of them does not
/// have the turn helps with blocks: to the writer, this is a job system of those and the game's.
class Driver final : public JobSystem {
 public:
  Driver(Steppable& work, const Environment& environment) noexcept;

  /// Unless `any_thread_may_step`, the store's own thread makes every step, where there is one.
  Result<void> start(bool any_thread_may_step) noexcept;
  /// Waits for the step under way, after which there is no other: the caller is the writer for
  /// good.
  void stop() noexcept;

  [[nodiscard]] bool has_thread() const noexcept { return mode() == WorkMode::background; }

  /// Whether it has a thread, which gives way to those that wait.
  [[nodiscard]] bool lets_waiters_step() const noexcept { return any_thread_may_step_; }
  [[nodiscard]] bool has_working_waiters() const noexcept { return working_waiters_ != 0; }

  /// Wakes the thread, tells the game, or does the work, as the mode has it. With a thread it takes
  /// no lock and allocates nothing.
  void announce_work() noexcept;
  /// For a caller that is about to wait, and so needs to tell nobody but the thread.
  void wake_thread() noexcept;
  /// For calls that a game makes every frame. Does the work if that is the mode, and tells a job
  /// system of work that has become due with time.
  void attend() noexcept;
  /// Whether to call it again, given that `is_busy()` says whether any result is still to come.
  template <std::predicate IsBusy>
  bool pump(Duration budget, IsBusy is_busy) noexcept {
    // A game that is told of work would spin if it were sent back for what only time can bring.
    return (!has_thread() && work_for(budget)) || (!tells_the_game() && is_busy());
  }

  [[nodiscard]] std::size_t workers() const noexcept override;
  void run(Job job) noexcept override;

  /// Whether this is a child process's copy, which has no thread and must finish nothing.
  [[nodiscard]] bool is_forked_copy() const noexcept;

  /// Stops asking `is_met` once it is true. Fails with `timed_out`, or `would_block` where the
  /// storage cannot be waited for. With a timeout it leaves the work to the store's thread, where
  /// there is one, since a step may take any time.
  template <std::predicate Condition>
  Result<void> wait_until(Condition is_met, Duration timeout = Duration::max(),
                          const Clock& clock = clock_or_system(nullptr)) noexcept {
    Result<void> result = wait(is_met, timeout, clock);
    // Waiting does work, and may leave some that no job knows of.
    if (last_outcome_ != StepResult::Outcome::idle) tell_the_game();
    return result;
  }

 private:
  /// What a thread does while it waits.
  enum class Role : std::uint8_t { watches, helps, steps };

  class Waiter {
   public:
    Waiter(Driver& driver, Duration timeout) noexcept;
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter();

    [[nodiscard]] Role role() const noexcept { return role_; }

   private:
    Driver* driver_;
    Role role_ = Role::steps;
    bool lends_priority_ = false;
  };

  template <std::predicate Condition>
  Result<void> wait(Condition& is_met, Duration timeout, const Clock& clock) noexcept {
    if (is_met()) return {};
    const Waiter waiter(*this, timeout);
    const Duration start = clock.steady();
    for (bool first = true;; first = false) {
      // Read before asking, so that a step in between is not waited for.
      const std::uint64_t seen = steps_;
      const bool stalled = last_outcome_ == StepResult::Outcome::stalled &&
                           (waiter.role() != Role::steps || stopped_);
      if (is_met()) return {};
      const Duration left = timeout < Duration() ? Duration() : timeout - (clock.steady() - start);
      if (left <= Duration() && !first) return Error(ErrorCode::timed_out, "work is still pending");
      if (stalled || !await_step(waiter.role(), seen, left))
        return is_met() ? Result<void>() : cannot_wait();
    }
  }

  [[nodiscard]] WorkMode mode() const noexcept { return environment_->options().mode; }
  [[nodiscard]] bool tells_the_game() const noexcept {
    return mode() == WorkMode::pumped && environment_->hooks() != nullptr;
  }
  void tell_the_game() noexcept;
  Error cannot_wait() const noexcept;

  void run_thread() noexcept;
  /// Those that would take a job now.
  [[nodiscard]] std::size_t idle_threads() const noexcept;
  void help_the_waiter() noexcept;
  void work_straight_through() noexcept;
  /// False if this caller has nothing more to do for now.
  bool work_for(Duration budget) noexcept;
  StepResult step() noexcept;
  /// Waits for another thread's next step, helps with it, or makes one. False if no wait could
  /// help.
  bool await_step(Role role, std::uint64_t seen, Duration timeout) noexcept;

  /// With `or_defer`, a failure has the game told of work when the turn is free again.
  [[nodiscard]] bool try_take_turn(bool or_defer) noexcept;
  void take_turn() noexcept;
  void end_turn() noexcept;

  Steppable* work_;
  const Environment* environment_;
  backend::Worker worker_;
  std::atomic<bool> stopped_{false};
  std::atomic<StepResult::Outcome> last_outcome_{StepResult::Outcome::idle};
  /// When work may become due though nothing arrives, on the steady clock.
  std::atomic<Duration::rep> due_at_{Duration::max().count()};
  /// The process that does the work.
  std::atomic<long> process_;
  /// The game has been told of work since it last pumped.
  std::atomic<bool> announced_{false};

  /// The game's threads that are in the middle of waking the store's.
  std::atomic<std::uint32_t> wakers_{0};
  bool any_thread_may_step_ = false;
  /// With a thread: the waiters that step or help.
  std::atomic<std::uint32_t> working_waiters_{0};
  /// The store's thread has a waiter's priority, so a block in its hands holds nobody up.
  std::atomic<bool> thread_keeps_up_{false};

  std::mutex mutex_;
  /// Signalled after each step, each turn and each offer.
  std::condition_variable progressed_;
  /// Changes only under the mutex.
  std::atomic<std::uint64_t> steps_{0};
  bool turn_taken_ = false;
  bool deferred_ = false;
  /// For whoever does not have the turn.
  std::optional<Job> offer_;
  /// Its hook has run, so its priority is what the game wants.
  bool thread_is_ready_ = false;
  /// The first of them lends its priority to the store's thread, until the last has left.
  std::uint32_t lenders_ = 0;
};

}  // namespace hitchless::detail::store
