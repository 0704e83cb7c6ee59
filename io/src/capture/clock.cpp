#include <hitchless/io/clock.hpp>

namespace hitchless {

Timestamp Clock::now() const noexcept {
  return std::chrono::time_point_cast<Timestamp::duration>(std::chrono::system_clock::now());
}

std::chrono::nanoseconds Clock::steady() const noexcept {
  return std::chrono::steady_clock::now().time_since_epoch();
}

const Clock& detail::clock_or_system(const Clock* clock) noexcept {
  // Never destroyed, so that a store with static storage can still use it at exit.
  union Immortal {
    constexpr Immortal() : clock() {}
    ~Immortal() {}  // NOLINT(modernize-use-equals-default)
    Clock clock;
  };
  static constinit const Immortal system;
  return clock != nullptr ? *clock : system.clock;
}

}  // namespace hitchless
