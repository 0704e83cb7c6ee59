// The metadata as a file has it: a keyed section, so that it can grow.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/metadata.hpp>
#include <hitchless/core/result.hpp>

namespace hitchless::detail {

struct StoredMetadata {
  Metadata metadata;
  std::uint32_t thumbnail_size = 0;
  std::uint32_t game_data_size = 0;
};

/// Leaves out the id, which is in the file's header, and whatever is zero or empty.
Result<Bytes> encode_metadata(const Metadata& metadata, std::size_t thumbnail_size,
                              std::size_t game_data_size, Allocator* allocator);
Result<StoredMetadata> decode_metadata(Bytes bytes, const SaveId& id);

}  // namespace hitchless::detail
