// The default compression.
#pragma once

#include <hitchless/core/codec.hpp>

#include <memory>

namespace hitchless {

/// Zstandard at `level`: negative levels are fastest, 19 is small and slow. Any level reads every
/// other. Null in a build without zstd.
[[nodiscard]] std::shared_ptr<const Codec> zstd_codec(int level = 1);

}  // namespace hitchless
