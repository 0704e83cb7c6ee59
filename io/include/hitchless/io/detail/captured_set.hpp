#pragma once

#include <hitchless/core/detail/base/vector.hpp>

#include <cstdint>

namespace hitchless::detail {

/// Which of a capture's objects are written already, a bit each.
class CapturedSet {
 public:
  explicit CapturedSet(Allocator* allocator) noexcept : words_(allocator) {}

  /// Starts over with `count` objects, none of them captured.
  [[nodiscard]] bool reset(std::size_t count) noexcept;

  /// Marks one object. False if it was marked before.
  bool claim(std::size_t index) noexcept {
    std::uint64_t& word = words_[index / 64];
    const std::uint64_t bit = std::uint64_t{1} << (index % 64);
    return (std::exchange(word, word | bit) & bit) == 0;
  }

  struct Stretch {
    std::size_t first = 0;
    std::size_t count = 0;
  };
  /// Sweeps on, to the next unmarked objects that lie side by side, at most `most`. They count as
  /// captured from here on. None means that the sweep is complete.
  Stretch sweep(std::size_t most) noexcept;

  /// Every object before this one is captured, marked or not.
  [[nodiscard]] std::size_t swept() const noexcept { return swept_; }

 private:
  /// The first index from `from` whose mark is `marked`, or else `end`.
  [[nodiscard]] std::size_t find(bool marked, std::size_t from, std::size_t end) const noexcept;

  Vector<std::uint64_t> words_;
  std::size_t count_ = 0;
  std::size_t swept_ = 0;
};

}  // namespace hitchless::detail
