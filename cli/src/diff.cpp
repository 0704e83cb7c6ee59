// The library finds the values that differ. This adds what is not state: metadata, data versions,
// and the types and migrations with which values are stored.
#include <hitchless/compare.hpp>
#include <hitchless/explore.hpp>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "commands.hpp"
#include "losses.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

/// One kind for all those between which a value stays the same state.
Kind family_of(Kind kind) {
  if (kind >= Kind::boolean && kind <= Kind::u64) return Kind::i64;
  if (kind == Kind::fixed_array) return Kind::array;
  return kind == Kind::record ? Kind::scope : kind;
}

/// Without the types inside it.
std::string outline_of(StoredType type) {
  if (type.kind() == Kind::duration) {
    return outline_of(type.element()) + '(' + std::to_string(type.period().numerator) + '/' +
           std::to_string(type.period().denominator) + "s)";
  }
  if (type.kind() == Kind::fixed_array) return "array[" + std::to_string(type.length()) + ']';
  if (type.is_char()) return "char";
  return std::string(type.name().empty() ? to_string(type.kind()) : type.name());
}

std::span<const StoredType::History::Step> steps_of(StoredType type) {
  return type.history().steps.value_or(std::span<const StoredType::History::Step>());
}

std::string history_text(StoredType type) {
  std::string text;
  for (const auto& step : steps_of(type))
    text += (text.empty() ? "" : ", ") + std::to_string(step.version);
  if (text.empty()) text = "none";
  const auto version = type.history().data_version;
  return version ? text + " at data version " + std::to_string(*version) : text;
}

/// Finds the types that differ where the values need not, each pair at its first place.
class TypeChanges {
 public:
  using Say = std::function<void(const std::string& path, const std::string& what)>;

  TypeChanges(const CompareOptions& options, Say say) : options_(options), say_(std::move(say)) {}

  // Recursion here is as deep as the values, which loading bounds.
  void compare_members(const Reader& a, const Reader& b, const std::string& path) {
    for (const Member& member : a) {
      const Value other = b.value(member.key);
      if (!other || is_settled(StoredType(member.value), StoredType(other))) continue;
      compare(member.value, other, path + step_to(member.key, member.name));
    }
  }

 private:
  std::string step_to(const Key& key, std::string_view name) const {
    return key_step(key, name.empty() && !key.is_number() ? options_.name_of(key) : name);
  }
  bool is_settled(StoredType a, StoredType b) {
    return !leaves_types_open(a, 0) && compared_[a].contains(b);
  }

  /// Whether its values have types of their own, as the entries of a scope do.
  bool leaves_types_open(StoredType type, std::uint32_t depth) {
    if (type.kind() == Kind::scope || type.kind() == Kind::reference) return true;
    if (!type || depth > Limits().max_depth) return false;
    if (const auto [known, is_new] = is_open_.try_emplace(type, false); !is_new)
      return known->second;
    bool is_open = leaves_types_open(type.element(), depth + 1);
    for (std::size_t i = 0; i < type.field_count() && !is_open; ++i)
      is_open = leaves_types_open(type.field(i).type, depth + 1);
    return is_open_[type] = is_open;
  }

  void compare(const Value& a, const Value& b, const std::string& path) {
    compare_types(StoredType(a), StoredType(b), path, 0);
    if (family_of(a.kind()) != family_of(b.kind()) || !leaves_types_open(StoredType(a), 0)) return;
    if (a.kind() == Kind::reference) {
      compare_types(StoredType(a.target()), StoredType(b.target()), path, 0);
    } else if (family_of(a.kind()) == Kind::scope) {
      compare_members(a.scope(), b.scope(), path + '/');
    } else {
      const std::string inner = a.kind() == Kind::optional ? path : path + "/*";
      for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) compare(a[i], b[i], inner);
    }
  }

  void compare_types(StoredType a, StoredType b, const std::string& path, std::uint32_t depth) {
    if (!a || depth > Limits().max_depth || !compared_[a].insert(b).second) return;
    if (family_of(a.kind()) != family_of(b.kind())) return;
    if (outline_of(a) != outline_of(b))
      say_(path, "type " + outline_of(a) + " -> " + outline_of(b));
    if (!std::ranges::equal(steps_of(a), steps_of(b)) ||
        a.history().data_version != b.history().data_version) {
      say_(path, "migrations " + history_text(a) + " -> " + history_text(b));
    }
    if (family_of(a.kind()) == Kind::array || a.kind() == Kind::optional)
      compare_types(a.element(), b.element(), a.kind() == Kind::optional ? path : path + "/*",
                    depth + 1);
    std::unordered_map<std::uint64_t, StoredType> fields;
    for (std::size_t i = 0; i < b.field_count(); ++i)
      fields[b.field(i).key.value()] = b.field(i).type;
    for (std::size_t i = 0; i < a.field_count(); ++i) {
      const StoredType::Field field = a.field(i);
      compare_types(field.type, fields[field.key.value()],
                    path + '/' + step_to(field.key, field.name), depth + 1);
    }
  }

  const CompareOptions& options_;
  Say say_;
  std::unordered_map<StoredType, std::unordered_set<StoredType>> compared_;
  std::unordered_map<StoredType, bool> is_open_;
};

class DiffPrinter {
 public:
  DiffPrinter(const Save& a, const Save& b, const Request& request)
      : a_(a), b_(b), names_in_a_(a, &request.names), names_(b, &names_in_a_) {
    options_.most = SIZE_MAX;
    options_.name_of = [this](const Key& key) { return names_.find(key.value()); };
  }

  [[nodiscard]] bool found_any() const { return found_any_; }

  Result<void> compare_metadata() {
    part_ = "metadata: ";
    const auto rows_a = metadata_rows(a_.metadata());
    const auto rows_b = metadata_rows(b_.metadata());
    for (std::size_t i = 0; i < rows_a.size(); ++i) {
      if (rows_a[i] != rows_b[i])
        say('~', rows_a[i][0] + ": " + rows_a[i][1] + " -> " + rows_b[i][1]);
    }
    if (a_.metadata().lineage != b_.metadata().lineage) say('~', "the lineages differ");
    if (!std::ranges::equal(a_.thumbnail(), b_.thumbnail())) say('~', "the thumbnails differ");
    return compare_roots("game metadata: ", a_.game_metadata(), b_.game_metadata());
  }

  Result<void> compare_roots(std::string part, const Reader& a, const Reader& b) {
    part_ = std::move(part);
    if (a && b && a.data_version() != b.data_version()) {
      say('~', "data version " + std::to_string(a.data_version()) + " -> " +
                   std::to_string(b.data_version()));
    }
    TypeChanges(options_, [&](const std::string& path, const std::string& what) {
      say('~', path + ": " + what);
    }).compare_members(a, b, {});
    const auto print = [&](const Difference& difference) {
      const std::string line = to_string(difference);
      say(line.front(), line.substr(2));
    };
    return for_each_difference(a, b, print, options_);
  }

  Result<void> compare_sections(Losses& lost_in_a, Losses& lost_in_b, bool ignores_metadata) {
    const auto is_wanted = [&](const Section& section) {
      return !ignores_metadata || section.id() != Key("scene-times");
    };
    for (const Section& section : a_.sections()) {
      const Section* other = b_.find_section(section.id());
      if (!is_wanted(section) || (other != nullptr && known_equal(section, *other))) continue;
      if (other == nullptr) {
        say_lone('-', section, a_);
        continue;
      }
      const auto first = lost_in_a.decode(section);
      const auto second = lost_in_b.decode(*other);
      if (!first || !second) return first ? second.error() : first.error();
      if (*first && *second)
        RETURN_IF_FAILED(compare_roots(label_of(section), (*first)->root(), (*second)->root()));
    }
    for (const Section& section : b_.sections()) {
      if (is_wanted(section) && a_.find_section(section.id()) == nullptr)
        say_lone('+', section, b_);
    }
    return {};
  }

 private:
  [[nodiscard]] std::string label_of(const Section& section) const {
    return "section " + json::key_text(section.id(), {}, &names_) + ": ";
  }
  void say_lone(char sign, const Section& section, const Save& save) {
    part_ = label_of(section);
    // A lost one has no size, so few are searched for.
    const bool is_lost =
        section.size() == 0 && std::ranges::any_of(save.lost_sections(), [&](const Section& lost) {
          return lost.id() == section.id();
        });
    say(sign, is_lost ? "in a lost pack" : std::to_string(section.size()) + " bytes");
  }
  void say(char sign, const std::string& what) {
    print_line(std::string{sign, ' '} + part_ + what);
    found_any_ = true;
  }

  const Save& a_;
  const Save& b_;
  json::SaveNames names_in_a_;
  json::SaveNames names_;
  CompareOptions options_;
  /// What each line starts with, after its sign.
  std::string part_;
  bool found_any_ = false;
};

}  // namespace

Result<Status> diff(const Request& request) {
  if (request.input == "-" && request.other == "-") {
    return Error(ErrorCode::invalid_argument, "only one of the saves can be standard input");
  }
  const auto a = load_save(request.input, request);
  RETURN_IF_FAILED(a);
  const auto b = load_save(request.other, request);
  RETURN_IF_FAILED(b);

  DiffPrinter printer(*a, *b, request);
  if (!request.ignore_metadata) RETURN_IF_FAILED(printer.compare_metadata());
  RETURN_IF_FAILED(printer.compare_roots({}, a->root(), b->root()));
  Losses lost_in_a(*a, request);
  Losses lost_in_b(*b, request);
  RETURN_IF_FAILED(printer.compare_sections(lost_in_a, lost_in_b, request.ignore_metadata));
  return std::max({lost_in_a.warn_about(request.input), lost_in_b.warn_about(request.other),
                   printer.found_any() ? Status::damaged_or_different : Status::fine});
}

}  // namespace hitchless::cli
