#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/write/buffer.hpp>

#include <array>

namespace hitchless::detail {

/// A buffer's runs, and among them those of many small entries of one type, as a game writes with a
/// key for each quest or flag. The encoder does not note these, since that would slow every write.
/// They are guessed from the bytes: a wrong guess is still a recipe that fits.
class EntryRuns {
 public:
  EntryRuns(ByteView bytes, std::span<const PackedRun> noted) noexcept;
  EntryRuns(const EntryRuns&) = delete;
  EntryRuns& operator=(const EntryRuns&) = delete;
  ~EntryRuns() = default;

  /// In order. Their types live as long as this object.
  [[nodiscard]] std::span<const PackedRun> runs() const noexcept {
    return std::span(runs_).first(count_);
  }

  static constexpr std::size_t max_guesses = 8;

 private:
  /// Looks from `at`, where an item may start, to the end of `bytes`.
  void search(ByteView bytes, std::size_t at) noexcept;

  std::array<PackedRun, max_runs + max_guesses> runs_;
  std::size_t count_ = 0;
  std::array<Type, max_guesses> types_;
  std::size_t guesses_ = 0;
};

}  // namespace hitchless::detail
