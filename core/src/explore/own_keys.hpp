#pragma once

#include <cstdint>
#include <string_view>

namespace hitchless::detail {

/// The name of a key that Hitchless itself writes, or nothing.
std::string_view name_of_own_key(std::uint64_t hash) noexcept;

}  // namespace hitchless::detail
