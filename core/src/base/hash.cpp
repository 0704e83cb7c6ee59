#include <hitchless/core/detail/base/hash.hpp>

// xxHash chooses its vector width when it is compiled, unless it is asked to build a wider loop as
// well, as here. g++ for Windows does not align the stack for such code.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__AVX2__) && !defined(_WIN32)
#include <immintrin.h>

#include "base/processor.hpp"
#define XXH_X86DISPATCH
#define XXH_DISPATCH_AVX2 1
#define XXH_TARGET_AVX2 __attribute__((target("avx2")))
#endif

#ifndef XXH_INLINE_ALL
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static_assert(
    XXH_VERSION_NUMBER >= 800,
    "Hitchless needs xxHash 0.8.0 or later. XXH3 gave other results before, so this build "
    "would take the saves of any other for damaged.");

// The names of that loop are xxHash's own affair, so they are used only in versions that have them.
#if defined(XXH_X86DISPATCH) && XXH_VERSION_NUMBER == 801
#define HITCHLESS_XXH3_AVX2_LOOP XXH3_accumulate_512_avx2
#elif defined(XXH_X86DISPATCH) && (XXH_VERSION_NUMBER == 802 || XXH_VERSION_NUMBER == 803)
#define HITCHLESS_XXH3_AVX2_LOOP XXH3_accumulate_avx2
#endif

namespace hitchless::detail {

#ifdef HITCHLESS_XXH3_AVX2_LOOP
namespace {

XXH_TARGET_AVX2 std::uint64_t long_checksum_with_avx2(std::span<const std::byte> bytes,
                                                      std::uint64_t seed) noexcept {
  return XXH3_hashLong_64b_withSeed_internal(bytes.data(), bytes.size(), seed,
                                             HITCHLESS_XXH3_AVX2_LOOP, XXH3_scrambleAcc_avx2,
                                             XXH3_initCustomSecret_avx2);
}

}  // namespace
#endif

std::uint64_t hash_name(std::string_view name) noexcept {
  return XXH64(name.data(), name.size(), 0);
}

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed) noexcept {
#ifdef HITCHLESS_XXH3_AVX2_LOOP
  if (bytes.size() > XXH3_MIDSIZE_MAX && has_avx2()) return long_checksum_with_avx2(bytes, seed);
#endif
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace hitchless::detail
