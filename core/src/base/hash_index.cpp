#include <hitchless/core/detail/base/hash_index.hpp>

#include <hitchless/core/detail/base/assert.hpp>

#include <algorithm>

namespace hitchless::detail {

std::size_t HashIndex::home_of(std::uint64_t id) const noexcept {
  // The address differs from run to run.
  return scatter(id, detail::bit_cast<std::uintptr_t>(cells_.begin())) & (cells_.size() - 1);
}

std::size_t HashIndex::cell_of(std::uint64_t id) const noexcept {
  std::size_t at = home_of(id);
  while (cells_[at].id != 0 && cells_[at].id != id) at = (at + 1) & (cells_.size() - 1);
  return at;
}

bool HashIndex::reserve(std::size_t count) noexcept {
  if (count <= cells_.size() / 2) return true;
  std::size_t size = 16;
  while (size / 2 < count) size *= 2;
  Vector<Cell> other(cells_.allocator());
  if (!other.resize(size)) return false;
  std::swap(other, cells_);
  for (const Cell& cell : other) {
    if (cell.id != 0) cells_[cell_of(cell.id)] = cell;
  }
  return true;
}

bool HashIndex::set(std::uint64_t id, std::uint32_t index) noexcept {
  HITCHLESS_ASSERT(id != 0);
  if (count_ == cells_.size() / 2 && !contains(id) && !reserve(count_ + 1)) return false;
  Cell& cell = cells_[cell_of(id)];
  if (cell.id == 0) ++count_;
  cell = {id, index};
  return true;
}

void HashIndex::erase(std::uint64_t id) noexcept {
  if (!contains(id)) return;
  // Later cells of the same run move back, so that no search meets a gap before its id.
  const std::size_t mask = cells_.size() - 1;
  std::size_t gap = cell_of(id);
  for (std::size_t at = (gap + 1) & mask; cells_[at].id != 0; at = (at + 1) & mask) {
    if (((at - home_of(cells_[at].id)) & mask) < ((at - gap) & mask)) continue;
    cells_[gap] = cells_[at];
    gap = at;
  }
  cells_[gap] = {};
  --count_;
}

void HashIndex::clear() noexcept {
  std::fill(cells_.begin(), cells_.end(), Cell{});
  count_ = 0;
}

}  // namespace hitchless::detail
