// What becomes of a slot's files when another save takes their place.
#pragma once

#include "store/packs/pack_check.hpp"
#include "store/slots/inspection.hpp"

namespace hitchless::detail::store {

/// Whether `earlier` may go, given that `later` stays.
[[nodiscard]] bool supersedes(const SaveRecord& later, const SaveRecord& earlier) noexcept;

/// A good save becomes the backup. A file is dropped only if it is good for this build and has been
/// superseded; any other is set aside.
class Vacating {
 public:
  /// `incoming` is empty if the save that will take the slot is unreadable. An outgoing save that
  /// is at least as familiar as `given_up` is replaced knowingly. `verified` is as for an
  /// `Inspection` of the slot's file.
  Vacating(SlotFolder& folder, SlotFiles files, std::optional<SaveRecord> incoming,
           Familiarity given_up, const SaveId& verified = {});

  Result<bool> step();

  // Once it is done.
  /// The name that the outgoing save must get, even one that only another store has just written.
  /// Empty if it may go.
  [[nodiscard]] const std::string& keep_old_as() const noexcept { return keep_old_as_; }
  /// The outgoing save, if the game knew of it.
  [[nodiscard]] const SaveId& knowingly_replaced() const noexcept { return knowingly_replaced_; }
  [[nodiscard]] bool sets_aside() const noexcept { return sets_aside_; }

 private:
  enum class Phase : std::uint8_t { save, backup, packs, done };

  Result<bool> place_save();
  Result<bool> place_backup();
  Result<bool> place_superseded_backup();
  std::string set_aside(const std::string& file, const Inspection& inspection);
  std::string set_aside(const std::string& file, std::string_view why);

  SlotFolder* folder_;
  SlotFiles files_;
  std::optional<SaveRecord> incoming_;
  Familiarity given_up_;
  std::uint32_t game_version_;
  Phase phase_ = Phase::save;
  Inspection save_;
  Inspection backup_;
  PackCheck check_;
  std::string keep_old_as_;
  SaveId knowingly_replaced_;
  /// The save that the outgoing one had knowingly replaced, where only this store knows.
  SaveId replaced_earlier_;
  bool sets_aside_ = false;
};

}  // namespace hitchless::detail::store
