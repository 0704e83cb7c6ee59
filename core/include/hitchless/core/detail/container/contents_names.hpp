// The names in a save's `contents_section`, whose layout docs/scenes.md describes.
#pragma once

#include <hitchless/core/save.hpp>

#include <cstdint>
#include <string>
#include <unordered_map>

namespace hitchless::detail {

/// The entry with the name of every prefab and component that the world has met. It serves reports,
/// and is no part of the game's state.
inline constexpr Key contents_names = "names";

/// Those, and the names of the scenes' sections, by hash. None if the section cannot be read.
std::unordered_map<std::uint64_t, std::string> names_in_contents(const Save& save);

}  // namespace hitchless::detail
