// The keys of one object's values. Both archives work them out alike, from the order of its calls.
#pragma once

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/type_id.hpp>
#include <hitchless/core/detail/base/wire.hpp>
#include <hitchless/core/error.hpp>
#include <hitchless/core/key.hpp>

#include <cereal/cereal.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <unordered_map>

namespace hitchless::detail::bridge {

// These spellings are part of the format.
inline constexpr Key version_key = "cereal_class_version";
inline constexpr std::string_view base_version_name = "cereal_base_version";
inline constexpr std::string_view size_name = "cereal_size";

/// XXH64 of fewer than 32 bytes. It has no loop, so that an optimiser works it out for a literal.
HITCHLESS_INLINE std::uint64_t hash_short_name(std::string_view name) noexcept {
  constexpr std::uint64_t prime1 = 0x9E3779B185EBCA87;
  constexpr std::uint64_t prime2 = 0xC2B2AE3D27D4EB4F;
  constexpr std::uint64_t prime3 = 0x165667B19E3779F9;
  constexpr std::uint64_t prime4 = 0x85EBCA77C2B2AE63;
  constexpr std::uint64_t prime5 = 0x27D4EB2F165667C5;
  const std::size_t size = name.size();
  const std::span bytes(reinterpret_cast<const std::byte*>(name.data()), size);
  std::uint64_t hash = prime5 + size;
  const auto add_word = [&](std::size_t at) HITCHLESS_INLINE_LAMBDA {
    const std::uint64_t word = std::rotl(load_little<std::uint64_t>(&bytes[at]) * prime2, 31);
    hash = (std::rotl(hash ^ (word * prime1), 27) * prime1) + prime4;
  };
  const auto add_byte = [&](std::size_t at) HITCHLESS_INLINE_LAMBDA {
    hash = std::rotl(hash ^ (static_cast<std::uint64_t>(bytes[at]) * prime5), 11) * prime1;
  };
  if (size >= 8) add_word(0);
  if (size >= 16) add_word(8);
  if (size >= 24) add_word(16);
  if (size % 8 >= 4) {
    const std::uint64_t half = load_little<std::uint32_t>(&bytes[size / 8 * 8]);
    hash = (std::rotl(hash ^ (half * prime1), 23) * prime2) + prime3;
  }
  if (size % 4 >= 3) add_byte(size - 3);
  if (size % 4 >= 2) add_byte(size - 2);
  if (size % 4 >= 1) add_byte(size - 1);
  hash = (hash ^ (hash >> 33)) * prime2;
  hash = (hash ^ (hash >> 29)) * prime3;
  return hash ^ (hash >> 32);
}

/// A name reaches an archive as a pointer, which says nothing about its text: that may have been
/// made at run time.
HITCHLESS_INLINE std::uint64_t hash_of(std::string_view name) noexcept {
  return name.size() < 32 ? hash_short_name(name) : hash_name(name);
}

/// The key of "name#2" and so on, for the values after the first that have one name.
HITCHLESS_NOINLINE inline Key key_of_repeat(std::string_view name, std::uint64_t ordinal) {
  if (ordinal == 1) return Key::from(name);
  const MessagePart digits(ordinal);
  std::array<char, 64> text{};
  if (name.size() + 1 + digits.text().size() > text.size())
    return Key::from(std::string(name).append("#").append(digits.text()));
  name.copy(text.data(), name.size());
  text[name.size()] = '#';
  digits.text().copy(&text[name.size() + 1], digits.text().size());
  return Key::from({text.data(), name.size() + 1 + digits.text().size()});
}

/// Counts how often each hash has come. It allocates only after `Inline` of them.
template <std::size_t Inline>
class Tally {
 public:
  // NOLINTNEXTLINE(*-equals-default): this way nothing clears `first_`.
  HITCHLESS_INLINE Tally() noexcept {}

  /// 1 the first time.
  HITCHLESS_INLINE std::uint64_t add(std::uint64_t hash) {
    const std::uint64_t bits = (std::uint64_t{1} << (hash % 64)) |
                               (std::uint64_t{1} << (hash / 64 % 64)) |
                               (std::uint64_t{1} << (hash / 4096 % 64));
    const bool is_new = (bits_ & bits) != bits;
    bits_ |= bits;
    if (!is_new || size_ == Inline) [[unlikely]]
      return add_slowly(hash);
    first_[size_++] = hash;
    return 1;
  }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

 private:
  HITCHLESS_NOINLINE std::uint64_t add_slowly(std::uint64_t hash) {
    const auto earlier = std::span(first_).first(size_);
    const auto count = static_cast<std::uint64_t>(std::count(earlier.begin(), earlier.end(), hash));
    if (size_ != Inline) {
      first_[size_++] = hash;
      return count + 1;
    }
    if (!later_) later_ = std::make_unique<std::unordered_map<std::uint64_t, std::uint64_t>>();
    return count + ++(*later_)[hash];
  }

  /// Three for each hash, which rule most new ones in without a search.
  std::uint64_t bits_ = 0;
  std::uint32_t size_ = 0;
  std::unique_ptr<std::unordered_map<std::uint64_t, std::uint64_t>> later_;
  std::array<std::uint64_t, Inline> first_;
};

/// A base class without a name puts its values among those of the object, as `base<Base>()` does.
/// So this counts for all of them together.
template <std::size_t Inline>
class ObjectKeys {
 public:
  /// `whole` is given for a base class that has a scope of its own.
  HITCHLESS_INLINE explicit ObjectKeys(ObjectKeys* whole) noexcept : whole_(whole) {}

  /// 1 the first time that a name comes. Later values go under `key_of_repeat`.
  HITCHLESS_INLINE std::uint64_t count(std::uint64_t hash) { return tally_.add(hash); }
  HITCHLESS_INLINE KeyId unnamed() noexcept { return {unnamed_++, true}; }
  HITCHLESS_INLINE void pass_unnamed_up_to(std::uint32_t count) noexcept { unnamed_ = count; }

  /// Each base class has a version of its own, under the count of those before it.
  std::uint32_t next_base() noexcept { return ++bases_; }
  static Key version_key_of(std::uint32_t base) {
    return base == 0 ? version_key : key_of_repeat(base_version_name, base);
  }
  /// Of the object, or of a base that it has met.
  [[nodiscard]] bool is_version(KeyId key) const {
    for (std::uint32_t base = 0; base <= bases_; ++base) {
      if (key == id_of(version_key_of(base))) return true;
    }
    return false;
  }

  /// False for a virtual base that the object has met before.
  template <class Base>
  static bool is_due(const cereal::base_class<Base>& /*base*/) noexcept {
    return true;
  }
  template <class Base>
  bool is_due(const cereal::virtual_base_class<Base>& base) {
    if (whole_ != nullptr) return whole_->is_due(base);
    const auto address = detail::bit_cast<std::uintptr_t>(base.base_ptr);
    return tally_.add(type_id<Base>.hash() + (address * 0x9E3779B97F4A7C15)) == 1;
  }

  [[nodiscard]] std::uint32_t unnamed_count() const noexcept { return unnamed_; }
  /// No name or virtual base has come yet.
  [[nodiscard]] bool has_only_unnamed() const noexcept { return tally_.empty(); }

 private:
  ObjectKeys* whole_;
  std::uint32_t unnamed_ = 0;
  std::uint32_t bases_ = 0;
  Tally<Inline> tally_;
};

}  // namespace hitchless::detail::bridge
