// How many saves of each line are kept. docs/lines.md states these bounds.
#pragma once

#include "store/lines/save_record.hpp"

namespace hitchless::detail::store {

struct StoredSave {
  std::string file;
  SaveRecord record;
};

struct Line {
  /// The latest first.
  std::vector<StoredSave> saves;
  /// How many good ones stay.
  std::uint32_t keep = 0;
};

// These may throw.

/// For the quick saves or autosaves of one playthrough, after `newest`, which is among them.
[[nodiscard]] std::vector<Line> plan_rotation(std::vector<StoredSave> saves,
                                              const SaveRecord& newest, std::uint32_t keep);

/// For the files that were set aside from one slot.
[[nodiscard]] std::vector<Line> plan_set_aside(std::vector<StoredSave> saves);

}  // namespace hitchless::detail::store
