// Paths, such as `quests/wolf/stage`: steps joined by `/`. docs/exploring.md has their spelling.
#pragma once

#include <hitchless/core/reader.hpp>
#include <hitchless/core/result.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace hitchless {

/// The value at a path, which passes through optionals and references. `ErrorCode::not_found` names
/// the first step that leads nowhere. It also takes the `example` of a load report's finding.
Result<Value> find_value(const Reader& root, std::string_view path);

/// The step to a member of a scope or record: `health`, `#7` for a number, or `@` and 16 hex digits
/// for a hash whose name is not given, not known to the key and none of Hitchless's own.
[[nodiscard]] std::string key_step(const Key& key, std::string_view name = {});
/// The key of such a step.
Result<Key> parse_key(std::string_view step);

/// The step to what a map holds under this key, or to this element of a set: `wolf`, `#7` or
/// `3,-4`. Empty unless it is text, a whole number, a duration or a struct of those.
[[nodiscard]] std::string map_step(const Value& key);

/// The step to an element: its `map_step` in a map or set, if it has one, and otherwise its index.
[[nodiscard]] std::string element_step(const Value& list, std::size_t index);

}  // namespace hitchless
