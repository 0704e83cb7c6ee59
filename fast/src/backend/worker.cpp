#include "backend/worker.hpp"

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>

// The semaphore's header needs the queue's before it.
#include <blockingconcurrentqueue.h>

#include <algorithm>
#include <thread>

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#elif defined(__APPLE__)
#include <pthread.h>
#include <pthread/qos.h>
#elif defined(__linux__)
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace hitchless::detail::backend {
namespace {

// One thread's priority. Lowering keeps it from preempting the game when it wakes, without starving
// it. Another thread may then lend it its own.
#if defined(_WIN32)
class Priority {
 public:
  Priority() = default;
  Priority(const Priority&) = delete;
  Priority& operator=(const Priority&) = delete;
  ~Priority() {
    if (thread_ != nullptr) CloseHandle(thread_);
  }

  void lower_this_thread() noexcept {
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
    thread_ =
        OpenThread(THREAD_QUERY_INFORMATION | THREAD_SET_INFORMATION, FALSE, GetCurrentThreadId());
  }
  bool lend() noexcept {
    own_ = GetThreadPriority(thread_);
    return SetThreadPriority(thread_, std::max(own_, GetThreadPriority(GetCurrentThread()))) != 0;
  }
  void end_loan() noexcept { SetThreadPriority(thread_, own_); }

 private:
  HANDLE thread_ = nullptr;
  int own_ = THREAD_PRIORITY_BELOW_NORMAL;
};
#elif defined(__APPLE__)
class Priority {
 public:
  void lower_this_thread() noexcept {
    pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
    thread_ = pthread_self();
  }
  bool lend() noexcept {
    loan_ = pthread_override_qos_class_start_np(thread_, qos_class_self(), 0);
    return loan_ != nullptr;
  }
  void end_loan() noexcept {
    if (loan_ != nullptr) pthread_override_qos_class_end_np(loan_);
  }

 private:
  pthread_t thread_{};
  pthread_override_t loan_ = nullptr;
};
#elif defined(__linux__)
// Only root can undo a higher nice value. So the store leaves it alone, and a batch thread's share
// of the processor is then the same as any other's. What a game has taken away cannot be lent.
class Priority {
 public:
  void lower_this_thread() noexcept {
    const sched_param parameters{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &parameters);
    pthread_setname_np(pthread_self(), "hitchless");
    thread_ = static_cast<pid_t>(syscall(SYS_gettid));
  }
  [[nodiscard]] bool lend() const noexcept {
    return sched_getscheduler(thread_) != SCHED_IDLE &&
           getpriority(PRIO_PROCESS, static_cast<id_t>(thread_)) <= getpriority(PRIO_PROCESS, 0);
  }
  void end_loan() noexcept {}

 private:
  pid_t thread_ = 0;
};
#else
struct Priority {
  void lower_this_thread() noexcept {}
  bool lend() noexcept { return true; }
  void end_loan() noexcept {}
};
#endif

}  // namespace

struct Worker::State final : Counted {
  // It never spins: on a shared core that time would be the game's.
  moodycamel::LightweightSemaphore wakes{0, 0};
  std::thread thread;
  Priority priority;
};

Result<void> Worker::start(Allocator* allocator, void (*run)(void*), void* argument) noexcept {
  state_ = Counted::make<State>(allocator);
  if (!state_) return out_of_memory();
  return without_exceptions([&]() -> Result<void> {
    state_->thread = std::thread([state = state_.get(), run, argument] {
      state->priority.lower_this_thread();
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

bool Worker::lend_priority() noexcept { return state_->priority.lend(); }

void Worker::end_loan() noexcept { state_->priority.end_loan(); }

void Worker::forget_wakes() noexcept {
  while (state_->wakes.tryWait()) continue;
}

void Worker::rest(std::chrono::microseconds time) noexcept { state_->wakes.wait(time.count()); }

}  // namespace hitchless::detail::backend
