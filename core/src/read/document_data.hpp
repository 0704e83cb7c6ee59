#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/hash_index.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/read/index.hpp>

#include "read/stored_types.hpp"

namespace hitchless::detail {

struct RecordedName {
  std::uint64_t key = 0;
  std::string_view name;
};

/// A value of a wide type that is not flat. It has no node, since it starts where its first member
/// does, so it is found by its offset and type.
struct WideValue {
  std::uint32_t offset = 0;
  /// Among the entries: every `checkpoint_interval`th member.
  std::uint32_t first_checkpoint = 0;
  std::uint16_t type = 0;
};

/// Owns what an `Index` points to.
struct DocumentData final : Counted, Index {
  explicit DocumentData(Allocator* allocator) noexcept
      : stored_types(allocator),
        node_list(allocator),
        entry_list(allocator),
        part_list(allocator),
        wide_list(allocator),
        tables(allocator),
        names(allocator) {}

  static const DocumentData& of(const Index& index) noexcept {
    return static_cast<const DocumentData&>(index);
  }

  /// Where a member starts, of the record at `at` or of the fixed array whose elements vary. It
  /// skips fewer than `max_passed_members` others.
  [[nodiscard]] Position member_at(const Type& owner, Position at,
                                   std::uint32_t member) const noexcept;

  /// Where the search for a key starts in a hash table of `size` slots.
  [[nodiscard]] std::uint32_t home_of(KeyId key, std::uint32_t size) const noexcept {
    return static_cast<std::uint32_t>((std::uint64_t{scatter(key.value, table_seed)} * size) >> 32);
  }

  /// The slot of a scope's table that holds the key, or the empty one where it belongs.
  [[nodiscard]] std::size_t slot_of(const Node& scope, KeyId key) const noexcept {
    const std::uint32_t size = table_size(scope);
    for (std::uint32_t slot = home_of(key, size);; slot = slot + 1 == size ? 0 : slot + 1) {
      const std::uint32_t held = tables[std::size_t{scope.table} + slot];
      if (held == 0 || key_of(entry_list[scope.first_entry + held - 1]) == key) {
        return std::size_t{scope.table} + slot;
      }
    }
  }
  static std::uint32_t table_size(const Node& scope) noexcept { return scope.entry_count * 2; }

  Bytes content;
  std::uint32_t data_version = 0;
  StoredTypes stored_types;
  Vector<Node> node_list;
  Vector<Entry> entry_list;
  Vector<Position> part_list;
  /// In the order of their starts.
  Vector<WideValue> wide_list;
  /// Hash tables of large scopes. A slot holds an ordinal plus one, or 0.
  Vector<std::uint32_t> tables;
  /// Differs from load to load, so that a file cannot choose keys that all collide.
  std::uint64_t table_seed = 0;
  /// The ordinal after the last one found in a large scope. Keys are mostly read in the order they
  /// were written, and trying this first spares the table's cache misses. Any thread may set it.
  mutable std::atomic<std::uint32_t> likely_ordinal{0};
  /// Sorted, without repeats. Two with one key are a hash collision.
  Vector<RecordedName> names;
};

}  // namespace hitchless::detail
