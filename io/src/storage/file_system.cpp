// What a `FileSystem` does where it has nothing better.
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/file_system.hpp>

#include <algorithm>
#include <atomic>

#include "storage/paths.hpp"

namespace hitchless {
namespace {

/// The path with the case of each ASCII letter in its last name turned over.
std::string in_other_case(std::string path) {
  for (std::size_t at = path.size() - detail::last_name(path).size(); at < path.size(); ++at) {
    const char lower = static_cast<char>(path[at] | 0x20);
    if (lower >= 'a' && lower <= 'z') path[at] = static_cast<char>(path[at] ^ 0x20);
  }
  return path;
}

/// One lock for all the folders of this process.
class ProcessLock final : public FolderLock {
 public:
  ProcessLock() : is_held_(!taken().exchange(true)) {}
  ~ProcessLock() override {
    if (is_held_) taken() = false;
  }

  [[nodiscard]] bool is_held() const { return is_held_; }

 private:
  static std::atomic<bool>& taken() {
    static std::atomic<bool> flag{false};
    return flag;
  }

  bool is_held_;
};

}  // namespace

Result<FileSystem::Entry> FileSystem::look_up(const std::string& path) {
  // A listing can miss a file that another process is replacing, so one miss proves nothing.
  for (int look = 0; look < 3; ++look) {
    const Result<bool> taken = exists(path);
    HITCHLESS_TRY(taken);
    if (!*taken) return Entry::missing;
    // If the name in the other case finds nothing, this folder tells cases apart.
    const Result<bool> ambiguous = exists(in_other_case(path));
    if (ambiguous && !*ambiguous && open(path)) return Entry::file;
    const auto names = list(detail::parent_folder(path));
    HITCHLESS_TRY(names);
    if (std::find(names->begin(), names->end(), detail::last_name(path)) != names->end()) {
      return Entry::file;
    }
  }
  return Entry::other;
}

Result<std::unique_ptr<FolderLock>> FileSystem::lock_entries(const std::string& folder) {
  auto held = std::make_unique<ProcessLock>();
  if (!held->is_held()) return Error(ErrorCode::already_exists, folder);
  return held;
}

#if !defined(_WIN32) && !__has_include(<unistd.h>)
std::shared_ptr<FileSystem> native_file_system() { return nullptr; }
#endif

}  // namespace hitchless
