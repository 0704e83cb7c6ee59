// Recursion here is as deep as the JSON, which parsing bounds.
#include "section_packer.hpp"

#include <hitchless/core/detail/base/try.hpp>

namespace hitchless::json {

using detail::Type;

void SectionPacker::pack_plain(detail::Encoder& out, const Node& values) {
  out_ = &out;
  put_entries(values);
}

void SectionPacker::pack_dumped(detail::Encoder& out, const Node& section) {
  out_ = &out;
  is_dump_ = true;
  if (const auto types = section.find("types"); types && !check(schema_.define(*types))) return;
  if (const auto values = section.find("values")) put_entries(*values);
}

void SectionPacker::put_entries(const Node& scope) {
  if (!scope.is(Syntax::object) && !scope.is(Syntax::array)) out_->fail(scope.is_not("an object"));
  std::uint64_t index = 0;
  for (const Node value : scope) {
    if (out_->failed()) return;
    const Type* type = nullptr;
    if (scope.is(Syntax::array)) {
      type = schema_.infer(value);
      out_->put_entry_header({{index++, true}, {}}, *type);
    } else if (const auto stated = put_member_header(value); check(stated)) {
      type = *stated;
    }
    if (type != nullptr) put(*type, value);
  }
}

Result<const Type*> SectionPacker::put_member_header(const Node& value) {
  const std::string_view text = value.key().text();
  const std::size_t colon = is_dump_ ? text.find(':') : std::string_view::npos;
  const auto key = is_dump_ ? parse_named_key(text.substr(0, colon))
                            : NamedKey{detail::id_of(Key::from(text)), std::string(text)};
  if (!key) return value.key().locate(key.error());
  HITCHLESS_TRY(check_name(value.key(), key->name));
  const auto type = colon == std::string_view::npos ? schema_.infer(value)
                                                    : schema_.parse(text.substr(colon + 1));
  if (!type) return value.key().locate(type.error());
  out_->put_entry_header({key->id, key->name}, **type);
  return *type;
}

void SectionPacker::put(const Type& type, const Node& value) {
  if (out_->failed()) return;
  switch (type.kind) {
    case Kind::scope:
      if (!out_->enter_scope()) break;
      put_entries(value);
      if (out_->leave_scope()) out_->put_number(detail::wire::end_tag, 2);
      break;
    case Kind::record:
      put_record(type, value);
      break;
    case Kind::array:
    case Kind::fixed_array:
      put_elements(type, value);
      break;
    case Kind::optional:
      put_optional(type, value);
      break;
    default:
      put_scalar(type.kind == Kind::duration ? *type.element : type, value);
  }
}

void SectionPacker::put_scalar(const Type& type, const Node& value) {
  if (detail::is_number(type.kind)) {
    const auto bits = value.number(type.kind);
    if (check(bits)) out_->put_number(*bits, type.fixed_size);
    return;
  }
  const auto bytes = type.kind == Kind::blob ? value.hex_bytes() : value.bytes();
  if (check(bytes) && out_->put_length(bytes->size()))
    out_->put_bytes(std::as_bytes(std::span(*bytes)));
}

void SectionPacker::put_optional(const Type& type, const Node& value) {
  out_->put_number(value.is(Syntax::null) ? 0 : 1, 1);
  if (value.is(Syntax::null)) return;
  if (type.element->kind != Kind::optional) {
    put(*type.element, value);
  } else if (value.is(Syntax::array) && value.size() == 1) {
    put(*type.element, *value.begin());
  } else {
    out_->fail(value.is_not("null, or the inner optional in an array of 1"));
  }
}

void SectionPacker::put_elements(const Type& type, const Node& list) {
  if (type.kind == Kind::fixed_array && (!list.is(Syntax::array) || list.size() != type.length)) {
    out_->fail(list.is_not("an array of " + std::to_string(type.length)));
  } else if (!list.is(Syntax::array)) {
    out_->fail(list.is_not("an array"));
  } else if (type.kind == Kind::array && out_->check_elements(list.size())) {
    out_->put_number(list.size(), 4);
  }
  for (const Node element : list) put(*type.element, element);
}

Result<void> SectionPacker::order_fields(const Type& type, const Node& object) {
  const std::size_t count = type.fields.size();
  const bool positional = object.is(Syntax::array) && object.size() == count;
  if (!positional && !object.is(Syntax::object)) {
    return object.is_not("an object or an array of " + std::to_string(count));
  }
  const std::size_t first = fields_.size();
  fields_.resize(first + count);
  std::size_t next = 0;
  for (const Node value : object) {
    const auto ordinal =
        positional ? Schema::field_at(type, next) : Schema::find_field(type, value.key(), next);
    HITCHLESS_TRY(ordinal);
    if (fields_[first + *ordinal]) return value.key().is_not("each field once");
    fields_[first + *ordinal] = value;
    ++next;
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (fields_[first + i]) continue;
    return object.wrong({"struct ", printable(type.name), " lacks its field \"",
                         key_text(Key(type.fields[i].key), type.fields[i].name), "\""});
  }
  return {};
}

void SectionPacker::put_record(const Type& type, const Node& object) {
  const std::size_t first = fields_.size();
  if (!check(order_fields(type, object))) return;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const Node value = *fields_[first + i];
    put(*type.fields[i].type, value);
  }
  fields_.resize(first);
}

}  // namespace hitchless::json
