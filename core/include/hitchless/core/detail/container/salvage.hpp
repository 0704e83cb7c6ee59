// What can still be read of one damaged file.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/detail/container/pack_table.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/salvaged.hpp>

#include <optional>

namespace hitchless::detail {

struct SalvagedFile : Salvaged {
  /// Of a manifest or a pack, if it is intact. `save` has only the sections in the file itself.
  std::optional<PackTable> pack_table = std::nullopt;
};

/// Needs no directory and no trailer. Fails for a foreign or newer file, without the key or the
/// codec, past a limit, and where both the header and the trailer are gone. May throw.
Result<SalvagedFile> salvage_file(Source& source, const ReadSettings& settings);

}  // namespace hitchless::detail
