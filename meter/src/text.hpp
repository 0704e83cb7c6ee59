// What the reports and the trace share.
#pragma once

#include <iomanip>
#include <sstream>
#include <string>
#include <string_view>

namespace hitchless::detail {

/// Writes numbers alike whatever the game's locale.
inline std::ostringstream plain_stream() {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::fixed;
  return out;
}

/// A JSON string. Control characters become spaces.
inline std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return quoted + '"';
}

}  // namespace hitchless::detail
