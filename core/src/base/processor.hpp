// What the processor can do beyond the baseline that the library is compiled for.
#pragma once

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))

#ifdef _MSC_VER
#include <intrin.h>
#endif

namespace hitchless::detail {

/// Whether the processor has AVX2, and the system keeps its registers.
inline bool has_avx2() noexcept {
#ifdef _MSC_VER
  static const bool has = [] {
    int basic[4]{};
    int extended[4]{};
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    constexpr int xgetbv_and_avx = 3 << 27;
    return (basic[2] & xgetbv_and_avx) == xgetbv_and_avx && (_xgetbv(0) & 6) == 6 &&
           (extended[1] & (1 << 5)) != 0;
  }();
  return has;
#else
  return __builtin_cpu_supports("avx2") != 0;
#endif
}

}  // namespace hitchless::detail

#endif
