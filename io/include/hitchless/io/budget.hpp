// What every capture that is spread over frames has in common.
#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/io/clock.hpp>

#include <chrono>
#include <cstddef>
#include <optional>

namespace hitchless {

struct BudgetedOptions {
  /// Fails the save, naming the object, if one changed without being announced. The capture then
  /// starts by hashing every object, which costs a frame. Unless it is set, it is on in a program
  /// that has code compiled without NDEBUG.
  std::optional<bool> check_announcements = std::nullopt;
  const Clock* clock = nullptr;
  Allocator* allocator = nullptr;
};

namespace detail {

/// The time that one step of a capture takes from a frame, unless the game gives another.
inline constexpr std::chrono::microseconds default_capture_budget{200};

// NDEBUG may differ between the library and the game, so no definition that they share depends on
// it. Each file of a debug build says at start-up that it is one.
bool note_debug_build() noexcept;
#ifndef NDEBUG
[[maybe_unused]] static const bool debug_build_noted = note_debug_build();
#endif

[[nodiscard]] bool checks_announcements(const BudgetedOptions& options) noexcept;

/// Cuts one step's work into batches that are small against its budget, so that the clock is read
/// seldom and the budget is overrun by little, whatever an object costs.
class Pacer {
 public:
  Pacer(const Clock* clock, std::chrono::nanoseconds budget) noexcept;

  /// How many objects to do next, or 0 once the budget is spent. The first answer is never 0.
  [[nodiscard]] std::size_t next_batch() noexcept;

 private:
  const Clock& clock_;
  std::chrono::nanoseconds budget_;
  std::chrono::nanoseconds start_;
  std::chrono::nanoseconds spent_{};
  std::size_t batch_ = 0;
};

}  // namespace detail
}  // namespace hitchless
