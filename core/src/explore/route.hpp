// Following a path.
#pragma once

#include <hitchless/core/detail/read/place.hpp>
#include <hitchless/core/result.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless::detail {

/// From a value to one inside it: an element by its index, a member by its ordinal, or the
/// object that an owner holds.
struct Turn {
  Place owner;
  std::uint32_t position = 0;
};

struct Route {
  /// The object in which the turns start, or 0 for the root.
  std::uint32_t object = 0;
  std::vector<Turn> turns;
  /// Where they lead. With `new_key` it is the map that lacks the key.
  Place end;
  /// The last step was a map's key, which took two turns: to the entry, and to its value.
  bool ends_in_entry = false;
  /// The stored bytes of the key that the last step spells.
  std::optional<std::string> new_key;
};

/// For a change, digits that might be a key never stand for an index instead. For `Purpose::change`
/// the last step may be a key that its map lacks.
enum class Purpose : std::uint8_t { look, change, removal };

Result<Route> find_route(const Place& root, std::string_view path, Purpose purpose);

}  // namespace hitchless::detail
