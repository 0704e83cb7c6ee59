#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/base/wire.hpp>
#include <hitchless/core/detail/write/buffer.hpp>

namespace hitchless::detail {

/// One key of a table, or the end of its keys.
struct TableSlot {
  /// Of the slot after a draft's last key. No entry and no end has this tag.
  static constexpr std::uint16_t no_tag = wire::define_tag;
  static constexpr std::uint16_t no_prefix = UINT16_MAX;

  std::uint64_t key;
  /// The value's type if it is known at compile time: first for a hash, second for a number. So
  /// one comparison checks both the type and the kind of key.
  std::array<const Type*, 2> types;
  std::uint16_t tag;
  /// The same in all slots that follow the same keys. It is 0 in every first slot.
  std::uint16_t prefix;
  /// At the end, the table's type id. For a scope, the table that it last had.
  std::uint16_t table;
  /// The number of keys before it.
  std::uint16_t ordinal;

  [[nodiscard]] const Type* type() const noexcept { return types[tag / wire::number_bit]; }
  [[nodiscard]] bool is_scope() const noexcept {
    return tag % wire::number_bit == static_cast<std::uint16_t>(Kind::scope);
  }
};

/// The tables that a writer has defined in the current section. Each is a stretch of slots, and is
/// known by the index of its first. Before them lies a *draft* for each open row, which holds keys
/// that no table has.
class TableSet {
 public:
  /// Rows inside one another.
  static constexpr std::size_t max_open_rows = 6;
  /// The keys of a longer scope cost little beside its values.
  static constexpr std::size_t max_row_size = 4096;
  /// A row of that size, once it and all that are open in it have been given their keys.
  static constexpr std::size_t row_window =
      max_row_size + (max_open_rows * wire::max_table_keys * wire::entry_header_size);
  /// No table starts here.
  static constexpr std::uint16_t none = 0;

  explicit TableSet(Allocator* allocator) noexcept
      : slots_(allocator),
        steps_(allocator),
        seen_(allocator),
        starts_(allocator),
        scratch_(allocator),
        layouts_(allocator) {}

  /// Takes all the memory that it will ever need.
  [[nodiscard]] bool reserve() noexcept;
  /// Call before the first row of a section. False if memory ran out.
  [[nodiscard]] bool reset() noexcept;

  [[nodiscard]] View<TableSlot> all_slots() noexcept { return slots_.span(); }
  /// Room for a number for each key of the open rows.
  [[nodiscard]] View<std::uint16_t> starts() noexcept { return starts_.span(); }
  /// Room for a row that the buffer in hand may be too short for.
  [[nodiscard]] std::span<std::byte> scratch() noexcept { return scratch_.span(); }

  static constexpr std::size_t draft_of(std::size_t open_row) noexcept {
    return open_row * (wire::max_table_keys + 1);
  }

  /// A slot with this key and tag that follows the same keys as `expected`, or `none`.
  [[nodiscard]] HITCHLESS_INLINE std::uint16_t find(const TableSlot& expected, std::uint64_t key,
                                                    std::uint16_t tag) const noexcept {
    if (expected.prefix == TableSlot::no_prefix) return none;
    return steps_[step_of(expected.prefix, key, tag)];
  }

  /// Whether these keys should become a table: they have come before, differ, and there is room.
  [[nodiscard]] bool is_worth_adding(std::span<const TableSlot> keys) noexcept;
  std::uint16_t add(std::span<const TableSlot> keys, std::uint16_t type_id) noexcept;

  /// A slot does not point to a type that is known only at run time, which may be gone by the next
  /// write. So the pieces of its layout are kept, while there is room.
  void keep_layout(std::uint16_t type_id, const Type& type) noexcept;
  /// Each has the id as its `offset`. Empty if they were not kept.
  [[nodiscard]] std::span<const PackedRun> layout_of(std::uint16_t type_id) const noexcept;

 private:
  static constexpr std::size_t step_bits = 12;

  /// The cell of `steps_` that leads to such a slot, or the empty one where it belongs.
  [[nodiscard]] HITCHLESS_INLINE std::size_t step_of(std::uint16_t prefix, std::uint64_t key,
                                                     std::uint16_t tag) const noexcept {
    const std::uint64_t mixed =
        (key ^ (std::uint64_t{prefix} << 40) ^ (std::uint64_t{tag} << 24)) * 0x9E3779B97F4A7C15ULL;
    auto cell = static_cast<std::size_t>(mixed >> (64 - step_bits));
    for (; steps_[cell] != none; cell = (cell + 1) % (1U << step_bits)) {
      const TableSlot& slot = slots_[steps_[cell]];
      if (slot.key == key && slot.tag == tag && slot.prefix == prefix) break;
    }
    return cell;
  }

  Vector<TableSlot> slots_;
  std::size_t used_ = 0;
  std::size_t count_ = 0;
  /// A hash table of slots, by their prefix, key and tag.
  Vector<std::uint16_t> steps_;
  /// Hashes of the keys of recent scopes that had no table.
  Vector<std::uint32_t> seen_;
  Vector<std::uint16_t> starts_;
  Bytes scratch_;
  Vector<PackedRun> layouts_;
  std::size_t layout_pieces_ = 0;
};

}  // namespace hitchless::detail
