#if !defined(_WIN32) && __has_include(<unistd.h>)

#include <hitchless/io/file_system.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/attr.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <concepts>
#include <cstdio>
#include <ctime>
#include <system_error>
#include <utility>

#include "storage/file_errors.hpp"
#include "storage/paths.hpp"

namespace hitchless {
namespace {

static_assert(sizeof(off_t) >= 8,
              "build with _FILE_OFFSET_BITS=64: saves may be larger than 2 GiB");

/// macOS refuses a read or write of 2 GiB or more.
constexpr std::size_t largest_transfer = std::size_t{1} << 30U;

/// Describes `errno`. `other_path` is the destination of a rename.
Error last_error(std::string_view action, std::string_view path, std::string_view other_path = {}) {
  const int number = errno;
  ErrorCode code = ErrorCode::io;
  if (number == ENOENT) code = ErrorCode::not_found;
  if (number == EEXIST) code = ErrorCode::already_exists;
  if (number == ENOSPC || number == EDQUOT) code = ErrorCode::storage_full;
  if (number == ENOMEM) code = ErrorCode::out_of_memory;
  return detail::file_error(code, action, path, other_path,
                            std::generic_category().message(number));
}

template <std::invocable Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  bool open(const std::string& path, int flags) {
    number_ = uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, 0666); });
    return number_ >= 0;
  }

  bool open_folder(const std::string& path) { return open(path, O_RDONLY | O_DIRECTORY); }

  /// Never retried: the descriptor is gone even after EINTR.
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0 || errno == EINTR; }

  /// A failed sync is never repeated: the kernel may have dropped the data, and would then report
  /// success.
  [[nodiscard]] bool sync() const {
#ifdef F_FULLFSYNC
    // On macOS only this empties the drive's cache, but some file systems lack it.
    if (uninterrupted([&] { return ::fcntl(number_, F_FULLFSYNC); }) == 0) return true;
    if (errno != ENOTSUP && errno != ENOTTY && errno != EINVAL) return false;
#endif
    return uninterrupted([&] { return ::fsync(number_); }) == 0;
  }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_ = -1;
};

bool is_same_file(const struct stat& one, const struct stat& other) {
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

class PosixSource final : public Source {
 public:
  explicit PosixSource(std::string path) : path_(std::move(path)) {}

  Result<void> open() {
    struct stat status{};
    // Without O_NONBLOCK, opening a FIFO waits for a writer.
    if (!file_.open(path_, O_RDONLY | O_NONBLOCK) || ::fstat(file_.number(), &status) != 0) {
      return last_error("open", path_);
    }
    if (!S_ISREG(status.st_mode)) {
      return detail::not_a_regular_file(path_);
    }
    size_ = static_cast<std::uint64_t>(status.st_size);
    return {};
  }

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] bool is_independent() const override { return true; }

  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    while (!out.empty() && offset < size_) {
      const ssize_t count = uninterrupted([&] {
        return ::pread(file_.number(), out.data(), std::min(out.size(), largest_transfer),
                       static_cast<off_t>(offset));
      });
      if (count < 0) return last_error("read", path_);
      if (count == 0) break;
      offset += static_cast<std::uint64_t>(count);
      out = out.subspan(static_cast<std::size_t>(count));
    }
    if (out.empty()) return {};
    return detail::read_past_end(path_);
  }

 private:
  std::string path_;
  Descriptor file_;
  std::uint64_t size_ = 0;
};

class PosixWritableFile final : public WritableFile {
 public:
  explicit PosixWritableFile(std::string path) : path_(std::move(path)) {}

  bool create() { return file_.open(path_, O_WRONLY | O_CREAT | O_EXCL); }

  Result<void> append(std::span<const std::byte> bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = uninterrupted([&] {
        return ::write(file_.number(), bytes.data(), std::min(bytes.size(), largest_transfer));
      });
      if (count == 0) errno = ENOSPC;
      if (count <= 0) return last_error("write", path_);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
      size_ += count;
    }
    start_writing_back();
    return {};
  }

  Result<void> sync() override {
    if (!file_.sync()) return last_error("sync", path_);
    return {};
  }

  Result<void> close() override {
    if (!file_.close()) return last_error("close", path_);
    return {};
  }

 private:
  /// Lets the drive work while the next blocks are compressed. Only `sync` makes anything durable,
  /// and it also reports a failure of these writes.
  void start_writing_back() {
    constexpr off_t stride = off_t{512} << 10;
    const off_t end = size_ / stride * stride;
#ifdef __linux__
    if (end != started_)
      ::sync_file_range(file_.number(), started_, end - started_, SYNC_FILE_RANGE_WRITE);
#endif
    started_ = end;
  }

  std::string path_;
  Descriptor file_;
  off_t size_ = 0;
  off_t started_ = 0;
};

#ifdef __EMSCRIPTEN__
/// Emscripten's flock does nothing, so the locks of this process are counted instead.
class PosixFolderLock final : public FolderLock {
 public:
  PosixFolderLock() { ++held(); }
  ~PosixFolderLock() override { --held(); }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it counts this lock too
  bool acquire(const std::string& /*folder*/, int mode) { return mode == LOCK_SH || held() == 1; }

 private:
  static std::atomic<int>& held() {
    static std::atomic<int> count{0};
    return count;
  }
};
#else
/// flock belongs to the open descriptor, so it also tells two stores in one process apart.
class PosixFolderLock final : public FolderLock {
 public:
  bool acquire(const std::string& folder, int mode) {
    return folder_.open_folder(folder) &&
           uninterrupted([&] { return ::flock(folder_.number(), mode | LOCK_NB); }) == 0;
  }

 private:
  Descriptor folder_;
};

/// A locked file, as the folder's own flock is taken. The file goes with the lock, so that a folder
/// at rest holds only saves.
class PosixEntriesLock final : public FolderLock {
 public:
  enum class Outcome : std::uint8_t { held, busy, impossible };

  explicit PosixEntriesLock(const std::string& folder)
      : path_(detail::join_path(folder, detail::entries_lock_name)) {}
  ~PosixEntriesLock() override {
    if (owns_file_) ::unlink(path_.c_str());
  }

  Outcome acquire() {
    if (!file_.open(path_, O_RDWR | O_CREAT | O_NOFOLLOW)) return Outcome::impossible;
    if (uninterrupted([&] { return ::flock(file_.number(), LOCK_EX | LOCK_NB); }) != 0) {
      owns_file_ = errno != EWOULDBLOCK;
      return owns_file_ ? Outcome::impossible : Outcome::busy;
    }
    // The last holder may have removed the file since it was opened here.
    struct stat locked{};
    struct stat named{};
    owns_file_ = ::fstat(file_.number(), &locked) == 0 && ::lstat(path_.c_str(), &named) == 0 &&
                 is_same_file(locked, named);
    return owns_file_ ? Outcome::held : Outcome::busy;
  }

 private:
  std::string path_;
  Descriptor file_;
  bool owns_file_ = false;
};
#endif

bool is_regular_file(const std::string& folder, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN && entry.d_type != DT_LNK) return entry.d_type == DT_REG;
  struct stat status{};
  return ::stat((folder + '/' + entry.d_name).c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool are_links_to_one_file(const std::string& first, const std::string& second) {
  struct stat one{};
  struct stat other{};
  return first != second && ::lstat(first.c_str(), &one) == 0 && one.st_nlink > 1 &&
         ::lstat(second.c_str(), &other) == 0 && is_same_file(one, other);
}

class PosixFileSystem final : public FileSystem {
 public:
  [[nodiscard]] bool suits_any_thread() const override { return true; }

  Result<void> create_folder(const std::string& path) override {
    if (::mkdir(path.c_str(), 0700) != 0) return last_error("create the folder", path);
    return {};
  }

  Result<void> sync_folder(const std::string& path) override {
    Descriptor folder;
    if (!folder.open_folder(path)) return last_error("open the folder", path);
    // EINVAL: this file system has no way to sync a folder.
    if (!folder.sync() && errno != EINVAL) return last_error("sync the folder", path);
    return {};
  }

  Result<std::vector<std::string>> list(const std::string& folder) override {
    const auto close = [](DIR* opened) { ::closedir(opened); };
    const std::unique_ptr<DIR, decltype(close)> entries(::opendir(folder.c_str()), close);
    if (!entries) return last_error("list", folder);
    std::vector<std::string> names;
    for (;;) {
      errno = 0;
      const dirent* entry = ::readdir(entries.get());  // NOLINT(concurrency-mt-unsafe): own stream
      if (entry == nullptr) break;
      if (is_regular_file(folder, *entry)) names.emplace_back(entry->d_name);
    }
    if (errno != 0) return last_error("list", folder);
    return names;
  }

  Result<bool> exists(const std::string& path) override {
    struct stat status{};
    if (::lstat(path.c_str(), &status) == 0) return true;
    if (errno == ENOENT) return false;
    return last_error("look for", path);
  }

  Result<std::unique_ptr<Source>> open(const std::string& path) override {
    auto source = std::make_unique<PosixSource>(path);
    if (const Result<void> opened = source->open(); !opened) return opened.error();
    return source;
  }

  Result<std::unique_ptr<WritableFile>> create(const std::string& path) override {
    auto file = std::make_unique<PosixWritableFile>(path);
    if (!file->create()) return last_error("create", path);
    return file;
  }

  Result<void> rename(const std::string& from, const std::string& to) override {
    // A power cut can leave a file and its backup linked, and rename would then keep both names.
    if (are_links_to_one_file(from, to)) return remove(from);
    if (::rename(from.c_str(), to.c_str()) != 0) return last_error("rename", from, to);
    return {};
  }

  Result<void> link(const std::string& existing, const std::string& path) override {
    if (::linkat(AT_FDCWD, existing.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      return last_error("link", existing, path);
    }
    return {};
  }

  Result<void> remove(const std::string& path) override {
    if (::unlink(path.c_str()) != 0) return last_error("remove", path);
    return {};
  }

  std::unique_ptr<FolderLock> lock(const std::string& folder) override {
    // `is_locked` excludes others for an instant. An unrelated program may do so for ever, but
    // then nothing is cleaned up either.
    for (int attempt = 0; attempt < 100; ++attempt) {
      auto held = std::make_unique<PosixFolderLock>();
      if (held->acquire(folder, LOCK_SH)) return held;
      if (errno != EWOULDBLOCK) break;
      pause(std::chrono::milliseconds(2));
    }
    return nullptr;
  }

  bool is_locked(const std::string& folder) override {
    return !PosixFolderLock().acquire(folder, LOCK_EX);
  }

  void pause(std::chrono::milliseconds time) override {
    timespec left{};
    left.tv_sec = static_cast<std::time_t>(time.count() / 1000);
    left.tv_nsec = static_cast<long>(time.count() % 1000) * 1'000'000;
    uninterrupted([&] { return ::nanosleep(&left, &left); });
  }

  std::string absolute(const std::string& path) override {
    std::array<char, PATH_MAX> working{};
    if (path.starts_with('/') || ::getcwd(working.data(), working.size()) == nullptr) return path;
    return path == "." ? working.data() : detail::join_path(working.data(), path);
  }

  Result<std::string> link_target(const std::string& path) override {
    std::array<char, PATH_MAX> text{};
    const ssize_t size = ::readlink(path.c_str(), text.data(), text.size());
    if (size < 0 && (errno == EINVAL || errno == ENOENT)) return std::string();
    if (size < 0) return last_error("look for", path);
    const std::string target(text.data(), static_cast<std::size_t>(size));
    return target.starts_with('/') ? target
                                   : detail::join_path(detail::parent_folder(path), target);
  }

  Result<Entry> look_up(const std::string& path) override {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      if (errno == ENOENT) return Entry::missing;
      return last_error("look for", path);
    }
    if (!S_ISREG(status.st_mode)) return Entry::other;
#ifdef __APPLE__
    // macOS ignores case, and can say how a name is stored without a listing.
    attrlist wanted{};
    wanted.bitmapcount = ATTR_BIT_MAP_COUNT;
    wanted.commonattr = ATTR_CMN_NAME;
    struct {
      std::uint32_t size;
      attrreference_t name;
      std::array<char, (3 * NAME_MAX) + 1> text;
    } found{};
    if (::getattrlist(path.c_str(), &wanted, &found, sizeof found, FSOPT_NOFOLLOW) == 0 &&
        detail::last_name(path) == found.text.data()) {
      return Entry::file;
    }
#endif
    return FileSystem::look_up(path);
  }

  void copy_permissions(const std::string& from, const std::string& to) override {
    struct stat status{};
    if (::stat(from.c_str(), &status) != 0) return;
    // Only root may give a file away, and some drives keep neither owners nor modes.
    [[maybe_unused]] const int refused = ::chown(to.c_str(), status.st_uid, status.st_gid);
    ::chmod(to.c_str(), status.st_mode & 0777U);
  }

#ifndef __EMSCRIPTEN__
  Result<std::unique_ptr<FolderLock>> lock_entries(const std::string& folder) override {
    using Outcome = PosixEntriesLock::Outcome;
    auto held = std::make_unique<PosixEntriesLock>(folder);
    const Outcome outcome = held->acquire();
    if (outcome == Outcome::busy) return Error(ErrorCode::already_exists, folder);
    if (outcome == Outcome::impossible) held.reset();
    return held;
  }
#endif
};

}  // namespace

std::shared_ptr<FileSystem> native_file_system() { return std::make_shared<PosixFileSystem>(); }

}  // namespace hitchless

#endif
