// Which of a struct's migrations its stored data has had.
#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/read/place.hpp>

#include <algorithm>

#include "read/document_data.hpp"

namespace hitchless::detail {

std::uint32_t version_of(const Place& in, const Type& stored) noexcept {
  if (stored.written_at == section_version) return in.data_version;
  // A scene gives the version of what it has carried along, which may be from before any copy.
  const bool is_given = in.data_version != DocumentData::of(*in.index).data_version;
  return is_given ? std::min(in.data_version, stored.written_at) : stored.written_at;
}

bool is_due(const Place& in, const Type& stored, const Type& wanted, Migration step) noexcept {
  if (version_of(in, stored) >= step.version) return false;
  // Each class has a line of steps of its own, so a base may gain one with any number. A stored
  // step that no class here has is one whose class was renamed, or that moved to another.
  const auto shows_step = [&](Migration had) {
    if (had.owner == step.owner) return had.version >= step.version;
    return had.version == step.version &&
           std::find(wanted.migrations.begin(), wanted.migrations.end(), had) ==
               wanted.migrations.end();
  };
  return std::none_of(stored.migrations.begin(), stored.migrations.end(), shows_step);
}

std::uint32_t unknown_migration(const Type& stored, const Type& wanted) noexcept {
  if (stored.migrations.empty() || wanted.name.empty()) return 0;
  // A step up to the game's own version is not unknown: it has been retired.
  std::uint32_t known = data_version();
  for (const Migration step : wanted.migrations) known = std::max(known, step.version);
  for (const Migration had : stored.migrations) {
    if (had.version <= known) continue;
    // A struct of another name only picks out some fields, and is not expected to have the steps.
    if (stored.name == wanted.name ||
        had.owner == static_cast<std::uint32_t>(hash_name(wanted.name)))
      return had.version;
  }
  return 0;
}

}  // namespace hitchless::detail
