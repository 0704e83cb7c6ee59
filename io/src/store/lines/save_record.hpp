// What a save says of where it comes from. See docs/lines.md for lines, and docs/format.md for the
// stored form.
#pragma once

#include <hitchless/core/allocator.hpp>
#include <hitchless/core/metadata.hpp>
#include <hitchless/core/result.hpp>

#include <span>
#include <string>
#include <vector>

namespace hitchless::detail::store {

/// A run is one store's unbroken chain of saves. No other store ever adds to it, so two machines
/// that go on from one save make two runs. A point stands for a save and all before it in its run,
/// which is how descent outlasts the pruning of the saves in between.
struct RunPoint {
  [[nodiscard]] bool includes(const RunPoint& other) const noexcept {
    return run == other.run && depth >= other.depth;
  }

  std::uint64_t run = 0;
  /// The saves before it on its line, in all runs.
  std::uint32_t depth = 0;
};

[[nodiscard]] bool includes(std::span<const RunPoint> points, const RunPoint& point) noexcept;

/// The run that begins with this save.
[[nodiscard]] std::uint64_t run_of(const SaveId& id) noexcept;

/// What a build must have to load whatever the writer could write.
struct Demands {
  std::uint32_t max_depth = 0;
  std::uint32_t max_elements = 0;
  /// 0 for none.
  std::uint8_t codec = 0;
};

/// Each list is bounded, the latest first. What falls off one only makes the store spare more.
struct Lineage {
  RunPoint self;
  std::vector<RunPoint> ancestors = {};
  /// Branches that the player went back from.
  std::vector<RunPoint> left = {};
  /// Other saves that were there when the game started, or that "continue" told it of.
  std::vector<RunPoint> seen = {};
  /// Other saves that arrived while the game ran. They are earlier, but nobody has chosen.
  std::vector<RunPoint> passed = {};
  /// The save in its slot before it, if the game knew of that one.
  SaveId replaces = {};
  Demands demands = {};
};

/// May throw.
Result<std::vector<std::byte>> encode_lineage(const Lineage& lineage, Allocator* allocator);

/// The part of a save's metadata that decides what becomes of it.
struct SaveRecord {
  /// Fails only for lack of memory. May throw.
  static Result<SaveRecord> of(const Metadata& metadata, Allocator* allocator);

  /// Whether it is that save, or carries on from it.
  [[nodiscard]] bool descends_from(const SaveRecord& other) const noexcept;
  /// The saves on its line since it parted from the other's.
  [[nodiscard]] std::uint32_t saves_since_parting(const SaveRecord& other) const noexcept;

  SaveId id;
  SaveKind kind = SaveKind::manual;
  std::uint64_t sequence = 0;
  Timestamp time = {};
  std::uint32_t data_version = 0;
  std::string playthrough = {};
  /// False for a save of format 1 or from a stream. It counts as a run of its own, after its
  /// parent.
  bool has_lineage = true;
  Lineage lineage = {};
};

}  // namespace hitchless::detail::store
