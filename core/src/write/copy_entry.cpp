// Recursion here is as deep as the value, which the parser and the encoder both bound.
// NOLINTBEGIN(misc-no-recursion)
#include <hitchless/core/detail/write/basic_writer.hpp>
#include <hitchless/core/value.hpp>

#include "objects/object_queue.hpp"

namespace hitchless::detail {
namespace {

void copy_member(Encoder& out, KeyView key, const Place& value) {
  out.put_copied_header(key, *value.type, value.data_version);
  copy_value(out, value);
}

void copy_elements(Encoder& out, const Place& value) {
  const std::uint32_t count = size_of(value);
  if (value.kind() == Kind::optional) out.put_number(count, 1);
  if (value.kind() == Kind::array && out.check_elements(count)) out.put_number(count, 4);
  // A range is copied as a single part.
  if (value.type->is_range) {
    out.put_number(0, 4);
    out.put_number(count, 4);
  }
  for (ElementWalk walk(value); walk.next() && !out.failed();) copy_value(out, walk.place());
}

void copy_reference(Encoder& out, const Place& value) {
  if (ObjectQueue* objects = ObjectQueue::of(out)) objects->put_copied(out, value);
  if (!is_owner(*value.type) || identity_of(value) == 0 || !out.enter()) return;
  copy_value(out, target_of(value));
  out.leave();
}

}  // namespace

void copy_value(Encoder& out, const Place& value) {
  const Type& type = *value.type;
  if (type.kind == Kind::reference) return copy_reference(out, value);
  const bool is_flat = type.fixed_size != 0 || !type.steps.empty();
  if (is_flat && !type.has_references) {
    const std::uint32_t end = skip(*value.index, type, value.at).offset;
    out.put_bytes(value.index->bytes.subview(value.at.offset, end - value.at.offset).span());
    return;
  }
  if (type.kind == Kind::scope) {
    if (!out.enter_scope()) return;
    for (MemberWalk walk(value); walk.next() && !out.failed();) {
      copy_member(out, {walk.key(), walk.name()}, walk.place());
      out.end_entry();
    }
    if (out.leave_scope()) out.put_number(wire::end_tag, 2);
    return;
  }
  if (!is_flat && !out.enter()) return;
  if (type.kind == Kind::record) {
    for (MemberWalk walk(value); walk.next();) copy_value(out, walk.place());
  } else {
    copy_elements(out, value);
  }
  if (!is_flat) out.leave();
}

void copy_entry(Encoder& out, KeyView key, const Place& value) {
  if (value.type == nullptr || out.failed()) return;
  copy_member(out, key, value);
  out.end_entry(Key(key.id), *builtin_type(Kind::scope));
}

void copy_entry(Encoder& out, KeyView key, const Value& value) {
  copy_entry(out, key, place_of(value));
}

}  // namespace hitchless::detail
// NOLINTEND(misc-no-recursion)
