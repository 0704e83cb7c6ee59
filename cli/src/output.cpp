#include "output.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/streams.hpp>

#include "files.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

template <class T>
bool is_missing(const Result<T>& file) {
  return !file && file.error().code() == ErrorCode::not_found;
}

/// A file to replace, in a storage over its folder.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path)
      : path_(path),
        name_(utf8_of(native_path(path).filename())),
        folder_(file_storage(utf8_of(native_path(path).parent_path()))) {}

  Result<void> replace(std::span<const std::byte> bytes) {
    const auto file = write(bytes);
    HITCHLESS_TRY(file);
    return (*file)->commit(name_, {});
  }

  /// Keeps the old file under the names that a store would give it.
  Result<void> replace_and_keep(std::span<const std::byte> bytes, const Request& request) {
    const auto file = write(bytes);
    HITCHLESS_TRY(file);
    const std::string backup = name_ + ".bak";
    const Result<std::uint32_t> old_version = version_if_whole(name_, request);
    if (!old_version) {
      const std::string aside = free_aside_name();
      HITCHLESS_TRY((*file)->commit(name_, is_empty(name_) ? std::string() : aside));
      if (!is_missing(folder_->open(aside)))
        tell_of_aside(name_, aside, old_version.error().message());
      return {};
    }
    // The backup is about to be replaced, but it may be all that is left of some other save.
    const Result<std::uint32_t> version = version_if_whole(backup, request);
    if (version ? *version > *old_version : !is_missing(version)) {
      const std::string aside = free_aside_name();
      HITCHLESS_TRY(folder_->rename(backup, aside));
      tell_of_aside(backup, aside,
                    version ? "a later version of the game wrote it" : version.error().message());
    }
    return (*file)->commit(name_, backup);
  }

 private:
  Result<std::unique_ptr<Transaction>> write(std::span<const std::byte> bytes) {
    auto file = folder_->begin();
    if (!file) return about(path_, file.error());
    HITCHLESS_TRY((*file)->append(bytes));
    return file;
  }

  /// The file's data version, if all of it loads.
  Result<std::uint32_t> version_if_whole(const std::string& name, const Request& request) {
    const auto source = folder_->open(name);
    HITCHLESS_TRY(source);
    const Result<Save> save = load_whole(**source, request);
    HITCHLESS_TRY(save);
    return save->root().data_version();
  }

  bool is_empty(const std::string& name) {
    const auto source = folder_->open(name);
    return source && (*source)->size() == 0;
  }

  std::string free_aside_name() {
    for (std::uint64_t number = 1;; ++number) {
      const std::string suffix = '.' + std::to_string(number) + ".aside";
      std::error_code unknown;
      if (!exists(symlink_status(native_path(path_ + suffix), unknown))) return name_ + suffix;
    }
  }

  static void tell_of_aside(const std::string& name, const std::string& aside,
                            std::string_view cause) {
    warn("set '" + name + "' aside as '" + aside + "': " + std::string(cause));
  }

  std::string path_;
  std::string name_;
  std::shared_ptr<Storage> folder_;
};

Result<bool> should_encrypt(const Request& request, bool was_encrypted) {
  if (request.decrypt) return false;
  if (request.encrypt || was_encrypted) {
    if (request.cipher != nullptr) return true;
    return about(request.input, {ErrorCode::invalid_argument,
                                 "it comes from an encrypted save; give --key-file, or --decrypt "
                                 "to write it unencrypted"});
  }
  const Result<SaveInfo> old = info_of_output(request.other, request);
  if (old ? !old->encrypted() : old.error().code() != ErrorCode::wrong_key) return false;
  return about(request.other, {ErrorCode::invalid_argument,
                               "it is encrypted; give --key-file and --encrypt, or --decrypt to "
                               "replace it with an unencrypted save"});
}

}  // namespace

Result<SaveInfo> info_of_output(const std::string& path, const Request& request) {
  if (path == "-") return Error(ErrorCode::not_found, "standard output is no file");
  const auto source = native_file_system()->open(path);
  HITCHLESS_TRY(source);
  return load_info_from(**source, load_options(request));
}

Result<void> write_save(const Save& save, const Request& request, bool was_encrypted) {
  const Result<bool> encrypt = should_encrypt(request, was_encrypted);
  HITCHLESS_TRY(encrypt);
  const StreamOptions options{
      .compress = request.zstd_level.has_value(),
      .codec = request.zstd_level ? zstd_codec(*request.zstd_level) : nullptr,
      .cipher = *encrypt ? request.cipher : nullptr,
      .recompress = true};
  if (request.zstd_level && options.codec == nullptr) {
    return Error(ErrorCode::unsupported, "this build has no zstd; use --compression none");
  }
  MemoryFile made;
  HITCHLESS_TRY(save_to(*watch(made), save, options));
  if (const auto checked = load_whole(made, request); !checked) {
    return checked.error().within({"the new save would not load"});
  }
  const auto bytes = std::as_bytes(std::span(made.text));
  if (request.other == "-") return write_binary_output(bytes);
  return OutputFile(request.other).replace_and_keep(bytes, request);
}

Result<void> write_thumbnail(const SaveInfo& save, const Request& request) {
  const std::string& path = request.thumbnail;
  if (path == "-") return write_binary_output(save.thumbnail());
  const auto old = info_of_output(path, request);
  if (!old && old.error().code() == ErrorCode::io) return about(path, old.error());
  std::error_code unknown;
  const bool is_empty = std::filesystem::is_empty(native_path(path), unknown);
  if (old || !(is_missing(old) || is_empty || old.error().code() == ErrorCode::not_a_save)) {
    return about(path, {ErrorCode::invalid_argument, "the thumbnail would replace a save"});
  }
  if (same_file(path, request.key_file)) {
    return about(path, {ErrorCode::invalid_argument, "the thumbnail would replace the key"});
  }
  return OutputFile(path).replace(save.thumbnail());
}

}  // namespace hitchless::cli
