#include "world/id_table.hpp"

namespace hitchless::detail {

std::size_t IdTable::home_of(std::uint64_t id) const noexcept {
  // The address differs from run to run, so that a file cannot choose ids that all collide.
  std::uint64_t mixed = (id ^ bit_cast<std::uintptr_t>(cells_.begin())) * 0x9E3779B97F4A7C15ULL;
  mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93ULL;
  return static_cast<std::size_t>(mixed >> 32) & (cells_.size() - 1);
}

std::size_t IdTable::cell_of(std::uint64_t id) const noexcept {
  std::size_t at = home_of(id);
  while (cells_[at].id != 0 && cells_[at].id != id) at = (at + 1) & (cells_.size() - 1);
  return at;
}

bool IdTable::reserve(std::size_t count) noexcept {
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

bool IdTable::set(std::uint64_t id, std::uint32_t index) noexcept {
  if (count_ == cells_.size() / 2 && !contains(id) && !reserve(count_ + 1)) return false;
  Cell& cell = cells_[cell_of(id)];
  if (cell.id == 0) ++count_;
  cell = {id, index};
  return true;
}

void IdTable::erase(std::uint64_t id) noexcept {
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

bool IdSet::insert(std::uint64_t id) noexcept {
  if (id == 0 || contains(id)) return true;
  const auto index = static_cast<std::uint32_t>(ids_.size());
  return table_.reserve(ids_.size() + 1) && ids_.push_back(id) && table_.set(id, index);
}

bool IdSet::erase(std::uint64_t id) noexcept {
  const std::uint32_t index = table_.find(id);
  if (index == no_index) return false;
  ids_[index] = ids_.back();
  static_cast<void>(table_.set(ids_[index], index));
  ids_.truncate(ids_.size() - 1);
  table_.erase(id);
  return true;
}

}  // namespace hitchless::detail
