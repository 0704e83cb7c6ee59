// Reading a struct field by field: the one loop that all structs share.
#pragma once

#include <hitchless/core/detail/read/loader.hpp>

namespace hitchless::detail {

/// A key that leads to a field: its own, of rank 0, or a former one.
struct FieldKey {
  std::uint64_t value = 0;
  bool is_number = false;
  std::uint16_t field = 0;
  std::uint16_t rank = 0;

  [[nodiscard]] constexpr KeyId id() const noexcept { return {value, is_number}; }
};

struct RecordPlan {
  const Type* type = nullptr;
  /// Sorted. The type has the order of the fields' own keys.
  std::span<const FieldKey> former_keys = {};
  std::span<const FieldLoader* const> fields = {};
  /// Gives the address that each field's loader takes.
  void (*locate)(void* object, std::span<void*> addresses) = nullptr;
  /// For the defaults: constructs a struct in `room`, or destroys it. Null if it cannot be
  /// constructed.
  void (*set_alive)(void* room, bool is_alive) = nullptr;
  std::size_t size = 0;
  std::uint32_t alignment = 0;
  /// The field that is a base class, and takes data that is no struct; else past the last.
  std::uint16_t base_field = 0;
  /// Loading a field may run a setter, or other code of the game's that can see the order.
  bool is_ordered = false;
  bool has_hooks = false;
};

/// Where the data of one field is. It costs nothing until it is used.
struct FieldSource {
  const Type* type;
  std::uint32_t offset;
  std::uint32_t node;
};

/// Loads the fields in the order of the description, whatever their order in `in`. `sources` has
/// room for each, and `addresses` twice. False if `in` is no record, scope or, for a type with a
/// role, array.
bool load_record(const Place& in, const RecordPlan& plan, void* object, const Defaults* enclosing,
                 std::span<FieldSource> sources, std::span<void*> addresses);

/// The same with that room, as the `load` of a `Loader` that has a plan.
template <std::size_t FieldCount>
bool load_by_plan(const Place& in, void* object, const Defaults* enclosing, const Loader& loader) {
  std::array<FieldSource, FieldCount> sources;
  std::array<void*, 2 * FieldCount> addresses;
  return load_record(in, *loader.plan, object, enclosing, sources, addresses);
}

/// Resets a struct that has no members but its fields. `addresses` has room for each twice.
void reset_record(const RecordPlan& plan, void* object, void* its_default,
                  std::span<void*> addresses);

template <std::size_t FieldCount>
void reset_by_plan(void* object, void* its_default, const Loader& loader) {
  std::array<void*, 2 * FieldCount> addresses;
  reset_record(*loader.plan, object, its_default, addresses);
}

/// `addresses` has room for each field.
Unpacker unpack_record(Unpacker at, const RecordPlan& plan, void* object,
                       std::span<void*> addresses);

template <std::size_t FieldCount>
Unpacker unpack_by_plan(Unpacker at, void* object, const Loader& loader) {
  std::array<void*, FieldCount> addresses;
  return unpack_record(at, *loader.plan, object, addresses);
}

}  // namespace hitchless::detail
