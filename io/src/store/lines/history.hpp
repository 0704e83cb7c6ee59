// Which of a folder's saves was played last.
#pragma once

#include "store/lines/save_record.hpp"

namespace hitchless::detail::store {

/// A save is later than every save that its writer knew of, whatever the clocks said. Only saves
/// that were made apart are compared by time. Saves are named by their index. May throw.
class History {
 public:
  /// Of two copies of one save, the first counts as the later.
  explicit History(std::span<const SaveRecord* const> saves);

  [[nodiscard]] const std::vector<std::size_t>& latest_first() const noexcept { return order_; }

  /// Marks the save, and all that the player had behind them or had been offered when it was made.
  /// `marks` has a place for each save.
  void mark_settled_by(std::size_t save, std::vector<bool>& marks) const;

 private:
  struct Edge {
    std::size_t earlier;
    /// False where the later save was merely written while this one lay in the folder.
    bool settles;
  };

  void link(std::span<const SaveRecord* const> saves, std::span<const std::size_t> by_sequence);
  void sort(std::span<const SaveRecord* const> saves);

  /// Each save's place by sequence number. Edges lead to lower places only, so they form no cycle.
  std::vector<std::size_t> ranks_;
  std::vector<std::vector<Edge>> edges_;
  std::vector<std::size_t> order_;
};

}  // namespace hitchless::detail::store
