// The state of a scene that is not in its objects. Its sections are in memory, or in the files of
// an incremental save.
#pragma once

#include <hitchless/core/save.hpp>
#include <hitchless/io/ticket.hpp>

#include <map>
#include <optional>
#include <vector>

namespace hitchless::detail {

struct StoredScene {
  [[nodiscard]] bool empty() const noexcept {
    return !section && !thumbnail && arrivals.empty() && !failure && !is_missing;
  }
  /// Gives it another section of its own, or none.
  void replace(std::optional<Section> other) noexcept;

  /// Starts to read and decode the sections that a load needs and that are not in memory.
  /// A scene that has been loaded needs its arrivals alone.
  void prefetch(bool with_own = true);
  /// Whether all of that has ended.
  [[nodiscard]] bool is_fetched() const noexcept;
  void drop_fetched() noexcept { fetches_.clear(); }
  /// Its own section or an arrival. It waits for one that is being fetched.
  Result<Document> decode(const Section& which) const;

  std::optional<Section> section;
  /// The ordinary save that `section` is from, which may have decoded it already.
  std::optional<Save> save;
  std::optional<Section> thumbnail;
  /// Objects on their way to it.
  std::vector<Section> arrivals;
  /// Why its state could not be kept when it was closed. No save or load of it would be true.
  std::optional<Error> failure;
  /// A loaded save should have had its section. Until it is played or reset, later saves say so.
  bool is_missing = false;

 private:
  /// Its own section and the arrivals differ in their ids.
  std::map<KeyId, Ticket<Document>> fetches_;
};

}  // namespace hitchless::detail
