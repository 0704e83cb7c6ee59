// Reading the regrouped blocks of format 1, whose packed values were sorted into byte planes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "blocks/block_coding.hpp"

namespace hitchless::detail {

/// The recipe that such a payload starts with, or nothing if it is cut short.
std::optional<std::span<const std::byte>> leading_regroup_recipe(
    std::span<const std::byte> payload) noexcept;

/// Fills `out`, which is as large as `in`. False if the recipe does not fit the bytes; both may be
/// hostile.
[[nodiscard]] bool ungroup(std::span<const std::byte> recipe, std::span<const std::byte> in,
                           std::span<std::byte> out) noexcept;

}  // namespace hitchless::detail
