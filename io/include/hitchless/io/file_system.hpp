// The file operations that `file_storage` needs of a platform.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/result.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace hitchless {

/// A file being written. Destroying it closes it, if `close` has not.
class WritableFile : public Sink {
 public:
  /// Makes the appended bytes durable. It is not called again after a failure.
  virtual Result<void> sync() = 0;

  virtual Result<void> close() = 0;
};

/// Held until it is destroyed or its process ends.
class FolderLock {
 public:
  virtual ~FolderLock() = default;
};

/// Paths are UTF-8, joined with '/'. Errors name the path and the cause, with the codes
/// `not_found`, `already_exists` and `storage_full` where they apply and `io` otherwise.
/// A change to a folder's entries need not be durable before `sync_folder`.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// One level only: `not_found` if the parent is missing, `already_exists` if the path is taken.
  virtual Result<void> create_folder(const std::string& path) = 0;

  virtual Result<void> sync_folder(const std::string& path) = 0;

  /// The names of the regular files in `folder`, spelled as they are stored.
  virtual Result<std::vector<std::string>> list(const std::string& folder) = 0;

  /// Whether `path` names anything, by the file system's own rules for comparing names.
  virtual Result<bool> exists(const std::string& path) = 0;

  /// Refuses anything but a regular file, without waiting.
  virtual Result<std::unique_ptr<Source>> open(const std::string& path) = 0;

  /// Makes a new, empty file: `already_exists` if the path is taken.
  virtual Result<std::unique_ptr<WritableFile>> create(const std::string& path) = 0;

  /// Atomic. Replaces `to` if it exists. `from` goes even if both are links to one file.
  virtual Result<void> rename(const std::string& from, const std::string& to) = 0;

  /// Gives a file a second name. It may always fail: the file is then copied.
  virtual Result<void> link(const std::string& existing, const std::string& path) = 0;

  virtual Result<void> remove(const std::string& path) = 0;

  /// Announces that temporary files in `folder` are in use. Any number of locks may be held at
  /// once. Null where the folder cannot be locked.
  [[nodiscard]] virtual std::unique_ptr<FolderLock> lock(const std::string& folder) = 0;

  /// False only if it is certain that no process, this one included, holds a lock on `folder`.
  [[nodiscard]] virtual bool is_locked(const std::string& folder) = 0;

  /// Waits before a failed `open`, `rename`, `remove` or `lock_entries` is tried again.
  virtual void pause(std::chrono::milliseconds time) = 0;

  // The rest have defaults, which suit a platform with one process, no working directory, no
  // symbolic links and no permissions.

  /// A path to the same place that does not depend on the working directory.
  [[nodiscard]] virtual std::string absolute(const std::string& path) { return path; }

  /// The path that a symbolic link points to, which need not exist. Empty if `path` is no link.
  virtual Result<std::string> link_target(const std::string& /*path*/) { return std::string(); }

  enum class Entry : std::uint8_t {
    missing,         ///< Nothing, or a dangling link.
    file,            ///< A regular file or a link to one, with its name spelled as in the path.
    read_only_file,  ///< The same, but the platform will not replace or remove it.
    other,           ///< Another spelling of the name, or not a regular file.
  };

  /// What `path` names. Where case is ignored, the default has to list the folder.
  virtual Result<Entry> look_up(const std::string& path);

  /// Gives `to` the owner and permissions of `from`, as far as it can.
  virtual void copy_permissions(const std::string& /*from*/, const std::string& /*to*/) {}

  /// The sole right to change the entries of `folder`, apart from `lock`. Never waits:
  /// `already_exists` while it is held elsewhere. Null where the folder cannot be locked.
  /// The default excludes the other stores of this process.
  virtual Result<std::unique_ptr<FolderLock>> lock_entries(const std::string& folder);

  /// As `Storage::suits_any_thread`.
  [[nodiscard]] virtual bool suits_any_thread() const { return false; }
};

/// This platform's files: POSIX or Windows. Any threads may call it at the same time. Null on a
/// platform that has neither.
[[nodiscard]] std::shared_ptr<FileSystem> native_file_system();

}  // namespace hitchless
