// report: fills the page in cli/page with a save's data, as JSON.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <numeric>

#include "../files.hpp"
#include "../output.hpp"
#include "../saves.hpp"
#include "sizes.hpp"

namespace hitchless::cli {
namespace {

constexpr char page_template[] = {
#include "page_files.inc"
};

// With these bounds a page has at most about 15 MB, whatever the save.
constexpr std::size_t max_page_rows = 150'000;
constexpr std::size_t max_page_sections = 2000;
constexpr std::size_t longest_page_text = 500;
/// Text counts as one more row for each so many bytes.
constexpr std::size_t text_in_a_row = 64;

/// As in report.js.
enum class RowRole : std::uint8_t { value, root, section, rest, other };

struct PageRow {
  std::size_t depth = 1;
  RowRole role = RowRole::value;
  std::string label;
  std::string type;
  Size size;
  std::string text;
};

/// A JSON string in which nothing means anything to HTML, and stray bytes are spelled out.
std::string page_string(std::string_view text) {
  std::string out = "\"";
  for (const char each : json::printable(text)) {
    if (each == '<') {
      out += "\\u003c";
    } else {
      if (each == '"' || each == '\\') out += '\\';
      out += each;
    }
  }
  return out += '"';
}

template <class Item, std::invocable<const Item&> Spell>
std::string page_array(const std::vector<Item>& items, Spell spell) {
  std::string out = "[";
  for (const Item& item : items) out.append(out.size() > 1 ? ",\n" : "").append(spell(item));
  return out += ']';
}

/// Picks `count` children of a value: half are its first, and half the largest of the others.
class Sample {
 public:
  Sample(const Part& part, const Value& owner, std::size_t count) : first_(count) {
    if (owner.size() <= count) return;
    first_ = count / 2;
    part.for_each_child(owner, [&](const Child& child) {
      if (child.index < first_) return;
      if (largest_.size() == count - first_) {
        if (child.size.stored <= largest_.begin()->first) return;
        largest_.erase(largest_.begin());
      }
      largest_.emplace(child.size.stored, child.index);
    });
  }

  [[nodiscard]] bool has(const Child& child) const {
    if (child.index < first_) return true;
    return child.size.stored >= largest_.begin()->first &&
           largest_.contains({child.size.stored, child.index});
  }

 private:
  std::size_t first_;
  std::set<std::pair<double, std::size_t>> largest_;
};

/// The rows for one part. If they pass its budget, it tries again with a lower bound on the
/// children that any one value shows.
class PartRows {
 public:
  PartRows(const Part& part, std::size_t budget) : part_(part), budget_(budget) {
    for (most_children_ = std::max(budget, fewest_children);;) {
      rows.clear();
      spent_ = left_out = cut_texts = 0;
      add_children(part.root(), 2);
      if (spent_ <= budget || most_children_ == fewest_children) break;
      most_children_ = std::max(most_children_ / 3, fewest_children);
    }
  }

  [[nodiscard]] std::size_t spent() const { return spent_; }

  std::vector<PageRow> rows;
  std::size_t left_out = 0;
  std::size_t cut_texts = 0;

 private:
  /// So that a struct keeps its fields.
  static constexpr std::size_t fewest_children = 32;

  void add_children(const Value& owner, std::size_t depth) {
    if (spent_ > budget_ && most_children_ != fewest_children) return;
    const Sample sample(part_, owner, most_children_);
    PageRow rest{depth, RowRole::rest, {}, {}, {}, {}};
    std::size_t rest_count = 0;
    part_.for_each_child(owner, [&](const Child& child) {
      if (spent_ <= budget_ && depth <= max_walk_depth && sample.has(child)) {
        add(child, owner, depth);
      } else {
        rest.size += child.size;
        ++rest_count;
      }
    });
    if (rest_count == 0) return;
    left_out += rest_count;
    rest.label = std::to_string(rest_count) + " more, not on this page";
    rows.push_back(std::move(rest));
    ++spent_;
  }

  void add(const Child& child, const Value& owner, std::size_t depth) {
    const Value value = part_.inside(child.value);
    const auto [type, is_new] = types_.try_emplace(StoredType(value));
    if (is_new) type->second = type_name_of(value).substr(0, longest_page_text);
    PageRow row{depth,        RowRole::value, part_.step_to(child, owner),
                type->second, child.size,     text_of(child, value)};
    spent_ += 1 + ((row.label.size() + row.text.size() + row.type.size()) / text_in_a_row);
    rows.push_back(std::move(row));
    if (value.kind() >= Kind::scope) add_children(value, depth + 1);
  }

  std::string text_of(const Child& child, const Value& value) {
    if (value.kind() == Kind::record || value.kind() == Kind::scope) {
      std::string caption = part_.caption_of(value);
      if (child.value.kind() != Kind::reference) return caption;
      return summary_of(child.value, 0) + (caption.empty() ? "" : ": ") + caption;
    }
    if (value.kind() == Kind::string && value.get(std::string_view()).size() > longest_page_text)
      ++cut_texts;
    const std::string_view prefab = child.member != nullptr ? part_.prefab_in(*child.member) : "";
    const std::string text = summary_of(value, longest_page_text);
    return prefab.empty() ? text : text + " (" + std::string(prefab) + ')';
  }

  const Part& part_;
  std::size_t budget_;
  std::size_t most_children_ = 0;
  std::size_t spent_ = 0;
  std::unordered_map<StoredType, std::string> types_;
};

class Page {
 public:
  Page(const Save& save, const Totals& totals, const Request& request)
      : save_(save),
        totals_(totals),
        request_(request),
        names_(save, &request.names),
        losses_(save, request) {}

  /// The smallest parts go first, and leave to the others what they do not need of their share.
  Result<void> measure() {
    std::vector<const Section*> parts;
    for (const Section& section : save_.sections()) parts.push_back(&section);
    const auto stored = [&](const Section* each) { return size_of_part(each).stored; };
    std::ranges::stable_sort(parts, std::greater(), stored);
    const std::size_t shown = std::min(parts.size(), max_page_sections);
    parts.insert(parts.begin(), nullptr);
    std::vector<std::size_t> order(parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return size_of_part(parts[i]).decoded; });

    std::vector<std::vector<PageRow>> rows(shown + 1);
    std::size_t waiting = rows.size();
    Progress progress("measuring", parts.size());
    for (const std::size_t index : order) {
      const auto part = Part::of(save_, parts[index], losses_, names_);
      if (!part) return with_names(part.error(), names_);
      if (*part) fields_.add(**part, (*part)->root());
      if (index <= shown) rows[index] = rows_of(*part, parts[index], budget_ / waiting--);
      progress.add(1);
    }
    for (auto& some : rows) std::ranges::move(some, std::back_inserter(values_));
    add_other_rows(std::span(parts).subspan(shown + 1));
    return {};
  }

  Result<void> write(Sink& out) {
    constexpr std::string_view page(page_template, sizeof page_template);
    constexpr std::string_view gap = "{{save}}";
    const std::string data = as_json();
    for (const std::string_view piece : {page.substr(0, page.find(gap)), std::string_view(data),
                                         page.substr(page.find(gap) + gap.size())}) {
      RETURN_IF_FAILED(out.append(std::as_bytes(std::span(piece))));
    }
    return {};
  }

  [[nodiscard]] const Losses& losses() const { return losses_; }

 private:
  [[nodiscard]] Size size_of_part(const Section* section) const {
    return size_of(section != nullptr ? *section : root_section(save_));
  }

  std::vector<PageRow> rows_of(const std::optional<Part>& part, const Section* section,
                               std::size_t budget) {
    PageRow head{1, RowRole::root, "root", {}, size_of_part(section), part ? "" : "cannot be read"};
    if (section != nullptr) {
      head.role = RowRole::section;
      head.label = json::key_text(section->id(), {}, &names_);
    }
    if (!part) return {head};
    PartRows made(*part, budget);
    budget_ -= std::min(made.spent(), budget);
    left_out_ += made.left_out;
    cut_texts_ += made.cut_texts;
    made.rows.insert(made.rows.begin(), head);
    return std::move(made.rows);
  }

  void add_other_rows(std::span<const Section* const> sections_left_out) {
    sections_left_out_ = sections_left_out.size();
    if (sections_left_out_ != 0) {
      Size size;
      for (const Section* section : sections_left_out) size += size_of(*section);
      values_.push_back({1,
                         RowRole::rest,
                         std::to_string(sections_left_out_) + " more sections, not on this page",
                         {},
                         size,
                         {}});
    }
    if (totals_.thumbnail.decoded != 0)
      values_.push_back({1, RowRole::other, "(thumbnail)", {}, totals_.thumbnail, {}});
    values_.push_back({1, RowRole::other, totals_.overhead_label, {}, totals_.overhead, {}});
  }

  /// Leaves out those that no treemap could show.
  void add_field_rows(std::vector<PageRow>& rows, const FieldSizes::Field& owner,
                      std::size_t depth) const {
    for (const FieldSizes::Field* field : owner.children) {
      if (field->size.stored < totals_.whole.stored / 20'000) continue;
      const bool is_starred = field->step == "*";
      rows.push_back({depth, RowRole::value, field->step, std::string(field->type), field->size,
                      is_starred || owner.step == "*" ? std::string(field->type) : ""});
      add_field_rows(rows, *field, depth + 1);
    }
  }

  [[nodiscard]] std::vector<PageRow> field_rows() const {
    Size all = totals_.whole;
    all -= totals_.thumbnail;
    all -= totals_.overhead;
    std::vector<PageRow> rows{{1, RowRole::root, "all values", {}, all, {}}};
    add_field_rows(rows, fields_.top(), 2);
    std::ranges::copy_if(values_, std::back_inserter(rows),
                         [](const PageRow& row) { return row.role == RowRole::other; });
    return rows;
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> notes = losses_.first_lines();
    if (left_out_ != 0) {
      notes.push_back(
          std::to_string(left_out_) +
          " elements and keys, with all that is in them. A long list shows its first and its "
          "largest. The sizes still count everything, but the search does not: use hitchless "
          "dump.");
    }
    if (sections_left_out_ != 0) {
      notes.push_back("The " + std::to_string(sections_left_out_) +
                      " smallest sections. The sizes still count them.");
    }
    if (cut_texts_ != 0) {
      notes.push_back("The ends of texts that pass " + std::to_string(longest_page_text) +
                      " bytes: " + std::to_string(cut_texts_) + " of them.");
    }
    return notes;
  }

  [[nodiscard]] std::vector<std::vector<std::string>> facts() const {
    auto facts = metadata_rows(save_.metadata());
    std::erase_if(facts, [](const auto& row) { return row[0] == "title" || row[1].empty(); });
    facts.push_back({"encrypted", save_.encrypted() ? "yes" : "no"});
    facts.push_back({"incremental", is_incremental(save_) ? "yes" : "no"});
    MemoryFile own;
    if (const Reader game = save_.game_metadata();
        game.size() != 0 && json::dump(own, as_value(game), &names_)) {
      // The only line breaks in JSON are those of its layout.
      std::ranges::replace(own.text, '\n', ' ');
      if (own.text.size() > 8 * longest_page_text)
        own.text = own.text.substr(0, 8 * longest_page_text) + "... (hitchless info has all)";
      facts.push_back({"game metadata", own.text});
    }
    return facts;
  }

  std::string as_json() {
    std::vector<std::string> words;
    std::unordered_map<std::string, std::size_t> numbers;
    const auto number_of = [&](const std::string& word) {
      const auto [known, is_new] = numbers.try_emplace(word, words.size());
      if (is_new) words.push_back(word);
      return std::to_string(known->second);
    };
    const auto spell_row = [&](const PageRow& row) {
      std::array<char, 32> stored{};
      std::snprintf(stored.data(), stored.size(), "%.15g", row.size.stored);
      return '[' + std::to_string(row.depth) + ',' + std::to_string(static_cast<int>(row.role)) +
             ',' + number_of(row.label) + ',' + number_of(row.type) + ',' + stored.data() + ',' +
             std::to_string(row.size.decoded) + ',' + page_string(row.text) + ']';
    };
    std::string thumbnail;
    for (const std::byte each : save_.thumbnail()) {
      for (const std::byte digit : {each >> 4, each & std::byte{15}})
        thumbnail += "0123456789abcdef"[std::to_integer<std::size_t>(digit)];
    }
    std::string out = "{\"file\":" + page_string(name_of(request_.input));
    const auto add = [&](std::string_view key, const std::string& value) {
      out.append(",\n\"").append(key).append("\":").append(value);
    };
    add("title", page_string(save_.metadata().title));
    add("stored", std::to_string(std::llround(totals_.whole.stored)));
    add("decoded", std::to_string(totals_.whole.decoded));
    add("facts", page_array(facts(), [](const auto& row) { return page_array(row, page_string); }));
    add("notes", page_array(notes(), page_string));
    add("isPartial", left_out_ + sections_left_out_ + cut_texts_ != 0 ? "true" : "false");
    add("thumbnail", '"' + thumbnail + '"');
    add("values", page_array(values_, spell_row));
    add("fields", page_array(field_rows(), spell_row));
    add("words", page_array(words, page_string));
    return out += '}';
  }

  const Save& save_;
  const Totals& totals_;
  const Request& request_;
  json::SaveNames names_;
  Losses losses_;
  FieldSizes fields_;
  std::vector<PageRow> values_;
  std::size_t budget_ = max_page_rows;
  std::size_t left_out_ = 0;
  std::size_t sections_left_out_ = 0;
  std::size_t cut_texts_ = 0;
};

}  // namespace

Result<Status> write_report(const Request& request) {
  const auto save = load_save(request.input, request);
  RETURN_IF_FAILED(save);
  const auto totals = Totals::of(*save);
  RETURN_IF_FAILED(totals);
  Page page(*save, *totals, request);
  if (const auto measured = page.measure(); !measured)
    return about(request.input, measured.error());
  const Produce produce = [&](Sink& out) { return page.write(out); };
  RETURN_IF_FAILED(write_other_file(request.other, "the report", produce, request));
  if (save->encrypted()) warn("the report shows the save's values, and is not encrypted");
  return page.losses().warn_about(request.input);
}

}  // namespace hitchless::cli
