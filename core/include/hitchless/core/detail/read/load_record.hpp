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

/// For `Missing::reset`: finds the value that an object has in a default-constructed copy of the
/// outermost struct around it. That copy is built when it is first needed, and may be moved from.
class Defaults {
 public:
  /// `find()` returns a pointer, which may be null. It must outlive this object.
  template <std::invocable Find>
  explicit Defaults(const Find& find) noexcept
      : call_([](const void* erased) -> void* { return (*static_cast<const Find*>(erased))(); }),
        find_(&find) {}

  [[nodiscard]] void* find() const { return call_(find_); }

 private:
  void* (*call_)(const void*);
  const void* find_;
};

/// Loads one field of `object`. If nothing is stored or it is refused, resets it, given `defaults`.
using FieldLoader = bool (*)(const Place& in, void* object, const Defaults* defaults);

struct RecordPlan {
  /// Sorted by key.
  std::span<const FieldKey> keys;
  std::span<const FieldLoader> loaders;
  const Type* type = nullptr;
  /// The field that is a base class, and takes data that is no struct; else past the last.
  std::size_t base_field = SIZE_MAX;
  /// Loading a field may run a setter, or other code of the game's that can see the order.
  bool is_ordered = false;
};

/// Where the data of one field is. It costs nothing until it is used.
struct FieldSource {
  const Type* type;
  std::uint32_t offset;
  std::uint32_t node;
};

/// Loads the fields in the order of the description, whatever their order in `in`. `sources` has
/// room for each. False if `in` is no record, scope or, for a type with a role, array.
bool load_record(const Place& in, const RecordPlan& plan, void* object,
                 std::span<FieldSource> sources, const Defaults* defaults);

/// Whether the numbers in a record convert by scale.
inline bool is_color(const Type& stored, const Type& wanted) noexcept {
  return stored.role == Role::color || wanted.role == Role::color;
}

/// Reads a field straight from its own layout. Null where that cannot be done.
using FieldUnpacker = Unpacker (*)(Unpacker at, void* object);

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
    FieldUnpacker unpack;
    FieldLoader load;
  };

  std::array<Move, 64> moves_;
  std::size_t move_count_ = 0;
  Place field_;
};

}  // namespace hitchless::detail
