#include <hitchless/core/detail/read/place.hpp>

#include <hitchless/core/detail/base/assert.hpp>

#include <algorithm>

#include "base/flat_layout.hpp"
#include "read/document_data.hpp"

namespace hitchless::detail {
namespace {

/// The ordinals after those that this thread last found. Keys are mostly read in the order they
/// were written, and trying these first spares a search and its cache misses. Any value is safe.
struct LikelyOrdinals {
  std::uint32_t field = 0;
  std::uint32_t entry = 0;
};
constinit thread_local LikelyOrdinals likely_ordinals;

/// `type` is the owner's record or table, whose values start at `at`.
HITCHLESS_INLINE TypeAt find_field(const Place& owner, const Type& type, Position at, KeyId key,
                                   std::uint32_t& ordinal) {
  const View<const Field> fields(type.fields);
  ordinal = likely_ordinals.field < fields.size() ? likely_ordinals.field : 0;
  if (fields[ordinal].key != key) {
    const auto found = std::lower_bound(
        type.by_key.begin(), type.by_key.end(), key,
        [&](std::uint16_t field, KeyId wanted) { return fields[field].key < wanted; });
    if (found == type.by_key.end() || fields[*found].key != key) return {};
    ordinal = *found;
  }
  likely_ordinals.field = ordinal + 1;
  return {fields[ordinal].type, DocumentData::of(*owner.index).member_at(type, at, ordinal)};
}

HITCHLESS_NOINLINE TypeAt find_entry(const Place& owner, KeyId key, std::uint32_t& ordinal) {
  const auto& document = DocumentData::of(*owner.index);
  const Node& node = document.node_at(owner.at);
  const View<const Entry> entries = document.entries_of(node);
  std::uint32_t found = 0;
  if (node.table == Node::counted_keys) {
    const std::uint64_t distance = key.value - document.key_of(entries[0]).value;
    if (!key.is_number || distance >= node.entry_count) return {};
    found = static_cast<std::uint32_t>(distance);
  } else if (node.table != 0) {
    found = likely_ordinals.entry;
    if (found >= node.entry_count || entries[found].state != Entry::State::live ||
        document.key_of(entries[found]) != key) {
      found = document.ordinal_of(node, key);
    }
    if (found < node.entry_count) likely_ordinals.entry = found + 1;
  } else {
    while (found < node.entry_count && document.key_of(entries[found]) != key) ++found;
  }
  if (found >= node.entry_count) return {};
  ordinal = found;
  return {document.type_of(entries[found]), entries[found].at};
}

HITCHLESS_INLINE TypeAt find_by_key(const Place& owner, KeyId key, std::uint32_t& ordinal) {
  if (!owner.has_members()) return {};
  if (owner.kind() == Kind::record) return find_field(owner, *owner.type, owner.at, key, ordinal);
  const Type* table = owner.index->table_at(owner.at);
  if (table == nullptr) return find_entry(owner, key, ordinal);
  return find_field(owner, *table, owner.index->values_of(*table, owner.at), key, ordinal);
}

}  // namespace

// Recurses only into values without a node, and no deeper than `max_depth`.
// NOLINTNEXTLINE(misc-no-recursion)
Position skip_varying(const Index& index, const Type& type, Position at) noexcept {
  if (!type.steps.empty()) {
    for (const Step& step : type.steps) {
      at.offset += step.fixed;
      at.offset += count_before(step, index.bytes, at.offset) * step.element_size;
    }
  } else if (type.kind == Kind::record) {
    for (const Field& field : type.fields) {
      const std::uint32_t size = field.type->fixed_size;
      at = size != 0 ? Position{at.offset + size, at.node} : skip_varying(index, *field.type, at);
    }
  } else if (type.kind == Kind::fixed_array) {
    for (std::uint32_t i = 0; i < type.length; ++i) at = skip_varying(index, *type.element, at);
  } else if (index.has_node(at)) {
    at = index.nodes[at.node].after;
  } else if (type.kind == Kind::scope) {
    // A row's table, or the End of an empty scope.
    const Type* table = index.table_at(at);
    at.offset += wire::row_tag_size;
    if (table != nullptr) at = skip(index, *table, at);
  } else if (type.kind == Kind::reference) {
    const bool is_null = index.u32_at(at.offset) == 0;
    at.offset += 4;
    if (!is_null) at = skip(index, *type.element, at);
  } else {
    const bool is_optional = type.kind == Kind::optional;
    std::uint32_t left =
        is_optional ? index.bytes.little<std::uint8_t>(at.offset) : index.u32_at(at.offset);
    for (at.offset += is_optional ? 1 : 4; left != 0; --left) at = skip(index, *type.element, at);
  }
  return at;
}

std::string_view recorded_name(const Index& index, KeyId key) noexcept {
  const auto names = DocumentData::of(index).names.span();
  const auto found = std::lower_bound(
      names.begin(), names.end(), key.value,
      [](const RecordedName& name, std::uint64_t value) { return name.key < value; });
  if (key.is_number || found == names.end() || found->key != key.value) return {};
  return found->name;
}

Place unwrapped(const Place& place) noexcept {
  Place inner = place;
  while (inner.kind() == Kind::optional || (inner.type != nullptr && is_owner(*inner.type)))
    inner = inner.kind() == Kind::optional ? find_element(inner, 0) : target_of(inner);
  if (inner.kind() == Kind::reference && identity_of(inner) == 0 && !is_lost(inner))
    inner.type = nullptr;
  return inner;
}

std::uint32_t identity_of(const Place& reference) noexcept {
  if (reference.kind() != Kind::reference) return 0;
  const Vector<StoredObject>& objects = DocumentData::of(*reference.index).objects;
  const std::uint32_t number = reference.index->u32_at(reference.at.offset);
  return number != 0 && number <= objects.size() && objects[number - 1].type != 0 ? number : 0;
}

Place target_of(const Place& reference) noexcept {
  return object_at(reference, identity_of(reference));
}

bool is_lost(const Place& reference) noexcept {
  if (reference.kind() != Kind::reference) return false;
  const Vector<StoredObject>& objects = DocumentData::of(*reference.index).objects;
  const std::uint32_t number = reference.index->u32_at(reference.at.offset);
  return number != 0 &&
         (number > objects.size() || objects[number - 1].home == StoredObject::Home::lost);
}

std::uint32_t object_count(const Index& index) noexcept {
  return static_cast<std::uint32_t>(DocumentData::of(index).objects.size());
}

Place object_at(const Place& in, std::uint32_t number) noexcept {
  if (number == 0 || number > object_count(*in.index)) return in.inner(nullptr, {});
  const StoredObject& object = DocumentData::of(*in.index).objects[number - 1];
  return in.inner(in.index->types[object.type], object.at);
}

std::uint32_t object_around(const Place& value) noexcept {
  const DocumentData& document = DocumentData::of(*value.index);
  const auto numbers = document.objects_apart.span();
  const auto after = std::partition_point(numbers.begin(), numbers.end(), [&](std::uint32_t one) {
    return document.objects[one - 1].at.offset <= value.at.offset;
  });
  if (after == numbers.begin()) return 0;
  const std::uint32_t number = *std::prev(after);
  const Place object = object_at(value, number);
  return value.at.offset < skip(document, *object.type, object.at).offset ? number : 0;
}

std::uint32_t size_of(const Place& place) noexcept {
  switch (place.kind()) {
    case Kind::scope:
      if (const Type* table = table_of(place)) return member_count(*table);
      return place.index->node_at(place.at).live_count;
    case Kind::record:
      return static_cast<std::uint32_t>(place.type->fields.size());
    case Kind::array:
    case Kind::blob:
      return place.index->u32_at(place.at.offset);
    case Kind::fixed_array:
      return place.type->length;
    case Kind::optional:
      return place.unpacker().take<std::uint8_t>();
    default:
      return 0;
  }
}

FoundMember find_member(const Place& owner, KeyId key) noexcept {
  std::uint32_t ordinal = 0;
  const TypeAt found = find_by_key(owner, key, ordinal);
  return {owner.inner(found.type, found.at), ordinal};
}

TypeAt locate_member(const Place& owner, KeyId key) noexcept {
  std::uint32_t ordinal = 0;
  return find_by_key(owner, key, ordinal);
}

Place field_of_row(const Place& scope, const Type& table, std::uint32_t ordinal) noexcept {
  const DocumentData& document = DocumentData::of(*scope.index);
  return scope.inner(&member_type(table, ordinal),
                     document.member_at(table, document.values_of(table, scope.at), ordinal));
}

bool counts_from_zero(const Place& scope) noexcept {
  const Node& node = scope.index->node_at(scope.at);
  return node.table == Node::counted_keys &&
         scope.index->key_of(scope.index->entries[node.first_entry]).value == 0;
}

std::uint32_t run_count(const Place& owner) noexcept {
  if (!owner.has_elements() && owner.kind() != Kind::optional) return 0;
  return owner.type->is_range ? owner.index->nodes[owner.at.node].live_count : 1;
}

Run run_at(const Place& owner, std::uint32_t run) noexcept {
  HITCHLESS_ASSERT(run < run_count(owner));
  const Index& index = *owner.index;
  const Type& type = *owner.type;
  if (type.is_range) {
    const Position part = index.parts[index.nodes[owner.at.node].table + run];
    return {{part.offset + 12, part.node + 1}, index.u32_at(part.offset + 8)};
  }
  if (type.kind == Kind::fixed_array) return {owner.at, type.length};
  const std::uint32_t count_size = type.kind == Kind::optional ? 1 : 4;
  const std::uint32_t own_nodes = type.steps.empty() && index.has_node(owner.at) ? 1 : 0;
  return {{owner.at.offset + count_size, owner.at.node + own_nodes}, size_of(owner)};
}

Place find_element(const Place& owner, std::uint32_t index) noexcept {
  if (run_count(owner) == 0 || index >= size_of(owner)) return owner.inner(nullptr, {});
  const Index& document = *owner.index;
  std::uint32_t run = 0;
  if (owner.type->is_range) {
    const Node& leader = document.nodes[owner.at.node];
    const auto parts = document.parts.subview(leader.table, leader.live_count);
    const auto first_of = [&](Position part) { return document.u32_at(part.offset + 4); };
    const auto after = std::upper_bound(
        parts.span().begin(), parts.span().end(), index,
        [&](std::uint32_t wanted, Position part) { return wanted < first_of(part); });
    run = static_cast<std::uint32_t>(after - parts.span().begin()) - 1;
    index -= first_of(parts[run]);
  }

  const Type& element = *owner.type->element;
  Position at = run_at(owner, run).at;
  if (element.fixed_size != 0)
    return owner.inner(&element, {at.offset + (index * element.fixed_size), at.node});
  if (owner.kind() == Kind::fixed_array)
    return owner.inner(&element, DocumentData::of(document).member_at(*owner.type, at, index));
  if (index >= checkpoint_interval) {
    const Node& node = document.nodes[at.node - 1];
    at = document.entries[node.first_entry + (index / checkpoint_interval) - 1].at;
    index %= checkpoint_interval;
  }
  for (; index != 0; --index) at = skip_varying(document, element, at);
  return owner.inner(&element, at);
}

}  // namespace hitchless::detail
