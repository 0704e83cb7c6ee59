// The safe backend starts no thread, so the game's own do the store's work.
#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/result.hpp>

#include <chrono>

namespace hitchless::detail::backend {

// NOLINTBEGIN(readability-convert-member-functions-to-static): it has the other backend's interface
class Worker {
 public:
  static constexpr bool is_available = false;

  Result<void> start(Allocator* /*allocator*/, void (* /*run*/)(void*),
                     void* /*argument*/) noexcept {
    return Error(ErrorCode::unsupported, "the safe backend starts no threads");
  }
  void join() noexcept {}
  void wake() noexcept {}
  [[nodiscard]] bool lend_priority() noexcept { return false; }
  void end_loan() noexcept {}
  void forget_wakes() noexcept {}
  void rest(std::chrono::microseconds /*time*/) noexcept {}
};
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace hitchless::detail::backend
