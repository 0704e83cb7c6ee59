// Independent tasks, shared between the calling thread and the game's jobs.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/job_system.hpp>
#include <hitchless/core/result.hpp>

#include <concepts>
#include <cstddef>

namespace hitchless::detail {

/// The work behind a `Job`. A job may run late, so this lives on the C++ heap and must be safe to
/// call when whoever offered it is gone.
class TaskBatch : public Counted {
 public:
  virtual void help() noexcept = 0;
};

/// How many threads may take part, the caller included: from 1 to 16. Ask once, and keep that many
/// of whatever scratch a task needs.
[[nodiscard]] std::size_t seats_of(const JobSystem* jobs) noexcept;

/// A callback, whatever its type.
struct ErasedTask {
  const void* callback = nullptr;
  Result<void> (*call)(const void* callback, std::size_t index, std::size_t seat) = nullptr;
};

Result<void> run_side_by_side(JobSystem* jobs, std::size_t seats, std::size_t count,
                              ErasedTask task) noexcept;

/// Calls `task(index, seat)` for each index below `count`, and returns when none is running or will
/// run. Tasks with the same seat, which is below `seats`, never overlap. Task 0 runs on the calling
/// thread, so it alone may use a source, a sink or the like. No task may wait for another.
///
/// The result is the error of the lowest index that failed or threw, as it would be on one thread.
/// Tasks after that one may not have run. Without jobs, nothing is allocated or locked.
template <std::invocable<std::size_t, std::size_t> Task>
Result<void> side_by_side(JobSystem* jobs, std::size_t seats, std::size_t count,
                          const Task& task) noexcept {
  const auto call = [](const void* callback, std::size_t index, std::size_t seat) -> Result<void> {
    return (*static_cast<const Task*>(callback))(index, seat);
  };
  return run_side_by_side(jobs, seats, count, {&task, call});
}

}  // namespace hitchless::detail
