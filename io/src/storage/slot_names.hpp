// Slot names in any script, as file names that every platform accepts.
#pragma once

#include <hitchless/core/result.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace hitchless::detail {

/// The slot's name with whatever some platform forbids written as %XX: at most 200 bytes, never
/// starting with a dot. An empty, overlong or malformed name is `ErrorCode::invalid_argument`.
Result<std::string> file_stem_of(std::string_view slot);

/// The way back. Empty unless `stem` is exactly what `file_stem_of` gives for some slot.
[[nodiscard]] std::optional<std::string> slot_of(std::string_view stem);

}  // namespace hitchless::detail
