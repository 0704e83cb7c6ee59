#ifdef _WIN32

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/file_system.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "storage/file_errors.hpp"
#include "storage/paths.hpp"
#include "storage/temp_file.hpp"
#include "storage/windows.hpp"
// This needs <windows.h> first.
#include <winioctl.h>

namespace hitchless {
namespace {

constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr DWORD not_regular = FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_DEVICE;

/// Network drives refuse very large reads and writes.
DWORD transfer_size(std::size_t wanted) {
  return static_cast<DWORD>(std::min(wanted, std::size_t{16} << 20U));
}

ErrorCode code_of(DWORD number) {
  switch (number) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
      return ErrorCode::not_found;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      return ErrorCode::already_exists;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case 1295:  // ERROR_DISK_QUOTA_EXCEEDED, which MinGW lacks.
      return ErrorCode::storage_full;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
      return ErrorCode::out_of_memory;
    default:
      return ErrorCode::io;
  }
}

/// Describes `GetLastError`. `other_path` is the destination of a rename.
Error last_error(std::string_view action, std::string_view path, std::string_view other_path = {}) {
  const DWORD number = GetLastError();
  std::array<wchar_t, 256> text{};
  const DWORD size = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      nullptr, number, 0, text.data(), static_cast<DWORD>(text.size()), nullptr);
  const std::string cause =
      detail::to_utf8({text.data(), size}) + "(error " + std::to_string(number) + ")";
  return detail::file_error(code_of(number), action, path, other_path, cause);
}

Result<std::wstring> full_path(const std::string& path) {
  const std::wstring wide = detail::to_utf16(path);
  if (wide.empty()) return Error(ErrorCode::invalid_argument, "the path is not valid UTF-8");
  std::wstring full(MAX_PATH, L'\0');
  for (bool fitted = false; !fitted;) {
    const DWORD size =
        GetFullPathNameW(wide.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr);
    if (size == 0) return last_error("resolve", path);
    fitted = size < full.size();
    full.resize(size);
  }
  return full;
}

/// The absolute \\?\ form, which is free of the 260-character limit.
Result<std::wstring> long_path(const std::string& path) {
  const Result<std::wstring> resolved = full_path(path);
  HITCHLESS_TRY(resolved);
  const std::wstring& full = *resolved;
  if (full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

Result<Handle> open_handle(const std::string& path, DWORD access, DWORD disposition, DWORD flags) {
  const auto wide = long_path(path);
  if (!wide) return wide.error();
  HANDLE handle =
      CreateFileW(wide->c_str(), access, share_everything, nullptr, disposition, flags, nullptr);
  if (handle == INVALID_HANDLE_VALUE) {
    return last_error(disposition == CREATE_NEW ? "create" : "open", path);
  }
  return Handle(handle);
}

class WindowsSource final : public Source {
 public:
  WindowsSource(std::string path, Handle file, std::uint64_t size)
      : path_(std::move(path)), file_(std::move(file)), size_(size) {}

  [[nodiscard]] std::uint64_t size() const override { return size_; }
  [[nodiscard]] bool is_independent() const override { return true; }

  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    if (offset > size_ || out.size() > size_ - offset) return detail::read_past_end(path_);
    for (DWORD count = 0; !out.empty(); offset += count, out = out.subspan(count)) {
      OVERLAPPED position{};
      position.Offset = static_cast<DWORD>(offset);
      position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
      if (!ReadFile(file_.get(), out.data(), transfer_size(out.size()), &count, &position) &&
          GetLastError() != ERROR_HANDLE_EOF) {
        return last_error("read", path_);
      }
      if (count == 0) return detail::read_past_end(path_);
    }
    return {};
  }

 private:
  std::string path_;
  Handle file_;
  std::uint64_t size_;
};

class WindowsWritableFile final : public WritableFile {
 public:
  explicit WindowsWritableFile(std::string path) : path_(std::move(path)) {}

  Result<void> create() {
    auto created = open_handle(path_, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
    if (!created) return created.error();
    file_ = std::move(*created);
    return {};
  }

  Result<void> append(std::span<const std::byte> bytes) override {
    for (DWORD count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
      if (!WriteFile(file_.get(), bytes.data(), transfer_size(bytes.size()), &count, nullptr)) {
        return last_error("write", path_);
      }
    }
    return {};
  }

  Result<void> sync() override {
    if (!FlushFileBuffers(file_.get())) return last_error("sync", path_);
    return {};
  }

  Result<void> close() override {
    if (!CloseHandle(file_.release())) return last_error("close", path_);
    return {};
  }

 private:
  std::string path_;
  Handle file_;
};

/// Windows cannot lock a folder. A named event stands in: it exists while any process holds it.
struct WindowsFolderLock final : FolderLock {
  Handle event;
};

/// A named mutex, which Windows hands on if its holder dies. One thread takes and releases it.
struct WindowsEntriesLock final : FolderLock {
  ~WindowsEntriesLock() override {
    if (is_held) ReleaseMutex(mutex.get());
  }

  Handle mutex;
  bool is_held = false;
};

/// What FSCTL_GET_REPARSE_POINT gives for a symbolic link. Only the driver kit declares it.
struct SymbolicLinkData {
  static constexpr ULONG relative = 1;

  ULONG tag;
  USHORT size;
  USHORT reserved;
  USHORT target_offset;
  USHORT target_size;
  USHORT shown_offset;
  USHORT shown_size;
  ULONG flags;
  std::array<wchar_t, MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)> text;
};

/// The same for every path to one folder. Empty if the folder cannot be opened.
std::wstring lock_name(const std::string& folder) {
  const auto opened = open_handle(folder, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  BY_HANDLE_FILE_INFORMATION identity{};
  if (!opened || !GetFileInformationByHandle(opened->get(), &identity)) return {};
  return L"Global\\hitchless-" + std::to_wstring(identity.dwVolumeSerialNumber) + L'-' +
         std::to_wstring(identity.nFileIndexHigh) + L'-' + std::to_wstring(identity.nFileIndexLow);
}

class WindowsFileSystem final : public FileSystem {
 public:
  [[nodiscard]] bool suits_any_thread() const override { return true; }

  Result<void> create_folder(const std::string& path) override {
    return call("create the folder", path,
                [](const wchar_t* wide) { return CreateDirectoryW(wide, nullptr); });
  }

  /// Renames are written through. For other changes Windows documents no way to sync a folder:
  /// this flush works on NTFS, and is refused by other file systems.
  Result<void> sync_folder(const std::string& path) override {
    const auto folder = open_handle(path, GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (folder) FlushFileBuffers(folder->get());
    return {};
  }

  Result<std::vector<std::string>> list(const std::string& folder) override {
    auto pattern = long_path(folder);
    if (!pattern) return pattern.error();
    pattern->append(pattern->ends_with(L'\\') ? L"*" : L"\\*");
    std::vector<std::string> names;
    WIN32_FIND_DATAW entry{};
    HANDLE first = FindFirstFileW(pattern->c_str(), &entry);
    if (first == INVALID_HANDLE_VALUE) {
      if (GetLastError() == ERROR_FILE_NOT_FOUND) return names;  // An empty drive has no "." entry.
      return last_error("list", folder);
    }
    const auto close = [](HANDLE handle) { FindClose(handle); };
    const std::unique_ptr<void, decltype(close)> search(first, close);
    do {
      std::string name = detail::to_utf8(entry.cFileName);
      if ((entry.dwFileAttributes & not_regular) != 0 || name.empty()) continue;
      if ((entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0) {
        const Result<Entry> target = look_up(detail::join_path(folder, name));
        if (target && *target == Entry::missing) continue;
      }
      names.push_back(std::move(name));
    } while (FindNextFileW(search.get(), &entry));
    if (GetLastError() != ERROR_NO_MORE_FILES) return last_error("list", folder);
    return names;
  }

  Result<bool> exists(const std::string& path) override {
    const Result<void> found = call("look for", path, [](const wchar_t* wide) {
      return GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES;
    });
    if (!found && found.error().code() != ErrorCode::not_found) return found.error();
    return static_cast<bool>(found);
  }

  Result<std::unique_ptr<Source>> open(const std::string& path) override {
    auto file = open_handle(path, GENERIC_READ, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
    if (!file) return file.error();
    if (GetFileType(file->get()) != FILE_TYPE_DISK) return detail::not_a_regular_file(path);
    LARGE_INTEGER size{};
    if (!GetFileSizeEx(file->get(), &size)) return last_error("open", path);
    return std::make_unique<WindowsSource>(path, std::move(*file),
                                           static_cast<std::uint64_t>(size.QuadPart));
  }

  Result<std::unique_ptr<WritableFile>> create(const std::string& path) override {
    auto writable = std::make_unique<WindowsWritableFile>(path);
    HITCHLESS_TRY(writable->create());
    return writable;
  }

  Result<void> rename(const std::string& from, const std::string& to) override {
    return call("rename", from, to, [](const wchar_t* source, const wchar_t* target) {
      return MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    });
  }

  Result<void> link(const std::string& existing, const std::string& path) override {
    return call("link", existing, path, [](const wchar_t* source, const wchar_t* target) {
      return CreateHardLinkW(target, source, nullptr);
    });
  }

  Result<void> remove(const std::string& path) override {
    const auto erase = [](const wchar_t* wide) { return DeleteFileW(wide); };
    if (detail::is_private_name(detail::last_name(path))) return call("remove", path, erase);
    // Outside NTFS, and under Wine, a deleted file keeps its name for as long as it is open.
    const std::string aside =
        detail::join_path(detail::parent_folder(path), detail::new_temp_name());
    if (!rename(path, aside)) return call("remove", path, erase);
    const Result<void> removed = call("remove", aside, erase);
    // Another store's mount may have cleared it away.
    if (removed || detail::failed_with(removed, ErrorCode::not_found)) return {};
    HITCHLESS_TRY(rename(aside, path));
    return call("remove", path, erase);
  }

  std::unique_ptr<FolderLock> lock(const std::string& folder) override {
    const std::wstring name = lock_name(folder);
    if (name.empty()) return nullptr;
    auto held = std::make_unique<WindowsFolderLock>();
    held->event.reset(CreateEventW(nullptr, TRUE, FALSE, name.c_str()));
    if (!held->event) return nullptr;
    return held;
  }

  bool is_locked(const std::string& folder) override {
    const std::wstring name = lock_name(folder);
    if (name.empty()) return true;
    const Handle event(OpenEventW(SYNCHRONIZE, FALSE, name.c_str()));
    return event || GetLastError() != ERROR_FILE_NOT_FOUND;
  }

  void pause(std::chrono::milliseconds time) override { Sleep(static_cast<DWORD>(time.count())); }

  std::string absolute(const std::string& path) override {
    const Result<std::wstring> full = full_path(path);
    const std::string utf8 = full ? detail::to_utf8(*full) : std::string();
    return utf8.empty() ? path : utf8;
  }

  Result<std::string> link_target(const std::string& path) override {
    const auto link = open_handle(path, 0, OPEN_EXISTING,
                                  FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_BACKUP_SEMANTICS);
    const auto data = std::make_unique<SymbolicLinkData>();
    DWORD size = 0;
    if (!link ||
        !DeviceIoControl(link->get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, data.get(), sizeof *data,
                         &size, nullptr) ||
        data->tag != IO_REPARSE_TAG_SYMLINK) {
      return std::string();
    }
    std::string target = detail::to_utf8(
        std::wstring_view(data->text.data(), data->text.size())
            .substr(data->target_offset / sizeof(wchar_t), data->target_size / sizeof(wchar_t)));
    if ((data->flags & SymbolicLinkData::relative) != 0) {
      return detail::join_path(detail::parent_folder(path), target);
    }
    if (target.starts_with(R"(\??\)")) target[1] = '\\';  // The kernel's spelling of the prefix.
    return target;
  }

  Result<Entry> look_up(const std::string& path) override {
    const auto wide = long_path(path);
    HITCHLESS_TRY(wide);
    // A search for the whole name gives its stored spelling, without a listing.
    WIN32_FIND_DATAW entry{};
    HANDLE search = FindFirstFileW(wide->c_str(), &entry);
    if (search == INVALID_HANDLE_VALUE) {
      if (code_of(GetLastError()) == ErrorCode::not_found) return Entry::missing;
      return last_error("look for", path);
    }
    FindClose(search);
    DWORD attributes = entry.dwFileAttributes;
    if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0) {
      const auto target = open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
      if (detail::failed_with(target, ErrorCode::not_found)) return Entry::missing;
      BY_HANDLE_FILE_INFORMATION about{};
      if (target && GetFileInformationByHandle(target->get(), &about)) {
        attributes = about.dwFileAttributes;
      }
    } else if (const DWORD current = GetFileAttributesW(wide->c_str());
               current != INVALID_FILE_ATTRIBUTES) {
      attributes = current;  // What a search gives can be out of date for a file with hard links.
    }
    if ((attributes & not_regular) != 0 ||
        detail::to_utf8(entry.cFileName) != detail::last_name(path)) {
      return Entry::other;
    }
    return (attributes & FILE_ATTRIBUTE_READONLY) != 0 ? Entry::read_only_file : Entry::file;
  }

  Result<std::unique_ptr<FolderLock>> lock_entries(const std::string& folder) override {
    const std::wstring name = lock_name(folder);
    auto held = std::make_unique<WindowsEntriesLock>();
    if (!name.empty())
      held->mutex.reset(CreateMutexW(nullptr, FALSE, (name + L"-entries").c_str()));
    if (!held->mutex) return std::unique_ptr<FolderLock>();
    const DWORD outcome = WaitForSingleObject(held->mutex.get(), 0);
    if (outcome == WAIT_TIMEOUT) return Error(ErrorCode::already_exists, folder);
    held->is_held = outcome != WAIT_FAILED;
    return held;
  }

 private:
  template <std::invocable<const wchar_t*> Function>
  static Result<void> call(std::string_view action, const std::string& path, Function function) {
    const auto wide = long_path(path);
    if (!wide) return wide.error();
    if (!function(wide->c_str())) return last_error(action, path);
    return {};
  }

  template <std::invocable<const wchar_t*, const wchar_t*> Function>
  static Result<void> call(std::string_view action, const std::string& from, const std::string& to,
                           Function function) {
    const auto source = long_path(from);
    const auto target = long_path(to);
    if (!source || !target) return (source ? target : source).error();
    if (!function(source->c_str(), target->c_str())) return last_error(action, from, to);
    return {};
  }
};

}  // namespace

std::shared_ptr<FileSystem> native_file_system() { return std::make_shared<WindowsFileSystem>(); }

}  // namespace hitchless

#endif
