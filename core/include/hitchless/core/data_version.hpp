// The one place where a game gives the version of its data.
#pragma once

#include <cstdint>

namespace hitchless {

/// Call it once at start-up. Stores, saves, scenes, snapshots and messages take this version
/// wherever their own `data_version` option is left at 0. Any thread may call either function.
void set_data_version(std::uint32_t version) noexcept;

/// 0 until it is set.
[[nodiscard]] std::uint32_t data_version() noexcept;

namespace detail {

[[nodiscard]] inline std::uint32_t inherited_version(std::uint32_t option) noexcept {
  return option != 0 ? option : data_version();
}

}  // namespace detail
}  // namespace hitchless
