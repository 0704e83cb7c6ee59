// The last part of a save: from a complete capture to a durable slot.
#pragma once

#include "store/operation.hpp"
#include "store/slots/chores.hpp"
#include "store/slots/save_file.hpp"

namespace hitchless::detail::store {

/// The writer's own. Nothing else runs between its steps, which may throw.
class SaveCommit {
 public:
  /// `metadata` lacks its sequence number. `slot` counts for a manual save only.
  SaveCommit(Engine& engine, Operation& save, SaveFile& file, std::string_view slot,
             Metadata metadata, bool with_thumbnail);

  /// True once it is done.
  Result<bool> step();

  /// From then on, a failure is only one to prune.
  [[nodiscard]] bool is_durable() const noexcept { return phase_ == Phase::prune; }
  /// On the steady clock.
  [[nodiscard]] Duration durable_at() const noexcept { return durable_at_; }

 private:
  enum class Phase : std::uint8_t { list, survey, vacate, commit, confirm, prune };

  Result<void> survey();
  Result<void> commit();
  void confirm();

  Engine* engine_;
  SlotFolder* folder_;
  Operation* save_;
  SaveFile* file_;
  SlotFiles files_;
  Metadata metadata_;
  bool with_thumbnail_;
  Phase phase_ = Phase::list;
  std::vector<SlotFiles> unsurveyed_;
  std::optional<Vacating> vacating_;
  std::optional<Pruning> pruning_;
  Duration committing_since_{};
  Duration durable_at_{};
};

}  // namespace hitchless::detail::store
