#pragma once

#include "store/slots/inspection.hpp"

namespace hitchless::detail::store {

/// Gives a save that was read from `source` the sections in its packs, if it has any. May throw.
Result<void> add_packs(const Save& save, Source& source, const ReadSettings& settings,
                       const OpenPack& open);

/// Loads a file, and if it is a manifest opens its packs. Those that do not open are lost, which is
/// no error. Its calls may throw.
class SaveLoading {
 public:
  SaveLoading(SlotFolder& folder, const std::string& name, Decode decode, Reading reading);

  /// True once it is done.
  Result<bool> step();
  [[nodiscard]] float progress() const noexcept { return scan_ ? scan_->progress() : 1.0F; }

  /// Once it is done.
  [[nodiscard]] const Save& save() const noexcept { return *save_; }
  /// Why a pack did not open that was in order when the save was written. Null if there is none.
  [[nodiscard]] const Error* new_loss() const noexcept;
  /// Whether the manifest has lost its name since it was read, so that its packs were free to go.
  [[nodiscard]] bool was_overtaken();

 private:
  Result<bool> read_contents();

  SlotFolder* folder_;
  std::string name_;
  Reading reading_;
  std::optional<FileScan> scan_;
  std::optional<Save> save_;
};

}  // namespace hitchless::detail::store
