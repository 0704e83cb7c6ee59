// Following links, creating folders, and taking turns in them.
#pragma once

#include <hitchless/io/file_system.hpp>

#include <string>
#include <string_view>

namespace hitchless::detail {

/// Where a chain of symbolic links ends, whether or not anything is there.
struct LinkEnd {
  std::string path;
  /// Whether some link on the way points to a file of the name that was watched for.
  bool passes_name = false;
};

Result<LinkEnd> follow_links(FileSystem& files, std::string path,
                             std::string_view watched_name = {});

/// Durably creates the folder and its parents. For a dangling link, creates what it points to.
Result<void> create_folders(FileSystem& files, const std::string& folder);

/// Waits for `FileSystem::lock_entries`, but not for ever: its holder may be a stopped process.
Result<std::unique_ptr<FolderLock>> wait_for_turn(FileSystem& files, const std::string& folder);

}  // namespace hitchless::detail
