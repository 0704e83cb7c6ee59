// Where each section of an incremental save lies. These calls may throw.
#pragma once

#include <hitchless/core/detail/container/pack.hpp>

#include <functional>

namespace hitchless::detail {

/// A section in memory, or in a pack, or neither: then there is no such section.
struct Location {
  explicit operator bool() const noexcept { return loose || pack; }

  /// Nothing in a lost pack.
  [[nodiscard]] std::optional<SectionVersion> version() const noexcept;
  /// From its pack, verified, unless it is loose. It must not be empty.
  Result<Shared<SectionData>> read() const;

  KeyId id = {};
  Shared<SectionData> loose = {};
  /// Of `loose`.
  std::uint64_t digest = 0;
  Shared<Pack> pack = {};
  /// Null if the pack is opaque, and so may or may not have had the section.
  const PackEntry* entry = nullptr;
};

/// Copying one costs nothing for each section in its packs.
struct PackStack {
  struct Layer {
    Shared<Pack> pack;
    /// These two as in `PackRef`.
    std::uint64_t live_size = 0;
    bool is_faulty = false;
    bool is_in_roster_pack = false;
  };

  [[nodiscard]] Location find(const KeyId& id) const noexcept;
  /// The version that `above`, which this stack gave, hides.
  [[nodiscard]] Location find_below(const Location& above) const noexcept;
  /// Every section that is known, sorted by id.
  [[nodiscard]] std::vector<Location> list() const;

  /// The highest of the first `count` layers that lists the id, or is opaque.
  [[nodiscard]] std::optional<std::size_t> layer_of(const KeyId& id,
                                                    std::size_t count) const noexcept;
  /// Null if `loose` has no word on it.
  [[nodiscard]] const Location* find_loose(const KeyId& id) const noexcept;

  /// Why a pack did not open that was in order when the save was written. Null if there is none.
  [[nodiscard]] const Error* new_loss() const noexcept;
  [[nodiscard]] bool is_whole() const noexcept { return new_loss() == nullptr; }

  /// Oldest first. Each hides those before it.
  std::vector<Layer> layers = {};
  /// What the manifest holds itself, sorted by id. It hides the layers. An empty one is a removal.
  std::vector<Location> loose = {};
  /// 0 for none.
  PackId roster_pack = 0;
};

using OpenPack = std::function<Result<Shared<Pack>>(PackId)>;

/// `sections` are those in the manifest itself, sorted by id. A pack that does not open is a lost
/// layer, unless memory ran out or it is past a limit.
Result<PackStack> open_stack(const PackTable& table, std::vector<Shared<SectionData>> sections,
                             const OpenPack& open, const ReadSettings& settings);

}  // namespace hitchless::detail
