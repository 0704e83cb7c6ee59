// Deleting the saves that a line has no more use for, once a new one is durable.
#pragma once

#include "store/lines/retention.hpp"
#include "store/packs/pack_check.hpp"
#include "store/slots/inspection.hpp"

namespace hitchless::detail::store {

/// A save goes only once enough later ones of its line have been verified, and only if this build
/// could load it.
class Pruning {
 public:
  /// Rotates the saves of the kind and playthrough of `newest`, that still have the names which
  /// they were given.
  static Pruning after(SlotFolder& folder, const SaveRecord& newest);
  /// Thins out the good saves that were set aside from the slot.
  static Pruning of_set_aside(SlotFolder& folder, const SlotFiles& files);

  Result<bool> step();

 private:
  Pruning(SlotFolder& folder, std::vector<std::string> files, std::optional<SaveRecord> newest)
      : folder_(&folder), unread_(std::move(files)), newest_(std::move(newest)) {}

  void gather(const std::string& file);
  [[nodiscard]] bool takes_part(const StoredSave& save) const;
  void plan();
  Result<void> judge(Line& line);
  Result<void> remove_if_replaceable();

  SlotFolder* folder_;
  std::vector<std::string> unread_;
  /// Empty for files that were set aside.
  std::optional<SaveRecord> newest_;
  std::vector<StoredSave> saves_;
  std::optional<std::vector<Line>> lines_;
  /// In the last of the lines.
  std::size_t next_ = 0;
  /// Its good saves that stay.
  std::vector<std::string> kept_;
  std::optional<Inspection> inspection_;
  /// The file that goes if those can stand in for it.
  std::string doomed_;
  std::optional<PackCheck> check_;
};

}  // namespace hitchless::detail::store
