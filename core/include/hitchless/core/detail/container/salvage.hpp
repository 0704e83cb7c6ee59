// For tools: what can still be read of a damaged save.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/detail/container/pack_table.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/save.hpp>

#include <optional>
#include <vector>

namespace hitchless::detail {

struct Damage {
  std::uint64_t offset = 0;
  /// Of the unreadable stretch, or 0 where this tells what was lost by it.
  std::uint64_t size = 0;
  std::string what;
};

struct Salvaged {
  /// The intact sections, and the whole top-level entries in the leading blocks of the others. It
  /// can be written out again. Lost metadata has its defaults.
  Save save;
  /// Empty if nothing is wrong with the file. Past 1,000, the last only counts the rest.
  std::vector<Damage> damage;
  /// Of a manifest or a pack, if it is intact. `save` has only the sections in the file itself.
  std::optional<PackTable> pack_table = std::nullopt;
};

/// Needs no directory and no trailer. Fails for a foreign or newer file, without the key or the
/// codec, past a limit, and where both the header and the trailer are gone.
Result<Salvaged> salvage(Source& source, const ReadSettings& settings);

}  // namespace hitchless::detail
