// Hearing of an entry takes longer than writing a small one. So where a path recurs, only a sample
// of its values is looked into, and the rest are written at full speed and timed as wholes.
#include <hitchless/io/capture_profile.hpp>

#include <hitchless/core/path.hpp>

#include <algorithm>
#include <atomic>
#include <iomanip>
#include <list>
#include <mutex>
#include <optional>
#include <sstream>
#include <unordered_map>

#include "profile/cost_tree.hpp"

namespace hitchless {
namespace detail {
namespace {

using Nanoseconds = std::chrono::nanoseconds;

/// When this thread last told a profile of anything, so that a section which is written in the
/// middle of another is not counted twice.
thread_local Nanoseconds last_heard{};

std::string step_to(KeyView key) { return key_step(Key(key.id), key.name); }

std::string name_of_type(const Type& type) {
  if (type.kind == Kind::record && !type.name.empty()) return std::string(type.name);
  if (type.kind == Kind::array) return name_of_type(*type.element) + "[]";
  if (type.kind == Kind::optional) return name_of_type(*type.element) + '?';
  if (type.kind == Kind::fixed_array)
    return name_of_type(*type.element) + '[' + std::to_string(type.length) + ']';
  if (type.role != Role::tuple) return std::string(to_string(type.kind));
  std::string name;
  for (const Field& field : type.fields) name += ", " + name_of_type(*field.type);
  return '(' + name.substr(2) + ')';
}

class SectionWatcher final : public EntryWatcher {
 public:
  SectionWatcher(ProfileData& profile, std::string step, std::string name);

  std::uint32_t begin_entry(std::uint32_t depth, KeyView key, const Type& type,
                            std::uint64_t position) noexcept override;
  std::uint32_t end_entry(std::uint32_t depth, std::uint64_t position) noexcept override;
  void end_section(std::uint64_t size) noexcept override;

 private:
  /// A path's first values are all looked into, and after them one in this many. It is a prime, so
  /// that values which take turns are all met.
  static constexpr std::uint32_t sample_period = 61;
  /// In a list, whose elements tell nothing of their ends, the entries that are looked at.
  static constexpr std::uint64_t list_sample = 4096;
  /// More bytes than this between two entries are the work of the value around them.
  static constexpr std::uint64_t most_framing = 256;

  struct Open {
    CostNode* node = nullptr;
    /// The depth of the entries inside it is at least this.
    std::uint32_t inner_depth = 0;
    KeyId key = {};
    /// Kept only where the node stands for many keys.
    std::string name = {};
    bool is_list = false;
    Spent start = {};
    /// What `entries_` was then.
    std::uint64_t first_entry = 0;
    /// How many values of its path it stands for.
    std::uint32_t weight = 1;
    /// From here on the entries inside it went unheard.
    std::optional<Spent> quiet_since = std::nullopt;
  };

  struct Place {
    const CostNode* parent;
    std::uint64_t key;
    const Type* type;

    friend bool operator==(const Place&, const Place&) = default;
  };
  struct PlaceHash {
    std::size_t operator()(const Place& place) const noexcept {
      const std::hash<const void*> hash;
      return hash(place.parent) ^ (hash(place.type) << 1) ^ static_cast<std::size_t>(place.key);
    }
  };

  void tick() noexcept;
  void close_from(std::uint32_t depth, bool has_end);
  void close_innermost();
  CostNode& node_for(KeyView key, const Type& type);
  [[nodiscard]] std::uint32_t unheard_depth();

  ProfileData* profile_;
  std::string step_;
  CostNode section_;
  /// The section, and then the entries that are being written.
  std::vector<Open> open_;
  std::unordered_map<Place, CostNode*, PlaceHash> known_;
  Spent spent_;
  std::uint64_t entries_ = 0;
  Nanoseconds last_tick_{};
};

}  // namespace

class ProfileData {
 public:
  explicit ProfileData(const Clock& source) noexcept : clock(&source) {}

  const Clock* clock;
  /// What it takes to read the clock.
  Nanoseconds tick_cost{};
  Nanoseconds began_at{};
  /// Until the capture is finished, the game's code between two writes is part of the stall.
  std::atomic<bool> is_stalling{false};

  std::mutex mutex;
  CostNode capture;
  std::list<SectionWatcher> open_sections;
};

namespace {

SectionWatcher::SectionWatcher(ProfileData& profile, std::string step, std::string name)
    : profile_(&profile), step_(std::move(step)), last_tick_(profile.clock->steady()) {
  open_.push_back({.node = &section_, .name = std::move(name)});
  if (profile.is_stalling && last_heard >= profile.began_at && last_heard <= last_tick_)
    last_tick_ = last_heard;
}

void SectionWatcher::tick() noexcept {
  const Nanoseconds now = profile_->clock->steady();
  const Nanoseconds since = last_heard <= now ? std::max(last_tick_, last_heard) : last_tick_;
  spent_.time += std::max(now - since - profile_->tick_cost, Nanoseconds());
  last_heard = last_tick_ = now;
}

std::uint32_t SectionWatcher::begin_entry(std::uint32_t depth, KeyView key, const Type& type,
                                          std::uint64_t position) noexcept {
  // Otherwise the time since the last entry ended goes to this one, whose value it computed.
  if (open_.back().inner_depth > depth || position > spent_.bytes + most_framing) tick();
  spent_.bytes = std::max(spent_.bytes, position);
  close_from(depth, false);
  if (const std::uint32_t unheard = unheard_depth(); unheard != every_depth) return unheard;
  if (open_.size() == 1 && !profile_->is_stalling) last_tick_ = profile_->clock->steady();

  CostNode& node = node_for(key, type);
  Open& entry = open_.emplace_back(Open{.node = &node,
                                        .inner_depth = depth + 1,
                                        .key = key.id,
                                        .is_list = type.kind != Kind::scope,
                                        .start = spent_,
                                        .first_entry = ++entries_});
  if (open_[open_.size() - 2].node->children.size() >= CostNode::most_names) entry.name = key.name;
  if (++node.met > sample_period && node.has_ends) {
    entry.weight = node.met % sample_period == 0 ? sample_period : 0;
    if (entry.weight == 0) entry.quiet_since = spent_;
  }
  return unheard_depth();
}

std::uint32_t SectionWatcher::end_entry(std::uint32_t depth, std::uint64_t position) noexcept {
  tick();
  spent_.bytes = std::max(spent_.bytes, position);
  close_from(depth, true);
  return unheard_depth();
}

std::uint32_t SectionWatcher::unheard_depth() {
  Open& entry = open_.back();
  if (entry.is_list && !entry.quiet_since && entries_ - entry.first_entry > list_sample)
    entry.quiet_since = spent_;
  return entry.quiet_since ? entry.inner_depth : every_depth;
}

void SectionWatcher::close_from(std::uint32_t depth, bool has_end) {
  while (open_.back().inner_depth > depth) {
    open_.back().node->has_ends = has_end && open_.back().inner_depth == depth + 1;
    close_innermost();
  }
}

void SectionWatcher::close_innermost() {
  Open& entry = open_.back();
  CostNode& node = *entry.node;
  const Spent cost = spent_ - entry.start;
  const Spent heard = entry.quiet_since.value_or(spent_) - entry.start;
  const std::uint32_t times = open_.size() == 1 ? 1 : open_[open_.size() - 2].weight;
  node.count += times;
  node.total += cost * times;
  node.sampled += heard * entry.weight;
  node.sampled_count +=
      entry.weight * share_of(static_cast<double>(heard.bytes), static_cast<double>(cost.bytes));
  node.has_gaps = node.has_gaps || entry.quiet_since;
  if (cost.time > node.slowest_time || node.slowest.empty()) {
    node.slowest = open_.size() == 1 ? entry.name : step_to({entry.key, entry.name});
    node.slowest_time = cost.time;
  }
  open_.pop_back();
}

CostNode& SectionWatcher::node_for(KeyView key, const Type& type) {
  CostNode& parent = *open_.back().node;
  Place place{&parent, key.id.is_number ? 0 : key.id.value, &type};
  auto known = known_.find(place);
  if (known == known_.end() && parent.children.size() >= CostNode::most_names) {
    place.key = 0;
    known = known_.find(place);
  }
  if (known != known_.end()) return *known->second;

  const Nanoseconds paused_at = profile_->clock->steady();
  CostNode& node = parent.child(place.key == 0 ? "*" : step_to(key), name_of_type(type));
  known_.emplace(place, &node);
  const Nanoseconds pause = profile_->clock->steady() - paused_at;
  last_tick_ += pause;
  if (last_heard <= paused_at) last_heard += pause;
  return node;
}

void SectionWatcher::end_section(std::uint64_t size) noexcept {
  if (profile_->is_stalling) tick();
  spent_.bytes = std::max(spent_.bytes, size);
  while (!open_.empty()) close_innermost();

  ProfileData& profile = *profile_;
  const std::lock_guard lock(profile.mutex);
  profile.capture.child(step_, {}).merge(section_);
  profile.open_sections.remove_if([&](const SectionWatcher& other) { return &other == this; });
  last_heard = profile.clock->steady();
}

void print_costs(std::ostream& out, std::string_view title,
                 const std::vector<CaptureProfile::Cost>& costs, std::size_t rows) {
  const auto milliseconds = [](Nanoseconds time) {
    return std::chrono::duration<double, std::milli>(time).count();
  };
  out << std::setw(10) << "ms" << std::setw(13) << "bytes" << std::setw(10) << "count" << "  "
      << title << '\n';
  for (const CaptureProfile::Cost& cost : std::span(costs).first(std::min(rows, costs.size()))) {
    out << std::setw(10) << milliseconds(cost.time) << std::setw(13) << cost.bytes << std::setw(10)
        << cost.count << (cost.is_estimate ? "~ " : "  ") << cost.name;
    if (!cost.type.empty()) out << "  " << cost.type;
    if (!cost.slowest.empty())
      out << "  (slowest: " << cost.slowest << ", " << milliseconds(cost.slowest_time) << " ms)";
    out << '\n';
  }
  if (costs.size() > rows) out << std::setw(35) << "" << "and " << costs.size() - rows << " more\n";
}

CostLists costs_of(ProfileData& profile) {
  const std::lock_guard lock(profile.mutex);
  return list_costs(profile.capture);
}

}  // namespace

void begin_profile(CaptureProfile& profile) noexcept {
  ProfileData& data = data_of(profile);
  const std::lock_guard lock(data.mutex);
  data.capture = {};
  data.tick_cost = Nanoseconds::max();
  for (int trial = 0; trial < 32; ++trial) {
    const Nanoseconds before = data.clock->steady();
    data.began_at = data.clock->steady();
    data.tick_cost = std::min(data.tick_cost, data.began_at - before);
  }
  last_heard = data.began_at;
  data.is_stalling = true;
}

EntryWatcher& watch_section(CaptureProfile& profile, const StreamInfo& stream,
                            std::string_view name) noexcept {
  std::string text = stream.role == StreamRole::root ? "root" : "game metadata";
  if (stream.role == StreamRole::section)
    text = name.empty() ? step_to({stream.id, {}}) : std::string(name);
  ProfileData& data = data_of(profile);
  const std::lock_guard lock(data.mutex);
  return data.open_sections.emplace_back(data, stream.id.is_number ? "*" : text, text);
}

void end_profile(CaptureProfile& profile) noexcept { data_of(profile).is_stalling = false; }

}  // namespace detail

CaptureProfile::CaptureProfile(const Clock* clock)
    : data_(std::make_unique<detail::ProfileData>(detail::clock_or_system(clock))) {}

CaptureProfile::~CaptureProfile() = default;

std::vector<CaptureProfile::Cost> CaptureProfile::sections() const {
  return detail::costs_of(*data_).sections;
}

std::vector<CaptureProfile::Cost> CaptureProfile::keys() const {
  return detail::costs_of(*data_).keys;
}

std::vector<CaptureProfile::Cost> CaptureProfile::types() const {
  return detail::costs_of(*data_).types;
}

std::string CaptureProfile::text(std::size_t rows) const {
  const detail::CostLists costs = detail::costs_of(*data_);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::fixed << std::setprecision(3);
  detail::print_costs(out, "section", costs.sections, rows);
  detail::print_costs(out << '\n', "key", costs.keys, rows);
  detail::print_costs(out << '\n', "type", costs.types, rows);
  return out.str();
}

}  // namespace hitchless
