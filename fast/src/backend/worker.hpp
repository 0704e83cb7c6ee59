// The fast backend's writer thread.
#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/result.hpp>

#include <chrono>

namespace hitchless::detail::backend {

/// The other calls need a `start` that succeeded, except `join`.
class Worker {
 public:
  static constexpr bool is_available = true;

  /// Calls `run(argument)` on a new thread of background priority.
  Result<void> start(Allocator* allocator, void (*run)(void*), void* argument) noexcept;
  void join() noexcept;

  /// Ends the thread's `rest`, or its next one. Takes no lock, and allocates nothing.
  void wake() noexcept;

  /// Gives the thread at least the caller's priority until `end_loan`. False if it stays lower. For
  /// one thread at a time, and only once `run` has begun.
  [[nodiscard]] bool lend_priority() noexcept;
  void end_loan() noexcept;

  // For the thread itself.
  void forget_wakes() noexcept;
  void rest(std::chrono::microseconds time) noexcept;

 private:
  struct State;

  Shared<State> state_;
};

}  // namespace hitchless::detail::backend
