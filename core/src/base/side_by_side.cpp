#include <hitchless/core/detail/base/side_by_side.hpp>

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace hitchless {
namespace detail {
namespace {

Result<void> run_task(const ErasedTask& task, std::size_t index, std::size_t seat) noexcept {
  return without_exceptions([&] { return task.call(task.callback, index, seat); });
}

}  // namespace

// Shared by the caller and its jobs. The callback lives on the caller's stack, so it is touched
// only by a thread that has claimed a task, and the caller stays until every claimed task has
// ended.
class SideBySide final : public TaskBatch {
 public:
  SideBySide(ErasedTask task, std::size_t count, std::size_t seats) noexcept
      : task_(task), end_(count), seats_(seats) {}

  void help() noexcept override {
    std::unique_lock lock(mutex_);
    if (seats_taken_ == seats_) return;
    const std::size_t seat = seats_taken_++;
    ++helpers_;
    while (next_ < end_) run(next_++, seat, lock);
    if (--helpers_ == 0) helpers_left_.notify_one();
  }

  [[nodiscard]] bool has_unclaimed_tasks() noexcept {
    const std::lock_guard lock(mutex_);
    return next_ < end_;
  }

  Result<void> lead() noexcept {
    std::unique_lock lock(mutex_);
    run(0, 0, lock);
    while (next_ < end_) run(next_++, 0, lock);
    helpers_left_.wait(lock, [&] { return helpers_ == 0; });
    return outcome_;
  }

 private:
  void run(std::size_t index, std::size_t seat, std::unique_lock<std::mutex>& lock) noexcept {
    lock.unlock();
    const Result<void> result = run_task(task_, index, seat);
    lock.lock();
    if (result || index >= end_) return;
    end_ = index;
    outcome_ = result;
  }

  ErasedTask task_;
  std::mutex mutex_;
  std::condition_variable helpers_left_;
  // The first task and the first seat are the caller's.
  std::size_t next_ = 1;
  std::size_t seats_taken_ = 1;
  /// The number of tasks, or the lowest that has failed.
  std::size_t end_;
  std::size_t seats_;
  std::size_t helpers_ = 0;
  Result<void> outcome_;
};

std::size_t seats_of(const JobSystem* jobs) noexcept {
  // With more, the ordered part of the work is all that is left, and scratch only takes memory.
  constexpr std::size_t most_helpers = 15;
  return 1 + (jobs != nullptr ? std::min(jobs->workers(), most_helpers) : 0);
}

Result<void> run_side_by_side(JobSystem* jobs, std::size_t seats, std::size_t count,
                              ErasedTask task) noexcept {
  seats = jobs != nullptr ? std::min(seats, count) : 1;
  // Not from the game's allocator, which a late job may outlive.
  const auto batch =
      seats > 1 ? Counted::make<SideBySide>(nullptr, task, count, seats) : Shared<SideBySide>();
  if (!batch) {
    for (std::size_t index = 0; index < count; ++index) HITCHLESS_TRY(run_task(task, index, 0));
    return {};
  }
  for (std::size_t seat = 1; seat < seats && batch->has_unclaimed_tasks(); ++seat) {
    jobs->run(Job(Shared<TaskBatch>::share(batch.get())));
  }
  return batch->lead();
}

}  // namespace detail

void Job::operator()() const noexcept {
  if (batch_) batch_->help();
}

}  // namespace hitchless
