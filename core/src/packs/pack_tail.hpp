// The end of a manifest or a pack.
#pragma once

#include <hitchless/core/detail/container/pack_table.hpp>

#include "container/save_file.hpp"

namespace hitchless::detail {

struct PackTail {
  Directory directory;
  PackTable table;
  /// Where the blocks of its sections end.
  std::uint64_t body_end = 0;
};

/// Checks that the table fits the directory. May throw.
Result<PackTail> read_pack_tail(Source& source, const FileHeader& header,
                                const ReadSettings& settings);

}  // namespace hitchless::detail
