// All run-time hashing, done by xxHash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace hitchless::detail {

/// XXH64, seed 0.
std::uint64_t hash_name(std::string_view name) noexcept;

/// XXH3, 64 bits.
std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) noexcept;

}  // namespace hitchless::detail
