// Recursion here is into records and fixed arrays, whose nesting is bounded.
// NOLINTBEGIN(misc-no-recursion)
#include "explore/steps.hpp"

#include <hitchless/core/detail/base/characters.hpp>
#include <hitchless/core/path.hpp>

#include "explore/own_keys.hpp"
#include "read/numbers.hpp"
#include "read/stored_types.hpp"

namespace hitchless {
namespace detail {
namespace {

/// The step for empty text, since a shell would drop a pair of quotes.
constexpr std::string_view empty_step = "%";
constexpr std::string_view marks_of_keys = "%:#@/";
constexpr std::string_view marks_of_map_keys = "%:#@/,[";

void append_escaped(std::string& out, std::string_view text, std::string_view marks) {
  while (!text.empty()) {
    const TakenCharacter character = take_character(text);
    if (!character.is_control() && character.bytes.find_first_of(marks) != 0) {
      out += character.bytes;
      continue;
    }
    for (const char byte : character.bytes)
      append_hex_digits(out += '%', static_cast<std::uint8_t>(byte), 2);
  }
}

std::optional<std::string> unescaped(std::string_view step) {
  std::string text;
  if (step == empty_step) return text;
  for (; !step.empty(); step.remove_prefix(step.front() == '%' ? 3 : 1)) {
    auto byte = std::optional(static_cast<std::uint8_t>(step.front()));
    if (step.front() == '%') {
      byte = step.size() >= 3 ? parse_whole<std::uint8_t>(step.substr(1, 2), 16) : std::nullopt;
    }
    if (!byte) return std::nullopt;
    text += static_cast<char>(*byte);
  }
  return text;
}

bool counts_whole(const Type& type) {
  const Kind kind = type.kind == Kind::duration ? type.element->kind : type.kind;
  return is_number(kind) && !is_real(kind);
}

bool has_parts(const Type& type) {
  return type.kind == Kind::record || type.kind == Kind::fixed_array;
}

void append_guid(std::string& out, std::uint64_t high, std::uint64_t low) {
  append_hex_digits(out, high >> 32, 8);
  append_hex_digits(out += '-', high >> 16, 4);
  append_hex_digits(out += '-', high, 4);
  append_hex_digits(out += '-', low >> 48, 4);
  append_hex_digits(out += '-', low, 12);
}

/// Appends each number and text in the key, and a comma after each.
bool append_key(std::string& out, const Place& key) {
  const Type& type = *key.type;
  const auto append_all = [&](auto walk) {
    while (walk.next()) {
      if (!append_key(out, walk.place())) return false;
    }
    return true;
  };
  if (is_guid(type)) {
    const ByteView& bytes = key.index->bytes;
    append_guid(out, bytes.little<std::uint64_t>(key.at.offset),
                bytes.little<std::uint64_t>(key.at.offset + 8));
  } else if (has_parts(type)) {
    return type.kind == Kind::record ? append_all(MemberWalk(key)) : append_all(ElementWalk(key));
  } else if (type.kind == Kind::string) {
    const std::string_view text = ByteView(key.counted_bytes()).text();
    if (text.empty()) out += empty_step;
    append_escaped(out, text, marks_of_map_keys);
  } else if (counts_whole(type)) {
    const Kind kind = type.kind == Kind::duration ? type.element->kind : type.kind;
    const Whole whole = *whole_of(kind, stored_bits(key));
    out += (whole.negative ? "-" : "") + std::to_string(whole.magnitude);
  } else {
    return false;
  }
  out += ',';
  return true;
}

void append_little(std::string& bytes, std::uint64_t bits, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(bits >> (8 * i));
}

bool store_leaf(std::string& bytes, const Type& type, std::string_view spelling) {
  if (is_guid(type)) {
    const auto halves = guid_in(spelling);
    for (std::size_t i = 0; halves && i < 2; ++i) append_little(bytes, (*halves)[i], 8);
    return halves.has_value();
  }
  if (type.kind == Kind::string) {
    // A # starts a number: in text it is escaped.
    const auto text = spelling.starts_with('#') ? std::nullopt : unescaped(spelling);
    if (!text) return false;
    append_little(bytes, text->size(), 4);
    bytes += *text;
    return true;
  }
  const auto whole = whole_in(spelling.substr(spelling.starts_with('#') ? 1 : 0));
  if (!whole || !counts_whole(type)) return false;
  const auto bits = whole_as(type.kind == Kind::duration ? type.element->kind : type.kind, *whole);
  if (bits) append_little(bytes, *bits, type.fixed_size);
  return bits.has_value();
}

/// Takes from `rest` what `append_key` would have appended.
bool store_parts(std::string& bytes, const Type& type, std::string_view& rest) {
  if (has_parts(type) && !is_guid(type)) {
    for (std::uint32_t i = 0; i < member_count(type); ++i) {
      if (!store_parts(bytes, member_type(type, i), rest)) return false;
    }
    return true;
  }
  const std::size_t comma = rest.find(',');
  if (comma == std::string_view::npos) return false;
  const std::string_view spelling = rest.substr(0, comma);
  rest.remove_prefix(comma + 1);
  return store_leaf(bytes, type, spelling);
}

}  // namespace

const Type* key_type_of(const Type& list) noexcept {
  if (list.kind != Kind::array) return nullptr;
  const Type& element = *list.element;
  if (list.collection == Collection::set) return &element;
  const bool is_pair = element.role == Role::tuple && element.fields.size() == 2 &&
                       element.fields[0].key == KeyId{0, true};
  return list.collection == Collection::map || is_pair ? element.fields[0].type : nullptr;
}

Place key_of_element(const Type& list, const Place& element) noexcept {
  return element.inner(key_type_of(list), element.at);
}

bool digits_are_keys(const Type& list) noexcept {
  const Type* key = key_type_of(list);
  // Format 1 does not tell a map from a list of pairs.
  return key != nullptr &&
         (key->kind == Kind::string || (list.collection != Collection::list && counts_whole(*key)));
}

std::optional<std::string> stored_key(const Type& type, std::string_view step) {
  std::string bytes;
  if (!has_parts(type)) return store_leaf(bytes, type, step) ? std::optional(bytes) : std::nullopt;
  const std::string parts = std::string(step) + ',';
  std::string_view rest = parts;
  return store_parts(bytes, type, rest) && rest.empty() ? std::optional(bytes) : std::nullopt;
}

}  // namespace detail

std::string key_step(const Key& key, std::string_view name) {
  if (name.empty()) name = key.name();
  if (name.empty() && !key.is_number()) name = detail::name_of_own_key(key.value());
  std::string step;
  detail::append_escaped(step, name, detail::marks_of_keys);
  if (key.is_number()) {
    step += '#' + std::to_string(key.value());
  } else if (Key::from(name) != key) {
    detail::append_hex_digits(step += '@', key.value(), 16);
  }
  return step.empty() ? std::string(detail::empty_step) : step;
}

Result<Key> parse_key(std::string_view step) {
  const auto wrong = [&](std::string_view problem) {
    std::string shown;
    detail::append_escaped(shown, step, {});
    return Error(ErrorCode::invalid_argument, {"key \"", shown, "\": ", problem});
  };
  const std::size_t mark = step.find_first_of("#@");
  const auto name = detail::unescaped(step.substr(0, mark));
  if (!name) return wrong("% needs two hex digits; write % itself as %25");
  Key named = Key::from(*name);
  if (mark == std::string_view::npos) return named;
  const std::string_view digits = step.substr(mark + 1);
  if (step[mark] == '#') {
    if (const auto number = detail::parse_whole<std::uint64_t>(digits)) return Key::number(*number);
    return wrong("# needs a number; write # itself as %23");
  }
  const auto hash = detail::parse_whole<std::uint64_t>(digits, 16);
  if (!hash || digits.size() != 16) return wrong("@ needs 16 hex digits; write @ itself as %40");
  return named.value() == *hash ? named : Key::from_hash(*hash);
}

std::string map_step(const Value& key) {
  const detail::Place& place = place_of(key);
  std::string step;
  if (!key || !detail::append_key(step, place)) return {};
  step.pop_back();
  // A lone number is marked, since in a list of pairs bare digits are an index.
  const bool is_number = place.kind() != Kind::string && detail::whole_in(step);
  return is_number ? '#' + step : step;
}

std::string element_step(const Value& list, std::size_t index) {
  const detail::Type* type = place_of(list).type;
  std::string digits = std::to_string(index);
  if (type == nullptr || index >= list.size()) return digits;
  if (type->collection != Collection::list) {
    std::string step = map_step(Value(detail::key_of_element(*type, place_of(list[index]))));
    if (!step.empty()) return step;
  }
  const bool may_be_key = type->collection != Collection::list || detail::digits_are_keys(*type);
  return may_be_key ? '[' + digits + ']' : digits;
}

}  // namespace hitchless
// NOLINTEND(misc-no-recursion)
