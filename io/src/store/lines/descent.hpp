// The line that a store's game is on.
#pragma once

#include <memory>

#include "store/lines/catalog.hpp"

namespace hitchless::detail::store {

/// It hears of loads and saves in the order they were started, so a save's parent is fixed when the
/// save starts, whenever it commits. Its calls may throw.
class Descent {
 public:
  /// A save that the next one may descend from.
  struct Head {
    SaveRecord record;
    SaveId parent = {};
    /// This store wrote it, and may add to its run.
    bool is_own = false;
    /// The loaded save that its run goes on from. Another machine may go on from that too.
    SaveId origin = {};
    /// Until it is durable: the head again, should it fail.
    std::shared_ptr<Head> previous = nullptr;
    bool has_failed = false;
  };

  explicit Descent(const Catalog& catalog) noexcept : catalog_(&catalog) {}

  /// Makes the save the head, and gives it its lineage. An empty `parent` or playthrough is taken
  /// from the head before it. The caller marks the result as failed, or clears its `previous`.
  std::shared_ptr<Head> begin_save(SaveRecord save, const SaveId& parent);
  void loaded(const SaveRecord& save);
  /// The save that the next one descends from. Null if there is none.
  [[nodiscard]] const SaveRecord* head() const noexcept;
  /// For a new game.
  void forget();

  /// The game knows of that save, so later saves are not in conflict with it.
  void note_seen(const RunPoint& save);
  /// That save is still arriving, so the player has had no chance to choose against it.
  void note_unseen(const RunPoint& save);
  /// That save arrived from elsewhere while the game ran.
  void note_arrival(const RunPoint& save);
  [[nodiscard]] const std::vector<RunPoint>& arrivals() const noexcept { return arrivals_; }

  /// The game's own, or the highest that it has saved with here.
  [[nodiscard]] std::uint32_t game_version() const noexcept;

 private:
  std::shared_ptr<Head> head_for(std::string_view playthrough, const SaveId& parent);
  void set_head(std::shared_ptr<Head> head);
  void branch(Lineage& lineage, const SaveRecord& from) const;
  void trim(std::vector<RunPoint>& points, std::size_t always_kept) const;

  const Catalog* catalog_;
  std::shared_ptr<Head> head_;
  /// The last head of each named playthrough.
  std::map<std::string, std::shared_ptr<Head>, std::less<>> heads_;
  std::vector<RunPoint> seen_;
  std::vector<RunPoint> arrivals_;
  std::uint32_t highest_version_ = 0;
};

}  // namespace hitchless::detail::store
