// Pieces of work that several operations share. Each `step` gives true once its chore is done, and
// then it has made no change. They may throw.
#pragma once

#include <hitchless/core/detail/container/container_reader.hpp>
#include <hitchless/io/slot.hpp>

#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

/// Verifies or loads one file, a block at a time. It closes the file when it is destroyed.
class FileScan {
 public:
  FileScan(SlotFolder& folder, std::string name, ContainerReader::Goal goal,
           Decode decode = Decode::all);

  Result<bool> step();
  [[nodiscard]] float progress() const noexcept { return reader_ ? reader_->progress() : 0.0F; }

  /// Once a load is done.
  [[nodiscard]] Save save() const noexcept { return reader_->save(); }

 private:
  SlotFolder* folder_;
  std::string name_;
  ContainerReader::Goal goal_;
  ReadSettings settings_;
  std::unique_ptr<Source> source_;
  std::optional<ContainerReader> reader_;
};

/// Reads the metadata of one slot's save, or else of its backup. Only lack of memory is an error.
Result<SlotInfo> describe_slot(SlotFolder& folder, const SlotFiles& files, bool with_thumbnail);

/// Whether `a` was saved after `b`.
[[nodiscard]] bool is_later(const SaveInfo& a, const SaveInfo& b) noexcept;

/// Decides what becomes of a slot's files when another save takes their place. The folder's
/// listing must be fresh.
class Vacating {
 public:
  Vacating(SlotFolder& folder, SlotFiles files) : folder_(&folder), files_(std::move(files)) {}

  Result<bool> step();

  /// Once it is done: the name that the outgoing save must get. Empty if there is none to keep.
  [[nodiscard]] const std::string& keep_old_as() const noexcept { return keep_old_as_; }

 private:
  enum class Phase : std::uint8_t { identify, verify, spare_backup, done };

  Result<bool> set_aside(const Error& cause);
  Result<bool> spare_backup();

  SlotFolder* folder_;
  SlotFiles files_;
  Phase phase_ = Phase::identify;
  std::optional<FileScan> scan_;
  std::string keep_old_as_;
};

/// Deletes the oldest quick saves or autosaves, after a new one has become durable. It touches
/// only a readable save of that kind that still has the name it was given.
class Pruning {
 public:
  /// The folder's listing must be from just before the new save.
  Pruning(SlotFolder& folder, SaveKind kind, std::uint64_t newest_sequence);

  Result<bool> step();

 private:
  SlotFolder* folder_;
  SaveKind kind_;
  /// Besides the new save.
  std::uint32_t left_to_keep_;
  /// In rising order.
  std::vector<std::uint64_t> sequences_;
};

}  // namespace hitchless::detail::store
