// A stand-in for a game's job system: threads that exist before the frame needs them.
#pragma once

#include <barrier>
#include <cstddef>
#include <functional>
#include <span>
#include <thread>
#include <vector>

namespace bench {

/// One of `shares` equal shares.
template <class T>
std::span<const T> share_of(const std::vector<T>& all, std::size_t share, std::size_t shares) {
  const std::size_t first = all.size() * share / shares;
  return std::span(all).subspan(first, (all.size() * (share + 1) / shares) - first);
}

class JobThreads {
 public:
  /// `count` includes the caller's thread.
  explicit JobThreads(std::size_t count) : meeting_(static_cast<std::ptrdiff_t>(count)) {
    for (std::size_t index = 1; index < count; ++index) {
      threads_.emplace_back([this, index] {
        for (meeting_.arrive_and_wait(); job_ != nullptr; meeting_.arrive_and_wait()) {
          (*job_)(index);
          meeting_.arrive_and_wait();
        }
      });
    }
  }
  JobThreads(const JobThreads&) = delete;
  JobThreads& operator=(const JobThreads&) = delete;
  ~JobThreads() {
    job_ = nullptr;
    meeting_.arrive_and_wait();
    for (std::thread& thread : threads_) thread.join();
  }

  /// Runs `job(index)` once on each thread, and returns when all have.
  void run(const std::function<void(std::size_t)>& job) {
    job_ = &job;
    meeting_.arrive_and_wait();
    job(0);
    meeting_.arrive_and_wait();
  }

 private:
  std::barrier<> meeting_;
  const std::function<void(std::size_t)>* job_ = nullptr;
  std::vector<std::thread> threads_;
};

}  // namespace bench
