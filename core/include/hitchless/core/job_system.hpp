// The seam to the game's job system.
#pragma once

#include <hitchless/core/detail/base/shared.hpp>

#include <cstddef>
#include <utility>

namespace hitchless {
namespace detail {

class TaskBatch;

}  // namespace detail

/// An offer to help with encoding or decoding some blocks. Whoever made it does the same work
/// meanwhile, and never waits for a job to start. So it may run on any thread at any time, even
/// after the store is gone, or be dropped unrun. It waits for nothing and never calls the storage.
class Job {
 public:
  Job() noexcept = default;
  explicit Job(detail::Shared<detail::TaskBatch> batch) noexcept : batch_(std::move(batch)) {}

  /// Returns at once if no work is left.
  void operator()() const noexcept;

 private:
  detail::Shared<detail::TaskBatch> batch_;
};

/// Lends the game's worker threads to saves and loads. Any threads may call it at the same time.
/// Wherever one is taken by pointer, null means that one thread does all the work.
class JobSystem {
 public:
  virtual ~JobSystem() = default;

  /// How many jobs are worth running at once: usually the number of worker threads.
  [[nodiscard]] virtual std::size_t workers() const noexcept = 0;

  /// Queues the job, runs it at once, or drops it. It must not wait for a store.
  virtual void run(Job job) noexcept = 0;
};

}  // namespace hitchless
