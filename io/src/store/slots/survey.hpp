// Reading the metadata of many files, one in each step.
#pragma once

#include <hitchless/io/slot.hpp>

#include "store/lines/history.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

/// Fails if the folder cannot be listed, or for lack of memory. An unreadable file is no error.
class Survey {
 public:
  enum class Scope : std::uint8_t {
    slots,
    /// Those that another store may have written since they were read: new ones, and the latest.
    changed_slots,
    set_aside,
  };
  /// What stays of each file besides its record.
  enum class Keep : std::uint8_t { nothing, metadata, thumbnails };

  struct Found {
    /// Of a file that cannot be read: whether it was there before that save was made.
    [[nodiscard]] bool was_known_to(const SaveRecord& save) const noexcept;

    SlotFiles files;
    SlotInfo slot;
    /// The file that a load would take, and its record. Empty if none is readable.
    std::string file = {};
    std::optional<SaveRecord> record = std::nullopt;
    /// The catalog had that save already.
    bool was_known = false;
    /// Where the metadata is damaged or `plain`: stands for the file, as a point does for a save.
    std::optional<RunPoint> wreck = std::nullopt;
    /// Where the save is refused for not being encrypted: what it says that it is. Anyone may have
    /// written that, so it decides nothing but whether the file is reported.
    std::optional<RunPoint> plain = std::nullopt;
  };

  Survey(SlotFolder& folder, Scope scope, Keep keep) noexcept
      : folder_(&folder), scope_(scope), keep_(keep) {}

  Result<bool> step();
  [[nodiscard]] float progress() const noexcept;

  // Once it is done.
  /// Those with a record first, and otherwise by file name.
  [[nodiscard]] std::vector<Found>& found() noexcept { return found_; }
  /// Its indexes are those of `found`.
  [[nodiscard]] History history() const;
  /// Moves each save that is as familiar as `from` on to `to`.
  void make_familiar(Familiarity from, Familiarity to) const noexcept;
  /// Tells the store's descent of the saves that are new to it.
  void note_arrivals() const;

  // For a slot whose save turns out not to load.
  Result<void> read_backup(Found& found);
  void sort();

 private:
  Result<void> list();
  void leave_out_unchanged();
  Result<void> read(Found& found);
  Result<void> identify_unreadable(Found& found);
  Result<std::optional<SaveInfo>> read_file(Found& found, const std::string& name);

  SlotFolder* folder_;
  Scope scope_;
  Keep keep_;
  bool is_listed_ = false;
  std::vector<Found> found_;
  std::size_t next_ = 0;
};

}  // namespace hitchless::detail::store
