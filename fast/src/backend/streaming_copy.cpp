#include <hitchless/fast/detail/fast_backend.hpp>

#include <algorithm>
#include <cstdint>

#if HITCHLESS_HAS_STREAMING_STORES
#include <emmintrin.h>
#endif

namespace hitchless::detail {

void FastBackend::copy_to_cold(std::span<const std::byte> from, View<std::byte> buffer) noexcept {
  const std::span<std::byte> to = buffer.subview(0, from.size()).span();
  std::size_t done = 0;
#if HITCHLESS_HAS_STREAMING_STORES
  constexpr std::size_t least_size = std::size_t{32} << 10;
  constexpr std::size_t line = 64;
  constexpr std::size_t ahead = 16 * line;
  if (from.size() >= least_size) {
    done = (0 - detail::bit_cast<std::uintptr_t>(to.data())) % line;
    std::copy_n(from.begin(), done, to.begin());
    for (; done + line <= from.size(); done += line) {
      HITCHLESS_PREFETCH(&from[std::min(done + ahead, from.size() - 1)]);
      for (std::size_t i = done; i < done + line; i += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(&to[i]),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(&from[i])));
      }
    }
    _mm_sfence();
  }
#endif
  const auto rest = from.subspan(done);
  std::copy(rest.begin(), rest.end(), to.subspan(done).begin());
}

}  // namespace hitchless::detail
