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

constexpr std::uint64_t low_bits = 0x0101'0101'0101'0101;
constexpr std::uint64_t high_bits = low_bits << 7U;

HITCHLESS_INLINE std::uint64_t eight_tags(const Vector<std::uint8_t>& tags,
                                          std::size_t first) noexcept {
  return load_little<std::uint64_t>(std::as_bytes(tags.span().subspan(first, 8)).data());
}

constexpr std::size_t first_byte_of(std::uint64_t bits) noexcept {
  return static_cast<std::size_t>(std::countr_zero(bits)) / 8;
}

}  // namespace

// By the high bits, so that growing keeps the cells in order and copies them front to back.
HITCHLESS_INLINE std::size_t HashIndex::home_of(std::uint32_t hash) const noexcept {
  return static_cast<std::size_t>((std::uint64_t{hash} * tags_.size()) >> 32);
}

HITCHLESS_INLINE std::size_t HashIndex::cell_of(std::uint64_t id,
                                                std::uint32_t hash) const noexcept {
  std::size_t at = home_of(hash);
  if (at + 8 <= tags_.size()) [[likely]] {
    // Eight tags at once nearly always show that an id is absent, so that branch is predictable.
    const std::uint64_t tags = eight_tags(tags_, at);
    const std::uint64_t differences = tags ^ (tag_of_hash(hash) * low_bits);
    const std::uint64_t matches = (differences - low_bits) & ~differences & high_bits;
    const std::uint64_t empty = ~tags & high_bits;
    if (matches == 0 && empty != 0) return at + first_byte_of(empty);
  }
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
    for (auto used = eight_tags(tags, group) & high_bits; used != 0; used &= used - 1) {
      const std::size_t old = group + first_byte_of(used);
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
