#pragma once

#include <hitchless/core/detail/base/xxh64.hpp>
#include <hitchless/core/formatter.hpp>

#include <compare>
#include <cstdint>
#include <string_view>

namespace hitchless {

/// Names one object in a whole world, in every run, wherever the object moves. Zero is no object.
/// Any other number will do, but those from `first_runtime` on are the world's to give out.
struct ObjectId {
  static constexpr std::uint64_t first_runtime = 0xFFFF'0000'0000'0000;

  std::uint64_t value = 0;

  /// The XXH64 hash of a name that is unique in the world, such as "cave/door".
  [[nodiscard]] static constexpr ObjectId named(std::string_view name) noexcept {
    return {detail::Xxh64::of(name)};
  }

  /// A random id, for an editor to store with the object.
  [[nodiscard]] static ObjectId generate();

  /// The id of the part of this object that has that name.
  [[nodiscard]] constexpr ObjectId part(std::string_view name) const noexcept {
    std::uint64_t mixed = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return {(mixed ^ (mixed >> 31)) + detail::Xxh64::of(name)};
  }

  constexpr explicit operator bool() const noexcept { return value != 0; }
  friend constexpr auto operator<=>(const ObjectId&, const ObjectId&) = default;
};

template <>
struct Formatter<ObjectId> {
  static std::uint64_t to_saved(const ObjectId& id) noexcept { return id.value; }
  static void from_saved(std::uint64_t saved, ObjectId& id) noexcept { id.value = saved; }
};

}  // namespace hitchless

template <>
struct std::hash<hitchless::ObjectId> {
  std::size_t operator()(hitchless::ObjectId id) const noexcept {
    return static_cast<std::size_t>(id.value ^ (id.value >> 32));
  }
};
