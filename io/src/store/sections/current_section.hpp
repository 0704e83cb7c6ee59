#pragma once

#include "store/slots/inspection.hpp"

namespace hitchless::detail::store {

/// Reads one section of the store's current save. Its calls may throw.
class CurrentSection {
 public:
  /// `load_given` is that of a `Standing`.
  CurrentSection(SlotFolder& folder, const Key& id, Reading reading,
                 std::uint64_t load_given = 0) noexcept
      : folder_(&folder), id_(id), reading_(reading), load_given_(load_given) {}

  /// Nothing until it is done. `ErrorCode::not_found` only if the save has no such section.
  Result<std::optional<Document>> step();

  /// Once it is done: what `Prefetched` knows it by.
  [[nodiscard]] const SectionVersion& version() const noexcept { return version_; }

 private:
  Result<std::optional<Document>> read_from(const OrdinaryFile& file);
  Result<void> open(const OrdinaryFile& file);
  Result<std::optional<Document>> read_from_pack();
  Result<void> look_for_lost_pack();
  Error why_there_is_none();

  SlotFolder* folder_;
  Key id_;
  Reading reading_;
  std::uint64_t load_given_;
  std::optional<CurrentSave::Found> found_;
  SectionVersion version_;
  std::unique_ptr<Source> ordinary_;
};

}  // namespace hitchless::detail::store
