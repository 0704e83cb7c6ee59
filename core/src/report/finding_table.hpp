// Counts findings that are alike, and spells their paths.
#pragma once

#include <hitchless/core/load_report.hpp>

#include <map>
#include <unordered_map>

#include "report/value_trail.hpp"

namespace hitchless::detail {

/// The names of keys that the game has asked for, which most saves do not carry.
class LearntNames {
 public:
  void learn(KeyView key);
  /// Empty if it is not known.
  [[nodiscard]] std::string_view find(KeyId key) const;

 private:
  static constexpr std::size_t max_kept = 16384;

  std::unordered_map<std::uint64_t, std::string> kept_;
  /// Past `max_kept` only the latest stay, enough to name an example.
  std::array<std::pair<std::uint64_t, std::string>, 256> latest_;
};

/// Such as `units/17/hp`. `known` may give the name of one of its keys.
std::string path_of(const Place& value, KeyView known);

class FindingTable {
 public:
  /// A finding about `value` or, given `member`, about that member or index of it.
  void add(FindingKind kind, const Place& value, const KeyView* member, std::string_view detail,
           const LearntNames& names);
  void add(FindingKind kind, std::string_view path, std::string_view detail,
           std::string_view example);

  [[nodiscard]] const std::vector<Finding>& findings() const noexcept { return findings_; }
  /// The sum of all counts.
  [[nodiscard]] std::uint64_t total() const noexcept { return total_; }

 private:
  /// A path with its indices and data keys left open.
  struct Pattern {
    std::string text;
    std::map<KeyId, std::uint32_t> by_key;
    /// Those that add `#*` and `*`; 0 for none yet.
    std::array<std::uint32_t, 2> open{};
  };

  std::uint32_t pattern_after(std::uint32_t parent, const Hop& hop, const LearntNames& names);
  /// The finding's place in `findings_`, and whether it is the first of its kind there.
  std::pair<Finding&, bool> count(FindingKind kind, std::uint32_t pattern, std::string_view detail);

  ValueTrail trail_;
  /// One for each hop of the trail.
  std::vector<std::uint32_t> trail_patterns_;
  std::vector<Pattern> patterns_{1};
  std::map<std::string, std::uint32_t, std::less<>> own_patterns_;
  /// Indices of `findings_`, by pattern and kind, then by detail.
  std::map<std::pair<std::uint32_t, FindingKind>, std::map<std::string, std::size_t, std::less<>>>
      by_likeness_;
  std::vector<Finding> findings_;
  std::uint64_t total_ = 0;
  std::size_t text_size_ = 0;
};

}  // namespace hitchless::detail
