// Passing errors up, inside the library.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/core/result.hpp>

#include <concepts>
#include <exception>
#include <new>

/// Returns the error of `expression`, a `Result`, from the enclosing function.
#define HITCHLESS_TRY(...)                                               \
  do {                                                                   \
    if (const auto& tried = (__VA_ARGS__); !tried) return tried.error(); \
  } while (false)

namespace hitchless::detail {

inline Error out_of_memory() noexcept { return {ErrorCode::out_of_memory, "out of memory"}; }

/// Calls `work`, which returns a `Result`. An exception from the standard library or from one of
/// the game's seams becomes its error.
template <std::invocable Work>
auto without_exceptions(Work&& work) noexcept -> decltype(work()) {
#if HITCHLESS_HAS_EXCEPTIONS
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return out_of_memory();
  } catch (const std::exception& thrown) {
    return Error(ErrorCode::io, {"exception: ", thrown.what()});
  } catch (...) {
    return Error(ErrorCode::io, "unknown exception");
  }
#else
  return work();
#endif
}

}  // namespace hitchless::detail
