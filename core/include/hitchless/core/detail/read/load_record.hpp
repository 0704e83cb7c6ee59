// Reading a struct whose stored shape differs from its own: the one loop that all structs share.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

namespace hitchless::detail {

/// A key that leads to a field: its own, of rank 0, or a former one.
struct FieldKey {
  KeyId key;
  std::uint16_t field = 0;
  std::uint16_t rank = 0;
};

using FieldLoader = bool (*)(const Place& in, void* object);

struct RecordPlan {
  /// Sorted by key.
  std::span<const FieldKey> keys;
  std::span<const FieldLoader> loaders;
  const Type* type = nullptr;
};

enum class FieldState : std::uint8_t { missing, refused, loaded };

/// Loads the fields that `in` has. `states` starts as all missing. False if `in` is no record,
/// scope or, for a type with a role, array.
bool load_record(const Place& in, const RecordPlan& plan, void* object,
                 std::span<FieldState> states);

/// How to read a field straight from its own layout. `unpack` is null where that cannot be done.
struct FieldUnpacker {
  Unpacker (*unpack)(Unpacker at, void* object) = nullptr;
  std::uint32_t settled_version = 0;
};

/// `load_record` for the elements of an array, with the fields matched up once for all of them.
class RecordTranslation {
 public:
  /// False unless the elements are small flat records, and enough of them to repay the work.
  bool prepare(const Place& array, const RecordPlan& plan,
               std::span<const FieldUnpacker> unpackers);

  /// Reads the element at `at` into a default-constructed object, and steps past it.
  void load(Position& at, void* object);

 private:
  /// One stored field. With neither function it is skipped.
  struct Move {
    const Type* stored;
    decltype(FieldUnpacker::unpack) unpack;
    FieldLoader load;
  };

  std::array<Move, 64> moves_;
  std::size_t move_count_ = 0;
  Place field_;
};

}  // namespace hitchless::detail
