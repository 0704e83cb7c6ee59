// The clock seam.
#pragma once

#include <hitchless/core/metadata.hpp>

#include <chrono>

namespace hitchless {

/// This class is the system's clock; derive from it to supply another. Any threads may call it at
/// the same time. Wherever one is taken by pointer, null means the system's.
class Clock {
 public:
  virtual ~Clock() = default;

  /// Calendar time, which may jump. Nothing is ordered by it.
  [[nodiscard]] virtual Timestamp now() const noexcept;
  /// Time since any fixed moment, for budgets, timeouts and statistics. It never goes back.
  [[nodiscard]] virtual std::chrono::nanoseconds steady() const noexcept;
};

namespace detail {

[[nodiscard]] const Clock& clock_or_system(const Clock* clock) noexcept;

}  // namespace detail
}  // namespace hitchless
