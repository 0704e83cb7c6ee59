#include <hitchless/core/detail/base/characters.hpp>

#include <array>
#include <bit>

namespace hitchless::detail {
namespace {

/// Of a lead byte and what it announces to follow. Nothing unless that is the shortest spelling of
/// a Unicode scalar value.
std::optional<std::uint32_t> code_of_sequence(std::string_view bytes) {
  std::uint32_t code = static_cast<std::uint8_t>(bytes.front()) & (0x7FU >> bytes.size());
  for (const char next : bytes.substr(1)) {
    if ((next & 0xC0) != 0x80) return std::nullopt;
    code = (code << 6) | (static_cast<std::uint8_t>(next) & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 3> least{0x80, 0x800, 0x10000};
  if (code < least[bytes.size() - 2] || code > 0x10FFFF || code >> 11 == 0xD800 >> 11)
    return std::nullopt;
  return code;
}

}  // namespace

TakenCharacter take_character(std::string_view& text) noexcept {
  const auto lead = static_cast<std::uint8_t>(text.front());
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  TakenCharacter character{text.substr(0, 1), std::nullopt};
  if (size == 0) {
    character.code = lead;
  } else if (size >= 2 && size <= 4 && size <= text.size()) {
    character.code = code_of_sequence(text.substr(0, size));
    if (character.code) character.bytes = text.substr(0, size);
  }
  text.remove_prefix(character.bytes.size());
  return character;
}

void append_hex_digits(std::string& out, std::uint64_t number, int count) {
  constexpr std::string_view digits = "0123456789abcdef";
  while (count-- != 0) out += digits[static_cast<std::size_t>((number >> (4 * count)) & 15)];
}

}  // namespace hitchless::detail
