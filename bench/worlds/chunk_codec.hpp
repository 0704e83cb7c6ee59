#pragma once

#include <zstd.h>

#include <memory>
#include <string>
#include <string_view>

#include "harness/require.hpp"
#include "voxel_world.hpp"

namespace bench {

/// zstd at level 1 for each chunk, with contexts and memory that are reused.
class ChunkCodec {
 public:
  /// Valid until the next call.
  std::string_view compress(const voxels::Chunk& chunk) {
    const std::size_t size = ZSTD_compressCCtx(compressor_.get(), stored_.data(), stored_.size(),
                                               chunk.data(), chunk_size, 1);
    require(ZSTD_isError(size) == 0, "cannot compress");
    return {stored_.data(), size};
  }

  voxels::Chunk decompress(std::string_view stored) {
    voxels::Chunk chunk(chunk_size / sizeof(std::uint16_t));
    require(ZSTD_decompressDCtx(decompressor_.get(), chunk.data(), chunk_size, stored.data(),
                                stored.size()) == chunk_size,
            "cannot decompress");
    return chunk;
  }

 private:
  static constexpr std::size_t chunk_size = std::size_t{64} << 10;

  std::string stored_ = std::string(ZSTD_compressBound(chunk_size), '\0');
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_{ZSTD_createCCtx(),
                                                                   ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor_{ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx};
};

}  // namespace bench
