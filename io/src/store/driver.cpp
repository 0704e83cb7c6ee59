#include "store/driver.hpp"

#include <algorithm>
#include <thread>

namespace hitchless::detail::store {
namespace {

using Outcome = StepResult::Outcome;

constexpr std::chrono::milliseconds poll_interval{1};

// Some standard libraries overflow on a far deadline. Every waiter looks again when it wakes.
std::chrono::microseconds bounded(Duration time) noexcept {
  return std::chrono::ceil<std::chrono::microseconds>(
      std::clamp<Duration>(time, {}, std::chrono::minutes(10)));
}

}  // namespace

Result<void> Driver::start() noexcept {
  if (!has_thread()) return {};
  return worker_.start(
      environment_->allocator(), [](void* self) { static_cast<Driver*>(self)->run_thread(); },
      this);
}

void Driver::stop() noexcept {
  take_turn();
  stopped_ = true;
  end_turn();
  worker_.join();
}

void Driver::run_thread() noexcept {
  if (StoreHooks* hooks = environment_->hooks()) hooks->thread_started();
  for (;;) {
    // Before looking: whatever was announced until now is seen by this step.
    worker_.forget_wakes();
    if (stopped_) return;
    const StepResult last = step();
    if (last.outcome == Outcome::worked) continue;
    worker_.rest(bounded(last.outcome == Outcome::idle ? last.rest : poll_interval));
  }
}

StepResult Driver::step() noexcept {
  const StepResult result = stopped_ ? StepResult() : work_->step();
  stalled_ = result.outcome == Outcome::stalled;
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
  StoreHooks* hooks = environment_->hooks();
  if (mode() == WorkMode::pumped && hooks != nullptr && !announced_.exchange(true)) {
    hooks->work_waiting();
  }
}

void Driver::wake_thread() noexcept {
  if (has_thread()) worker_.wake();
}

void Driver::work_straight_through() noexcept {
  if (mode() != WorkMode::straight_through) return;
  take_turn();
  while (step().outcome == Outcome::worked) continue;
  end_turn();
}

bool Driver::pump(Duration budget) noexcept {
  announced_ = false;
  if (!try_take_turn()) return true;
  const Clock& clock = environment_->clock();
  const Duration start = clock.steady();
  StepResult last = step();
  while (last.outcome == Outcome::worked && clock.steady() - start < budget) last = step();
  end_turn();
  return last.outcome != Outcome::idle;
}

bool Driver::await_step(std::uint64_t seen, Duration timeout) noexcept {
  if (!has_thread() && try_take_turn()) {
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
    return steps_ != seen || stopped_ != was_stopped || (!has_thread() && !turn_taken_);
  });
  return true;
}

Error Driver::cannot_wait() noexcept {
  return {ErrorCode::would_block, "this storage cannot be waited for: poll instead"};
}

bool Driver::try_take_turn() noexcept {
  const std::lock_guard lock(mutex_);
  return !std::exchange(turn_taken_, true);
}

void Driver::take_turn() noexcept {
  std::unique_lock lock(mutex_);
  progressed_.wait(lock, [&] { return !turn_taken_; });
  turn_taken_ = true;
}

void Driver::end_turn() noexcept {
  {
    const std::lock_guard lock(mutex_);
    turn_taken_ = false;
  }
  progressed_.notify_all();
}

}  // namespace hitchless::detail::store
