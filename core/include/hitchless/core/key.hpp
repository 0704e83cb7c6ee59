// What values are stored under: the hash of a name, or a number.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/core/detail/base/xxh64.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace hitchless {

namespace detail {

/// A key as the format has it.
struct KeyId {
  std::uint64_t value = 0;
  bool is_number = false;

  friend constexpr bool operator==(const KeyId&, const KeyId&) = default;
  friend constexpr bool operator<(const KeyId& a, const KeyId& b) noexcept {
    return a.value != b.value ? a.value < b.value : (!a.is_number && b.is_number);
  }
};

/// A key and a view of its name, small enough to hand to code that is not inlined.
struct KeyView {
  KeyId id;
  std::string_view name;
};

}  // namespace detail

/// A plain value: it never refers to the string it was made from. A number and a hash are
/// different keys even where their 64 bits agree.
class Key {
 public:
  /// The longest run-time name that a key remembers for `record_names` and for messages.
  static constexpr std::size_t max_remembered_name = 46;

  /// A literal name, hashed at compile time.
  template <std::size_t Size>
  consteval Key(const char (&name)[Size]) noexcept  // NOLINT(*-avoid-c-arrays)
      : value_(detail::Xxh64::of(name)),
        literal_(name),
        name_size_(Size <= 256 ? static_cast<std::uint8_t>(std::string_view(name).size()) : 0) {}

  /// A UTF-8 name, hashed now. Keep the key if it is used often.
  [[nodiscard]] static Key from(std::string_view name) noexcept;

  /// An object id, an index or another number, used as it is.
  [[nodiscard]] static constexpr Key number(std::uint64_t value) noexcept {
    return Key(detail::KeyId{value, true});
  }

  /// The key whose name has this XXH64 hash.
  [[nodiscard]] static constexpr Key from_hash(std::uint64_t hash) noexcept {
    return Key(detail::KeyId{hash, false});
  }

  constexpr explicit Key(detail::KeyId id) noexcept : value_(id.value), is_number_(id.is_number) {}

  /// For a name in static storage.
  constexpr explicit Key(detail::KeyView key) noexcept
      : value_(key.id.value),
        literal_(key.name.data()),
        name_size_(key.name.size() < 256 ? static_cast<std::uint8_t>(key.name.size()) : 0),
        is_number_(key.id.is_number) {}

  /// The hash or the number.
  [[nodiscard]] constexpr std::uint64_t value() const noexcept { return value_; }
  [[nodiscard]] constexpr bool is_number() const noexcept { return is_number_; }

  /// Empty if the key does not know it. Valid while this key lives.
  [[nodiscard]] HITCHLESS_INLINE constexpr std::string_view name() const& noexcept {
    if (name_size_ == 0) return {};
    return {literal_ != nullptr ? literal_ : copied_.data(), name_size_};
  }
  [[nodiscard]] std::string_view name() const&& = delete;

  friend constexpr bool operator==(const Key& a, const Key& b) noexcept {
    return a.value_ == b.value_ && a.is_number_ == b.is_number_;
  }

 private:
  std::uint64_t value_;
  const char* literal_ = nullptr;
  std::uint8_t name_size_ = 0;
  bool is_number_ = false;
  std::array<char, max_remembered_name> copied_{};
};

namespace detail {

HITCHLESS_INLINE constexpr KeyId id_of(const Key& key) noexcept {
  return {key.value(), key.is_number()};
}
HITCHLESS_INLINE constexpr KeyView view_of(const Key& key) noexcept {
  return {id_of(key), key.name()};
}

}  // namespace detail
}  // namespace hitchless
