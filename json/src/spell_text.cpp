#include "spelling.hpp"

namespace hitchless::json {
namespace {

using detail::append_hex_digits;
using detail::take_character;
using detail::TakenCharacter;

void append_printable(std::string& out, const TakenCharacter& character) {
  if (!character.code) {
    append_hex(out += "\\x", character.bytes);
  } else if (character.bytes == "\n") {
    out += "\\n";
  } else if (character.bytes == "\t") {
    out += "\\t";
  } else if (character.is_control()) {
    append_hex_digits(out += "\\u", *character.code, 4);
  } else {
    out += character.bytes;
  }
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
  for (const char byte : bytes) append_hex_digits(out, static_cast<unsigned char>(byte), 2);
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
  return name.empty() && key == Key::from({}) ? std::string() : key_step(key, name);
}

std::string name_in(std::string_view key) {
  const Key named = *parse_key(key.substr(0, key.find_first_of("#@")));
  return std::string(named.name());
}

}  // namespace hitchless::json
