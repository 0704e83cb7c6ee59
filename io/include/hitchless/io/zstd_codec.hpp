// The default compression.
#pragma once

#include <hitchless/core/codec.hpp>

#include <memory>

namespace hitchless {

/// Zstandard at `level`: negative levels are fastest, 19 is small and slow. Those above 1 favour
/// size, and never give a larger save than level 1. Any level reads every other.
/// Null in a build without zstd.
[[nodiscard]] std::shared_ptr<const Codec> zstd_codec(int level = 1);

}  // namespace hitchless
