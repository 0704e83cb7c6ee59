// The types of one section that is being packed: those its JSON states, and those it implies.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "spelling.hpp"
#include "tree.hpp"

namespace hitchless::json {

/// Its types never move. It must outlive the section, and the tree must outlive it.
class Schema {
 public:
  /// Reads a dump's "types".
  Result<void> define(const Node& table);

  /// The type that an expression such as `Item[]` stands for.
  Result<const detail::Type*> parse(std::string_view expression);

  /// The type that plain JSON gives this value.
  const detail::Type* infer(const Node& value);

  /// Where among a defined record's fields a member of an object belongs.
  static Result<std::size_t> find_field(const detail::Type& record, const Node& key,
                                        std::size_t likely);

  /// The same for an element of an array. Fields keyed 0 to n-1 go by key, so that a tool that
  /// sorts the keys of a definition cannot shuffle a tuple.
  static std::size_t field_at(const detail::Type& record, std::size_t index);

 private:
  struct Defined : detail::Type {
    std::string stored_name;
    std::vector<NamedKey> keys;
    std::vector<std::string_view> spelled_keys;
    std::vector<detail::Field> field_list;
    std::map<detail::KeyId, std::size_t> ordinals;
    std::vector<detail::Migration> migration_list;
    bool numbered = true;
  };

  static Result<void> define_history(Defined& type, const Node& definition);
  Result<void> define_record(Defined& record, const Node& definition);
  Result<void> define_container(Defined& container, const Node& definition);
  const detail::Type* intern(const detail::Type& container);
  const detail::Type* unify(std::span<const unsigned> levels);

  std::map<std::string_view, Defined> named_;
  std::map<std::tuple<Kind, const detail::Type*, std::uint32_t, std::uint64_t, std::uint64_t>,
           detail::Type>
      containers_;
};

/// Fails for a name that is longer than the format holds.
Result<void> check_name(const Node& where, std::string_view name);

}  // namespace hitchless::json
