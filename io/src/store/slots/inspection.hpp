// Reading one file, a block at a time. Here and in the other chores of this folder, each `step`
// gives true once the chore is done, and has then made no change. They may throw.
#pragma once

#include <hitchless/core/detail/container/container_reader.hpp>
#include <hitchless/io/slot.hpp>

#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

/// Verifies or loads a file. It closes the file when it is destroyed.
class FileScan {
 public:
  FileScan(SlotFolder& folder, std::string name, ContainerReader::Goal goal,
           Decode decode = Decode::all, Reading reading = Reading::once_fetched);

  Result<bool> step();
  [[nodiscard]] float progress() const noexcept { return reader_ ? reader_->progress() : 0.0F; }

  /// Once a load is done.
  [[nodiscard]] Save save() const noexcept { return reader_->save(); }
  /// Once it is done: the id of the save that it has read.
  Result<SaveId> id();
  [[nodiscard]] Source& source() const noexcept { return *source_; }

 private:
  SlotFolder* folder_;
  std::string name_;
  ContainerReader::Goal goal_;
  Reading reading_;
  ReadSettings settings_;
  std::unique_ptr<Source> source_;
  std::optional<ContainerReader> reader_;
};

/// Verifies the file that a save will replace, while helpers compress that save. It only spares the
/// commit's `Inspection` the same work, so it leaves every failure for that to find.
class EarlyVerification final : public SideWork {
 public:
  EarlyVerification(SlotFolder& folder, std::string name)
      : folder_(&folder), name_(std::move(name)) {}
  virtual ~EarlyVerification() = default;

  void advance(std::size_t blocks) override;

  /// Whether it has the file open, so that nothing else may change the folder.
  [[nodiscard]] bool is_under_way() const noexcept { return scan_.has_value(); }
  /// The save whose checksums all held, or zero.
  [[nodiscard]] const SaveId& verified() const noexcept { return verified_; }

 private:
  SlotFolder* folder_;
  /// Empty once the scan has begun.
  std::string name_;
  std::optional<FileScan> scan_;
  SaveId verified_;
};

/// Whether the bytes themselves are at fault.
[[nodiscard]] bool is_damage(const Error& error) noexcept;

/// Finds out what a file is worth, before it is replaced, counted or deleted. Only lack of memory
/// is an error.
class Inspection {
 public:
  enum class Depth : std::uint8_t { metadata, every_checksum };
  enum class Verdict : std::uint8_t {
    missing,
    good,
    damaged,
    /// It may be good for another build, under another key, or at another try.
    out_of_reach,
  };

  /// A save of a version above `game_version` is out of reach. The checksums of the save
  /// `verified` have just been checked in this file.
  Inspection(SlotFolder& folder, std::string name, Depth depth, std::uint32_t game_version,
             const SaveId& verified = {})
      : folder_(&folder),
        name_(std::move(name)),
        depth_(depth),
        game_version_(game_version),
        verified_(verified) {}

  Result<bool> step();

  // Once it is done.
  [[nodiscard]] Verdict verdict() const noexcept { return verdict_; }
  /// Unless it is good.
  [[nodiscard]] const Error& cause() const noexcept { return *cause_; }
  /// If its metadata could be read.
  [[nodiscard]] const std::optional<SaveRecord>& record() const noexcept { return record_; }
  [[nodiscard]] Familiarity familiarity() const noexcept { return familiarity_; }

 private:
  Result<bool> read_metadata();
  Result<bool> scan();
  bool accept();
  Result<bool> reject(const Error& cause);

  SlotFolder* folder_;
  std::string name_;
  Depth depth_;
  std::uint32_t game_version_;
  SaveId verified_;
  std::optional<FileScan> scan_;
  bool is_loading_ = false;
  Verdict verdict_ = Verdict::good;
  std::optional<Error> cause_;
  std::optional<SaveRecord> record_;
  Familiarity familiarity_ = Familiarity::none;
};

}  // namespace hitchless::detail::store
