#include <hitchless/core/detail/base/hash.hpp>

#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static_assert(
    XXH_VERSION_NUMBER >= 800,
    "Hitchless needs xxHash 0.8.0 or later. XXH3 gave other results before, so this build "
    "would take the saves of any other for damaged.");

namespace hitchless::detail {

std::uint64_t hash_name(std::string_view name) noexcept {
  return XXH64(name.data(), name.size(), 0);
}

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) noexcept {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace hitchless::detail
