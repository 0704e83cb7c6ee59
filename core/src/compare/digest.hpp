// Stored values as 64-bit words that depend only on what they mean. "The state hash" in
// docs/format.md specifies them: peers of different builds compare them, so none may ever change.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

#include <array>

namespace hitchless::detail::comparing {

/// Values of different sorts are never equal. The numbers are those of the specification.
enum class Sort : std::uint8_t {
  integer = 1,
  f32,
  f64,
  duration,
  string,
  blob,
  members,
  elements,
  optional,
  reference
};
Sort sort_of(const Type& type) noexcept;

/// The finaliser of SplitMix64. No two words give the same.
constexpr std::uint64_t mix(std::uint64_t word) noexcept {
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9ULL;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBULL;
  return word ^ (word >> 31);
}

constexpr std::uint64_t salt_of(KeyId key, Sort sort) noexcept {
  const std::uint64_t variety = (2 * static_cast<std::uint64_t>(sort)) + (key.is_number ? 1 : 0);
  return mix(key.value + (variety * 0x9E3779B97F4A7C15ULL));
}
/// The key of a value that has none.
inline constexpr KeyId no_key{0, true};

/// The bits of a float or double, with one pattern for every NaN.
template <std::unsigned_integral Bits>
constexpr Bits with_plain_nan(Bits bits) noexcept {
  constexpr bool is_single = sizeof(Bits) == 4;
  constexpr auto infinity = static_cast<Bits>(is_single ? 0x7F800000 : 0x7FF0000000000000);
  constexpr auto nan = static_cast<Bits>(is_single ? 0x7FC00000 : 0x7FF8000000000000);
  return static_cast<Bits>(bits << 1) > static_cast<Bits>(infinity << 1) ? nan : bits;
}

/// Whether a number's sign extends to 64 bits. Plain char has none on some platforms, so here on
/// all.
constexpr bool extends_sign(const Type& type) noexcept {
  return type.id != char_id && (type.kind == Kind::i8 || type.kind == Kind::i16 ||
                                type.kind == Kind::i32 || type.kind == Kind::i64);
}

/// Takes `word` on over a list of numbers, which it hashes in blocks.
std::uint64_t add_numbers(std::uint64_t word, const Place& list) noexcept;

// Whether a unique pointer is stored as an owner depends on the program, and not on the state. So
// an owner counts as what would be stored in its place.

/// What an optional or an owner holds, or nothing.
inline Place content_of(const Place& holder) noexcept {
  return is_owner(*holder.type) ? target_of(holder) : find_element(holder, 0);
}
/// The owner in a scope that only stands for a pointer to a base class, or nothing.
Place owner_in(const Place& scope) noexcept;

/// Digests the values of one section. It allocates nothing, and recurses as deep as they are
/// nested.
class Digester {
 public:
  // NOLINTNEXTLINE(*-member-init): `salts_` is filled as it is used
  explicit Digester(const Index* index) noexcept
      : index_(index), has_objects_(index != nullptr && object_count(*index) != 0) {}

  /// From now on a reference has the word at its object's number, and not 1.
  void use_for_objects(std::span<const std::uint64_t> words) noexcept { object_words_ = words; }

  [[nodiscard]] std::uint64_t word_of(const Place& value) noexcept;
  /// What the value adds to its owner's word. Equal values have equal terms.
  [[nodiscard]] std::uint64_t term_of(const Place& value, KeyId key = no_key) noexcept {
    return mix(word_of(value) + salt_of(key, sort_of(*value.type)));
  }

 private:
  /// Where the salts of a record's fields are.
  struct Salted {
    std::uint16_t type = 0;
    std::uint16_t first = 0;
    /// As in a vector or a colour. Those are the commonest structs, and take no call.
    bool has_only_floats = false;
  };
  /// Small enough to come back in registers.
  struct Taken {
    std::uint64_t word = 0;
    Position after;
  };

  [[nodiscard]] Place place(const Type& type, Position at) const noexcept {
    return {index_, &type, at, {}, 0};
  }
  /// Gives the word of the value at `at`, and moves that past it.
  std::uint64_t take(ByteView bytes, const Type& type, Position& at) noexcept;
  Taken take_fields(const Type& record, Position at) noexcept;
  Taken take_other(const Type& type, Position at) noexcept;
  Taken take_scope(const Type& type, Position at) noexcept;
  Taken take_elements(const Type& type, Position at) noexcept;
  Taken take_reference(const Type& type, Position at) noexcept;
  std::uint64_t word_of_duration(const Type& type, Position at) noexcept;
  /// For a record whose salts have found no room.
  Taken take_unsalted(const Type& record, Position at) noexcept;

  /// False if there is no room for them.
  bool remember_salts(const Type& record, Salted& slot) noexcept;

  const Index* index_;
  bool has_objects_;
  View<const std::uint64_t> object_words_;
  std::array<Salted, 128> salted_{};
  std::uint16_t salt_count_ = 0;
  std::array<std::uint64_t, 1024> salts_;
};

}  // namespace hitchless::detail::comparing
