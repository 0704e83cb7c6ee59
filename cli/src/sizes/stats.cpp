#include <hitchless/core/path.hpp>

#include <algorithm>
#include <cmath>

#include "../files.hpp"
#include "../saves.hpp"
#include "sizes.hpp"

namespace hitchless::cli {
namespace {

/// Below the top level, a value is named only if it has this share of the whole, and lies at most
/// so deep. The million like elements of a list would crowd out all else.
constexpr double least_share = 0.01;
constexpr std::size_t deepest_named = 8;

/// Keeps the largest rows that it is given. Among equals the earlier comes first.
class Ranking {
 public:
  explicit Ranking(std::size_t length) : length_(length) {}

  [[nodiscard]] bool would_take(const Size& size) const { return size.stored > floor_; }

  void add(const Size& size, std::vector<std::string> cells) {
    rows_.push_back({size, std::move(cells)});
    if (rows_.size() / 2 > length_) settle();
  }

  /// `heads` are those of the cells, of which the first `numbers` are numbers.
  void print(std::vector<std::string> heads, std::size_t numbers, double whole,
             std::optional<std::pair<Size, std::string>> total = {}) {
    settle();
    if (total) rows_.push_back({total->first, {total->second}});
    heads.insert(heads.begin(), {"STORED", "SHARE", "DECODED"});
    std::vector<std::vector<std::string>> table{heads};
    for (auto& [size, cells] : rows_) {
      cells.insert(cells.begin(), {std::to_string(std::llround(size.stored)),
                                   std::to_string(std::llround(100 * size.stored / whole)) + '%',
                                   size.decoded != 0 ? std::to_string(size.decoded) : ""});
      table.push_back(std::move(cells));
    }
    print_table(table, 3 + numbers);
  }

 private:
  struct Row {
    Size size;
    std::vector<std::string> cells;
  };

  void settle() {
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const Row& a, const Row& b) { return a.size.stored > b.size.stored; });
    if (rows_.size() <= length_) return;
    rows_.resize(length_);
    floor_ = rows_.back().size.stored;
  }

  std::size_t length_;
  double floor_ = -1;
  std::vector<Row> rows_;
};

class Statistics {
 public:
  Statistics(const Totals& totals, std::size_t length)
      : totals_(totals), length_(length), values_(length) {}

  void add_root(const Part& root) {
    add_values(root, root.root(), {}, 0, totals_.whole.stored);
    fields_.add(root, root.root());
    if (totals_.thumbnail.decoded != 0) values_.add(totals_.thumbnail, {"(thumbnail)"});
    values_.add(totals_.overhead, {totals_.overhead_label});
  }

  void add_section(const Part& part, const Size& size, const std::string& label) {
    values_.add(size, {label, summary_of(part.root(), 0)});
    add_values(part, part.root(), label + ": ", 1, totals_.whole.stored);
    fields_.add(part, part.root());
  }

  /// In place of the two above. `prefix` is the value's path, and what parts it from the next step.
  void add_only(const Part& part, const Value& value, const std::string& prefix) {
    only_ = {part.size_of(value), prefix};
    add_values(part, value, prefix, 0, only_->first.stored);
    fields_.add(part, value);
  }

  void print() {
    const double whole = totals_.whole.stored;
    const std::string prefix = only_ ? only_->second : "";
    values_.print(
        {"PATH", "WHAT"}, 0, whole,
        only_ ? std::pair(only_->first, "all of " + prefix.substr(0, prefix.find_last_of(":/")))
              : std::pair(totals_.whole, "whole save"));
    Ranking fields(length_);
    add_fields(fields, fields_.top(), prefix, 0);
    print_line("");
    fields.print({"COUNT", "ADDED UP BY FIELD", "TYPE"}, 1, whole);

    for (const Field* field : fields_.top().children) add_types(*field, nullptr);
    Ranking types(length_);
    for (const auto& [type, usage] : types_)
      types.add(usage.first, {std::to_string(usage.second), std::string(type)});
    print_line("");
    types.print({"COUNT", "ADDED UP BY TYPE"}, 1, whole);
    print_line("");
    print_line("Values are compressed together, so their stored sizes are estimates. Those of");
    print_line("sections are exact. Look inside one with --path or --section.");
  }

 private:
  using Field = FieldSizes::Field;

  void add_values(const Part& part, const Value& value, const std::string& prefix,
                  std::size_t depth, double whole) {
    const Value owner = part.inside(value);
    part.for_each_child(owner, [&](const Child& child) {
      if (depth != 0 && child.size.stored < least_share * whole) return;
      if (!values_.would_take(child.size)) return;
      const std::string path = prefix + part.step_to(child, owner);
      values_.add(child.size, {path, description_of(part, part.inside(child.value))});
      if (depth < deepest_named) add_values(part, child.value, path + '/', depth + 1, whole);
    });
  }

  static std::string description_of(const Part& part, const Value& value) {
    const std::string type = type_name_of(value);
    if (value.kind() == Kind::array) return type + ", " + summary_of(value, 0);
    return type + ' ' + part.caption_of(value);
  }

  static void add_fields(Ranking& ranking, const Field& owner, const std::string& prefix,
                         std::size_t depth) {
    for (const Field* field : owner.children) {
      if (!ranking.would_take(field->size)) continue;
      const std::string path = prefix + field->step;
      // The elements of a list would only repeat the list.
      if (field->step != "*" || owner.children.size() > 1 || depth == 0)
        ranking.add(field->size, {std::to_string(field->count), path, std::string(field->type)});
      if (depth < deepest_named) add_fields(ranking, *field, path + '/', depth + 1);
    }
  }

  /// A value counts for `owner`, the struct or list that holds it, unless it is a struct itself.
  void add_types(const Field& field, Size* owner) {
    if (owner == nullptr || field.has_members) {
      auto& [size, count] = types_[field.type];
      if (owner != nullptr) *owner -= field.size;
      size += field.size;
      count += field.count;
      owner = &size;
    }
    for (const Field* child : field.children) {
      if (field.type == "scope") *owner -= child->size;
      add_types(*child, field.type == "scope" ? nullptr : owner);
    }
  }

  const Totals& totals_;
  std::size_t length_;
  Ranking values_;
  FieldSizes fields_;
  std::map<std::string_view, std::pair<Size, std::uint64_t>> types_;
  std::optional<std::pair<Size, std::string>> only_;
};

Result<void> add_everything(Statistics& statistics, const Save& save, Losses& losses,
                            const json::KeyNames& names) {
  const auto root = Part::of(save, nullptr, losses, names);
  RETURN_IF_FAILED(root);
  statistics.add_root(**root);
  Progress progress("measuring", save.sections().size());
  for (const Section& section : save.sections()) {
    const auto part = Part::of(save, &section, losses, names);
    RETURN_IF_FAILED(part);
    if (*part) statistics.add_section(**part, size_of(section), label_of(section, names));
    progress.add(1);
  }
  return {};
}

Result<void> add_selection(Statistics& statistics, const Save& save, Losses& losses,
                           const json::KeyNames& names, const Request& request) {
  const auto section = chosen_section(save, request);
  RETURN_IF_FAILED(section);
  const auto part = Part::of(save, *section, losses, names);
  RETURN_IF_FAILED(part);
  if (!*part) return (*section)->decode().error();
  const auto value = find_value((*part)->root().scope(), request.path);
  RETURN_IF_FAILED(value);
  std::string prefix = *section != nullptr ? label_of(**section, names) + ": " : "";
  prefix += request.path;
  if (!request.path.empty() && !prefix.ends_with('/')) prefix += '/';
  statistics.add_only(**part, *value, prefix);
  return {};
}

}  // namespace

Result<Status> stats(const Request& request) {
  const auto save = load_save(request.input, request);
  RETURN_IF_FAILED(save);
  const auto totals = Totals::of(*save);
  RETURN_IF_FAILED(totals);
  const json::SaveNames names(*save, &request.names);
  Losses losses(*save, request);
  Statistics statistics(*totals, request.top);
  const auto added = request.path.empty() && request.section.empty()
                         ? add_everything(statistics, *save, losses, names)
                         : add_selection(statistics, *save, losses, names, request);
  if (!added) return about(request.input, with_names(added.error(), names));
  statistics.print();
  return losses.warn_about(request.input);
}

}  // namespace hitchless::cli
