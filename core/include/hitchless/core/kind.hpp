// What a stored value is. The numbers are those of the format.
#pragma once

#include <cstdint>
#include <string_view>

namespace hitchless {

enum class Kind : std::uint8_t {
  missing = 0,  ///< Nothing is stored there.
  boolean = 3,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f32,
  f64,
  string,
  blob,
  scope,       ///< Keyed values, each with its own type.
  array = 17,  ///< Any number of values of one type.
  fixed_array,
  optional,
  record,  ///< A described struct: keyed values whose keys and types are stored once.
  duration,
  reference = 29,  ///< A pointer to one of the section's objects, or null.
};

/// What a record stands for, so that tools can show it. A struct with a role also loads from a list
/// of its fields, and in a variant from another struct of that role. The components of a colour
/// convert by scale.
enum class Role : std::uint8_t { none, tuple, vector, quaternion, color, matrix, guid };

/// What an array stands for. Any of them loads as any container.
enum class Collection : std::uint8_t {
  list,  ///< The order of its elements is part of its state.
  set,   ///< The order means nothing. An element may come more than once.
  map,   ///< A set of pairs, each with a key of its own.
};

/// The enumerator's name, such as "u32".
[[nodiscard]] std::string_view to_string(Kind kind) noexcept;

}  // namespace hitchless
