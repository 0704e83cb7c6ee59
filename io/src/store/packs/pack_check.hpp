// Whether later saves can stand in for an earlier one, as far as their packs go.
#pragma once

#include "store/slots/inspection.hpp"

namespace hitchless::detail::store {

/// Verifies the packs that the later files use and the earlier one does not, one section in each
/// step. Damage to a pack that they share costs all alike. Only lack of memory is an error.
/// The last of the later files is the one that came next after the earlier.
class PackCheck {
 public:
  PackCheck(SlotFolder& folder, std::vector<std::string> later, std::string earlier)
      : folder_(&folder), later_(std::move(later)), earlier_(std::move(earlier)) {}

  /// True once it is done. May throw.
  Result<bool> step();
  /// Then: what is wrong, if anything is.
  [[nodiscard]] const std::optional<Error>& fault() const noexcept { return fault_; }
  /// Whether the fault is that the next save has no sections, and none uses the earlier's packs.
  [[nodiscard]] bool was_dropped() const noexcept { return was_dropped_; }

 private:
  Result<void> choose_packs();
  Result<void> look_for_sections(const std::string& file);
  Result<bool> scan_next_save();
  void note_dropped();
  Result<bool> found(const Error& fault);

  SlotFolder* folder_;
  std::vector<std::string> later_;
  std::string earlier_;
  std::vector<PackId> packs_;
  Shared<Pack> pack_;
  std::size_t next_entry_ = 0;
  std::optional<Error> fault_;
  /// For a next save that is an ordinary one.
  std::optional<FileScan> scan_;
  bool was_dropped_ = false;
};

}  // namespace hitchless::detail::store
