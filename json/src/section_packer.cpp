// Recursion here is as deep as the JSON, which parsing bounds.
#include "section_packer.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include "type_names.hpp"

namespace hitchless::json {
namespace {

constexpr std::size_t longest_name = UINT16_MAX;

template <class Out>
void fail_unless(Out& out, const Result<void>& result) {
  if (!result) out.fail(result.error());
}

Result<void> put_bytes(ValueWriter& out, const Node& value) {
  const auto bytes = out.type().kind() == Kind::blob ? value.hex_bytes() : value.bytes();
  HITCHLESS_TRY(bytes);
  out.text(*bytes);
  return {};
}

Result<void> put_number(ValueWriter& out, StoredType type, const Node& value) {
  const std::string_view text = value.text();
  if (type.is_char() && value.is(Syntax::string) && text.size() == 1) {
    out.number(text.front());
    return {};
  }
  if (type.kind() == Kind::u64 && value.is(Syntax::object) && value.size() == 1) {
    if (const auto name = value.find(hash_marker); name && name->is(Syntax::string)) {
      out.number(Key::from(name->text()).value());
      return {};
    }
  }
  return with_number_type(type.kind(), [&]<class Number>(Number /*zero*/) -> Result<void> {
    const auto number = value.number<Number>();
    HITCHLESS_TRY(number);
    out.number(*number);
    return {};
  });
}

}  // namespace

void SectionPacker::pack_plain(Writer& out, const Node& values) {
  mark_loosely_typed(out);
  if (values.is(Syntax::object) || values.is(Syntax::array)) {
    fail_unless(out, put_entries(out, values));
    return;
  }
  write_value(out, "value", schema_.infer(values), [&](ValueWriter& lone) { put(lone, values); });
}

void SectionPacker::pack_dumped(Writer& out, const Node& section) {
  is_dump_ = true;
  section_ = &out;
  fail_unless(out, [&]() -> Result<void> {
    if (const auto mark = section.find("loosely_typed")) {
      const auto is_loose = mark->number<bool>();
      HITCHLESS_TRY(is_loose);
      if (*is_loose) mark_loosely_typed(out);
    }
    if (const auto types = section.find("types")) HITCHLESS_TRY(schema_.define(*types));
    if (const auto values = section.find("values")) HITCHLESS_TRY(put_entries(out, *values));
    if (const auto objects = section.find("objects")) HITCHLESS_TRY(put_objects(out, *objects));
    const Object* lacking = nullptr;
    for (const auto& [label, object] : objects_) {
      if (!object.is_written && (lacking == nullptr || object.number < lacking->number))
        lacking = &object;
    }
    if (lacking == nullptr) return {};
    return lacking->first_mention.is_not(R"(one of the section's "objects")");
  }());
}

void SectionPacker::pack_value(ValueWriter& out, const Node& value) {
  is_dump_ = true;
  put(out, value);
}

Result<SectionPacker::Typed> SectionPacker::split_key(const Node& value) {
  const std::string_view text = value.key().text();
  const std::size_t colon = is_dump_ ? text.find(':') : std::string_view::npos;
  if (colon == std::string_view::npos) return Typed{text, schema_.infer(value)};
  const auto type = schema_.parse(text.substr(colon + 1), value.key());
  HITCHLESS_TRY(type);
  return Typed{text.substr(0, colon), *type};
}

Result<void> SectionPacker::put_entries(Writer& out, const Node& scope) {
  if (!scope.is(Syntax::object) && !scope.is(Syntax::array)) return scope.is_not("an object");
  std::uint64_t index = 0;
  for (const Node value : scope) {
    if (out.failed()) break;
    const auto put_it = [&](ValueWriter& inner) { put(inner, value); };
    if (scope.is(Syntax::array)) {
      write_value(out, Key::number(index++), schema_.infer(value), put_it);
      continue;
    }
    const auto typed = split_key(value);
    HITCHLESS_TRY(typed);
    const auto key = is_dump_ ? value.key().as_key(typed->text.size()) : Key::from(typed->text);
    HITCHLESS_TRY(key);
    if (key->name().size() > longest_name)
      return value.key().wrong({"a name is longer than ", longest_name, " bytes"});
    write_value(out, *key, typed->type, put_it);
  }
  return {};
}

SectionPacker::Object& SectionPacker::object_labelled(std::string_view label, const Node& where) {
  const auto [found, is_new] = objects_.try_emplace(label, Object{0, where});
  if (is_new) found->second.number = new_object(*section_);
  return found->second;
}

Result<void> SectionPacker::put_objects(Writer& out, const Node& objects) {
  if (!objects.is(Syntax::object)) return objects.is_not("an object");
  // Those of one type are written together, which makes columns.
  struct Group {
    StoredType type;
    std::vector<std::uint32_t> numbers;
    std::vector<Node> values;
  };
  std::vector<Group> groups;
  std::unordered_map<StoredType, std::size_t> group_of;
  for (const Node value : objects) {
    const auto typed = split_key(value);
    HITCHLESS_TRY(typed);
    Object& object = object_labelled(typed->text, value.key());
    if (std::exchange(object.is_written, true)) return value.key().is_not("each object once");
    const auto [found, is_new] = group_of.try_emplace(typed->type, groups.size());
    if (is_new) groups.push_back({typed->type, {}, {}});
    groups[found->second].numbers.push_back(object.number);
    groups[found->second].values.push_back(value);
  }
  for (const Group& group : groups) {
    write_objects(out, group.numbers, group.type,
                  [&](ValueWriter& object, std::size_t i) { put(object, group.values[i]); });
  }
  return {};
}

void SectionPacker::put(ValueWriter& out, const Node& value) {
  fail_unless(out, try_put(out, value));
}

Result<void> SectionPacker::try_put(ValueWriter& out, const Node& value) {
  const StoredType type = out.type();
  switch (type.kind()) {
    case Kind::scope:
      out.scope([&](Writer& inner) { fail_unless(inner, put_entries(inner, value)); });
      return {};
    case Kind::record:
      return put_record(out, value);
    case Kind::array:
    case Kind::fixed_array:
      return put_elements(out, value);
    case Kind::optional:
      return put_optional(out, value);
    case Kind::reference:
      return put_reference(out, value);
    case Kind::string:
    case Kind::blob:
      return put_bytes(out, value);
    default:
      return put_number(out, type.kind() == Kind::duration ? type.element() : type, value);
  }
}

Result<void> SectionPacker::put_reference(ValueWriter& out, const Node& value) {
  if (value.is(Syntax::null)) {
    out.reference(0);
    return {};
  }
  if (section_ == nullptr) return value.is_not("null, since only a whole dump can name an object");
  const auto label = value.size() == 1 ? value.find(reference_marker) : std::nullopt;
  if (!label || label->text().empty()) return value.is_not(R"(null, or such as {"$ref": 1})");
  out.reference(object_labelled(label->text(), *label).number);
  return {};
}

Result<void> SectionPacker::put_optional(ValueWriter& out, const Node& value) {
  const bool is_empty = value.is(Syntax::null);
  const bool in_brackets = !is_empty && may_be_null(out.type().element());
  if (in_brackets && (!value.is(Syntax::array) || value.size() != 1))
    return value.is_not("null, or the inner optional in an array of 1");
  out.parts(is_empty ? 0 : 1, [&](ValueWriter& inner, std::size_t /*index*/) {
    put(inner, in_brackets ? *value.begin() : value);
  });
  return {};
}

Result<void> SectionPacker::put_elements(ValueWriter& out, const Node& list) {
  const StoredType type = out.type();
  const bool is_keyed = type.collection() == Collection::map && list.is(Syntax::object);
  if (type.kind() == Kind::fixed_array && (!list.is(Syntax::array) || list.size() != type.length()))
    return list.is_not("an array of " + std::to_string(type.length()));
  if (!list.is(Syntax::array) && !is_keyed) return list.is_not("an array");
  auto next = list.begin();
  out.parts(list.size(), [&](ValueWriter& element, std::size_t /*index*/) {
    const Node value = *next;
    ++next;
    if (!is_keyed) {
      put(element, value);
      return;
    }
    element.parts(
        2, [&](ValueWriter& half, std::size_t i) { put(half, i == 0 ? value.key() : value); });
  });
  return {};
}

const SectionPacker::RecordKeys& SectionPacker::keys_of(StoredType record) {
  const auto [found, is_new] = record_keys_.try_emplace(record);
  RecordKeys& keys = found->second;
  for (std::size_t i = 0; is_new && i < record.field_count(); ++i) {
    const StoredType::Field field = record.field(i);
    const Key& key = field.key;
    keys.spelled.push_back(key_text(key, field.name));
    keys.ordinals[{key.value(), key.is_number()}] = i;
    // A field that is stored under a number also answers to its name.
    if (key.is_number() && !field.name.empty())
      keys.ordinals.try_emplace({Key::from(field.name).value(), false}, i);
    keys.is_numbered = keys.is_numbered && key.is_number() && key.value() < record.field_count();
  }
  return keys;
}

Result<std::size_t> SectionPacker::find_field(StoredType record, const RecordKeys& keys,
                                              const Node& key) {
  const auto parsed = key.as_key();
  HITCHLESS_TRY(parsed);
  const auto found = keys.ordinals.find({parsed->value(), parsed->is_number()});
  if (found != keys.ordinals.end()) return found->second;
  return key.wrong({"struct ", printable(record.name()), " has no field \"", printable(key.text()),
                    R"("; a dump lists its fields under "types")"});
}

Result<void> SectionPacker::put_record(ValueWriter& out, const Node& object) {
  const StoredType type = out.type();
  const std::size_t count = type.field_count();
  const bool is_list = object.is(Syntax::array) && object.size() == count;
  if (!is_list && !object.is(Syntax::object))
    return object.is_not("an object or an array of " + std::to_string(count));

  const RecordKeys& keys = keys_of(type);
  const std::size_t first = fields_.size();
  fields_.resize(first + count);
  std::size_t next = 0;
  for (const Node value : object) {
    std::size_t ordinal = next++;
    if (is_list) {
      if (keys.is_numbered) ordinal = keys.ordinals.find({ordinal, true})->second;
    } else if (ordinal >= count || keys.spelled[ordinal] != value.key().text()) {
      const auto found = find_field(type, keys, value.key());
      HITCHLESS_TRY(found);
      ordinal = *found;
    }
    if (fields_[first + ordinal]) return value.key().is_not("each field once");
    fields_[first + ordinal] = value;
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (fields_[first + i]) continue;
    return object.wrong(
        {"struct ", printable(type.name()), " lacks its field \"", keys.spelled[i], "\""});
  }
  out.parts(count,
            [&](ValueWriter& field, std::size_t i) { put(field, Node(*fields_[first + i])); });
  fields_.resize(first);
  return {};
}

}  // namespace hitchless::json
