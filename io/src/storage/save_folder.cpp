#include <hitchless/io/save_folder.hpp>

#include <cstdlib>
#include <memory>

#include "storage/slot_names.hpp"

#ifdef _WIN32
#include "storage/windows.hpp"
// These need <windows.h> first.
#include <objbase.h>
#include <shlobj.h>
#endif

namespace hitchless {
namespace {

#if defined(_WIN32)

Result<std::string> folder_for_games() {
  wchar_t* path = nullptr;
  const HRESULT found =
      SHGetKnownFolderPath(FOLDERID_SavedGames, KF_FLAG_DONT_VERIFY, nullptr, &path);
  const auto release = [](wchar_t* text) { CoTaskMemFree(text); };
  const std::unique_ptr<wchar_t, decltype(release)> owner(path, release);
  const std::string utf8 = SUCCEEDED(found) ? detail::to_utf8(path) : std::string();
  if (utf8.empty()) return Error(ErrorCode::not_found, "this user has no Saved Games folder");
  return utf8 + '\\';
}

#elif defined(__EMSCRIPTEN__)

Result<std::string> folder_for_games() { return std::string(); }

#else

/// Empty unless the variable holds an absolute path, as the XDG specification demands.
std::string folder_in_environment(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): it only reads
  std::string path = value != nullptr ? value : "";
  if (!path.starts_with('/')) return {};
  return path.ends_with('/') ? path : path + '/';
}

Result<std::string> folder_for_games() {
#ifdef __APPLE__
  const char* below_home = "Library/Application Support/";
#else
  const char* below_home = ".local/share/";
  if (std::string data = folder_in_environment("XDG_DATA_HOME"); !data.empty()) return data;
#endif
  const std::string home = folder_in_environment("HOME");
  if (home.empty()) {
    return Error(ErrorCode::not_found,
                 "there is no folder for saves: HOME is not an absolute path");
  }
  return home + below_home;
}

#endif

}  // namespace

Result<std::string> user_save_folder(std::string_view game_name) {
  const Result<std::string> name = detail::file_stem_of(game_name);
  if (!name) return name.error().within({"game name"});
  Result<std::string> folder = folder_for_games();
  if (folder) *folder += *name;
  return folder;
}

}  // namespace hitchless
