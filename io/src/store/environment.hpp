// What every part of a store needs: its options, its clock and its log.
#pragma once

#include <hitchless/core/result.hpp>
#include <hitchless/io/store_options.hpp>

#include <chrono>
#include <initializer_list>

namespace hitchless::detail::store {

using Duration = std::chrono::nanoseconds;

/// Any thread may use it.
class Environment {
 public:
  explicit Environment(StoreOptions options) noexcept;
  /// Called once, before any work.
  void share_work_through(JobSystem& jobs) noexcept { jobs_ = &jobs; }

  /// As they hold: the mode is one that the backend has, and the pool is the one that it needs.
  [[nodiscard]] const StoreOptions& options() const noexcept { return options_; }
  /// Whether the options as given make sense.
  Result<void> status() const noexcept { return status_; }

  [[nodiscard]] Allocator* allocator() const noexcept { return options_.allocator; }
  [[nodiscard]] const Clock& clock() const noexcept { return clock_or_system(options_.clock); }
  /// For the writer: the game's jobs, and the threads that would otherwise wait.
  [[nodiscard]] JobSystem& jobs() const noexcept { return *jobs_; }
  /// May be null.
  [[nodiscard]] StoreHooks* hooks() const noexcept { return options_.hooks; }
  void log(LogLevel level, std::initializer_list<MessagePart> message) const noexcept;

  /// Tells the hooks.
  void queue_changed(std::int64_t bytes) const noexcept {
    if (hooks() != nullptr && bytes != 0) hooks()->queue_changed(bytes);
  }

  /// For work that outlasts the `SaveStore`: its hooks, clock and jobs may be gone from then on.
  void let_go_of_the_game() noexcept;

 private:
  StoreOptions options_;
  Result<void> status_;
  JobSystem* jobs_ = nullptr;
};

}  // namespace hitchless::detail::store
