#include "backend/worker.hpp"

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>

// The semaphore's header needs the queue's before it.
#include <blockingconcurrentqueue.h>

#include <thread>

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#elif defined(__APPLE__)
#include <pthread/qos.h>
#elif defined(__linux__)
#include <pthread.h>
#include <sched.h>
#endif

namespace hitchless::detail::backend {
namespace {

/// Keeps the calling thread from preempting the game when it wakes, without starving it.
void lower_thread_priority() noexcept {
#if defined(_WIN32)
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
#elif defined(__APPLE__)
  pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
#elif defined(__linux__)
  // The nice value stays as it is: only root could lower it again, and loads run here too.
  const sched_param parameters{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &parameters);
  pthread_setname_np(pthread_self(), "hitchless");
#endif
}

}  // namespace

struct Worker::State final : Counted {
  // It never spins: on a shared core that time would be the game's.
  moodycamel::LightweightSemaphore wakes{0, 0};
  std::thread thread;
};

Result<void> Worker::start(Allocator* allocator, void (*run)(void*), void* argument) noexcept {
  state_ = Counted::make<State>(allocator);
  if (!state_) return out_of_memory();
  return without_exceptions([&]() -> Result<void> {
    state_->thread = std::thread([run, argument] {
      lower_thread_priority();
      run(argument);
    });
    return {};
  });
}

void Worker::join() noexcept {
  if (!state_ || !state_->thread.joinable()) return;
  wake();
  state_->thread.join();
}

void Worker::wake() noexcept { state_->wakes.signal(); }

void Worker::forget_wakes() noexcept {
  while (state_->wakes.tryWait()) continue;
}

void Worker::rest(std::chrono::microseconds time) noexcept { state_->wakes.wait(time.count()); }

}  // namespace hitchless::detail::backend
