#include <hitchless/io/budget.hpp>

#include <atomic>
#include <utility>

namespace hitchless::detail {
namespace {

constinit std::atomic<bool> is_debug_build{false};

}  // namespace

bool note_debug_build() noexcept { return is_debug_build = true; }

bool checks_announcements(const BudgetedOptions& options) noexcept {
  return options.check_announcements.value_or(is_debug_build.load());
}

Pacer::Pacer(const Clock* clock, std::chrono::nanoseconds budget) noexcept
    : clock_(clock_or_system(clock)), budget_(budget), start_(clock_.steady()) {}

std::size_t Pacer::next_batch() noexcept {
  constexpr std::size_t largest_batch = 1024;
  if (batch_ == 0) return batch_ = 1;
  const auto before = std::exchange(spent_, clock_.steady() - start_);
  const auto last = spent_ - before;
  // Stop at whichever end of the next batch is nearer to the budget.
  if (spent_ >= budget_ || last / 2 > budget_ - spent_) return 0;
  if (last < budget_ / 16 && batch_ < largest_batch) batch_ *= 2;
  if (last > budget_ / 8 && batch_ > 1) batch_ /= 2;
  return batch_;
}

}  // namespace hitchless::detail
