// Recursion here is as deep as the values, which loading bounds.
#include <algorithm>
#include <map>

#include "commands.hpp"
#include "files.hpp"
#include "losses.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

struct Usage {
  std::uint64_t bytes = 0;
  std::uint64_t count = 0;
};
using Ranking = std::vector<std::pair<std::string, Usage>>;

/// All values with one path. The elements of a list, and a scope's numbered keys, share one.
struct PathNode {
  std::string label;
  Usage usage;
  std::map<std::optional<detail::KeyId>, PathNode> children;
};

/// The bytes that a value takes besides those of the values inside it.
std::uint64_t own_size(const detail::Place& value) {
  switch (value.kind()) {
    case Kind::string:
    case Kind::blob:
      return 4 + value.counted_bytes().size();
    case Kind::scope:
      if (table_of(value) != nullptr) return detail::wire::row_tag_size;
      return 2 + (detail::wire::entry_header_size * size_of(value));
    case Kind::array:
      return 4;
    case Kind::optional:
      return 1;
    case Kind::record:
    case Kind::fixed_array:
      return 0;
    default:
      return value.type->fixed_size;
  }
}

class Tally {
 public:
  explicit Tally(const json::KeyNames& names) : names_(names) {}

  void add_section(const Document& document) {
    section_types_.clear();
    const Reader root = document.root();
    // A root has no end mark.
    const std::uint64_t values = add(Value(place_of(root)), root_, nullptr) - 2;
    types_["scope"].bytes -= 2;
    types_["(definitions and names)"].bytes += document.size() - values;
    total_ += document.size();
  }

  void print(std::size_t top) const {
    Ranking paths;
    collect(root_, {}, paths);
    print_ranking("PATH", std::move(paths), top);
    print_ranking("TYPE", {types_.begin(), types_.end()}, top);
  }

 private:
  Usage& usage_of_type(const Value& value) {
    Usage*& usage = section_types_[place_of(value).type];
    // Scopes share a row, whatever their histories.
    if (usage == nullptr)
      usage = &types_[value.kind() == Kind::scope ? "scope" : json::type_text(value)];
    return *usage;
  }

  /// A value's own bytes count for `owner`, the nearest struct or list around it, if there is one.
  std::uint64_t add(const Value& value, PathNode& node, Usage* owner) {
    if (owner == nullptr || value.kind() == Kind::record || value.kind() == Kind::scope) {
      owner = &usage_of_type(value);
      ++owner->count;
    }
    std::uint64_t bytes = own_size(place_of(value));
    owner->bytes += bytes;
    if (value.kind() == Kind::optional) {
      if (value.size() != 0) return charge(node, bytes) + add(value[0], node, owner);
    } else if (place_of(value).has_members()) {
      const bool is_scope = value.kind() == Kind::scope;
      for (const Member& member : value.scope()) {
        bytes += add(member.value, child_of(node, member, is_scope), is_scope ? nullptr : owner);
      }
    } else if (value.kind() != Kind::blob && value.size() != 0) {
      PathNode& child = shared_child_of(node);
      for (const Value element : value.elements()) bytes += add(element, child, owner);
    }
    ++node.usage.count;
    return charge(node, bytes);
  }

  static std::uint64_t charge(PathNode& node, std::uint64_t bytes) {
    node.usage.bytes += bytes;
    return bytes;
  }

  static PathNode& shared_child_of(PathNode& node) {
    PathNode& child = node.children[std::nullopt];
    child.label = "*";
    return child;
  }

  PathNode& child_of(PathNode& node, const Member& member, bool in_scope) const {
    if (in_scope && member.key.is_number()) return shared_child_of(node);
    const auto [child, is_new] = node.children.try_emplace(detail::id_of(member.key));
    if (is_new) child->second.label = json::key_text(member.key, member.name, &names_);
    return child->second;
  }

  static void collect(const PathNode& node, const std::string& prefix, Ranking& paths) {
    for (const auto& [key, child] : node.children) {
      // A list's elements would only repeat the list.
      if (key || node.children.size() > 1) paths.emplace_back(prefix + child.label, child.usage);
      collect(child, prefix + child.label + '/', paths);
    }
  }

  void print_ranking(const char* title, Ranking ranking, std::size_t top) const {
    std::sort(ranking.begin(), ranking.end(), [](const auto& a, const auto& b) {
      return a.second.bytes != b.second.bytes ? a.second.bytes > b.second.bytes : a.first < b.first;
    });
    ranking.resize(std::min(top, ranking.size()));
    std::vector<std::vector<std::string>> rows{{}, {"BYTES", "SHARE", "COUNT", title}};
    for (const auto& [label, usage] : ranking) {
      if (usage.bytes == 0) break;
      rows.push_back({std::to_string(usage.bytes),
                      std::to_string(((usage.bytes * 100) + (total_ / 2)) / total_) + '%',
                      usage.count != 0 ? std::to_string(usage.count) : "", label});
    }
    print_table(rows);
  }

  const json::KeyNames& names_;
  PathNode root_;
  std::map<std::string, Usage> types_;
  std::map<const detail::Type*, Usage*> section_types_;
  std::uint64_t total_ = 0;
};

}  // namespace

Result<Status> stats(const Request& request) {
  const auto save = load_save(request.input, request);
  if (!save) return save.error();

  Losses losses(*save, request);
  Tally tally(request.names);
  tally.add_section(save->root_document());
  std::vector<std::vector<std::string>> parts{
      {"DECODED", "STORED", "PART"}, {std::to_string(save->root_document().size()), "", "root"}};
  std::vector<Section> sections(save->sections().begin(), save->sections().end());
  std::stable_sort(sections.begin(), sections.end(),
                   [](const Section& a, const Section& b) { return a.size() > b.size(); });
  std::uint64_t decoded = save->root_document().size();
  for (const Section& section : sections) {
    const auto document = losses.decode(section);
    if (!document) return about(request.input, document.error());
    if (!*document) continue;
    tally.add_section(**document);
    decoded += section.size();
    if (parts.size() >= request.top + 2) continue;
    parts.push_back({std::to_string(section.size()), std::to_string(section.stored_size()),
                     "section " + json::key_text(section.id(), {}, &request.names)});
  }
  if (save->thumbnail_size() != 0) {
    parts.push_back({"", std::to_string(save->thumbnail_size()), "thumbnail"});
  }
  parts.push_back({std::to_string(decoded), std::to_string(*size_with_packs(*save)),
                   is_incremental(*save) ? "whole save" : "whole file"});
  print_table(parts);
  tally.print(request.top);
  return losses.warn_about(request.input);
}

}  // namespace hitchless::cli
