#include "storage/folders.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <chrono>
#include <utility>
#include <vector>

#include "storage/file_errors.hpp"
#include "storage/paths.hpp"

namespace hitchless::detail {

Result<LinkEnd> follow_links(FileSystem& files, std::string path, std::string_view watched_name) {
  constexpr int most_links = 40;
  LinkEnd end{std::move(path)};
  for (int followed = 0; followed <= most_links; ++followed) {
    const Result<std::string> target = files.link_target(end.path);
    HITCHLESS_TRY(target);
    if (target->empty()) return end;
    end.path = without_final_separators(*target);
    end.passes_name = end.passes_name || last_name(end.path) == watched_name;
  }
  return file_error(ErrorCode::io, "follow", end.path, {}, "its links form a loop");
}

Result<void> create_folders(FileSystem& files, const std::string& folder) {
  std::vector<std::string> missing;
  for (std::string path = folder;;) {
    const Result<LinkEnd> end = follow_links(files, without_final_separators(path));
    HITCHLESS_TRY(end);
    const Result<bool> there = files.exists(end->path);
    HITCHLESS_TRY(there);
    if (*there) break;
    missing.push_back(end->path);
    path = parent_folder(end->path);
    if (path == missing.back()) break;
  }
  for (; !missing.empty(); missing.pop_back()) {
    Result<void> created = files.create_folder(missing.back());
    if (!created && !failed_with(created, ErrorCode::already_exists)) return created;
    HITCHLESS_TRY(files.sync_folder(parent_folder(missing.back())));
  }
  return {};
}

Result<std::unique_ptr<FolderLock>> wait_for_turn(FileSystem& files, const std::string& folder) {
  constexpr std::chrono::milliseconds pause{2};
  constexpr std::chrono::seconds patience{30};
  for (std::chrono::milliseconds waited{0}; waited < patience; waited += pause) {
    auto turn = files.lock_entries(folder);
    if (!failed_with(turn, ErrorCode::already_exists)) return turn;
    files.pause(pause);
  }
  return file_error(ErrorCode::io, "change", folder, {},
                    "another store has kept it locked for 30 seconds");
}

}  // namespace hitchless::detail
