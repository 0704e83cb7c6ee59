#include <hitchless/core/detail/write/table_set.hpp>

#include <hitchless/core/detail/base/hash_index.hpp>

#include <algorithm>

#include "write/layout_pieces.hpp"

namespace hitchless::detail {
namespace {

constexpr std::size_t first_table_slot = TableSet::draft_of(TableSet::max_open_rows);
constexpr std::size_t table_slots = 1536;
constexpr std::size_t seen_cells = 256;
constexpr std::size_t kept_pieces = 256;

bool has_distinct_keys(std::span<const TableSlot> keys) {
  for (std::size_t i = 1; i < keys.size(); ++i) {
    const auto is_same = [&](const TableSlot& earlier) {
      return earlier.key == keys[i].key && ((earlier.tag ^ keys[i].tag) & wire::number_bit) == 0;
    };
    if (std::any_of(keys.begin(), keys.first(i).end(), is_same)) return false;
  }
  return true;
}

}  // namespace

bool TableSet::reserve() noexcept {
  static_assert(table_slots < (1U << step_bits) / 2, "A search must soon reach an empty cell.");
  const auto give = [](auto& items, std::size_t size) {
    return items.reserve(size) && items.resize(size);
  };
  return give(slots_, first_table_slot + table_slots) && give(steps_, 1U << step_bits) &&
         give(starts_, first_table_slot) && give(seen_, seen_cells) && give(scratch_, row_window) &&
         give(layouts_, kept_pieces);
}

bool TableSet::reset() noexcept {
  if (!reserve()) return false;
  std::fill(steps_.begin(), steps_.end(), none);
  std::fill(seen_.begin(), seen_.end(), 0);
  used_ = first_table_slot;
  count_ = layout_pieces_ = 0;
  return true;
}

bool TableSet::is_worth_adding(std::span<const TableSlot> keys) noexcept {
  if (count_ == wire::free_tables || keys.size() >= slots_.size() - used_) return false;
  std::uint32_t print = 0;
  for (const TableSlot& slot : keys)
    print = scatter(slot.key, (std::uint64_t{print} << 32) | (std::uint64_t{slot.tag} << 16));
  // With one cell each, two shapes that take turns could drive each other out for ever.
  std::uint32_t& first = seen_[print % seen_cells];
  std::uint32_t& second = seen_[(print / seen_cells) % seen_cells];
  if (first == print || second == print) return has_distinct_keys(keys);
  (first == 0 ? first : second) = print;
  return false;
}

std::uint16_t TableSet::add(std::span<const TableSlot> keys, std::uint16_t type_id) noexcept {
  const auto table = static_cast<std::uint16_t>(used_);
  std::uint16_t prefix = 0;
  const auto append = [&](TableSlot slot) {
    slot.prefix = prefix;
    std::uint16_t& step = steps_[step_of(prefix, slot.key, slot.tag)];
    if (step == none) step = static_cast<std::uint16_t>(used_);
    prefix = step;
    slots_[used_++] = slot;
  };
  for (const TableSlot& slot : keys) append(slot);
  append({0, {}, wire::end_tag, 0, type_id, static_cast<std::uint16_t>(keys.size())});
  ++count_;
  return table;
}

void TableSet::keep_layout(std::uint16_t type_id, const Type& type) noexcept {
  if (!layout_of(type_id).empty()) return;
  for (PackedRun& piece : pieces_of(type, layouts_.span().subspan(layout_pieces_))) {
    piece.offset = type_id;
    ++layout_pieces_;
  }
}

std::span<const PackedRun> TableSet::layout_of(std::uint16_t type_id) const noexcept {
  const auto kept = layouts_.span().first(layout_pieces_);
  const auto is_its = [&](const PackedRun& piece) { return piece.offset == type_id; };
  const auto first = std::find_if(kept.begin(), kept.end(), is_its);
  return {first, std::find_if_not(first, kept.end(), is_its)};
}

}  // namespace hitchless::detail
