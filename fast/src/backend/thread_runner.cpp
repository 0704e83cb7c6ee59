// The semaphore's header needs the queue's before it.
#include <hitchless/core/detail/base/try.hpp>

#include <blockingconcurrentqueue.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "backend/thread_priority.hpp"
#include "store/runner.hpp"

namespace hitchless::detail::store {
namespace {

constexpr std::chrono::milliseconds poll_interval{1};

class ThreadRunner final : public Runner {
 public:
  Result<void> start_thread(Steppable& work, StoreHooks* hooks) noexcept override {
    return without_exceptions([&]() -> Result<void> {
      thread_ = std::thread([this, &work, hooks] {
        lower_thread_priority();
        if (hooks != nullptr) hooks->thread_started();
        run(work);
      });
      return {};
    });
  }

  void stop_thread() noexcept override {
    if (!thread_.joinable()) return;
    stopping_ = true;
    wake();
    thread_.join();
    announce_step();
  }

  void wake() noexcept override { arrivals_.signal(); }

  [[nodiscard]] std::uint64_t steps() const noexcept override { return steps_; }

  void wait_for_step(std::uint64_t seen, Duration timeout) noexcept override {
    std::unique_lock lock(mutex_);
    stepped_.wait_for(lock, bounded(timeout), [&] { return steps_ != seen || stopping_; });
  }

  [[nodiscard]] bool try_take_turn() noexcept override { return !turn_taken_.exchange(true); }
  void end_turn() noexcept override { turn_taken_ = false; }
  void pause() noexcept override { std::this_thread::sleep_for(poll_interval); }

 private:
  // Some standard libraries overflow on a far deadline. Every waiter looks again when it wakes.
  static Duration bounded(Duration time) {
    return std::clamp<Duration>(time, {}, std::chrono::minutes(10));
  }

  void run(Steppable& work) {
    for (;;) {
      while (arrivals_.tryWait()) continue;
      if (stopping_) return;
      const StepResult step = work.step();
      announce_step();
      if (step.outcome == StepResult::Outcome::settling) rest(poll_interval);
      if (step.outcome == StepResult::Outcome::idle) rest(step.rest);
    }
  }

  void rest(Duration time) {
    arrivals_.wait(std::chrono::ceil<std::chrono::microseconds>(bounded(time)).count());
  }

  void announce_step() {
    {
      const std::lock_guard lock(mutex_);
      ++steps_;
    }
    stepped_.notify_all();
  }

  // It never spins: on a shared core that time would be the game's.
  moodycamel::LightweightSemaphore arrivals_{0, 0};
  std::atomic<bool> stopping_{false};
  std::atomic<bool> turn_taken_{false};
  std::atomic<std::uint64_t> steps_{0};
  std::mutex mutex_;
  std::condition_variable stepped_;
  std::thread thread_;
};

}  // namespace

Shared<Runner> make_runner(Allocator* allocator) noexcept {
  return Shared<Runner>::adopt(Counted::make<ThreadRunner>(allocator).detach());
}

}  // namespace hitchless::detail::store
