// The save that a store last loaded or wrote, which `save_changes` builds on.
#pragma once

#include <hitchless/core/save.hpp>

#include <memory>

#include "store/packs/changes.hpp"

namespace hitchless::detail::store {

class SlotFolder;
class Upkeep;

/// A save that is one file. Its sections are read from there when they are needed.
struct OrdinaryFile {
  std::string name;
  SaveId id;
};

/// For one that is no longer in the folder.
[[nodiscard]] Error loss_of(const OrdinaryFile& file);

/// Tells whether the current save is the world that the game is playing. Loads that succeed are
/// numbered from 1, and `load_given` is the latest whose result the game had when it made a call.
struct Standing {
  /// Fails if a whole save without sections has taken the world's place.
  Result<void> check_world() const;
  /// Fails if the game has been given a later load than the one that this goes back to.
  Result<void> check_not_behind(std::uint64_t load_given) const;
  /// Fails unless the game has been given the load that this goes back to, and no later one.
  Result<void> check_load(std::uint64_t load_given) const;

  /// The latest save with sections since a load or a new game, as a message names it.
  std::string world = {};
  /// The whole save without any that has followed it.
  std::string stray = {};
  /// Nothing for a new game.
  std::optional<std::uint64_t> load = std::nullopt;
};

/// One load or save, in the order they were started. Each stands for the one before it with its
/// own changes, until it is durable and stands alone. So a save that fails or is superseded leaves
/// its changes to the later ones.
struct Stage {
  enum class State : std::uint8_t { capturing, captured, settled };

  Stage() noexcept;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// `stale` and `rounds` are those of its upkeep.
  void settle(SlotFolder& folder, Contents whole, bool stale, std::size_t rounds);
  void settle(OrdinaryFile whole) noexcept;

  State state = State::capturing;
  /// Null once it is settled, and before anything was loaded.
  std::shared_ptr<Stage> previous;
  /// Once it is captured.
  Changes changes;
  /// Nothing while that of the one before it holds.
  std::optional<Standing> standing;
  bool is_ordinary = false;
  /// Its save is still pending.
  bool has_job = false;
  /// The latest save that became durable without this one, whose capture was open.
  std::shared_ptr<Stage> passed_by;
  /// Its slot, until it has been told that it does not supersede this one.
  std::optional<std::string> passed_at;

  // Once it is settled.
  Contents contents;
  std::optional<OrdinaryFile> file;
  bool was_loaded = false;
  /// Null when none is due.
  std::unique_ptr<Upkeep> upkeep;
};

/// The settled stage that this one builds on, or else the first.
[[nodiscard]] Stage& base_of(Stage& stage) noexcept;
/// `stage` may be null. May throw.
[[nodiscard]] Standing standing_of(const Stage* stage);

/// The writer's own. Its calls may throw.
class CurrentSave {
 public:
  /// At most one of the two is set.
  struct Found {
    Location location = {};
    /// Where to look, if it is an ordinary save's.
    const OrdinaryFile* file = nullptr;
  };

  explicit CurrentSave(SlotFolder& folder) noexcept : folder_(&folder) {}

  /// `stack` is given for an incremental save. `file` is the name that it was read from.
  Result<void> loaded(const std::string& file, const Save& save, std::optional<PackStack> stack);
  /// For a new game: a save without sections.
  void forget();
  /// As if nothing had been loaded.
  void reset() noexcept { head_.reset(); }
  /// For a save that has just started.
  std::shared_ptr<Stage> begin(bool is_ordinary);

  /// As of the saves whose captures have ended.
  [[nodiscard]] Found find(const KeyId& id) const noexcept { return find(head_.get(), id); }
  [[nodiscard]] static Found find(const Stage* stage, const KeyId& id) noexcept;
  /// The game may have renamed it since, or made it a backup.
  [[nodiscard]] std::string name_of(const OrdinaryFile& file) const;
  /// Whether only changes have followed that stage.
  [[nodiscard]] bool builds_on(const Stage& earlier) const noexcept;
  /// All that the next save may use.
  [[nodiscard]] std::set<PackId> packs() const;
  /// Null before the first load or save.
  [[nodiscard]] const std::shared_ptr<Stage>& head() const noexcept { return head_; }

  /// The number of the latest load.
  [[nodiscard]] std::uint64_t loads() const noexcept { return loads_; }

  /// That of the last load or save.
  std::string playthrough;

 private:
  SlotFolder* folder_;
  std::shared_ptr<Stage> head_;
  std::uint64_t loads_ = 0;
};

}  // namespace hitchless::detail::store
