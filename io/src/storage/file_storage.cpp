#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/file_storage.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <utility>

#include "storage/file_errors.hpp"

namespace hitchless {
namespace {

#ifdef _WIN32
constexpr std::string_view path_separators = "/\\";
constexpr std::string_view forbidden_in_names("/\\:\0", 4);
#else
constexpr std::string_view path_separators = "/";
constexpr std::string_view forbidden_in_names("/\0", 2);
#endif

constexpr std::string_view temp_prefix = ".hitchless-";
constexpr std::string_view temp_suffix = ".tmp";
constexpr std::string_view temp_alphabet = "0123456789abcdef";
constexpr std::size_t temp_digits = 16;

bool is_temp_name(std::string_view name) {
  const std::size_t digits_end = temp_prefix.size() + temp_digits;
  return name.starts_with(temp_prefix) &&
         name.find_first_not_of(temp_alphabet, temp_prefix.size()) == digits_end &&
         name.substr(digits_end) == temp_suffix;
}

std::string parent_folder(std::string_view path) {
  const std::size_t last = path.find_last_not_of(path_separators);
  if (last == std::string_view::npos) return std::string(path);
  const std::size_t separator = path.find_last_of(path_separators, last);
  if (separator == std::string_view::npos) return ".";
  const bool is_root = separator == 0 || path[separator - 1] == ':';
  return std::string(path.substr(0, is_root ? separator + 1 : separator));
}

template <class T>
bool failed_with(const Result<T>& result, ErrorCode code) {
  return !result && result.error().code() == code;
}

/// Virus scanners and indexers hold new files for a moment, so this keeps trying for a second.
template <std::invocable Attempt>
Result<void> with_retries(FileSystem& files, Attempt attempt) {
  constexpr std::chrono::milliseconds longest_pause{512};
  for (std::chrono::milliseconds pause{1};; pause *= 2) {
    Result<void> result = attempt();
    if (!failed_with(result, ErrorCode::io) || pause > longest_pause) return result;
    files.pause(pause);
  }
}

/// Removes its file, if it is still there, when it goes.
class TempPath {
 public:
  explicit TempPath(FileSystem& files) : files_(&files) {}
  TempPath(const TempPath&) = delete;
  TempPath& operator=(const TempPath&) = delete;
  ~TempPath() {
    // What cannot be removed now is removed by a later mount.
    if (!path_.empty()) {
      static_cast<void>(detail::without_exceptions([&] { return files_->remove(path_); }));
    }
  }

  void own(std::string path) noexcept { path_ = std::move(path); }
  void release() noexcept { path_.clear(); }
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

 private:
  FileSystem* files_;
  std::string path_;
};

class FileStorage final : public Storage {
 public:
  FileStorage(std::string_view folder, std::shared_ptr<FileSystem> files)
      : folder_(folder.empty() ? "." : folder), files_(std::move(files)) {}

  Result<void> mount() override {
    HITCHLESS_TRY(check_folder());
    HITCHLESS_TRY(create_folders());
    const auto names = files_->list(folder_);
    if (!names) return names.error();
    // A writer locks the folder for as long as it has a temporary file. So if nobody holds a lock
    // after the listing, every temporary file in the listing is abandoned.
    if (std::none_of(names->begin(), names->end(), is_temp_name) || files_->is_locked(folder_)) {
      return {};
    }
    for (const std::string& name : *names) {
      if (is_temp_name(name)) static_cast<void>(files_->remove(path_of(name)));
    }
    return {};
  }

  Result<std::vector<std::string>> list() override {
    HITCHLESS_TRY(check_folder());
    auto names = files_->list(folder_);
    if (names) std::erase_if(*names, is_temp_name);
    return names;
  }

  Result<std::unique_ptr<Source>> open(std::string_view name) override {
    HITCHLESS_TRY(check_name(name));
    return files_->open(path_of(name));
  }

  Result<std::unique_ptr<Transaction>> begin() override {
    HITCHLESS_TRY(check_folder());
    auto transaction = std::make_unique<FileTransaction>(*this);
    HITCHLESS_TRY(transaction->start());
    return transaction;
  }

  Result<void> rename(std::string_view from, std::string_view to) override {
    HITCHLESS_TRY(check_present(from));
    if (from == to) return {};
    HITCHLESS_TRY(holds(to));
    HITCHLESS_TRY(move_file(path_of(from), path_of(to)));
    return files_->sync_folder(folder_);
  }

  Result<void> remove(std::string_view name) override {
    HITCHLESS_TRY(check_present(name));
    const std::string path = path_of(name);
    HITCHLESS_TRY(with_retries(*files_, [&] { return files_->remove(path); }));
    return files_->sync_folder(folder_);
  }

 private:
  class FileTransaction final : public Transaction {
   public:
    explicit FileTransaction(FileStorage& storage)
        : storage_(&storage),
          lock_(storage.files_->lock(storage.folder_)),
          temp_(*storage.files_) {}

    Result<void> start() { return storage_->create_temp(temp_, file_); }

    Result<void> append(std::span<const std::byte> bytes) override {
      if (!usable_) return spent();
      // Syncing and closing succeed after a failed write, so the failure is remembered here.
      usable_ = false;
      HITCHLESS_TRY(file_->append(bytes));
      usable_ = true;
      return {};
    }

    Result<void> commit(std::string_view name, std::string_view keep_old_as) override {
      if (!std::exchange(usable_, false)) return spent();
      HITCHLESS_TRY(file_->sync());
      HITCHLESS_TRY(file_->close());
      HITCHLESS_TRY(storage_->install(temp_, name, keep_old_as));
      lock_.reset();
      return storage_->files_->sync_folder(storage_->folder_);
    }

   private:
    [[nodiscard]] Error spent() const {
      return {ErrorCode::io,
              {"the new file in '", storage_->folder_, "' has already failed or been committed"}};
    }

    FileStorage* storage_;
    // In this order: the file is closed, then removed, and only then is the folder unlocked.
    std::unique_ptr<FolderLock> lock_;
    TempPath temp_;
    std::unique_ptr<WritableFile> file_;
    bool usable_ = true;
  };

  [[nodiscard]] std::string path_of(std::string_view name) const {
    std::string path = folder_;
    if (path_separators.find(path.back()) == std::string_view::npos) path += '/';
    return path.append(name);
  }

  Result<void> check_folder() const {
    if (!files_) return Error(ErrorCode::unsupported, "file storage has no file system to use");
    if (folder_.find('\0') != std::string::npos) {
      return Error(ErrorCode::invalid_argument, "the folder's path holds a NUL character");
    }
    return {};
  }

  Result<void> check_name(std::string_view name) const {
    if (name.empty() || name == "." || name == ".." ||
        name.find_first_of(forbidden_in_names) != std::string_view::npos) {
      return Error(ErrorCode::invalid_argument, {"'", name, "' is not a plain file name"});
    }
    return check_folder();
  }

  /// Whether there is a file of exactly this name. An error if something else answers to it.
  Result<bool> holds(std::string_view name) {
    HITCHLESS_TRY(check_name(name));
    const std::string path = path_of(name);
    // A listing can miss a file that another process is replacing, so one miss proves nothing.
    for (int look = 0; look < 3; ++look) {
      Result<bool> taken = files_->exists(path);
      if (!taken || !*taken) return taken;
      const auto names = files_->list(folder_);
      if (!names) return names.error();
      if (std::find(names->begin(), names->end(), name) != names->end()) return true;
    }
    return Error(ErrorCode::already_exists,
                 {"'", path,
                  "' is taken by a file whose name differs only in case, or by something that is "
                  "not a regular file"});
  }

  Result<void> check_present(std::string_view name) {
    const Result<bool> held = holds(name);
    if (!held && held.error().code() != ErrorCode::already_exists) return held.error();
    if (held && *held) return {};
    return detail::no_such_file(path_of(name));
  }

  Result<void> create_folders() {
    std::vector<std::string> missing;
    for (std::string path = folder_;;) {
      const Result<bool> there = files_->exists(path);
      if (!there) return there.error();
      if (*there) break;
      missing.push_back(path);
      path = parent_folder(path);
      if (path == missing.back()) break;
    }
    for (; !missing.empty(); missing.pop_back()) {
      Result<void> created = files_->create_folder(missing.back());
      if (!created && !failed_with(created, ErrorCode::already_exists)) return created;
      HITCHLESS_TRY(files_->sync_folder(parent_folder(missing.back())));
    }
    return {};
  }

  /// Unlikely to be in use. Creating the file settles it.
  std::string next_temp_path() {
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    constexpr std::uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
    temp_token_ = (temp_token_ + 1) * odd_multiplier + static_cast<std::uint64_t>(now);
    std::string name(temp_prefix);
    for (std::size_t digit = 0; digit < temp_digits; ++digit) {
      name += temp_alphabet[static_cast<std::size_t>((temp_token_ >> (4 * digit)) & 0xFU)];
    }
    return path_of(name.append(temp_suffix));
  }

  Result<void> create_temp(TempPath& temp, std::unique_ptr<WritableFile>& file) {
    for (int attempts_left = 100;; --attempts_left) {
      std::string path = next_temp_path();
      auto created = files_->create(path);
      if (created) {
        temp.own(std::move(path));
        file = std::move(*created);
        return {};
      }
      if (!failed_with(created, ErrorCode::already_exists) || attempts_left == 0) {
        return created.error();
      }
    }
  }

  /// Gives the bytes of the file at `path` a second, temporary name.
  Result<void> duplicate(const std::string& path, TempPath& twin) {
    if (std::string link = next_temp_path(); files_->link(path, link)) {
      twin.own(std::move(link));
      return {};
    }
    const auto source = files_->open(path);
    if (!source) return source.error();
    std::unique_ptr<WritableFile> copy;
    HITCHLESS_TRY(create_temp(twin, copy));
    std::vector<std::byte> buffer(std::size_t{64} * 1024);
    const std::uint64_t size = (*source)->size();
    for (std::uint64_t offset = 0; offset < size; offset += buffer.size()) {
      const auto count = std::min<std::uint64_t>(buffer.size(), size - offset);
      const auto piece = std::span(buffer).first(static_cast<std::size_t>(count));
      HITCHLESS_TRY((*source)->read(offset, piece));
      HITCHLESS_TRY(copy->append(piece));
    }
    HITCHLESS_TRY(copy->sync());
    return copy->close();
  }

  Result<void> move_file(const std::string& from, const std::string& to) {
    return detail::without_exceptions(
        [&] { return with_retries(*files_, [&] { return files_->rename(from, to); }); });
  }

  /// The old file gains a second name before it is replaced, so `name` is never absent and the
  /// previous backup survives a failure.
  Result<void> install(TempPath& fresh, std::string_view name, std::string_view keep_old_as) {
    const Result<bool> replacing = holds(name);
    if (!replacing) return replacing.error();
    const std::string path = path_of(name);
    const std::string backup_path = path_of(keep_old_as);
    const bool keeping = *replacing && !keep_old_as.empty();
    TempPath old(*files_);
    if (keeping) {
      HITCHLESS_TRY(holds(keep_old_as));
      HITCHLESS_TRY(duplicate(path, old));
    }
    HITCHLESS_TRY(move_file(fresh.path(), path));
    fresh.release();
    if (!keeping) return {};
    Result<void> kept = move_file(old.path(), backup_path);
    if (kept || move_file(old.path(), path)) old.release();
    return kept;
  }

  std::string folder_;
  std::shared_ptr<FileSystem> files_;
  std::uint64_t temp_token_ = 0;
};

}  // namespace

std::shared_ptr<Storage> file_storage(std::string_view utf8_folder) {
  return file_storage(utf8_folder, native_file_system());
}

std::shared_ptr<Storage> file_storage(std::string_view utf8_folder,
                                      std::shared_ptr<FileSystem> file_system) {
  return std::make_shared<FileStorage>(utf8_folder, std::move(file_system));
}

#if !defined(_WIN32) && !__has_include(<unistd.h>)
std::shared_ptr<FileSystem> native_file_system() { return nullptr; }
#endif

}  // namespace hitchless
