// <windows.h>, and text conversion at its border. Include it only where _WIN32 is defined.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <string>
#include <string_view>

namespace hitchless::detail {

/// Empty if `utf8` is malformed.
inline std::wstring to_utf16(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  const int size = static_cast<int>(utf8.size());
  wide.resize(static_cast<std::size_t>(
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, utf8.data(), size, wide.data(), size)));
  return wide;
}

/// Empty if `wide` is malformed.
inline std::string to_utf8(std::wstring_view wide) {
  std::string utf8(wide.size() * 3, '\0');
  const int size = static_cast<int>(wide.size());
  utf8.resize(static_cast<std::size_t>(WideCharToMultiByte(
      CP_UTF8, WC_ERR_INVALID_CHARS, wide.data(), size, utf8.data(), size * 3, nullptr, nullptr)));
  return utf8;
}

}  // namespace hitchless::detail
