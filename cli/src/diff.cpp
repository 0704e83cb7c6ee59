// Recursion here is as deep as the values, which loading bounds.
#include <algorithm>
#include <map>
#include <set>

#include "commands.hpp"
#include "files.hpp"
#include "losses.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

bool has_members(const Value& value) { return place_of(value).has_members(); }
bool is_list(const Value& value) {
  return value.kind() == Kind::array || value.kind() == Kind::fixed_array;
}

/// Stops at an empty optional.
Value without_optionals(Value value) {
  while (value.kind() == Kind::optional && value.size() != 0) value = value[0];
  return value;
}

std::span<const std::byte> stored_bytes(const Value& leaf) {
  const detail::Place& place = place_of(leaf);
  return place.type->fixed_size != 0 ? std::span(place.bytes(), place.type->fixed_size)
                                     : place.counted_bytes();
}

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

std::string summary_of(const Value& stored) {
  const Value value = without_optionals(stored);
  if (has_members(value)) return "{...}";
  if (is_list(value)) return '[' + std::to_string(value.size()) + " elements]";
  if (value.kind() == Kind::blob && value.size() > 32) {
    return '(' + std::to_string(value.size()) + " bytes)";
  }
  MemoryFile sink;
  if (const auto dumped = json::dump(sink, value); !dumped) return "?";
  sink.text.pop_back();
  return std::move(sink.text);
}

/// Which migrations the value has had, as far as its type says.
std::string history_text(const detail::Type& type) {
  std::string text;
  for (const detail::Migration& step : type.migrations) {
    text += (text.empty() ? "" : ", ") + std::to_string(step.version);
  }
  if (text.empty()) text = "none";
  if (type.written_at == detail::section_version) return text;
  return text + " at data version " + std::to_string(type.written_at);
}

class Differ {
 public:
  explicit Differ(const json::KeyNames& names) : names_(names) {}

  [[nodiscard]] bool found_any() const { return found_any_; }

  void compare_metadata(const Save& a, const Save& b) {
    start("metadata");
    const auto rows_a = metadata_rows(a.metadata());
    const auto rows_b = metadata_rows(b.metadata());
    for (std::size_t i = 0; i < rows_a.size(); ++i) {
      if (rows_a[i] == rows_b[i]) continue;
      say('~', rows_a[i][0] + ": " + rows_a[i][1] + " -> " + rows_b[i][1]);
    }
    if (a.metadata().lineage != b.metadata().lineage) say('~', "the lineages differ");
    if (!same_bytes(a.thumbnail(), b.thumbnail())) say('~', "the thumbnails differ");
    compare_roots("game metadata", a.game_metadata(), b.game_metadata());
  }

  void compare_roots(std::string part, const Reader& a, const Reader& b) {
    start(std::move(part));
    if (a && b && a.data_version() != b.data_version()) {
      say('~', "data version " + std::to_string(a.data_version()) + " -> " +
                   std::to_string(b.data_version()));
    }
    compare_members(a, b);
  }

  Result<void> compare_sections(const Save& a, const Save& b, Losses& lost_in_a,
                                Losses& lost_in_b) {
    for (const Section& section : a.sections()) {
      const Section* other = b.find_section(section.id());
      if (other == nullptr) {
        say_lone('-', section);
        continue;
      }
      // Two incremental saves know what they have in common without reading it.
      const auto version = location_of(section).version();
      if (version && version == location_of(*other).version()) continue;
      const auto first = lost_in_a.decode(section);
      const auto second = lost_in_b.decode(*other);
      if (!first || !second) return first ? second.error() : first.error();
      if (*first && *second) compare_roots(label_of(section), (*first)->root(), (*second)->root());
    }
    for (const Section& section : b.sections()) {
      if (a.find_section(section.id()) == nullptr) say_lone('+', section);
    }
    return {};
  }

 private:
  using TypePair = std::pair<const detail::Type*, const detail::Type*>;

  struct Step {
    /// Nothing for an element.
    std::optional<Key> key;
    std::string_view name;
    std::size_t index = 0;
  };

  void start(std::string part) {
    part_ = std::move(part);
    type_changes_.clear();
    histories_compared_.clear();
  }

  std::string label_of(const Section& section) const {
    return "section " + json::key_text(section.id(), {}, &names_);
  }
  void say_lone(char sign, const Section& section) {
    start(label_of(section));
    const detail::Location place = location_of(section);
    say(sign,
        place && !place.version() ? "in a lost pack" : std::to_string(section.size()) + " bytes");
  }

  void say(char sign, const std::string& what) {
    std::string where = part_;
    for (const Step& step : path_) {
      if (!where.empty()) where += &step == path_.data() ? ": " : "/";
      where +=
          step.key ? json::key_text(*step.key, step.name, &names_) : std::to_string(step.index);
    }
    print_line(std::string{sign, ' '} + where + (where.empty() ? "" : ": ") + what);
    found_any_ = true;
  }

  void compare_members(const Reader& a, const Reader& b) {
    for (const Member& member : a) {
      compare_at({member.key, member.name}, member.value, b.value(member.key));
    }
    for (const Member& member : b) {
      if (!a.contains(member.key)) compare_at({member.key, member.name}, {}, member.value);
    }
  }

  void compare_at(const Step& step, const Value& a, const Value& b) {
    path_.push_back(step);
    if (!a || !b) {
      say(a ? '-' : '+', summary_of(a ? a : b));
    } else {
      if (step.key) compare_types(a, b);
      if (a.kind() == b.kind()) {
        compare(a, b);
      } else {
        compare(without_optionals(a), without_optionals(b));
      }
    }
    path_.pop_back();
  }

  void compare_types(const Value& a, const Value& b) {
    if (a.kind() == Kind::scope && b.kind() == Kind::scope) return;
    const auto [change, is_new] = type_changes_.try_emplace({place_of(a).type, place_of(b).type});
    if (is_new && json::type_text(a) != json::type_text(b)) {
      change->second = "type " + json::type_text(a) + " -> " + json::type_text(b);
    }
    if (!change->second.empty()) say('~', change->second);
  }

  /// A history belongs to the type, so a difference is shown only at the first of its values.
  void compare_histories(const detail::Type& a, const detail::Type& b) {
    const bool are_alike =
        a.written_at == b.written_at && std::equal(a.migrations.begin(), a.migrations.end(),
                                                   b.migrations.begin(), b.migrations.end());
    if (are_alike || !histories_compared_.insert({&a, &b}).second) return;
    say('~', "migrations " + history_text(a) + " -> " + history_text(b));
  }

  void compare(const Value& a, const Value& b) {
    if (a.kind() == Kind::optional && b.kind() == Kind::optional && a.size() + b.size() == 2) {
      compare(a[0], b[0]);
    } else if (has_members(a) && has_members(b)) {
      compare_histories(*place_of(a).type, *place_of(b).type);
      compare_members(a.scope(), b.scope());
    } else if (is_list(a) && is_list(b)) {
      for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i)
        compare_at({{}, {}, i}, a[i], b[i]);
    } else if (!same_leaf(a, b)) {
      const std::string old_text = summary_of(a);
      const std::string new_text = summary_of(b);
      if (old_text != new_text || a.kind() == b.kind()) say('~', old_text + " -> " + new_text);
    }
  }

  static bool same_leaf(const Value& a, const Value& b) {
    return a.kind() == b.kind() &&
           (a.kind() == Kind::optional ? a.size() == b.size()
                                       : same_bytes(stored_bytes(a), stored_bytes(b)));
  }

  const json::KeyNames& names_;
  std::string part_;
  std::vector<Step> path_;
  /// For each pair of types met in this part: empty if they are spelled alike.
  std::map<TypePair, std::string> type_changes_;
  std::set<TypePair> histories_compared_;
  bool found_any_ = false;
};

}  // namespace

Result<Status> diff(const Request& request) {
  if (request.input == "-" && request.other == "-") {
    return Error(ErrorCode::invalid_argument, "only one of the saves can be standard input");
  }
  const auto a = load_save(request.input, request);
  if (!a) return a.error();
  const auto b = load_save(request.other, request);
  if (!b) return b.error();

  Differ differ(request.names);
  if (!request.ignore_metadata) differ.compare_metadata(*a, *b);
  differ.compare_roots({}, a->root(), b->root());
  Losses lost_in_a(*a, request);
  Losses lost_in_b(*b, request);
  if (const auto compared = differ.compare_sections(*a, *b, lost_in_a, lost_in_b); !compared)
    return compared.error();
  return std::max({lost_in_a.warn_about(request.input), lost_in_b.warn_about(request.other),
                   differ.found_any() ? Status::damaged_or_different : Status::fine});
}

}  // namespace hitchless::cli
