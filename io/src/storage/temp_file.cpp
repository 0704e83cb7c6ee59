#include "storage/temp_file.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

#include "storage/paths.hpp"
#include "storage/retries.hpp"

namespace hitchless::detail {
namespace {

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

}  // namespace

std::string new_temp_name() {
  static std::atomic<std::uint32_t> count{0};
  constexpr std::uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::uint64_t token = (++count * odd_multiplier) + static_cast<std::uint64_t>(now);
  std::string name(temp_prefix);
  for (std::size_t digit = 0; digit < temp_digits; ++digit) {
    name += temp_alphabet[static_cast<std::size_t>((token >> (4 * digit)) & 0xFU)];
  }
  return name.append(temp_suffix);
}

bool is_private_name(std::string_view name) {
  return is_temp_name(name) || name == entries_lock_name;
}

void remove_abandoned_files(FileSystem& files, const std::string& folder,
                            std::span<const std::string> names) {
  // Only its holder may remove the lock's file, and does so on letting go.
  if (std::find(names.begin(), names.end(), entries_lock_name) != names.end()) {
    static_cast<void>(files.lock_entries(folder));
  }
  // A writer locks the folder for as long as it has a temporary file. So if nobody holds a lock
  // after the listing, every temporary file in the listing is abandoned.
  if (std::none_of(names.begin(), names.end(), is_temp_name) || files.is_locked(folder)) return;
  for (const std::string& name : names) {
    if (is_temp_name(name)) static_cast<void>(files.remove(join_path(folder, name)));
  }
}

TempFile::TempFile(FileSystem& files, std::string folder)
    : files_(&files), folder_(std::move(folder)) {}

TempFile::~TempFile() {
  // What cannot be removed now is removed by a later mount.
  if (!path_.empty()) static_cast<void>(without_exceptions([&] { return files_->remove(path_); }));
}

std::string TempFile::prepare() {
  if (!lock_) lock_ = files_->lock(folder_);
  return join_path(folder_, new_temp_name());
}

Result<std::unique_ptr<WritableFile>> TempFile::create() {
  for (int attempts_left = 100;; --attempts_left) {
    std::string path = prepare();
    auto created = files_->create(path);
    if (created) path_ = std::move(path);
    if (!failed_with(created, ErrorCode::already_exists) || attempts_left == 0) return created;
  }
}

bool TempFile::link(const std::string& existing) {
  std::string path = prepare();
  if (!files_->link(existing, path)) return false;
  path_ = std::move(path);
  return true;
}

Result<void> TempFile::duplicate(const std::string& existing) {
  if (link(existing)) return {};
  const auto source = with_retries(*files_, [&] { return files_->open(existing); });
  HITCHLESS_TRY(source);
  const auto copy = create();
  HITCHLESS_TRY(copy);
  files_->copy_permissions(existing, path_);
  std::vector<std::byte> buffer(std::size_t{64} * 1024);
  const std::uint64_t size = (*source)->size();
  for (std::uint64_t offset = 0; offset < size; offset += buffer.size()) {
    const auto count = std::min<std::uint64_t>(buffer.size(), size - offset);
    const auto piece = std::span(buffer).first(static_cast<std::size_t>(count));
    HITCHLESS_TRY((*source)->read(offset, piece));
    HITCHLESS_TRY((*copy)->append(piece));
  }
  HITCHLESS_TRY((*copy)->sync());
  return (*copy)->close();
}

Result<void> TempFile::move_to(const std::string& destination) {
  HITCHLESS_TRY(with_retries(*files_, [&] { return files_->rename(path_, destination); }));
  path_.clear();
  lock_.reset();
  return {};
}

}  // namespace hitchless::detail
