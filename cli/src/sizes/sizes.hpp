// Where a save's bytes are. `stats` prints these figures, and `report` draws them.
#pragma once

#include <hitchless/core/footprint.hpp>
#include <hitchless/core/stored_type.hpp>

#include <concepts>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "../losses.hpp"

namespace hitchless::cli {

struct Size {
  Size& operator+=(const Size& more) noexcept {
    stored += more.stored;
    decoded += more.decoded;
    return *this;
  }
  Size& operator-=(const Size& less) noexcept {
    stored -= less.stored;
    decoded -= less.decoded;
    return *this;
  }

  double stored = 0;
  std::uint64_t decoded = 0;
};

Size size_of(const Section& section);

/// What the sections do not account for, and the sum of all.
struct Totals {
  static Result<Totals> of(const Save& save);

  Size thumbnail;
  Size overhead;
  std::string overhead_label;
  Size whole;
};

/// Walks go no deeper, since a chain of shared objects has no bound.
inline constexpr std::size_t max_walk_depth = 64;

/// A value inside another, as a path sees it.
struct Child {
  Value value;
  /// Of a map's entry, with its key.
  Size size;
  std::size_t index = 0;
  /// Null for an element.
  const Member* member = nullptr;
};

/// The root or a section, decoded and measured. Its values form a tree, in which a shared object
/// lies under one of the references to it.
class Part {
 public:
  /// Nothing for a section that is lost, which `losses` notes. A null section is the root.
  static Result<std::optional<Part>> of(const Save& save, const Section* section, Losses& losses,
                                        const json::KeyNames& names);

  [[nodiscard]] Value root() const { return as_value(document_.root()); }
  [[nodiscard]] Size size_of(const Value& value) const noexcept {
    const Footprint::Size size = footprint_.size_of(value);
    return {size.stored, size.decoded};
  }

  /// Passes through optionals that hold something, and references that hold their object.
  [[nodiscard]] Value inside(Value value) const noexcept;

  /// `owner` is as `inside` gives it.
  template <std::invocable<const Child&> Visit>
  void for_each_child(const Value& owner, Visit visit) const {
    std::size_t index = 0;
    if (owner.kind() == Kind::record || owner.kind() == Kind::scope) {
      for (const Member& member : owner.scope())
        visit(Child{member.value, size_of(member.value), index++, &member});
    } else if (owner.kind() == Kind::array || owner.kind() == Kind::fixed_array) {
      const bool is_map = goes_by_key(owner);
      for (const Value element : owner.elements()) {
        visit(Child{is_map ? element.scope().value(Key::number(1)) : element, size_of(element),
                    index++});
      }
    }
  }

  [[nodiscard]] std::string step_to(const Child& child, const Value& owner) const;
  /// What a struct or scope calls itself, or its prefab. Empty if it has no such member.
  [[nodiscard]] std::string caption_of(const Value& owner) const;
  /// The prefab that a scene's object names with this child, or nothing.
  [[nodiscard]] std::string_view prefab_in(const Member& member) const;

 private:
  Part(Document document, Footprint footprint, const json::KeyNames& names)
      : document_(std::move(document)), footprint_(std::move(footprint)), names_(&names) {}

  static bool goes_by_key(const Value& list);

  Document document_;
  Footprint footprint_;
  const json::KeyNames* names_;
};

/// As a dump spells it, but scopes share a type whatever their histories.
std::string type_name_of(const Value& value);

/// A value in a few words: a number, the start of a text, or how many elements it has.
std::string summary_of(const Value& value, std::size_t longest_text);

/// Adds up all values that have one path and type, over any number of parts. The elements of a
/// list share the step `*`, as do a scope's numbered keys, and all past its first thousand.
class FieldSizes {
 public:
  struct Field {
    std::string step;
    std::string_view type;
    /// A record or scope.
    bool has_members = false;
    Size size = {};
    std::uint64_t count = 0;
    /// In the order in which they were met.
    std::vector<Field*> children = {};
  };

  FieldSizes() { nodes_.emplace_back(); }

  /// Adds what is inside `start`.
  void add(const Part& part, const Value& start);
  [[nodiscard]] const Field& top() const { return nodes_.front(); }

 private:
  struct Node : Field {
    /// A key, or nothing for `*`, and a type.
    std::map<std::pair<std::optional<std::pair<std::uint64_t, bool>>, const char*>, Node*> by_key;
    /// The children for the fields of the last record that it took, which spares the look-ups.
    std::vector<Node*> by_ordinal;
    StoredType last_record;
    std::size_t last_part = 0;
  };

  void add_children(const Part& part, const Value& owner, Node& node, std::size_t depth);
  /// Null once there are too many.
  Node* node_for(const Part& part, const Child& child, const Value& owner, Node& parent);

  std::deque<Node> nodes_;
  std::set<std::string> types_;
  std::unordered_map<StoredType, const std::string*> types_of_part_;
  std::size_t parts_ = 0;
};

}  // namespace hitchless::cli
