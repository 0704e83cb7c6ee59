// The regroup filter: sorts the bytes of packed values into planes, which compress better.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/write/buffer.hpp>

#include <optional>

namespace hitchless::detail {

/// Appends the recipe for the buffer's runs, or nothing if none is flat. False if memory runs out.
[[nodiscard]] bool append_recipe(const Buffer& buffer, Bytes& recipe) noexcept;

/// The recipe that a payload starts with, or nothing if it is cut short.
std::optional<std::span<const std::byte>> leading_recipe(
    std::span<const std::byte> payload) noexcept;

// Each fills `out`, which is as large as `in`. False if the recipe does not fit the bytes; both
// may be hostile.
[[nodiscard]] bool regroup(std::span<const std::byte> recipe, std::span<const std::byte> in,
                           std::span<std::byte> out) noexcept;
[[nodiscard]] bool ungroup(std::span<const std::byte> recipe, std::span<const std::byte> in,
                           std::span<std::byte> out) noexcept;

}  // namespace hitchless::detail
