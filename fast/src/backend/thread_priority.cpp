#include "backend/thread_priority.hpp"

#if defined(_WIN32)
#include "storage/windows.hpp"
#elif defined(__APPLE__)
#include <pthread/qos.h>
#elif defined(__linux__)
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#endif

namespace hitchless::detail::store {

void lower_thread_priority() noexcept {
#if defined(_WIN32)
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
#elif defined(__APPLE__)
  pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
#elif defined(__linux__)
  const sched_param parameters{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &parameters);
  // SCHED_BATCH only keeps a wake-up from preempting. Without this the writer would still take half
  // of a core that it shares with a long capture. On Linux both calls mean this thread alone.
  constexpr int nicer_by = 10;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + nicer_by);
  pthread_setname_np(pthread_self(), "hitchless");
#endif
}

}  // namespace hitchless::detail::store
