// The first half of an incremental save: from a capture's parts to its changes.
#pragma once

#include <hitchless/core/detail/container/movable_section.hpp>

#include "store/packs/current_save.hpp"
#include "store/packs/merge.hpp"

namespace hitchless::detail::store {

/// It holds each changed section in memory, compressed, until that is in a pack. So no failure of
/// the storage loses one. Its calls may throw.
class Gathering {
 public:
  /// Adds to `stats`.
  Gathering(SlotFolder& folder, bool is_whole, SaveStats& stats);

  /// Deals with one block, and changes no file. False if the part must be passed again. What
  /// `earlier`, which may be null, has in the same version is not stored again.
  Result<bool> add(const Part& part, const Stage* earlier);

  [[nodiscard]] bool is_writing_pack() const noexcept { return pack_.has_value(); }
  /// Whether it holds enough for one on top of `base`, or is writing one.
  [[nodiscard]] bool has_pack_to_write(const PackStack& base) const noexcept;
  /// One step of that.
  Result<void> write_pack(const PackStack& base);
  /// After that has failed.
  void drop_pack() noexcept { pack_.reset(); }

  /// For a part that will not be added, since the capture has failed.
  void note_lost(const Part& part);
  /// The last call but for `release_carried`.
  [[nodiscard]] Changes take() noexcept { return std::move(changes_); }
  /// Has the sections that the game holds let go of their bytes, and of earlier packs.
  void release_carried(const PackStack& stored) noexcept;

 private:
  Result<void> claim(const StreamInfo& stream);
  /// Null until the stream is whole, and if there is nothing more to do for it.
  Result<Shared<SectionData>> take_in(const Part& part);
  Result<bool> is_stored_already(const Stage* earlier);
  Result<bool> compress();
  void keep();

  SlotFolder* folder_;
  SaveStats* stats_;
  ReadSettings settings_;
  Changes changes_;
  bool has_game_data_ = false;
  /// By their numbers.
  std::map<std::uint32_t, Shared<SectionData>> open_streams_;
  /// The whole stream that is being dealt with.
  Location in_hand_;
  std::optional<SectionCompressor> compressor_;
  /// The handles that can move, with their versions.
  std::vector<std::pair<Shared<SectionHandle>, std::optional<SectionVersion>>> carried_;

  /// The changed sections that are in no pack yet, and what they and all others weigh.
  std::vector<KeyId> batch_;
  std::uint64_t batch_size_ = 0;
  std::uint64_t changed_size_ = 0;
  std::optional<PackWriting> pack_;
};

}  // namespace hitchless::detail::store
