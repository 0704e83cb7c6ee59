// Every compiler extension that Hitchless uses.
#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define HITCHLESS_INLINE inline __attribute__((always_inline))
#define HITCHLESS_INLINE_LAMBDA __attribute__((always_inline))
#define HITCHLESS_NOINLINE __attribute__((noinline))
#define HITCHLESS_PREFETCH(address) __builtin_prefetch(address)
#elif defined(_MSC_VER)
#define HITCHLESS_INLINE __forceinline
#define HITCHLESS_INLINE_LAMBDA
#define HITCHLESS_NOINLINE __declspec(noinline)
#if defined(_M_X64) || defined(_M_IX86)
#include <xmmintrin.h>
#define HITCHLESS_PREFETCH(address) \
  _mm_prefetch(reinterpret_cast<const char*>(address), _MM_HINT_T0)
#else
#define HITCHLESS_PREFETCH(address) static_cast<void>(address)
#endif
#else
#define HITCHLESS_INLINE inline
#define HITCHLESS_INLINE_LAMBDA
#define HITCHLESS_NOINLINE
#define HITCHLESS_PREFETCH(address) static_cast<void>(address)
#endif

// For code that seldom runs, and had better be small.
#if defined(__GNUC__) || defined(__clang__)
#define HITCHLESS_COLD __attribute__((cold))
#else
#define HITCHLESS_COLD
#endif

// Around a statement that sets a bit-field to a value which is checked afterwards.
#if defined(__GNUC__) || defined(__clang__)
#define HITCHLESS_MAY_NARROW(statement)                                             \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"") \
      statement _Pragma("GCC diagnostic pop")
#else
#define HITCHLESS_MAY_NARROW(statement) statement
#endif

// std::addressof, with nothing to instantiate. Every supported compiler has it.
#define HITCHLESS_ADDRESS_OF(object) __builtin_addressof(object)

// For the thin steps of a read, which recurses as deep as the data: inlined in every build.
#if defined(__GNUC__) || defined(__clang__)
#define HITCHLESS_NO_FRAME inline __attribute__((always_inline))
#else
#define HITCHLESS_NO_FRAME HITCHLESS_INLINE
#endif

// Otherwise forced inlining buys nothing in an unoptimised build, and multiplies its compile time.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(__OPTIMIZE__)
#undef HITCHLESS_INLINE
#undef HITCHLESS_INLINE_LAMBDA
#define HITCHLESS_INLINE inline
#define HITCHLESS_INLINE_LAMBDA
#endif

// Gives each shared library its own copy of a variable, as a Windows DLL has anyway.
#if (defined(__GNUC__) || defined(__clang__)) && !defined(_WIN32) && !defined(__CYGWIN__)
#define HITCHLESS_HIDDEN __attribute__((visibility("hidden")))
#else
#define HITCHLESS_HIDDEN
#endif

// With the template's arguments, where the compiler has that.
#if defined(__GNUC__) || defined(__clang__)
#define HITCHLESS_FUNCTION_NAME __PRETTY_FUNCTION__
#elif defined(_MSC_VER)
#define HITCHLESS_FUNCTION_NAME __FUNCSIG__
#else
#define HITCHLESS_FUNCTION_NAME ""
#endif

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(__EMSCRIPTEN__)
#define HITCHLESS_HAS_STREAMING_STORES 1
#else
#define HITCHLESS_HAS_STREAMING_STORES 0
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define HITCHLESS_HAS_EXCEPTIONS 1
#else
#define HITCHLESS_HAS_EXCEPTIONS 0
#endif

#if defined(__cpp_rtti) || defined(_CPPRTTI)
#define HITCHLESS_HAS_RTTI 1
#else
#define HITCHLESS_HAS_RTTI 0
#endif

namespace hitchless::detail {

/// std::bit_cast, which the oldest supported libc++ lacks.
template <class To, class From>
  requires(sizeof(To) == sizeof(From))
constexpr To bit_cast(const From& from) noexcept {
  return __builtin_bit_cast(To, from);
}

}  // namespace hitchless::detail
