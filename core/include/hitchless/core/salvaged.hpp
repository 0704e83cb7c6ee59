// What `salvage` gives.
#pragma once

#include <hitchless/core/save.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace hitchless {

struct Damage {
  std::uint64_t offset = 0;
  /// Of the unreadable stretch, or 0 where this tells what was lost by it.
  std::uint64_t size = 0;
  std::string what;
  /// The pack that the stretch is in. Empty for the save's own file.
  std::string pack = {};
};

struct Salvaged {
  /// The intact sections, and the whole top-level entries in the leading blocks of the others. It
  /// can be written out again. Lost metadata has its defaults.
  Save save;
  /// Empty if nothing is wrong. Past 1,000 in one file, the last only counts the rest.
  std::vector<Damage> damage;
};

}  // namespace hitchless
