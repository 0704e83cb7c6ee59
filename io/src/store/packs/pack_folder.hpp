// What a store knows of the packs in its folder, and of the files that use them.
#pragma once

#include <hitchless/core/detail/container/pack_stack.hpp>

#include <map>
#include <set>

#include "storage/shared_storage.hpp"

namespace hitchless::detail::store {

class SlotFolder;
struct SaveRecord;

/// Under either of its names. `cipher` owns that of the settings. May throw.
Result<Shared<Pack>> open_pack(SharedStorage& storage, PackId id, const ReadSettings& settings,
                               std::shared_ptr<const Cipher> cipher);

/// Other stores and file sync make it stale, so a `Census` reads everything again before a pack is
/// deleted. The writer's own. Its calls may throw.
class PackFolder {
 public:
  /// What should become of a pack's file.
  enum class Fate : std::uint8_t {
    /// A save uses it, or may: it needs its regular name.
    needed,
    left_alone,
    unneeded,
  };
  struct Names {
    bool regular = false;
    bool spare = false;
  };

  /// While one lives, no pack goes that this store has written and no manifest uses yet.
  class Writing {
   public:
    explicit Writing(PackFolder& packs) noexcept : packs_(&packs) { ++packs.writings_; }
    Writing(const Writing&) = delete;
    Writing& operator=(const Writing&) = delete;
    ~Writing() { --packs_->writings_; }

   private:
    PackFolder* packs_;
  };

  explicit PackFolder(SlotFolder& folder) noexcept : folder_(&folder) {}

  /// Under either of its names.
  Result<Shared<Pack>> open(PackId id);
  /// As `SlotFolder::fetch`, for a section that is about to be read.
  [[nodiscard]] bool fetch(const Location& section);
  /// Those with its sections. None unless the file is a manifest whose table can be read.
  Result<std::vector<PackId>> packs_of(const std::string& file);

  /// The pack that last failed a check.
  PackId suspect = 0;
  /// An operation is on the agenda that will merge and sweep.
  bool is_reclaiming = false;

  /// False spares a folder of ordinary saves every look into its files.
  [[nodiscard]] bool has_met_packs() const noexcept { return has_met_packs_; }
  void note_names(std::span<const std::string> names) noexcept;
  void note_written(PackId id);
  void note_changed(std::string_view file) noexcept;
  /// This store is about to delete or replace the file.
  void note_dropping(std::string_view file);
  /// Whether anything has happened since the last call that may have left a pack unneeded.
  [[nodiscard]] bool take_wish_for_sweep() noexcept { return std::exchange(wants_sweep_, false); }
  [[nodiscard]] bool wants_sweep() const noexcept { return wants_sweep_; }
  void wish_for_sweep() noexcept { wants_sweep_ = true; }

  // As of the last census.
  [[nodiscard]] bool has_had_census() const noexcept { return has_had_census_; }
  [[nodiscard]] Names names_of(PackId id) const noexcept;
  [[nodiscard]] std::map<PackId, Fate> fates() const;
  /// For the table of a new pack.
  [[nodiscard]] std::vector<std::uint64_t> unreadable_files() const;
  /// For the table of `save`, which uses `used` and, if it is manual, replaces `slot`.
  [[nodiscard]] std::vector<IdlePack> idle_packs(const SaveRecord& save, std::string_view slot,
                                                 std::span<const PackId> used) const;

 private:
  friend class Census;

  /// Any file but a pack.
  struct User {
    std::vector<PackId> packs = {};
    std::vector<IdlePack> idle = {};
    /// If it may be a manifest and cannot be read: stands for this very file.
    std::optional<std::uint64_t> mark = std::nullopt;
  };

  struct Known {
    Names names;
    /// When this store first listed it. Nothing if it was there from the start.
    std::optional<Timestamp> arrived;
    /// This store wrote it, and no manifest has used it.
    bool is_own = false;
    /// No manifest that uses it can still be on its way.
    bool is_released = false;
    bool is_used = false;
    /// No manifest explains it, so one may be on its way.
    std::optional<Timestamp> stray_since;
    /// What its table says, where that matters and could be read.
    bool was_read = false;
    std::optional<std::vector<PackId>> built_on;
    std::vector<std::uint64_t> older_files;
  };

  Result<User> read_user(const std::string& file);
  Result<void> read_notes(PackId id, Known& pack);
  void classify();
  [[nodiscard]] bool is_awaited(const Known& pack) const;
  [[nodiscard]] bool is_passing(const std::string& file, const SaveRecord& save,
                                std::string_view slot) const;

  SlotFolder* folder_;
  std::map<std::string, User, std::less<>> users_;
  std::map<PackId, Known> packs_;
  std::size_t writings_ = 0;
  bool has_met_packs_ = false;
  bool has_had_census_ = false;
  bool wants_sweep_ = false;
};

/// Brings the `PackFolder` up to date, one file in each step. It changes no file.
class Census {
 public:
  enum class Depth : std::uint8_t {
    new_files,
    /// It sees every manifest that was committed before it began, whatever moves meanwhile.
    every_file,
  };

  Census(PackFolder& packs, Depth depth) noexcept : packs_(&packs), depth_(depth) {}

  /// True once it is done.
  Result<bool> step();

 private:
  Result<void> list();
  Result<bool> read_next_notes();

  PackFolder* packs_;
  Depth depth_;
  /// All but the packs, sorted.
  std::optional<std::vector<std::string>> files_;
  std::size_t next_ = 0;
  int listings_ = 0;
  bool has_moved_ = false;
  bool is_classified_ = false;
};

}  // namespace hitchless::detail::store
