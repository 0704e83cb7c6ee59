#include <hitchless/core/stored_type.hpp>

namespace hitchless {

StoredType::Field StoredType::field(std::size_t index) const noexcept {
  if (index >= field_count()) return {Key::number(index), {}, {}};
  const detail::Field& field = type_->fields[index];
  return {Key(field.key), field.name, StoredType(field.type)};
}

StoredType::History StoredType::history() const noexcept {
  const detail::Type& type = get();
  History history;
  if (type.lists_migrations || !type.migrations.empty()) history.steps = type.migrations;
  if (type.written_at != detail::section_version) history.data_version = type.written_at;
  return history;
}

Value ticks_of(const Value& duration) noexcept {
  const detail::Place& place = place_of(duration);
  return place.kind() == Kind::duration ? Value(place.inner(place.type->element, place.at))
                                        : Value();
}

std::size_t decoded_size(const Value& value) noexcept {
  const detail::Place& place = place_of(value);
  if (!value) return 0;
  const detail::Index& index = *place.index;
  if (place.at.offset == 0) return index.bytes.size();
  if (!place.type->is_range) return skip(index, *place.type, place.at).offset - place.at.offset;
  const detail::Node& leader = index.nodes[place.at.node];
  std::size_t size = 0;
  for (const detail::Position part : index.parts.subview(leader.table, leader.live_count).span())
    size += index.nodes[part.node].after.offset - part.offset;
  return size;
}

}  // namespace hitchless
