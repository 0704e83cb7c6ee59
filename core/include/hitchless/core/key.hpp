// What values are stored under: the hash of a name, or a number.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/core/detail/base/xxh64.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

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

/// What a `KeyView` has besides its number and the start of its name, in one register.
struct KeyRest {
  std::uint32_t name_size = 0;
  bool is_number = false;
};

/// Text in static storage, or a copy on the heap that all copies of this object share.
class KeyName {
 public:
  constexpr KeyName() noexcept = default;
  constexpr explicit KeyName(std::string_view literal) noexcept
      : text_(literal.data()), size_(static_cast<std::uint32_t>(literal.size())) {}
  constexpr KeyName(const KeyName& other) noexcept
      : text_(other.text_), size_(other.size_), is_shared_(other.is_shared_) {
    if (is_shared_) share(text_);
  }
  constexpr KeyName& operator=(KeyName other) noexcept {
    std::swap(text_, other.text_);
    std::swap(size_, other.size_);
    std::swap(is_shared_, other.is_shared_);
    return *this;
  }
  HITCHLESS_INLINE constexpr ~KeyName() {
    if (is_shared_) unshare(text_);
  }

  /// Empty if memory runs out.
  static KeyName copy_of(std::string_view text) noexcept;

  [[nodiscard]] HITCHLESS_INLINE constexpr std::string_view text() const noexcept {
    return {text_, size_};
  }

 private:
  static void share(const char* text) noexcept;
  static void unshare(const char* text) noexcept;

  const char* text_ = nullptr;
  std::uint32_t size_ = 0;
  bool is_shared_ = false;
};

}  // namespace detail

/// A plain value: it never refers to the string it was made from. A number and a hash are
/// different keys even where their 64 bits agree.
class Key {
 public:
  /// A literal name, hashed at compile time.
  template <std::size_t Size>
  consteval Key(const char (&name)[Size]) noexcept  // NOLINT(*-avoid-c-arrays)
      : value_(detail::Xxh64::of(name)), name_(name) {}

  /// A UTF-8 name, hashed now and copied. Keep the key if it is used often: a name of more than
  /// 46 bytes takes an allocation.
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
      : value_(key.id.value), name_(key.name), is_number_(key.id.is_number) {}

  constexpr Key(const Key&) noexcept = default;
  constexpr Key& operator=(const Key&) noexcept = default;
  // A call that is not inlined early makes g++ build every literal key on the stack.
  HITCHLESS_INLINE constexpr ~Key() = default;

  /// The hash or the number.
  [[nodiscard]] HITCHLESS_INLINE constexpr std::uint64_t value() const noexcept { return value_; }
  [[nodiscard]] HITCHLESS_INLINE constexpr bool is_number() const noexcept { return is_number_; }

  /// Empty if the key does not know it. Valid while this key lives.
  [[nodiscard]] HITCHLESS_INLINE constexpr std::string_view name() const& noexcept {
    return short_size_ != 0 ? std::string_view(short_name_.data(), short_size_) : name_.text();
  }
  [[nodiscard]] std::string_view name() const&& = delete;

  friend constexpr bool operator==(const Key& a, const Key& b) noexcept {
    return a.value_ == b.value_ && a.is_number_ == b.is_number_;
  }

 private:
  std::uint64_t value_;
  detail::KeyName name_;
  bool is_number_ = false;
  /// A run-time name that fits needs no allocation.
  std::uint8_t short_size_ = 0;
  std::array<char, 46> short_name_{};
};

namespace detail {

HITCHLESS_INLINE constexpr KeyId id_of(const Key& key) noexcept {
  return {key.value(), key.is_number()};
}
HITCHLESS_INLINE constexpr KeyRest rest_of(const Key& key) noexcept {
  return {static_cast<std::uint32_t>(key.name().size()), key.is_number()};
}
HITCHLESS_INLINE constexpr KeyView view_of(const Key& key) noexcept {
  return {id_of(key), key.name()};
}

}  // namespace detail
}  // namespace hitchless
