#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include "spelling.hpp"

namespace hitchless::json {
namespace {

struct Character {
  std::string_view bytes;
  /// Nothing for a byte that is not part of valid UTF-8.
  std::optional<unsigned> code;

  /// Whether a terminal would act on it, or reorder the text around it.
  [[nodiscard]] bool is_control() const {
    const unsigned c = code.value_or(0);
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
  }
};

Character take_character(std::string_view& text) {
  rapidjson::MemoryStream stream(std::to_address(text.begin()), text.size());
  unsigned code = 0;
  const bool valid = rapidjson::UTF8<>::Decode(stream, &code);
  const Character character{text.substr(0, valid ? stream.Tell() : 1),
                            valid ? std::optional(code) : std::nullopt};
  text.remove_prefix(character.bytes.size());
  return character;
}

void append_digits(std::string& out, std::uint64_t number, int digits) {
  while (digits-- != 0) out += "0123456789abcdef"[(number >> (4 * digits)) & 15];
}

void append_printable(std::string& out, const Character& character) {
  if (!character.code) {
    append_hex(out += "\\x", character.bytes);
  } else if (character.bytes == "\n") {
    out += "\\n";
  } else if (character.bytes == "\t") {
    out += "\\t";
  } else if (character.is_control()) {
    append_digits(out += "\\u", *character.code, 4);
  } else {
    out += character.bytes;
  }
}

std::string escaped_name(std::string_view name) {
  std::string out;
  while (!name.empty()) {
    const Character character = take_character(name);
    if (!character.is_control() && character.bytes.find_first_of("%:#@/") != 0) {
      out += character.bytes;
      continue;
    }
    for (const char byte : character.bytes) append_hex(out += '%', {&byte, 1});
  }
  return out;
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_character(text).code) return false;
  }
  return true;
}

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    if (text.front() == '"' || text.front() == '\\') out += '\\';
    append_printable(out, take_character(text));
  }
  out += '"';
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) append_printable(out, take_character(text));
  return out;
}

void append_hex(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) append_digits(out, static_cast<unsigned char>(byte), 2);
}

std::optional<std::string> parse_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    const auto byte = parse_whole<std::uint8_t>(digits.substr(0, 2), 16);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

std::string key_text(const Key& key, std::string_view name, const KeyNames* names) {
  if (name.empty() && names != nullptr && !key.is_number()) name = names->find(key.value());
  std::string text = escaped_name(name);
  if (key.is_number()) {
    text += '#' + std::to_string(key.value());
  } else if (Key::from(name) != key) {
    append_digits(text += '@', key.value(), 16);
  }
  return text;
}

Result<NamedKey> parse_named_key(std::string_view text) {
  const auto wrong = [&](std::string_view problem) {
    return Error(ErrorCode::damaged, {"key \"", printable(text), "\": ", problem});
  };
  const std::size_t mark = text.find_first_of("#@");
  NamedKey key;
  for (std::string_view name = text.substr(0, mark); !name.empty();) {
    const bool escape = name.front() == '%';
    const auto byte = escape ? parse_hex(name.substr(1, 2)) : std::string(1, name.front());
    if (!byte || byte->empty()) return wrong("% needs two hex digits; write % itself as %25");
    key.name += *byte;
    name.remove_prefix(escape ? 3 : 1);
  }
  if (mark == std::string_view::npos) {
    key.id = detail::id_of(Key::from(key.name));
    return key;
  }
  const bool is_number = text[mark] == '#';
  const std::string_view digits = text.substr(mark + 1);
  const auto value = parse_whole<std::uint64_t>(digits, is_number ? 10 : 16);
  if (!value || (!is_number && digits.size() != 16)) {
    return wrong(is_number ? "# needs a number; write # itself as %23"
                           : "@ needs 16 hex digits; write @ itself as %40");
  }
  key.id = {*value, is_number};
  return key;
}

Result<Key> parse_key(std::string_view text) {
  const auto key = parse_named_key(text);
  if (!key) return Error(ErrorCode::invalid_argument, key.error().message());
  const Key named = Key::from(key->name);
  return named == Key(key->id) ? named : Key(key->id);
}

}  // namespace hitchless::json
