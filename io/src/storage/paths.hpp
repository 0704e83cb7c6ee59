// Paths as text, and the names that file storage keeps for itself.
#pragma once

#include <string>
#include <string_view>

namespace hitchless::detail {

#ifdef _WIN32
inline constexpr std::string_view path_separators = "/\\";
#else
inline constexpr std::string_view path_separators = "/";
#endif

/// The file that stands for `FileSystem::lock_entries` on POSIX, while the lock is held.
inline constexpr std::string_view entries_lock_name = ".hitchless-lock";

/// `folder` is not empty.
inline std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (path_separators.find(path.back()) == std::string_view::npos) path += '/';
  return path.append(name);
}

/// What follows the last separator.
inline std::string_view last_name(std::string_view path) {
  return path.substr(path.find_last_of(path_separators) + 1);
}

/// A root is its own parent.
inline std::string parent_folder(std::string_view path) {
  const std::size_t last = path.find_last_not_of(path_separators);
  if (last == std::string_view::npos) return std::string(path);
  const std::size_t separator = path.find_last_of(path_separators, last);
  if (separator == std::string_view::npos) return ".";
  const bool is_root = separator == 0 || path[separator - 1] == ':';
  return std::string(path.substr(0, is_root ? separator + 1 : separator));
}

/// A root keeps its separator.
inline std::string without_final_separators(std::string_view path) {
  const std::size_t last = path.find_last_not_of(path_separators);
  const bool is_root = last == std::string_view::npos || path[last] == ':';
  return std::string(is_root ? path : path.substr(0, last + 1));
}

}  // namespace hitchless::detail
