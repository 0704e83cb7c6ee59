#include "report/finding_table.hpp"

#include <hitchless/core/path.hpp>

#include <memory>

namespace hitchless::detail {
namespace {

// Further keys under one pattern share a `*`, so that keys made at run time cannot flood a report.
constexpr std::size_t max_keys_per_pattern = 256;

// Each path is spelled whole, so a deep value with long names could make a report far larger than
// its save. Past this much text, findings are counted under the paths that there are.
constexpr std::size_t max_text_size = std::size_t{4} << 20;
constexpr std::size_t max_name_in_path = 256;

enum OpenLabel : std::uint8_t { any_number, any_key };
constexpr std::array<std::string_view, 2> open_labels{"#*", "*"};

bool has_no_step(const Hop& hop) {
  return hop.via == Hop::Via::root || hop.via == Hop::Via::optional ||
         hop.via == Hop::Via::map_value;
}

void append_step(std::string& path, std::string_view step) {
  path.append(path.empty() ? "" : "/").append(step);
}

std::string member_step(const Hop& hop, const LearntNames& names) {
  std::string_view name = hop.name;
  if (name.empty()) name = recorded_name(*hop.place.index, hop.key);
  if (name.empty()) name = names.find(hop.key);
  return key_step(Key(hop.key), name.substr(0, max_name_in_path));
}

std::string path_through(std::span<const Hop> all, const LearntNames& names) {
  const View<const Hop> hops(all);
  std::string path;
  for (std::size_t i = 1; i < hops.size(); ++i) {
    if (hops[i].via != Hop::Via::index) {
      if (!has_no_step(hops[i])) append_step(path, member_step(hops[i], names));
      continue;
    }
    const Place& list = hops[i - 1].place;
    const auto index = static_cast<std::size_t>(hops[i].key.value);
    std::string step = element_step(Value(list), index);
    // A map's key leads to its value. The way into the key itself, or past one that is too long or
    // has no spelling, is through the pair.
    const bool is_in_pair = is_map(list) && i + 1 != hops.size();
    const bool is_to_value = is_in_pair && hops[i + 1].via == Hop::Via::map_value;
    if (step.size() > max_name_in_path || (is_in_pair && !is_to_value))
      step = '[' + std::to_string(index) + ']';
    append_step(path, is_to_value && step.starts_with('[') ? step + "/#1" : step);
  }
  return path;
}

}  // namespace

void LearntNames::learn(KeyView key) {
  if (key.name.empty() || key.id.is_number || kept_.contains(key.id.value)) return;
  if (kept_.size() < max_kept) {
    kept_.emplace(key.id.value, key.name);
  } else {
    auto& latest = latest_[static_cast<std::uint8_t>(key.id.value)];
    latest.second = key.name;
    latest.first = key.id.value;
  }
}

std::string_view LearntNames::find(KeyId key) const {
  if (key.is_number) return {};
  if (const auto kept = kept_.find(key.value); kept != kept_.end()) return kept->second;
  const auto& latest = latest_[static_cast<std::uint8_t>(key.value)];
  return latest.first == key.value ? std::string_view(latest.second) : std::string_view();
}

std::string path_of(const Place& value, KeyView known) {
  const auto names = std::make_unique<LearntNames>();
  names->learn(known);
  ValueTrail trail;
  trail.move_to(value);
  return path_through(trail.hops(), *names);
}

std::uint32_t FindingTable::pattern_after(std::uint32_t parent, const Hop& hop,
                                          const LearntNames& names) {
  if (has_no_step(hop)) return parent;
  const auto next = static_cast<std::uint32_t>(patterns_.size());
  const bool is_full = text_size_ > max_text_size;
  OpenLabel label = any_key;
  const bool is_entry = hop.via == Hop::Via::entry || hop.via == Hop::Via::crowded_entry;
  if (is_entry && hop.key.is_number && hop.name.empty()) {
    label = any_number;
  } else if (hop.via != Hop::Via::index && hop.via != Hop::Via::crowded_entry) {
    const auto& by_key = patterns_[parent].by_key;
    if (const auto known = by_key.find(hop.key); known != by_key.end()) return known->second;
    if (!is_full && by_key.size() < max_keys_per_pattern) {
      patterns_.push_back({patterns_[parent].text, {}, {}});
      append_step(patterns_.back().text, member_step(hop, names));
      text_size_ += patterns_.back().text.size();
      return patterns_[parent].by_key[hop.key] = next;
    }
  }
  if (patterns_[parent].open[label] == 0) {
    if (is_full) return parent;
    patterns_.push_back({patterns_[parent].text, {}, {}});
    append_step(patterns_.back().text, open_labels[label]);
    text_size_ += patterns_.back().text.size();
    patterns_[parent].open[label] = next;
  }
  return patterns_[parent].open[label];
}

std::pair<Finding&, bool> FindingTable::count(FindingKind kind, std::uint32_t pattern,
                                              std::string_view detail) {
  ++total_;
  auto& by_detail = by_likeness_[{pattern, kind}];
  if (const auto known = by_detail.find(detail); known != by_detail.end()) {
    ++findings_[known->second].count;
    return {findings_[known->second], false};
  }
  findings_.push_back({kind, patterns_[pattern].text, {}, std::string(detail), 1});
  by_detail.emplace(detail, findings_.size() - 1);
  return {findings_.back(), true};
}

void FindingTable::add(FindingKind kind, const Place& value, const KeyView* member,
                       std::string_view detail, const LearntNames& names) {
  const std::size_t kept = trail_.move_to(value);
  if (kept < trail_patterns_.size()) trail_patterns_.resize(kept);
  for (const Hop& hop : trail_.hops().subspan(trail_patterns_.size())) {
    trail_patterns_.push_back(
        pattern_after(trail_patterns_.empty() ? 0 : trail_patterns_.back(), hop, names));
  }
  const Hop last =
      member != nullptr ? Hop{via_of(value), member->id, member->name, value, 0} : Hop{};
  const auto [finding, is_first] =
      count(kind, pattern_after(trail_patterns_.back(), last, names), detail);
  if (!is_first || text_size_ > max_text_size) return;
  std::vector<Hop> hops(trail_.hops().begin(), trail_.hops().end());
  if (member != nullptr) hops.push_back(last);
  finding.example = path_through(hops, names);
  text_size_ += finding.example.size();
}

void FindingTable::add(FindingKind kind, std::string_view path, std::string_view detail,
                       std::string_view example) {
  auto pattern = own_patterns_.find(path);
  if (pattern == own_patterns_.end()) {
    patterns_.push_back({std::string(path), {}, {}});
    pattern = own_patterns_.emplace(path, static_cast<std::uint32_t>(patterns_.size() - 1)).first;
  }
  const auto [finding, is_first] = count(kind, pattern->second, detail);
  if (is_first) finding.example = example.empty() ? path : example;
}

}  // namespace hitchless::detail
