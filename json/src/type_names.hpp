// Names for the stored types of one section, and the table that defines them.
#pragma once

#include <hitchless/json.hpp>

#include <unordered_map>
#include <vector>

#include "printer.hpp"

namespace hitchless::json {

class TypeNames {
 public:
  /// Such as `Item[]`. Valid while this object lives.
  const std::string& text_of(StoredType type);

  /// Prints the member "types", if any text so far has used a name that needs defining.
  void print_definitions(Printer& out, const KeyNames* key_names);

 private:
  std::string spell_out(StoredType type);
  std::string new_name(StoredType type);
  void print_record(Printer& out, StoredType type, const KeyNames* key_names);

  std::unordered_map<StoredType, std::string> texts_;
  std::unordered_map<std::string, std::size_t> name_uses_;
  std::vector<StoredType> named_;
};

/// Missing unless a built-in type has that name.
StoredType find_builtin(std::string_view name);

/// `[]`, `[set]` or `[map]`.
std::string_view suffix_of(Collection collection);

/// Whether there is more to it than an empty list of steps.
bool has_history(const StoredType::History& history);

/// Inside an optional, such a value stands in brackets.
inline bool may_be_null(StoredType type) {
  return type.kind() == Kind::optional || type.kind() == Kind::reference;
}

}  // namespace hitchless::json
