#pragma once

#include <hitchless/json.hpp>

namespace hitchless::detail {

using JsonOrigin = json::Origin;
inline Result<Save> pack_json(std::span<const std::byte> text, const Limits& limits,
                              JsonOrigin& origin) {
  return json::pack(text, limits, &origin);
}

}  // namespace hitchless::detail
