#pragma once

#include <hitchless/backend.hpp>

#include <cstdint>

namespace hitchless::detail {

/// Objects between one that is fetched and the one in hand.
inline constexpr std::uint32_t lookahead = 16;

/// Fetches where `make_shared` keeps an object's reference counts: just before it. Changing a count
/// is atomic, so the processor cannot overlap one cache miss there with the next.
HITCHLESS_INLINE void prefetch_counts(const void* object) noexcept {
  Backend::prefetch(object, 1, std::size_t{0} - 8);
}

/// For a pass over a long list, since the processor's own prefetcher stops at the end of each page.
HITCHLESS_INLINE void prefetch_past(const void* item) noexcept { Backend::prefetch(item, 1, 2048); }

}  // namespace hitchless::detail
