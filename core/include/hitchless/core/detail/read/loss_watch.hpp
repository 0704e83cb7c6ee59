// How a read learns that something inside it was dropped, however deep and through whatever code of
// the game's, without a report.
#pragma once

#include <hitchless/core/detail/read/place.hpp>
#include <hitchless/core/result.hpp>

namespace hitchless::detail {

/// Sees what this thread's reads drop from the section of `value` while it lives. Watches nest.
class LossWatch {
 public:
  explicit LossWatch(const Place& value) noexcept;
  LossWatch(const LossWatch&) = delete;
  LossWatch& operator=(const LossWatch&) = delete;
  ~LossWatch();

  [[nodiscard]] bool dropped() const noexcept;
  [[nodiscard]] bool ran_out_of_memory() const noexcept;
  /// The watched value itself did not fit, so its object took nothing from it.
  [[nodiscard]] bool refused_whole() const noexcept;

  /// `out_of_memory`, or else `mismatch` with the path and cause of the first loss. A `key` with
  /// its name spells the path better.
  Result<void> result(KeyView key = {}) const noexcept;

 private:
  /// Null if the value is of no section.
  LossLog* log_ = nullptr;
  const Index* outer_section_ = nullptr;
  std::size_t outer_size_ = 0;
  /// The losses that came later are this watch's.
  std::uint64_t serial_ = 0;
  const Type* type_;
  std::uint32_t offset_;
};

void forgive_losses_at(const Place& value) noexcept;

/// The game has read this value after all, as a migration does with a field that changed its type.
/// What was dropped from it before is no longer lost.
HITCHLESS_INLINE void forgive(const Place& value) noexcept {
  if (value.index->has_losses.load(std::memory_order_relaxed)) [[unlikely]]
    forgive_losses_at(value);
}

}  // namespace hitchless::detail
