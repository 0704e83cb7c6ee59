// The types of one section that is being packed: those its JSON states, and those it implies.
#pragma once

#include <hitchless/explore.hpp>

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "spelling.hpp"
#include "tree.hpp"

namespace hitchless::json {

/// The tree must outlive it.
class Schema {
 public:
  /// Reads a dump's "types".
  Result<void> define(const Node& table);

  /// The type that an expression such as `Item[]` stands for. Errors are located at `where`.
  Result<StoredType> parse(std::string_view expression, const Node& where);

  /// The type that plain JSON gives this value.
  StoredType infer(const Node& value);

 private:
  /// A name or an expression. It is declared when it is first met, and defined when it is needed.
  struct Entry {
    std::string_view text;
    StoredType type;
    /// Of a name, its definition.
    Node where;
    bool is_name = false;
  };

  /// The beginnings of a long expression are told apart without reading them.
  struct BySize {
    bool operator()(std::string_view a, std::string_view b) const {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    }
  };

  Result<const Entry*> declare(std::string_view text, const Node& where, bool is_name = false);
  Result<void> define_declared();
  /// `depth` counts the types that wait for this one.
  Result<void> define(const Entry& entry, std::size_t depth);
  Result<StoredType> inner_type(std::string_view text, const Node& where,
                                std::optional<std::size_t> needed_at_depth);
  Result<void> define_container(const Entry& entry, std::string_view expression, std::size_t depth);
  Result<void> define_record(const Entry& entry, std::size_t depth);
  Result<void> complete(const Entry& entry, const TypeBuilder::Definition& definition);

  StoredType container_of(Kind kind, StoredType element);
  StoredType unify(std::span<const unsigned> levels);

  TypeBuilder builder_;
  std::map<std::string_view, Entry, BySize> entries_;
  std::vector<const Entry*> undefined_;
  std::unordered_map<StoredType, StoredType> inferred_arrays_;
  std::unordered_map<StoredType, StoredType> inferred_optionals_;
};

}  // namespace hitchless::json
