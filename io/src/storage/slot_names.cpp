#include "storage/slot_names.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace hitchless::detail {
namespace {

constexpr std::size_t max_stem_size = 200;
constexpr std::string_view escape_digits = "0123456789ABCDEF";

struct CodePoint {
  std::uint32_t code = 0;
  std::size_t size = 0;  ///< 0 if the bytes are not UTF-8.
};

CodePoint first_character(std::string_view text) {
  const std::uint32_t lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  std::size_t size = 2;
  if (lead >= 0xE0) size = lead >= 0xF0 ? 4 : 3;
  if (lead < 0xC0 || lead > 0xF4 || text.size() < size) return {};
  std::uint32_t code = lead & (0x7FU >> size);
  for (const char next : text.substr(1, size - 1)) {
    const std::uint32_t byte = static_cast<unsigned char>(next);
    if ((byte & 0xC0U) != 0x80) return {};
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 3> smallest = {0x80, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < smallest[size - 2] || code > 0x10FFFF || is_surrogate) return {};
  return {code, size};
}

bool is_forbidden_anywhere(std::uint32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  // APFS refuses Unicode's noncharacters.
  const bool is_noncharacter = (code >= 0xFDD0 && code <= 0xFDEF) || (code & 0xFFFEU) == 0xFFFE;
  constexpr std::string_view reserved = "/\\<>:\"|?*%";
  return is_control || is_noncharacter ||
         (code < 0x80 && reserved.find(static_cast<char>(code)) != std::string_view::npos);
}

/// Windows takes these for devices in any case, whatever extension follows.
bool is_device_name(std::string_view slot) {
  std::string base(slot.substr(0, slot.find('.')));
  base.erase(base.find_last_not_of(' ') + 1);
  for (char& letter : base) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  if (base.starts_with("COM") || base.starts_with("LPT")) {
    const std::string_view port = std::string_view(base).substr(3);
    const bool is_superscript = port == "\xC2\xB9" || port == "\xC2\xB2" || port == "\xC2\xB3";
    return is_superscript || (port.size() == 1 && port[0] >= '0' && port[0] <= '9');
  }
  constexpr std::array<std::string_view, 6> devices = {"CON", "PRN",    "AUX",
                                                       "NUL", "CONIN$", "CONOUT$"};
  return std::find(devices.begin(), devices.end(), base) != devices.end();
}

void append_escaped(std::string& stem, std::string_view bytes) {
  for (const char each : bytes) {
    const unsigned byte = static_cast<unsigned char>(each);
    stem += {'%', escape_digits[byte >> 4U], escape_digits[byte & 0xFU]};
  }
}

}  // namespace

Result<std::string> file_stem_of(std::string_view slot) {
  if (slot.empty()) return Error(ErrorCode::invalid_argument, "the name is empty");
  std::string stem;
  for (std::size_t at = 0; at < slot.size();) {
    const CodePoint character = first_character(slot.substr(at));
    if (character.size == 0) {
      return Error(ErrorCode::invalid_argument, {"the name is not valid UTF-8 at byte ", at});
    }
    const std::string_view bytes = slot.substr(at, character.size);
    const bool bad_start = at == 0 && (bytes == "." || is_device_name(slot));
    at += character.size;
    const bool bad_end = at == slot.size() && (bytes == "." || bytes == " ");
    if (bad_start || bad_end || is_forbidden_anywhere(character.code)) {
      append_escaped(stem, bytes);
    } else {
      stem += bytes;
    }
    if (stem.size() > max_stem_size) {
      return Error(
          ErrorCode::invalid_argument,
          {"the name is too long: as a file name it takes over ", max_stem_size, " bytes"});
    }
  }
  return stem;
}

std::optional<std::string> slot_of(std::string_view stem) {
  std::string slot;
  for (std::size_t at = 0; at < stem.size(); ++at) {
    if (stem[at] != '%') {
      slot += stem[at];
      continue;
    }
    if (stem.size() - at < 3) return std::nullopt;
    const std::size_t high = escape_digits.find(stem[++at]);
    const std::size_t low = escape_digits.find(stem[++at]);
    if (high == std::string_view::npos || low == std::string_view::npos) return std::nullopt;
    slot += static_cast<char>(high * 16 + low);
  }
  const Result<std::string> canonical = file_stem_of(slot);
  if (!canonical || *canonical != stem) return std::nullopt;
  return slot;
}

}  // namespace hitchless::detail
