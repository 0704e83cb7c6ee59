// What a store remembers of the files in its folder.
#pragma once

#include <map>
#include <optional>

#include "store/lines/save_record.hpp"

namespace hitchless::detail::store {

/// How well the game knows a save, and so whether overwriting it is the game's own choice.
enum class Familiarity : std::uint8_t {
  /// It arrived while the game ran, or failed to load.
  none,
  /// It was there when the store opened.
  found,
  /// The game has also listed it, or has loaded or written it.
  shown,
};

/// It spares each operation a look at the whole folder. Other stores and file sync make it stale,
/// so a file is read again before anything is done to it. Its calls may throw.
class Catalog {
 public:
  struct File {
    /// Empty unless its metadata could be read.
    std::optional<SaveRecord> record;
    /// It is new, or reading it failed in a way that may pass.
    bool needs_reading = true;
    Familiarity familiarity = Familiarity::none;
    /// How loading all of it ended, where that was tried.
    std::optional<bool> loads;
  };
  using Files = std::map<std::string, File, std::less<>>;

  [[nodiscard]] const Files& files() const noexcept { return files_; }
  /// Null if it is not known to be there.
  [[nodiscard]] File* find(std::string_view name) noexcept;
  [[nodiscard]] const SaveRecord* find(const SaveId& id) const noexcept;
  [[nodiscard]] std::vector<std::string> names_starting_with(std::string_view prefix) const;

  /// Whether any file holds a save of that run.
  [[nodiscard]] bool has_run(std::uint64_t run) const noexcept { return runs_.contains(run); }
  /// The run before that of a save without lineage.
  [[nodiscard]] std::optional<std::uint64_t> parent_run(std::uint64_t run) const noexcept;

  /// These are all the files that there are now.
  void set_names(std::vector<std::string> names);
  /// Whether the next save should list the folder. A large one is listed so seldom that each save
  /// pays for no more names than a small one has.
  [[nodiscard]] bool count_save_and_ask_for_listing() noexcept;

  /// What else is known of the file stays if it still holds the same save.
  File& note(const std::string& name, SaveRecord record);
  void note_failure(const std::string& name, const Error& cause);
  /// The file has other contents now, or is gone.
  void note_changed(std::string_view name);
  void note_removed(std::string_view name) noexcept;
  void note_copied(std::string_view from, std::string_view to);

  /// The game has chosen to put `incoming` in the place of `outgoing`. A copy is not rewritten, so
  /// it cannot say that itself.
  void note_replacing(const std::string& name, const SaveId& incoming, const SaveId& outgoing);
  /// What `save` was last put in the place of under that name, if anything.
  [[nodiscard]] SaveId replaced_by(std::string_view name, const SaveId& save) const noexcept;

  /// A number above all that it has met.
  std::uint64_t next_sequence() noexcept { return ++highest_sequence_; }
  void note_sequence(std::uint64_t sequence) noexcept;

 private:
  struct Run {
    std::size_t files = 0;
    std::optional<std::uint64_t> parent;
  };

  struct Replacement {
    SaveId incoming;
    SaveId outgoing;
  };

  void set_record(File& file, SaveRecord record);
  void drop_record(File& file) noexcept;

  Files files_;
  std::map<std::uint64_t, Run> runs_;
  std::map<std::string, Replacement, std::less<>> replacements_;
  std::uint64_t highest_sequence_ = 0;
  /// Empty until the first listing.
  std::optional<std::size_t> saves_since_listing_;
};

}  // namespace hitchless::detail::store
