// Stored types. The same structs describe C++ types, at compile time, and the types in a save.
#pragma once

#include <hitchless/core/key.hpp>
#include <hitchless/core/kind.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

namespace hitchless::detail {

struct Type;

struct Field {
  KeyId key;
  std::string_view name;
  const Type* type = nullptr;
};

/// A stretch of a flat value: `fixed` bytes, the last `count_size` of which count the elements of
/// `element_size` bytes that follow. A value is flat if a few such steps get past it.
struct Step {
  std::uint32_t fixed = 0;
  std::uint32_t count_size = 0;
  std::uint32_t element_size = 0;
  /// A string or blob, which `Limits::max_elements` does not bound.
  bool is_text = false;
};
inline constexpr std::size_t max_counted_steps = 64;

/// A `migrate` step, as a save remembers it.
struct Migration {
  std::uint32_t version = 0;
  /// The low bits of the hash of the name of the description that lists it.
  std::uint32_t owner = 0;

  friend constexpr bool operator==(const Migration&, const Migration&) = default;
};

/// In place of a data version: that of the section.
inline constexpr std::uint32_t section_version = UINT32_MAX;

/// Of a C++ type: 0, unless the program saves raw pointers to it. See detail/write/objects.hpp.
using ObservedMark = std::atomic<std::uint32_t>;

struct Type {
  Kind kind = Kind::missing;
  /// The packed size of every value, or 0 if it varies.
  std::uint32_t fixed_size = 0;
  /// Of an array, fixed array, optional, blob, duration or owner.
  const Type* element = nullptr;
  /// Of a fixed array.
  std::uint32_t length = 0;
  /// An array that is written in parts.
  bool is_range = false;
  /// Of an array. It has no bearing on the layout.
  Collection collection = Collection::list;
  Role role = Role::none;
  std::string_view name = {};
  std::span<const Field> fields = {};
  /// Seconds per tick of a duration.
  std::uint64_t numerator = 0;
  std::uint64_t denominator = 0;
  /// Of a C++ container or optional: its elements cannot be unpacked.
  bool elements_need_load = false;
  /// The history of a record or scope: the steps that the build which wrote it had, and its data
  /// version if it was copied from a section of another.
  std::span<const Migration> migrations = {};
  std::uint32_t written_at = section_version;
  /// An empty `migrations` says that the struct had no steps, and not that nothing was recorded.
  bool lists_migrations = false;
  /// Of a unique pointer: the mark of its element. With that set it is stored as an owner.
  const ObservedMark* observed = nullptr;

  // The rest is known only for built-in types and those read from a save.
  std::uint16_t id = 0;
  /// A record that only lays out scopes, which are its rows. No value has it as its type.
  bool is_table = false;
  /// Whether its values hold references. Of a type that is not flat, it is always true.
  bool has_references = false;
  /// Tells apart types of different saves that come to lie at one address.
  std::uint32_t origin = 0;
  /// Empty unless the type is flat and its size varies.
  std::span<const Step> steps = {};
  /// Indices of `fields`, in the order of their keys.
  std::span<const std::uint16_t> by_key = {};
};

constexpr bool is_number(Kind kind) noexcept { return kind >= Kind::boolean && kind <= Kind::f64; }
constexpr bool is_builtin(Kind kind) noexcept { return kind <= Kind::scope; }

/// A reference that its object follows. Any other has a fixed size, and is built in.
constexpr bool is_owner(const Type& type) noexcept {
  return type.kind == Kind::reference && type.element != nullptr;
}

constexpr bool has_history(const Type& type) noexcept {
  return !type.migrations.empty() || type.written_at != section_version;
}

/// Plain `char`: an i8 that also loads as a u8, and from one, with the same bits.
inline constexpr std::uint16_t char_id = 17;

inline constexpr auto reference_id = static_cast<std::uint16_t>(Kind::reference);

/// Indexed by id, which is the kind but for `char_id`. Unused ids are of `Kind::missing`.
extern const std::array<Type, 30> builtin_types;

constexpr const Type* builtin_type(Kind kind) noexcept {
  return &builtin_types[static_cast<std::size_t>(kind)];
}

}  // namespace hitchless::detail
