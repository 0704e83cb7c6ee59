#include "store/driver.hpp"

#include <hitchless/core/detail/base/side_by_side.hpp>

#include <algorithm>
#include <thread>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace hitchless::detail::store {
namespace {

using Outcome = StepResult::Outcome;

constexpr std::chrono::milliseconds poll_interval{1};

// Some standard libraries overflow on a far deadline. Every waiter looks again when it wakes.
std::chrono::microseconds bounded(Duration time) noexcept {
  return std::chrono::ceil<std::chrono::microseconds>(
      std::clamp<Duration>(time, {}, std::chrono::minutes(10)));
}

/// Constant where there is no fork.
long this_process() noexcept {
#if !defined(_WIN32) && !defined(__EMSCRIPTEN__) && __has_include(<unistd.h>)
  return ::getpid();
#else
  return 0;
#endif
}

}  // namespace

Driver::Driver(Steppable& work, const Environment& environment) noexcept
    : work_(&work), environment_(&environment), process_(this_process()) {}

bool Driver::is_forked_copy() const noexcept { return process_ != this_process(); }

Result<void> Driver::start(bool any_thread_may_step) noexcept {
  if (!has_thread()) return {};
  any_thread_may_step_ = any_thread_may_step;
  turn_taken_ = true;  // For the thread, whose hook runs before any work.
  return worker_.start(
      environment_->allocator(), [](void* self) { static_cast<Driver*>(self)->run_thread(); },
      this);
}

void Driver::stop() noexcept {
  if (has_thread()) stopped_ = true;
  take_turn();
  stopped_ = true;
  end_turn();
  worker_.join();
}

void Driver::run_thread() noexcept {
  if (StoreHooks* hooks = environment_->hooks()) hooks->thread_started();
  {
    const std::lock_guard lock(mutex_);
    thread_is_ready_ = true;
  }
  end_turn();
  for (;;) {
    // Whoever woke it has not returned from that, so this thread has taken its core. Yielding would
    // not give it back: the scheduler holds that the game has had its share.
    if (wakers_ != 0) std::this_thread::sleep_for(poll_interval);
    // Before looking: whatever was announced until now is seen by this step.
    worker_.forget_wakes();
    if (stopped_) return;
    help_the_waiter();
    if ((any_thread_may_step_ && has_working_waiters()) || !try_take_turn(false)) {
      // A waiter wakes it when it leaves.
      worker_.rest(bounded(Duration::max()));
      continue;
    }
    const StepResult last = step();
    end_turn();
    if (last.outcome == Outcome::worked) {
      // On a shared core, the capture comes first.
      if (last.game_is_capturing) std::this_thread::yield();
      continue;
    }
    worker_.rest(bounded(last.outcome == Outcome::idle ? last.rest : poll_interval));
  }
}

void Driver::help_the_waiter() noexcept {
  if (!thread_keeps_up_) return;
  std::unique_lock lock(mutex_);
  const std::optional<Job> job = std::exchange(offer_, {});
  lock.unlock();
  if (job) (*job)();
}

std::size_t Driver::idle_threads() const noexcept {
  // One of the waiters and the store's thread has the turn.
  const std::size_t waiters = working_waiters_;
  return waiters != 0 && any_thread_may_step_ && !thread_keeps_up_ ? waiters - 1 : waiters;
}

std::size_t Driver::workers() const noexcept {
  return idle_threads() + (seats_of(environment_->options().jobs) - 1);
}

void Driver::run(Job job) noexcept {
  if (idle_threads() != 0) {
    {
      const std::lock_guard lock(mutex_);
      offer_ = job;
    }
    progressed_.notify_all();
    if (thread_keeps_up_) worker_.wake();
  }
  if (JobSystem* jobs = environment_->options().jobs) jobs->run(std::move(job));
}

Driver::Waiter::Waiter(Driver& driver, Duration timeout) noexcept : driver_(&driver) {
  if (!driver.has_thread()) return;
  role_ = Role::watches;
  if (timeout <= Duration() || driver.is_forked_copy()) return;
  {
    const std::lock_guard lock(driver.mutex_);
    lends_priority_ = driver.thread_is_ready_ && !driver.stopped_;
    if (lends_priority_ && driver.lenders_++ == 0) {
      driver.thread_keeps_up_ = driver.worker_.lend_priority();
    }
  }
  if (timeout != Duration::max()) return;
  role_ = driver.any_thread_may_step_ ? Role::steps : Role::helps;
  ++driver.working_waiters_;
  // It may be resting beside an open capture, whose buffers are wanted now.
  if (role_ == Role::helps) driver.wake_thread();
}

Driver::Waiter::~Waiter() {
  if (!driver_->has_thread()) return;
  if (lends_priority_) {
    const std::lock_guard lock(driver_->mutex_);
    if (--driver_->lenders_ == 0) {
      driver_->thread_keeps_up_ = false;
      driver_->worker_.end_loan();
    }
  }
  if (role_ != Role::watches) --driver_->working_waiters_;
  if (role_ == Role::steps) driver_->wake_thread();
}

StepResult Driver::step() noexcept {
  if (stopped_) return {};
  const StepResult result = work_->step();
  last_outcome_ = result.outcome;
  if (tells_the_game()) {
    const bool is_timed = result.rest != Duration::max();
    due_at_ = (is_timed ? environment_->clock().steady() + result.rest : result.rest).count();
  }
  {
    const std::lock_guard lock(mutex_);
    ++steps_;
  }
  progressed_.notify_all();
  return result;
}

void Driver::announce_work() noexcept {
  if (stopped_) return;
  wake_thread();
  work_straight_through();
  tell_the_game();
}

void Driver::tell_the_game() noexcept {
  if (!stopped_ && tells_the_game() && !announced_.exchange(true))
    environment_->hooks()->work_waiting();
}

void Driver::attend() noexcept {
  work_straight_through();
  const Duration due_at(due_at_);
  if (due_at != Duration::max() && !stopped_ && environment_->clock().steady() >= due_at)
    tell_the_game();
}

void Driver::wake_thread() noexcept {
  if (!has_thread()) return;
  ++wakers_;
  worker_.wake();
  --wakers_;
}

void Driver::work_straight_through() noexcept {
  if (mode() != WorkMode::straight_through) return;
  take_turn();
  while (step().outcome == Outcome::worked) continue;
  end_turn();
}

bool Driver::work_for(Duration budget) noexcept {
  announced_ = false;
  process_ = this_process();
  if (!try_take_turn(true)) return !tells_the_game();
  const Clock& clock = environment_->clock();
  const Duration start = clock.steady();
  StepResult last = step();
  while (last.outcome == Outcome::worked && clock.steady() - start < budget) last = step();
  end_turn();
  return last.outcome != Outcome::idle;
}

bool Driver::await_step(Role role, std::uint64_t seen, Duration timeout) noexcept {
  if (role == Role::watches && is_forked_copy()) return false;
  if (role == Role::steps && try_take_turn(false)) {
    if (!has_thread()) process_ = this_process();
    const Outcome outcome = step().outcome;
    end_turn();
    if (outcome == Outcome::stalled) return false;
    // What is awaited is up to the storage, or to a thread that is still capturing.
    if (outcome != Outcome::worked) std::this_thread::sleep_for(poll_interval);
    return true;
  }
  // A store that is closing makes no more steps, but still ends what is pending.
  std::unique_lock lock(mutex_);
  const bool was_stopped = stopped_;
  progressed_.wait_for(lock, bounded(was_stopped ? poll_interval : timeout), [&] {
    return steps_ != seen || stopped_ != was_stopped || (role == Role::steps && !turn_taken_) ||
           (role != Role::watches && offer_);
  });
  const std::optional<Job> job = role != Role::watches ? std::exchange(offer_, {}) : std::nullopt;
  lock.unlock();
  if (job) (*job)();
  return true;
}

Error Driver::cannot_wait() const noexcept {
  if (is_forked_copy()) {
    return {ErrorCode::unsupported, "a store's thread does not survive fork: open a new store"};
  }
  return {ErrorCode::would_block, "this storage cannot be waited for: poll instead"};
}

bool Driver::try_take_turn(bool or_defer) noexcept {
  const std::lock_guard lock(mutex_);
  deferred_ = deferred_ || (or_defer && turn_taken_);
  return !std::exchange(turn_taken_, true);
}

void Driver::take_turn() noexcept {
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [&] { return !turn_taken_; });
  turn_taken_ = true;
}

void Driver::end_turn() noexcept {
  std::unique_lock lock(mutex_);
  turn_taken_ = false;
  const bool was_deferred = std::exchange(deferred_, false);
  lock.unlock();
  progressed_.notify_all();
  if (was_deferred) tell_the_game();
}

}  // namespace hitchless::detail::store
