#include "report/finding_table.hpp"

#include "base/key_text.hpp"

namespace hitchless::detail {
namespace {

// Further keys under one pattern share a `*`, so that keys made at run time cannot flood a report.
constexpr std::size_t max_keys_per_pattern = 256;

enum OpenLabel : std::uint8_t { any_index, any_number, any_key };
constexpr std::array<std::string_view, 3> open_labels{"[*]", "#*", "*"};

void append_label(std::string& path, std::string_view label, bool is_index) {
  if (!is_index && !path.empty()) path += '.';
  path += label;
}

void append_hop(std::string& path, const Hop& hop, const LearntNames& names) {
  if (hop.via == Hop::Via::root || hop.via == Hop::Via::optional) return;
  if (hop.via == Hop::Via::index) {
    path.append("[").append(MessagePart(hop.key.value).text()).append("]");
    return;
  }
  std::string_view name = hop.name;
  if (name.empty()) name = recorded_name(*hop.place.index, hop.key);
  if (name.empty()) name = names.find(hop.key);
  append_label(path, KeyText({hop.key, name}), false);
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

std::uint32_t FindingTable::pattern_after(std::uint32_t parent, const Hop& hop,
                                          const LearntNames& names) {
  if (hop.via == Hop::Via::root || hop.via == Hop::Via::optional) return parent;
  const auto next = static_cast<std::uint32_t>(patterns_.size());
  OpenLabel label = any_key;
  if (hop.via == Hop::Via::index) {
    label = any_index;
  } else if (hop.via != Hop::Via::field && hop.key.is_number && hop.name.empty()) {
    label = any_number;
  } else if (hop.via != Hop::Via::crowded_entry) {
    const auto& by_key = patterns_[parent].by_key;
    if (const auto known = by_key.find(hop.key); known != by_key.end()) return known->second;
    if (by_key.size() < max_keys_per_pattern) {
      patterns_.push_back({patterns_[parent].text, {}, {}});
      append_hop(patterns_.back().text, hop, names);
      return patterns_[parent].by_key[hop.key] = next;
    }
  }
  if (patterns_[parent].open[label] == 0) {
    patterns_.push_back({patterns_[parent].text, {}, {}});
    append_label(patterns_.back().text, open_labels[label], label == any_index);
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
  if (!is_first) return;
  for (const Hop& hop : trail_.hops()) append_hop(finding.example, hop, names);
  append_hop(finding.example, last, names);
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
