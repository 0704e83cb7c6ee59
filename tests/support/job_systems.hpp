// Job systems that run their jobs at awkward times.
#pragma once

#include <hitchless/core/job_system.hpp>

#include <cstddef>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace hitchless::test {

/// Has three workers. Whatever it still holds runs or is joined when it is destroyed.
class TestJobs final : public JobSystem {
 public:
  enum class When { at_once, late, never, on_threads };

  explicit TestJobs(When when) : when_(when) {}
  TestJobs(const TestJobs&) = delete;
  TestJobs& operator=(const TestJobs&) = delete;
  ~TestJobs() override {
    for (const Job& job : late_) job();
    for (std::thread& thread : threads_) thread.join();
  }

  /// Those that this platform has.
  static std::vector<When> every_way() {
#ifdef __EMSCRIPTEN__
    return {When::at_once, When::late, When::never};
#else
    return {When::at_once, When::late, When::never, When::on_threads};
#endif
  }

  [[nodiscard]] std::size_t workers() const noexcept override { return 3; }

  void run(Job job) noexcept override {
    if (when_ == When::at_once) job();
    const std::lock_guard lock(mutex_);
    ++offered_;
    if (when_ == When::late) {
      late_.push_back(std::move(job));
    } else if (when_ == When::on_threads) {
      threads_.emplace_back(std::move(job));
    }
  }

  [[nodiscard]] std::size_t offered() {
    const std::lock_guard lock(mutex_);
    return offered_;
  }

 private:
  When when_;
  std::mutex mutex_;
  std::size_t offered_ = 0;
  std::vector<Job> late_;
  std::vector<std::thread> threads_;
};

}  // namespace hitchless::test
