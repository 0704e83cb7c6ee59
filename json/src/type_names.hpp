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
  const std::string& text_of(const detail::Type& type);

  /// Prints the member "types", if any text so far has used a name that needs defining.
  void print_definitions(Printer& out, const KeyNames* key_names);

 private:
  std::string spell_out(const detail::Type& type);
  std::string new_name(const detail::Type& type);
  void print_record(Printer& out, const detail::Type& type, const KeyNames* key_names);

  std::unordered_map<const detail::Type*, std::string> texts_;
  std::unordered_map<std::string, std::size_t> name_uses_;
  std::vector<const detail::Type*> named_;
};

/// The built-in type of that name, or null.
const detail::Type* find_builtin(std::string_view name);

}  // namespace hitchless::json
