// Invariants of the library's own code. Never for input, which gets an error.
#pragma once

#include <cassert>

/// Checked unless NDEBUG is defined. Without the check it still counts as a use of its variables.
#ifdef NDEBUG
#define HITCHLESS_ASSERT(...) static_cast<void>(sizeof(static_cast<bool>(__VA_ARGS__)))
#else
#define HITCHLESS_ASSERT(...) assert((__VA_ARGS__))
#endif
