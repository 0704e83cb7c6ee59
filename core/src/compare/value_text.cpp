#include "compare/value_text.hpp"

#include <hitchless/core/detail/base/characters.hpp>
#include <hitchless/core/path.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "compare/digest.hpp"
#include "read/numbers.hpp"

namespace hitchless::detail::comparing {
namespace {

/// No member or element starts past this.
constexpr std::size_t line_size = 60;
constexpr std::size_t shown_text_size = 48;
constexpr std::size_t shown_blob_size = 16;

/// With as few digits as tell it from every other. Not every target has `to_chars` for floats.
std::string real_text(Kind kind, std::uint64_t bits) {
  const double real = real_of(kind, bits);
  if (std::isnan(real)) return "nan";
  if (std::isinf(real)) return real < 0 ? "-inf" : "inf";
  std::array<char, 40> digits{};
  for (int precision = kind == Kind::f32 ? 6 : 15; precision <= 17; ++precision) {
    std::snprintf(digits.data(), digits.size(), "%.*g", precision, real);
    if (real_as(kind, std::strtod(digits.data(), nullptr)) == bits) break;
  }
  std::string text(digits.data());
  std::replace(text.begin(), text.end(), ',', '.');  // The locale's point.
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string number_text(const Type& type, std::uint64_t bits) {
  if (type.kind == Kind::boolean) return bits != 0 ? "true" : "false";
  if (is_real(type.kind)) return real_text(type.kind, bits);
  const Whole whole = *whole_of(type.id == char_id ? Kind::u8 : type.kind, bits);
  return (whole.negative ? "-" : "") + std::to_string(whole.magnitude);
}

std::string unit_text(const Type& duration) {
  std::uint64_t per_second = 1;
  for (const char* unit : {" s", " ms", " us", " ns"}) {
    if (duration.numerator == 1 && duration.denominator == per_second) return unit;
    per_second *= 1000;
  }
  return " x " + std::to_string(duration.numerator) +
         (duration.denominator != 1 ? '/' + std::to_string(duration.denominator) : "") + " s";
}

void append_string(std::string& line, const Place& value, std::size_t from) {
  const std::string_view text = ByteView(value.counted_bytes()).text();
  // No cut goes through a character of UTF-8.
  const auto start_of_character = [&](std::size_t at) {
    for (int i = 0; i < 3 && at != 0 && at < text.size() && (text[at] & 0xC0) == 0x80; ++i) --at;
    return at;
  };
  from = start_of_character(from);
  const std::size_t end = start_of_character(std::min(text.size(), from + shown_text_size));
  line += from != 0 ? "...\"" : "\"";
  for (std::string_view shown = text.substr(from, end - from); !shown.empty();) {
    const auto character = take_character(shown);
    if (!character.code) {
      append_hex_digits(line += "\\x", static_cast<std::uint8_t>(character.bytes[0]), 2);
    } else if (character.is_control()) {
      append_hex_digits(line += "\\u", *character.code, 4);
    } else {
      line.append(character.bytes == "\"" || character.bytes == "\\" ? "\\" : "") +=
          character.bytes;
    }
  }
  line += end != text.size() ? "\"..." : "\"";
}

void append_blob(std::string& line, const Place& value, std::size_t from) {
  const auto bytes = value.counted_bytes();
  line += '(' + std::to_string(bytes.size()) + (bytes.size() == 1 ? " byte" : " bytes");
  const auto shown = bytes.subspan(from, std::min(bytes.size() - from, shown_blob_size));
  if (!shown.empty()) line += from != 0 ? ", from " + std::to_string(from) + ": " : ": ";
  for (const std::byte byte : shown) append_hex_digits(line, static_cast<std::uint8_t>(byte), 2);
  line += from + shown.size() != bytes.size() ? "...)" : ")";
}

void append_value(std::string& line, const Place& value, const CompareOptions& options);

template <class Walk>
void append_parts(std::string& line, Walk walk, const CompareOptions& options) {
  for (bool is_first = true; walk.next(); is_first = false) {
    if (!is_first) line += ", ";
    if (line.size() >= line_size) {
      line += "...";
      return;
    }
    std::string prefab;
    if constexpr (std::same_as<Walk, MemberWalk>) {
      line.append(step_text({walk.key(), walk.name()}, options)).append(": ");
      // A scene's object has the key of its prefab as a number.
      if (walk.key() == id_of(Key("prefab")) && walk.place().kind() == Kind::u64)
        prefab = step_text({{stored_bits(walk.place()), false}, {}}, options);
    }
    if (prefab.empty() || prefab.starts_with('@')) {
      append_value(line, walk.place(), options);
    } else {
      line += prefab;
    }
  }
}

// Each reference adds to the line, which ends the recursion even in a cycle.
void append_value(std::string& line, const Place& value, const CompareOptions& options) {
  if (is_number(value.kind())) {
    line += number_text(*value.type, stored_bits(value));
  } else if (value.kind() == Kind::duration) {
    line += number_text(*value.type->element, stored_bits(value)) + unit_text(*value.type);
  } else if (value.kind() == Kind::string) {
    append_string(line, value, 0);
  } else if (value.kind() == Kind::blob) {
    append_blob(line, value, 0);
  } else if (const Place owner = owner_in(value); owner.type != nullptr) {
    append_value(line, target_of(owner), options);
  } else if (value.has_members()) {
    append_parts(line += '{', MemberWalk(value), options);
    line += '}';
  } else if (value.has_elements()) {
    append_parts(line += '[', ElementWalk(value), options);
    line += ']';
  } else if (sort_of(*value.type) == Sort::optional && content_of(value).type != nullptr) {
    const Place held = unwrapped(value);
    if (held.type != nullptr) {
      append_value(line, held, options);
      return;
    }
    line += "[null]";
  } else if (value.kind() == Kind::reference && identity_of(value) != 0) {
    line += line.size() < line_size ? "&" : "&...";
    if (line.back() == '&') append_value(line, target_of(value), options);
  } else {
    line += "null";
  }
}

}  // namespace

std::string step_text(KeyView key, const CompareOptions& options) {
  const Key plain(key.id);
  if (key.name.empty() && !key.id.is_number && options.name_of) key.name = options.name_of(plain);
  return key_step(plain, key.name);
}

std::string value_text(const Place& value, const CompareOptions& options) {
  std::string line;
  append_value(line, value, options);
  return line;
}

std::string value_text(const Place& value, const Place& other, const CompareOptions& options) {
  const bool is_string = value.kind() == Kind::string;
  if (value.kind() != other.kind() || (!is_string && value.kind() != Kind::blob))
    return value_text(value, options);
  const auto own = value.counted_bytes();
  const auto others = other.counted_bytes();
  const auto alike = static_cast<std::size_t>(
      std::mismatch(own.begin(), own.end(), others.begin(), others.end()).first - own.begin());
  std::string line;
  if (is_string) {
    append_string(line, value, alike > shown_text_size * 3 / 4 ? alike - (shown_text_size / 4) : 0);
  } else {
    append_blob(line, value, alike >= shown_blob_size ? alike : 0);
  }
  return line;
}

std::string_view type_word(const Type& type) noexcept {
  if (type.collection != Collection::list)
    return type.collection == Collection::map ? "map" : "set";
  if (is_owner(type)) return to_string(Kind::optional);
  return type.kind == Kind::array ? "list" : to_string(type.kind);
}

}  // namespace hitchless::detail::comparing
