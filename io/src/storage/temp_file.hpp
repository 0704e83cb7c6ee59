// The temporary files from which file storage renames.
#pragma once

#include <hitchless/io/file_system.hpp>

#include <span>
#include <string>
#include <string_view>

namespace hitchless::detail {

/// One that is unlikely to be in use.
[[nodiscard]] std::string new_temp_name();

/// Whether this is a temporary file or a lock, which no listing shows.
[[nodiscard]] bool is_private_name(std::string_view name);

/// Removes those of `names`, a listing of `folder`, that dead writers left behind.
void remove_abandoned_files(FileSystem& files, const std::string& folder,
                            std::span<const std::string> names);

/// A file with a temporary name, which no other store takes for abandoned. Unless it has been
/// moved, it is removed when this goes. Call one of `create`, `link` and `duplicate` first.
class TempFile {
 public:
  TempFile(FileSystem& files, std::string folder);
  ~TempFile();
  TempFile(const TempFile&) = delete;
  TempFile& operator=(const TempFile&) = delete;

  /// Destroy the result before this.
  Result<std::unique_ptr<WritableFile>> create();

  /// Becomes a second name of the file at `existing`, if the file system can do that.
  bool link(const std::string& existing);

  /// Becomes a link to the file at `existing`, or else a durable copy of it.
  Result<void> duplicate(const std::string& existing);

  Result<void> move_to(const std::string& destination);

  [[nodiscard]] const std::string& path() const noexcept { return path_; }

 private:
  /// Takes the folder's lock, and gives a path that is unlikely to be in use.
  std::string prepare();

  FileSystem* files_;
  std::string folder_;
  std::string path_;
  std::unique_ptr<FolderLock> lock_;
};

}  // namespace hitchless::detail
