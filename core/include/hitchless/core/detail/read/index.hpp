// The index of a validated section, and stepping through the section with it.
#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/detail/base/type.hpp>
#include <hitchless/core/detail/base/wire.hpp>

#include <atomic>

namespace hitchless::detail {

/// Where a value starts, and the first node at or after it.
struct Position {
  std::uint32_t offset = 0;
  std::uint32_t node = 0;
};

/// Of a scope, or of an array or optional that is not flat, in order of their starts. An empty
/// scope and a flat row have none, and nor have many small values: the parser says which.
struct Node {
  std::uint32_t start = 0;
  Position after;
  /// Its entries: a scope's members as they were written, or every `checkpoint_interval`th element.
  std::uint32_t first_entry = 0;
  std::uint32_t entry_count = 0;
  /// A scope's members that no later one replaced, or the parts of the range that this one leads.
  std::uint32_t live_count = 0;
  /// Where that range's parts start, or a scope's hash table; 0 for none.
  std::uint32_t table = 0;

  /// In place of a hash table: the scope's keys are numbers, each one more than the last.
  static constexpr std::uint32_t counted_keys = UINT32_MAX;
};
inline constexpr std::uint32_t checkpoint_interval = 16;

struct Entry {
  enum class State : std::uint8_t { live, replaced, later_part };

  Position at;
  std::uint16_t tag = 0;
  State state = State::live;
};

struct LossLog;
LossLog& this_threads_loss_log() noexcept;

/// The part of a document that inline code reads. Only `has_losses` changes after parsing.
struct Index {
  ByteView bytes;
  View<const Node> nodes;
  View<const Entry> entries;
  View<const Position> parts;
  /// By id.
  View<const Type* const> types;
  /// A shared library may have a copy of Hitchless of its own. Through this, all use one log.
  LossLog& (*loss_log)() noexcept = &this_threads_loss_log;
  /// Until some thread has logged a loss, no read need look at its log.
  mutable std::atomic<bool> has_losses{false};

  /// Before parsing, and after it.
  void set_bytes(std::span<const std::byte> section) noexcept { bytes = section; }
  void set_tables(std::span<const Node> all_nodes, std::span<const Entry> all_entries,
                  std::span<const Position> all_parts,
                  std::span<const Type* const> all_types) noexcept {
    nodes = all_nodes;
    entries = all_entries;
    parts = all_parts;
    types = all_types;
  }

  [[nodiscard]] std::uint32_t u32_at(std::size_t offset) const noexcept {
    return bytes.little<std::uint32_t>(offset);
  }
  /// Whether the scope, array or optional at `at` has a node. Nothing inside starts where it does.
  [[nodiscard]] bool has_node(Position at) const noexcept {
    return at.node < nodes.size() && nodes[at.node].start == at.offset;
  }
  /// Its node, or else one without entries.
  [[nodiscard]] const Node& node_at(Position at) const noexcept {
    static constexpr Node none;
    return has_node(at) ? nodes[at.node] : none;
  }
  /// The table of the scope at `at`, if that is a row. The root never is.
  [[nodiscard]] HITCHLESS_INLINE const Type* table_at(Position at) const noexcept {
    if (at.offset == 0) return nullptr;
    const Type* first = types[bytes.little<std::uint16_t>(at.offset) & wire::last_type];
    return first != nullptr && first->is_table ? first : nullptr;
  }
  /// Where the values of the row at `at` start.
  [[nodiscard]] HITCHLESS_INLINE Position values_of(const Type& table, Position at) const noexcept {
    const bool is_flat = table.fixed_size != 0 || !table.steps.empty();
    return {at.offset + wire::row_tag_size, at.node + (!is_flat && has_node(at) ? 1 : 0)};
  }
  [[nodiscard]] View<const Entry> entries_of(const Node& node) const noexcept {
    return entries.subview(node.first_entry, node.entry_count);
  }
  [[nodiscard]] KeyId key_of(const Entry& entry) const noexcept {
    return {bytes.little<std::uint64_t>(entry.at.offset - 8), (entry.tag & wire::number_bit) != 0};
  }
  [[nodiscard]] const Type* type_of(const Entry& entry) const noexcept {
    return types[entry.tag & wire::last_type];
  }
};

Position skip_varying(const Index& index, const Type& type, Position at) noexcept;

/// The position after the value at `at`.
// NOLINTNEXTLINE(misc-no-recursion)
HITCHLESS_INLINE Position skip(const Index& index, const Type& type, Position at) noexcept {
  if (type.fixed_size != 0) return {at.offset + type.fixed_size, at.node};
  if (type.kind == Kind::string) return {at.offset + 4 + index.u32_at(at.offset), at.node};
  return skip_varying(index, type, at);
}

/// The name recorded for a key, or nothing.
std::string_view recorded_name(const Index& index, KeyId key) noexcept;

/// Whether `stored` is a record with the keys of `wanted`, in their order, whatever their types.
bool same_keys(const Index& index, const Type& stored, const Type& wanted) noexcept;

}  // namespace hitchless::detail
