// Writes JSON values into one section.
#pragma once

#include <hitchless/core/detail/write/encoder.hpp>

#include "schema.hpp"

namespace hitchless::json {

/// Packs once, and must live until the encoder has finished. The first error fails the encoder.
class SectionPacker {
 public:
  /// An object whose keys are names, just as they stand, or an array.
  void pack_plain(detail::Encoder& out, const Node& values);
  /// A dump's section: an object with "values" and "types".
  void pack_dumped(detail::Encoder& out, const Node& section);

 private:
  template <class T>
  bool check(const Result<T>& result) {
    if (!result) out_->fail(result.error());
    return static_cast<bool>(result);
  }

  void put_entries(const Node& scope);
  Result<const detail::Type*> put_member_header(const Node& value);
  void put(const detail::Type& type, const Node& value);
  void put_scalar(const detail::Type& type, const Node& value);
  void put_optional(const detail::Type& type, const Node& value);
  void put_elements(const detail::Type& type, const Node& list);
  void put_record(const detail::Type& type, const Node& object);
  Result<void> order_fields(const detail::Type& type, const Node& object);

  detail::Encoder* out_ = nullptr;
  Schema schema_;
  bool is_dump_ = false;
  /// The values of the records being written, in the order of their fields.
  std::vector<std::optional<Node>> fields_;
};

}  // namespace hitchless::json
