// The costs of a capture, by path.
#pragma once

#include <hitchless/io/capture_profile.hpp>

#include <map>

namespace hitchless::detail {

/// A sum of what was written, and how long that took.
struct Spent {
  std::chrono::nanoseconds time{};
  std::uint64_t bytes = 0;

  Spent& operator+=(const Spent& more) noexcept {
    time += more.time;
    bytes += more.bytes;
    return *this;
  }
  friend Spent operator*(const Spent& spent, std::uint32_t times) noexcept {
    return {spent.time * times, spent.bytes * times};
  }
  friend Spent operator-(const Spent& a, const Spent& b) noexcept {
    return {a.time - b.time, a.bytes - b.bytes};
  }
};

inline double share_of(double part, double whole) { return whole > 0 ? part / whole : 1; }

/// All the entries with one path and type, or all the sections with one name. What was heard in
/// a value that stands for several is counted that many times.
struct CostNode {
  /// Keys past this many in one place count as numbered ones do.
  static constexpr std::size_t most_names = 1024;

  /// Its step is `*` where it stands for many keys.
  CostNode& child(std::string step, std::string type);
  /// Adds another tree's costs to this one's.
  void merge(const CostNode& other);

  /// The entries that were really heard of.
  std::uint64_t met = 0;
  std::uint64_t count = 0;
  Spent total;
  /// What `count` and `total` come to by the values, or parts of lists, that were looked into.
  double sampled_count = 0;
  Spent sampled;
  std::string slowest;
  std::chrono::nanoseconds slowest_time{};
  /// By step and type.
  std::map<std::pair<std::string, std::string>, CostNode> children;
  /// Each of these entries says when it ends.
  bool has_ends = false;
  /// Some of the keys inside went unheard.
  bool has_gaps = false;
};

struct CostLists {
  std::vector<CaptureProfile::Cost> sections;
  std::vector<CaptureProfile::Cost> keys;
  std::vector<CaptureProfile::Cost> types;
};

/// The children of `capture` are its sections.
CostLists list_costs(const CostNode& capture);

}  // namespace hitchless::detail
