#include <hitchless/core/detail/base/hash_index.hpp>

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/wire.hpp>

#include <algorithm>
#include <bit>

namespace hitchless::detail {
namespace {

constexpr std::uint8_t tag_of_hash(std::uint32_t hash) noexcept {
  return static_cast<std::uint8_t>(hash | 0x80U);
}

}  // namespace

// By the high bits, so that growing keeps the cells in order and copies them front to back.
HITCHLESS_INLINE std::size_t HashIndex::home_of(std::uint32_t hash) const noexcept {
  return static_cast<std::size_t>((std::uint64_t{hash} * tags_.size()) >> 32);
}

HITCHLESS_INLINE std::size_t HashIndex::cell_of(std::uint64_t id,
                                                std::uint32_t hash) const noexcept {
  std::size_t at = home_of(hash);
  while (tags_[at] != 0 && (tags_[at] != tag_of_hash(hash) || cells_[at].id() != id))
    at = (at + 1) & (tags_.size() - 1);
  return at;
}

std::uint32_t HashIndex::look_up(std::uint64_t id) const noexcept {
  const std::size_t at = cell_of(id, scatter(id, seed_));
  return tags_[at] != 0 ? cells_[at].index : none;
}

bool HashIndex::reserve(std::size_t count) noexcept {
  if (count <= tags_.size() / 2) return true;
  if (count > UINT32_MAX / 4) return false;
  std::size_t size = 16;
  while (size / 2 < count) size *= 2;
  Vector<std::uint8_t> tags(tags_.allocator());
  Vector<Cell> cells(tags_.allocator());
  if (!tags.resize(size) || !cells.resize(size)) return false;
  std::fill(tags.begin(), tags.end(), 0);
  // The address differs from run to run.
  if (tags_.empty()) seed_ = scatter(detail::bit_cast<std::uintptr_t>(cells.begin()), 0);
  std::swap(tags, tags_);
  std::swap(cells, cells_);
  // Eight tags at a time, since a branch on each would be mispredicted half the time.
  for (std::size_t group = 0; group < tags.size(); group += 8) {
    auto used = load_little<std::uint64_t>(std::as_bytes(tags.span().subspan(group)).data());
    for (used &= 0x8080'8080'8080'8080U; used != 0; used &= used - 1) {
      const std::size_t old = group + (static_cast<std::size_t>(std::countr_zero(used)) / 8);
      std::size_t at = home_of(scatter(cells[old].id(), seed_));
      while (tags_[at] != 0) at = (at + 1) & (size - 1);
      tags_[at] = tags[old];
      cells_[at] = cells[old];
    }
  }
  return true;
}

bool HashIndex::set(std::uint64_t id, std::uint32_t index) noexcept {
  HITCHLESS_ASSERT(id != 0);
  if (count_ == tags_.size() / 2 && !contains(id) && !reserve(count_ + 1)) return false;
  const std::uint32_t hash = scatter(id, seed_);
  const std::size_t at = cell_of(id, hash);
  if (std::exchange(tags_[at], tag_of_hash(hash)) == 0) ++count_;
  cells_[at] = {static_cast<std::uint32_t>(id), static_cast<std::uint32_t>(id >> 32), index};
  return true;
}

void HashIndex::erase(std::uint64_t id) noexcept {
  if (count_ == 0) return;
  std::size_t gap = cell_of(id, scatter(id, seed_));
  if (tags_[gap] == 0) return;
  // Later cells of the same run move back, so that no search meets a gap before its id.
  const std::size_t mask = tags_.size() - 1;
  for (std::size_t at = (gap + 1) & mask; tags_[at] != 0; at = (at + 1) & mask) {
    const std::size_t home = home_of(scatter(cells_[at].id(), seed_));
    if (((at - home) & mask) < ((at - gap) & mask)) continue;
    tags_[gap] = tags_[at];
    cells_[gap] = cells_[at];
    gap = at;
  }
  tags_[gap] = 0;
  --count_;
}

void HashIndex::clear() noexcept {
  std::fill(tags_.begin(), tags_.end(), 0);
  count_ = 0;
}

}  // namespace hitchless::detail
