// Virus scanners and indexers hold files for a moment, and what meets them fails with `io`.
#pragma once

#include <hitchless/io/file_system.hpp>

#include <chrono>
#include <concepts>

#include "storage/file_errors.hpp"

namespace hitchless::detail {

/// Keeps trying for a second.
template <std::invocable Attempt>
auto with_retries(FileSystem& files, Attempt attempt) {
  constexpr std::chrono::milliseconds longest_pause{512};
  for (std::chrono::milliseconds pause{1};; pause *= 2) {
    auto result = attempt();
    if (!failed_with(result, ErrorCode::io) || pause > longest_pause) return result;
    files.pause(pause);
  }
}

}  // namespace hitchless::detail
