#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/file_storage.hpp>

#include <algorithm>
#include <concepts>
#include <set>
#include <utility>

#include "storage/file_errors.hpp"
#include "storage/folders.hpp"
#include "storage/paths.hpp"
#include "storage/retries.hpp"
#include "storage/temp_file.hpp"

namespace hitchless {
namespace detail {
namespace {

#ifdef _WIN32
constexpr std::string_view forbidden_in_names("/\\:\0", 4);
#else
constexpr std::string_view forbidden_in_names("/\0", 2);
#endif

class FileStorage final : public Storage {
 public:
  FileStorage(std::string_view folder, std::shared_ptr<FileSystem> files)
      : folder_(folder.empty() ? "." : folder), files_(std::move(files)) {
    if (check_folder()) folder_ = without_final_separators(files_->absolute(folder_));
  }

  Result<void> mount() override {
    HITCHLESS_TRY(check_folder());
    HITCHLESS_TRY(prepare_folder(folder_));
    is_mounted_ = true;
    return {};
  }

  Result<std::vector<std::string>> list() override {
    HITCHLESS_TRY(check_folder());
    listed_.clear();
    auto names = files_->list(folder_);
    if (has_lost_folder(names)) return std::vector<std::string>();
    HITCHLESS_TRY(names);
    std::erase_if(*names, is_private_name);
    std::sort(names->begin(), names->end());
    listed_ = *names;
    return names;
  }

  Result<std::unique_ptr<Source>> open(std::string_view name) override {
    HITCHLESS_TRY(check_name(name));
    const std::string path = path_of(name);
    auto source = files_->open(path);
    if (failed_with(source, ErrorCode::io)) source = open_again(path, source.error());
    HITCHLESS_TRY(source);
    unreadable_.erase(path);
    if (std::binary_search(listed_.begin(), listed_.end(), name)) return source;
    const Result<Entry> entry = files_->look_up(path);
    HITCHLESS_TRY(entry);
    if (!is_file(*entry)) return no_such_file(path);
    return source;
  }

  Result<std::unique_ptr<Transaction>> begin() override {
    HITCHLESS_TRY(check_folder());
    auto transaction = std::make_unique<FileTransaction>(*this);
    Result<void> started = transaction->start();
    if (has_lost_folder(started)) {
      HITCHLESS_TRY(create_folders(*files_, folder_));
      started = transaction->start();
    }
    HITCHLESS_TRY(started);
    return transaction;
  }

  Result<void> rename(std::string_view from, std::string_view to) override {
    HITCHLESS_TRY(check_name(from));
    HITCHLESS_TRY(check_name(to));
    const Result<std::string> target = destination_of(to, from);
    HITCHLESS_TRY(target);
    {
      const auto turn = start_change(*target);
      HITCHLESS_TRY(turn);
      HITCHLESS_TRY(check_removable(from));
      if (from == to) return {};
      HITCHLESS_TRY(move_file(from, to, *target));
    }
    return files_->sync_folder(folder_);
  }

  Result<void> remove(std::string_view name) override {
    HITCHLESS_TRY(check_name(name));
    const std::string path = path_of(name);
    {
      const auto turn = start_change(path);
      HITCHLESS_TRY(turn);
      HITCHLESS_TRY(check_removable(name));
      HITCHLESS_TRY(remove_file(path));
    }
    return files_->sync_folder(folder_);
  }

  [[nodiscard]] bool suits_any_thread() const override {
    return files_ && files_->suits_any_thread();
  }

 private:
  using Entry = FileSystem::Entry;

  class FileTransaction final : public Transaction {
   public:
    explicit FileTransaction(FileStorage& storage)
        : storage_(&storage), temp_(*storage.files_, storage.folder_) {}

    Result<void> start() {
      auto created = temp_.create();
      HITCHLESS_TRY(created);
      file_ = std::move(*created);
      return {};
    }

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
      return storage_->install(temp_, name, keep_old_as, dropped_backup_);
    }

   private:
    [[nodiscard]] Error spent() const {
      return {ErrorCode::io,
              {"the new file in '", storage_->folder_, "' has already failed or been committed"}};
    }

    FileStorage* storage_;
    // In this order, so that the file is closed before it is removed.
    TempFile temp_;
    std::unique_ptr<WritableFile> file_;
    /// Freeing a large file takes milliseconds. While this is open, the commit need not wait for
    /// that.
    std::unique_ptr<Source> dropped_backup_;
    bool usable_ = true;
  };

  static bool is_file(Entry entry) {
    return entry == Entry::file || entry == Entry::read_only_file;
  }

  static Error read_only(const std::string& path) {
    return file_error(ErrorCode::io, "change", path, {}, "it is marked read-only");
  }

  [[nodiscard]] std::string path_of(std::string_view name) const {
    return join_path(folder_, name);
  }

  /// Whether an operation on the folder failed because it was removed after the mount.
  template <class T>
  [[nodiscard]] bool has_lost_folder(const Result<T>& result) const {
    return is_mounted_ && failed_with(result, ErrorCode::not_found);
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

  /// Whether there is a file of exactly this name. An error if the name may not be given to
  /// another.
  Result<bool> holds_replaceable(std::string_view name) {
    const std::string path = path_of(name);
    const Result<Entry> entry = files_->look_up(path);
    HITCHLESS_TRY(entry);
    if (*entry == Entry::read_only_file) return read_only(path);
    if (*entry != Entry::other) return *entry == Entry::file;
    return Error(ErrorCode::already_exists,
                 {"'", path,
                  "' is taken by a file whose name differs only in case, or by something that is "
                  "not a regular file"});
  }

  Result<void> check_removable(std::string_view name) {
    const std::string path = path_of(name);
    const Result<Entry> entry = files_->look_up(path);
    HITCHLESS_TRY(entry);
    if (*entry == Entry::read_only_file) return read_only(path);
    if (*entry != Entry::file) return no_such_file(path);
    return {};
  }

  /// A file that stays unreadable costs the wait only once.
  Result<std::unique_ptr<Source>> open_again(const std::string& path, const Error& failure) {
    const Result<Entry> entry = files_->look_up(path);
    if ((entry && *entry == Entry::other) || !unreadable_.insert(path).second) return failure;
    return with_retries(*files_, [&] { return files_->open(path); });
  }

  Result<void> prepare_folder(const std::string& folder) {
    HITCHLESS_TRY(create_folders(*files_, folder));
    const auto names = files_->list(folder);
    HITCHLESS_TRY(names);
    remove_abandoned_files(*files_, folder, *names);
    return {};
  }

  /// The path to rename onto, so that `name` gets the file and a link of that name stays a link.
  /// A link that may lead to `other_name`, which the same change touches, is replaced instead.
  Result<std::string> destination_of(std::string_view name, std::string_view other_name) {
    std::string path = path_of(name);
    Result<LinkEnd> end = follow_links(*files_, path, other_name);
    HITCHLESS_TRY(end);
    if (end->path == path || end->passes_name) return path;
    // No mount may ever come to that folder, so it is cleared of leftovers on first use.
    const std::string folder = parent_folder(end->path);
    HITCHLESS_TRY(linked_folders_.contains(folder) ? create_folders(*files_, folder)
                                                   : prepare_folder(folder));
    linked_folders_.insert(folder);
    return std::move(end->path);
  }

  /// While the result lives, no other store changes the file at `path`.
  Result<std::unique_ptr<FolderLock>> start_change(const std::string& path) {
    listed_.clear();
    return wait_for_turn(*files_, parent_folder(path));
  }

  Result<void> rename_file(const std::string& from, const std::string& to) {
    return with_retries(*files_, [&] { return files_->rename(from, to); });
  }

  Result<void> remove_file(const std::string& path) {
    return with_retries(*files_, [&] { return files_->remove(path); });
  }

  /// A rename that also works from one drive to another, but leaves `from` in place.
  Result<void> copy_over(const std::string& from, const std::string& to) {
    TempFile twin(*files_, parent_folder(to));
    HITCHLESS_TRY(twin.duplicate(from));
    return twin.move_to(to);
  }

  /// `target` is the destination of `to`.
  Result<void> move_file(std::string_view from, std::string_view to, const std::string& target) {
    const Result<bool> replacing = holds_replaceable(to);
    HITCHLESS_TRY(replacing);
    const std::string path = path_of(from);
    const Result<LinkEnd> source = follow_links(*files_, path, to);
    HITCHLESS_TRY(source);
    // A link that was renamed over its own target would destroy it.
    const bool is_link_to_target = *replacing && source->passes_name;
    if (target == path_of(to) && !is_link_to_target) return rename_file(path, target);
    HITCHLESS_TRY(copy_over(source->path, target));
    HITCHLESS_TRY(files_->sync_folder(parent_folder(target)));
    return remove_file(path);
  }

  Result<void> install(TempFile& fresh, std::string_view name, std::string_view keep_old_as,
                       std::unique_ptr<Source>& dropped_backup) {
    HITCHLESS_TRY(check_name(name));
    if (!keep_old_as.empty()) HITCHLESS_TRY(check_name(keep_old_as));
    const Result<std::string> target = destination_of(name, keep_old_as);
    HITCHLESS_TRY(target);
    const auto put_in_place = [&] {
      return *target == path_of(name) ? fresh.move_to(*target) : copy_over(fresh.path(), *target);
    };
    {
      const auto turn = start_change(*target);
      HITCHLESS_TRY(turn);
      const Result<bool> replacing = holds_replaceable(name);
      HITCHLESS_TRY(replacing);
      if (*replacing) files_->copy_permissions(*target, fresh.path());
      HITCHLESS_TRY(*replacing && !keep_old_as.empty()
                        ? replace_and_keep(*target, keep_old_as, put_in_place, dropped_backup)
                        : put_in_place());
    }
    return files_->sync_folder(parent_folder(*target));
  }

  /// The old file durably has its second name before it loses its first, so no interruption can
  /// leave it with neither. After a failure `keep_old_as` is put back as it was, where possible.
  template <std::invocable Replace>
  Result<void> replace_and_keep(const std::string& target, std::string_view keep_old_as,
                                Replace replace, std::unique_ptr<Source>& dropped_backup) {
    const Result<bool> had_backup = holds_replaceable(keep_old_as);
    HITCHLESS_TRY(had_backup);
    const std::string backup = path_of(keep_old_as);
    TempFile earlier(*files_, folder_);
    const bool has_earlier = *had_backup && earlier.link(backup);

    TempFile twin(*files_, folder_);
    const Result<void> duplicated = twin.duplicate(target);
    // A file that can be neither linked nor read must not stop every later save: it is moved.
    const bool is_moved = failed_with(duplicated, ErrorCode::io);
    if (!is_moved) HITCHLESS_TRY(duplicated);
    HITCHLESS_TRY(is_moved ? rename_file(target, backup) : twin.move_to(backup));

    const Result<void> replaced = without_exceptions([&]() -> Result<void> {
      HITCHLESS_TRY(files_->sync_folder(folder_));
      return replace();
    });
    if (replaced && has_earlier && suits_any_thread()) {
      auto opened = without_exceptions([&] { return files_->open(earlier.path()); });
      if (opened && (*opened)->is_independent()) dropped_backup = std::move(*opened);
    }
    if (replaced) return {};
    if (is_moved && !(rename_file(backup, target) && files_->sync_folder(folder_))) return replaced;
    if (has_earlier) static_cast<void>(earlier.move_to(backup));
    if (!*had_backup && !is_moved) static_cast<void>(files_->remove(backup));
    return replaced;
  }

  std::string folder_;
  std::shared_ptr<FileSystem> files_;
  bool is_mounted_ = false;
  /// The last listing, sorted, until the next change. Opening these needs no check of spelling,
  /// which on some file systems takes a listing of its own.
  std::vector<std::string> listed_;
  std::set<std::string> unreadable_;
  std::set<std::string> linked_folders_;
};

}  // namespace
}  // namespace detail

std::shared_ptr<Storage> file_storage(std::string_view utf8_folder) {
  return file_storage(utf8_folder, native_file_system());
}

std::shared_ptr<Storage> file_storage(std::string_view utf8_folder,
                                      std::shared_ptr<FileSystem> file_system) {
  return std::make_shared<detail::FileStorage>(utf8_folder, std::move(file_system));
}

}  // namespace hitchless
