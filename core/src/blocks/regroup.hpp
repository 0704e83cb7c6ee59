// Reading the regrouped blocks of format 1, whose packed values were sorted into byte planes.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>

#include <cstddef>
#include <optional>
#include <span>

namespace hitchless::detail {

/// The recipe that such a payload starts with, or nothing if it is cut short.
std::optional<std::span<const std::byte>> leading_regroup_recipe(
    std::span<const std::byte> payload) noexcept;

/// Appends a recipe for columns that describes the same runs, so that a block which is compressed
/// anew gets them. `recipe` is whole, but may be hostile. False if memory runs out.
[[nodiscard]] bool append_as_column_recipe(std::span<const std::byte> recipe, Bytes& out) noexcept;

/// Fills `out`, which is as large as `in`. False if the recipe does not fit the bytes; both may be
/// hostile.
[[nodiscard]] bool ungroup(std::span<const std::byte> recipe, std::span<const std::byte> in,
                           std::span<std::byte> out) noexcept;

}  // namespace hitchless::detail
