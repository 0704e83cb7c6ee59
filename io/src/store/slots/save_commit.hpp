// The last part of a save: from a complete capture to a durable slot.
#pragma once

#include "store/operation.hpp"
#include "store/slots/pruning.hpp"
#include "store/slots/save_file.hpp"
#include "store/slots/survey.hpp"
#include "store/slots/vacating.hpp"

namespace hitchless::detail::store {

class Assembly;

/// The writer's own. Nothing else runs between its steps, which may throw.
class SaveCommit {
 public:
  /// `metadata` lacks what `place` and the folder decide. `slot` counts for a manual save only.
  /// `verified` is what an `EarlyVerification` of its file found. `assembly` is null for an
  /// ordinary save.
  SaveCommit(Engine& engine, Operation& save, SaveFile& file, Descent::Head& place,
             std::string_view slot, Metadata metadata, bool with_thumbnail, const SaveId& verified,
             Assembly* assembly);

  /// True once it is done.
  Result<bool> step();

  /// From then on, a failure is only one to prune.
  [[nodiscard]] bool is_durable() const noexcept { return phase_ == Phase::prune; }
  /// Once it is durable: the name of its file.
  [[nodiscard]] const std::string& file_name() const noexcept { return files_.save; }
  /// On the steady clock.
  [[nodiscard]] Duration durable_at() const noexcept { return *durable_at_; }

 private:
  enum class Phase : std::uint8_t { survey, vacate, commit, secure, confirm, prune };

  Result<void> survey();
  Result<void> choose_files();
  Result<void> commit();
  Result<void> secure();
  void confirm();

  Engine* engine_;
  SlotFolder* folder_;
  Operation* save_;
  SaveFile* file_;
  Descent::Head* place_;
  SlotFiles files_;
  Metadata metadata_;
  bool with_thumbnail_;
  SaveId verified_;
  Assembly* assembly_;
  Phase phase_ = Phase::survey;
  std::optional<Survey> survey_;
  std::optional<Vacating> vacating_;
  /// Where a save goes that another store gives the same generated name at the same moment.
  std::string name_for_rival_;
  std::optional<Pruning> pruning_;
  Duration committing_since_{};
  std::optional<Duration> durable_at_;
};

}  // namespace hitchless::detail::store
