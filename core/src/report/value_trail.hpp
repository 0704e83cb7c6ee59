// A `Place` does not know its owner. This finds the way to one from the root, by its offset.
#pragma once

#include <hitchless/core/detail/read/place.hpp>

#include <vector>

namespace hitchless::detail {

/// One step from a value to another inside it.
struct Hop {
  enum class Via : std::uint8_t { root, field, entry, crowded_entry, index, optional, map_value };

  Via via = Via::root;
  /// An index is a numeric key.
  KeyId key;
  /// A field's.
  std::string_view name;
  Place place;
  std::uint32_t end = 0;
};

inline bool is_map(const Place& value) noexcept {
  return value.type != nullptr && value.type->collection == Collection::map;
}

/// How a member or element of `owner` is reached.
Hop::Via via_of(const Place& owner) noexcept;

/// The hops from the root to one value. Moving on to a value nearby repeats none of the work.
class ValueTrail {
 public:
  /// Returns how many hops are the same as before.
  std::size_t move_to(const Place& target);

  [[nodiscard]] std::span<const Hop> hops() const noexcept { return hops_; }

 private:
  std::vector<Hop> hops_;
  /// The object that they lead into, or 0.
  std::uint32_t object_ = 0;
};

}  // namespace hitchless::detail
