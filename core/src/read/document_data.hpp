#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/hash_index.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/read/index.hpp>

#include <bit>

#include "objects/graph_loads.hpp"
#include "read/stored_types.hpp"

namespace hitchless {
class Document;
}  // namespace hitchless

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

/// What a number stands for in a reference.
struct StoredObject {
  enum class Home : std::uint8_t {
    lost,   ///< The section does not have it.
    gone,   ///< Only weak pointers led to it, which are null.
    apart,  ///< In an Objects item.
    owner,  ///< After its owner's number.
  };

  Position at;
  std::uint16_t type = 0;
  Home home = Home::lost;
};

/// Owns what an `Index` points to.
struct DocumentData : Counted, Index {
  explicit DocumentData(Allocator* allocator) noexcept
      : stored_types(allocator),
        node_list(allocator),
        entry_list(allocator),
        part_list(allocator),
        wide_list(allocator),
        tables(allocator),
        names(allocator),
        objects(allocator),
        objects_apart(allocator) {}

  static const DocumentData& of(const Index& index) noexcept {
    return static_cast<const DocumentData&>(index);
  }
  static const DocumentData& of(const Document& document) noexcept;

  /// Before parsing. It drops all of any earlier section but the types, and keeps the memory.
  void begin(std::uint32_t version) noexcept;
  /// After parsing.
  void finish() noexcept;

  /// Where a member starts, of the record at `at` or of the fixed array whose elements vary. It
  /// skips fewer than `max_passed_members` others, or in a row than a table may have keys.
  [[nodiscard]] HITCHLESS_INLINE Position member_at(const Type& owner, Position at,
                                                    std::uint32_t member) const noexcept {
    HITCHLESS_ASSERT(member < member_count(owner));
    if (owner.kind != Kind::record || !is_flat(owner)) return walk_to_member(owner, at, member);
    const FieldStart start = stored_types.field_start(owner, member);
    for (const Step& step : owner.steps.first(start.steps)) {
      at.offset += step.fixed;
      at.offset += count_before(step, bytes, at.offset) * step.element_size;
    }
    return {at.offset + start.offset, at.node};
  }
  [[nodiscard]] Position walk_to_member(const Type& owner, Position at,
                                        std::uint32_t member) const noexcept;

  [[nodiscard]] std::uint64_t seed_of(const Node& scope) const noexcept {
    return table_seed + (tables[scope.table - 1] * 0xC2B2AE3D27D4EB4FULL);
  }
  /// Where the search for a key starts in a scope's table.
  static std::uint32_t home_of(const Node& scope, std::uint64_t seed, KeyId key) noexcept {
    const std::uint64_t scattered = scatter(key.value, seed);
    return static_cast<std::uint32_t>((scattered * table_size(scope)) >> 32);
  }

  /// The bits of a slot that hold an ordinal plus one. The others hold a part of the key's hash,
  /// which spares fetching most keys that only collide.
  static std::uint32_t ordinal_mask(const Node& scope) noexcept {
    return UINT32_MAX >> std::countl_zero(scope.entry_count);
  }
  static std::uint32_t print_of(const Node& scope, std::uint64_t seed, KeyId key) noexcept {
    return scatter(key.value, seed) * (ordinal_mask(scope) + 1);
  }

  /// The slot of a scope's table that holds the key, or the empty one where it belongs. Adds the
  /// slots that it passed to `passed`.
  [[nodiscard]] HITCHLESS_INLINE std::size_t slot_of(const Node& scope, std::uint64_t seed,
                                                     KeyId key,
                                                     std::uint64_t& passed) const noexcept {
    const std::uint32_t size = table_size(scope);
    const std::uint32_t print = print_of(scope, seed, key);
    for (std::uint32_t slot = home_of(scope, seed, key);;
         slot = slot + 1 == size ? 0 : slot + 1, ++passed) {
      const std::uint32_t held = tables[std::size_t{scope.table} + slot];
      const std::uint32_t ordinal = (held ^ print) - 1;
      if (held == 0 ||
          (ordinal < scope.entry_count && key_of(entry_list[scope.first_entry + ordinal]) == key)) {
        return std::size_t{scope.table} + slot;
      }
    }
  }
  /// Past the last if the scope, which has a table, lacks the key.
  [[nodiscard]] std::uint32_t ordinal_of(const Node& scope, KeyId key) const noexcept {
    std::uint64_t passed = 0;
    return (tables[slot_of(scope, seed_of(scope), key, passed)] & ordinal_mask(scope)) - 1;
  }
  static std::uint32_t table_size(const Node& scope) noexcept { return scope.entry_count * 2; }

  /// Empty if the bytes are borrowed.
  Bytes content;
  std::uint32_t data_version = 0;
  StoredTypes stored_types;
  Vector<Node> node_list;
  Vector<Entry> entry_list;
  Vector<Position> part_list;
  /// In the order of their starts.
  Vector<WideValue> wide_list;
  /// Hash tables of large scopes. An empty slot is 0. The number in front of
  /// each table counts the seeds that were given up for it.
  Vector<std::uint32_t> tables;
  /// From an address, so on most platforms a file cannot choose keys that all collide.
  std::uint64_t table_seed = 0;
  /// Sorted, without repeats. Two with one key are a hash collision.
  Vector<RecordedName> names;
  /// By number less one.
  Vector<StoredObject> objects;
  /// The numbers of those in Objects items, in the order of their starts.
  Vector<std::uint32_t> objects_apart;
  /// `max_decoded_size`: how much one read may copy out of objects. Set with the first of them.
  std::uint64_t max_copied_size = 0;
  mutable GraphLoads graph_loads;
};

}  // namespace hitchless::detail
