#include <hitchless/io/detail/captured_set.hpp>

#include <algorithm>
#include <bit>

namespace hitchless::detail {

bool CapturedSet::reset(std::size_t count) noexcept {
  if (!words_.resize((count / 64) + 1)) return false;
  std::fill(words_.begin(), words_.end(), 0);
  count_ = count;
  swept_ = 0;
  return true;
}

std::size_t CapturedSet::find(bool marked, std::size_t from, std::size_t end) const noexcept {
  while (from < end) {
    const std::uint64_t word = marked ? words_[from / 64] : ~words_[from / 64];
    if (const std::uint64_t ahead = word >> (from % 64); ahead != 0) {
      return std::min(end, from + static_cast<std::size_t>(std::countr_zero(ahead)));
    }
    from += 64 - (from % 64);
  }
  return end;
}

CapturedSet::Stretch CapturedSet::sweep(std::size_t most) noexcept {
  const std::size_t first = find(false, swept_, count_);
  swept_ = find(true, first, first + std::min(most, count_ - first));
  return {first, swept_ - first};
}

}  // namespace hitchless::detail
