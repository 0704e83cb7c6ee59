// Some bytes, as their difference from earlier ones. A delta never leaves memory.
//
//     delta = steps, until the result is whole
//     step  = size, that many new bytes, size, shift: that many bytes of the base
//
// All are varints. A copy starts where the last one ended, plus the new bytes, plus the shift,
// whose lowest bit is its sign. So a value that changed in place has a shift of 0.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>

#include <cstdint>
#include <span>

namespace hitchless::detail {

/// Makes `delta` anew. `table` is scratch. False if memory ran out.
[[nodiscard]] bool make_delta(std::span<const std::byte> base, std::span<const std::byte> bytes,
                              Bytes& delta, Vector<std::uint32_t>& table) noexcept;

/// Fills `bytes`, which has the size that they had.
void apply_delta(std::span<const std::byte> base, std::span<const std::byte> delta,
                 std::span<std::byte> bytes) noexcept;

}  // namespace hitchless::detail
