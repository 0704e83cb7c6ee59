// Writes JSON values into one section.
#pragma once

#include <hitchless/explore.hpp>

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "schema.hpp"

namespace hitchless::json {

/// Packs once. The first error fails the writer.
class SectionPacker {
 public:
  /// An object whose keys are names, just as they stand, an array, or a lone value.
  void pack_plain(Writer& out, const Node& values);
  /// A dump's section: an object with "values", "objects" and "types".
  void pack_dumped(Writer& out, const Node& section);
  /// One value, spelled as in a dump.
  void pack_value(ValueWriter& out, const Node& value);

 private:
  /// How the members of an object find their places in a record.
  struct RecordKeys {
    std::vector<std::string> spelled;
    std::map<std::pair<std::uint64_t, bool>, std::size_t> ordinals;
    /// Its keys are 0 to n-1. An array then goes by key, so that a tool that sorts the keys of a
    /// definition cannot shuffle a tuple.
    bool is_numbered = true;
  };

  struct Object {
    std::uint32_t number = 0;
    Node first_mention;
    bool is_written = false;
  };

  /// A member's key, less the type that it may state.
  struct Typed {
    std::string_view text;
    StoredType type;
  };
  Result<Typed> split_key(const Node& value);

  Result<void> put_entries(Writer& out, const Node& scope);
  Result<void> put_objects(Writer& out, const Node& objects);
  Object& object_labelled(std::string_view label, const Node& where);

  void put(ValueWriter& out, const Node& value);
  Result<void> try_put(ValueWriter& out, const Node& value);
  Result<void> put_reference(ValueWriter& out, const Node& value);
  Result<void> put_optional(ValueWriter& out, const Node& value);
  Result<void> put_elements(ValueWriter& out, const Node& list);
  Result<void> put_record(ValueWriter& out, const Node& object);
  const RecordKeys& keys_of(StoredType record);
  static Result<std::size_t> find_field(StoredType record, const RecordKeys& keys, const Node& key);

  Schema schema_;
  bool is_dump_ = false;
  /// Of a dump's section, which alone may have objects.
  Writer* section_ = nullptr;
  std::unordered_map<std::string_view, Object> objects_;
  std::unordered_map<StoredType, RecordKeys> record_keys_;
  /// The values of the records being written, in the order of their fields.
  std::vector<std::optional<Node>> fields_;
};

}  // namespace hitchless::json
