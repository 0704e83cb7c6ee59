#include "output.hpp"

#include <hitchless/io/file_system.hpp>
#include <hitchless/io/streams.hpp>

#include <random>

#include "files.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

template <class T>
bool is_missing(const Result<T>& file) {
  return !file && file.error().code() == ErrorCode::not_found;
}

/// True only where it is plain: a child, an edited copy, or two saves that no store numbered.
bool carries_on_from(const Metadata& save, const Metadata& backup) {
  return save.data_version >= backup.data_version &&
         (save.parent == backup.id || save.id == backup.id ||
          (save.sequence == 0 && backup.sequence == 0));
}

/// A file to replace, in a storage over its folder.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path)
      : path_(path), name_(name_of(path)), folder_(folder_of(path)) {}

  Result<void> replace(const Produce& produce) {
    const auto file = write(produce);
    RETURN_IF_FAILED(file);
    return (*file)->commit(name_, {});
  }

  /// Keeps the old file under the names that a store would give it.
  Result<void> replace_and_keep(const Produce& produce, const Request& request) {
    const auto file = write(produce);
    RETURN_IF_FAILED(file);
    return commit_and_keep(**file, look_at(name_, request), look_at(name_ + ".bak", request));
  }

  /// The same for a file that has been looked at, while it had `stamp`.
  Result<void> replace_edited(const Produce& produce, const Result<Metadata>& old,
                              const FileStamp& stamp, const Request& request) {
    const auto file = write(produce);
    RETURN_IF_FAILED(file);
    const Result<Metadata> older = look_at(name_ + ".bak", request);
    if (stamp_of(path_) == stamp) return commit_and_keep(**file, old, older);
    return about(path_, {ErrorCode::io,
                         "another program has changed it meanwhile, so it was left "
                         "as it is; try again"});
  }

 private:
  /// `old` is of the file, and `older` of its backup.
  Result<void> commit_and_keep(Transaction& file, const Result<Metadata>& old,
                               const Result<Metadata>& older) {
    const std::string backup = name_ + ".bak";
    if (!old) {
      const std::string aside = new_aside_name();
      RETURN_IF_FAILED(file.commit(name_, is_empty(name_) ? std::string() : aside));
      if (!is_missing(folder_->open(aside))) tell_of_aside(name_, aside, old.error().message());
      return {};
    }
    // The backup is about to be replaced, but it may be all that is left of some other save.
    if (older ? !carries_on_from(*old, *older) : !is_missing(older)) {
      const std::string aside = new_aside_name();
      RETURN_IF_FAILED(folder_->rename(backup, aside));
      tell_of_aside(backup, aside,
                    older ? "it may hold progress that the save lacks" : older.error().message());
    }
    return file.commit(name_, backup);
  }

  Result<std::unique_ptr<Transaction>> write(const Produce& produce) {
    if (is_pack(path_)) {
      return about(
          path_, {ErrorCode::invalid_argument, "that is the name of a pack, which saves may need"});
    }
    auto file = folder_->begin();
    if (!file) return about(path_, file.error());
    RETURN_IF_FAILED(produce(**file));
    return file;
  }

  /// The file's metadata, if all of it loads.
  Result<Metadata> look_at(const std::string& name, const Request& request) {
    const auto source = folder_->open(name);
    RETURN_IF_FAILED(source);
    const Result<Save> save = load_save(
        **source, utf8_of(native_path(path_).replace_filename(native_path(name))), request);
    RETURN_IF_FAILED(save);
    return metadata_if_whole(*save);
  }

  bool is_empty(const std::string& name) {
    const auto source = folder_->open(name);
    return source && (*source)->size() == 0;
  }

  /// The number is random, so that no store or other machine picks the same.
  std::string new_aside_name() {
    std::random_device random;
    std::uniform_int_distribution<std::uint32_t> number(1, 999'999'999);
    return name_ + '.' + std::to_string(number(random)) + ".aside";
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

/// Counts what it passes on.
class MeasuredSink final : public Sink {
 public:
  explicit MeasuredSink(Sink& sink) : sink_(sink) {}

  Result<void> append(std::span<const std::byte> bytes) override {
    size += bytes.size();
    return sink_.append(bytes);
  }

  std::uint64_t size = 0;

 private:
  Sink& sink_;
};

/// A world has no limit while it lies in packs, but one file is loaded whole.
void warn_if_past_limits(const Save& save, std::uint64_t file_size) {
  std::uint64_t decoded_size = save.root_document().size();
  for (const Section& section : save.sections()) decoded_size += section.size();
  const Limits usual;
  if (file_size > usual.max_file_size || decoded_size > usual.max_decoded_size ||
      save.sections().size() > usual.max_sections) {
    warn(
        "the new save is past the default limits: a game needs higher ones to load it, and this "
        "command needs --unlimited");
  }
}

}  // namespace

Result<SaveInfo> info_of_output(const std::string& path, const Request& request) {
  if (path == "-") return Error(ErrorCode::not_found, "standard output is no file");
  const auto source = native_file_system()->open(path);
  RETURN_IF_FAILED(source);
  return load_info_from(**source, load_options(request));
}

Result<void> write_save(const Save& save, const Request& request, bool was_encrypted) {
  const Result<bool> encrypt = should_encrypt(request, was_encrypted);
  RETURN_IF_FAILED(encrypt);
  const StreamOptions options{
      .compress = request.compress,
      .codec = request.zstd_level ? zstd_codec(*request.zstd_level) : nullptr,
      .cipher = *encrypt ? request.cipher : nullptr,
      .limits = is_incremental(save) ? lifted_limits() : load_options(request).limits};
  if (request.zstd_level && options.codec == nullptr) {
    return Error(ErrorCode::unsupported, "this build has no zstd; use --compression none");
  }
  Produce produce = [&](Sink& out) -> Result<void> {
    const std::unique_ptr<Sink> watched = watch(out);
    MeasuredSink measured(*watched);
    RETURN_IF_FAILED(options.compress ? repack_to(measured, save, options)
                                      : save_to(measured, save, options));
    warn_if_past_limits(save, measured.size);
    return {};
  };
  MemoryFile made;
  if (!is_incremental(save)) {
    RETURN_IF_FAILED(produce(made));
    const auto loaded = load_save(made, "-", request);
    if (const auto checked = loaded ? metadata_if_whole(*loaded) : loaded.error(); !checked) {
      return checked.error().within({"the new save would not load"});
    }
    produce = [&](Sink& out) { return out.append(std::as_bytes(std::span(made.text))); };
  }
  if (request.other == "-") return write_binary_output(produce);
  return OutputFile(request.other).replace_and_keep(produce, request);
}

Result<void> write_edited(const EditedSave& edited, const FileStamp& stamp,
                          const Request& request) {
  const Produce produce = [&](Sink& out) {
    return out.append(std::as_bytes(std::span(edited.bytes)));
  };
  if (request.input == "-") return write_binary_output(produce);
  return OutputFile(request.input).replace_edited(produce, edited.original, stamp, request);
}

Result<void> write_other_file(const std::string& path, std::string_view what,
                              const Produce& produce, const Request& request) {
  if (path == "-") return write_binary_output(produce);
  const auto old = info_of_output(path, request);
  if (!old && old.error().code() == ErrorCode::io) return about(path, old.error());
  std::error_code unknown;
  const bool is_empty = std::filesystem::is_empty(native_path(path), unknown);
  if (!is_pack(path) &&
      (old || !(is_missing(old) || is_empty || old.error().code() == ErrorCode::not_a_save))) {
    return about(path, {ErrorCode::invalid_argument, {what, " would replace a save"}});
  }
  if (same_file(path, request.key_file)) {
    return about(path, {ErrorCode::invalid_argument, {what, " would replace the key"}});
  }
  return OutputFile(path).replace(produce);
}

}  // namespace hitchless::cli
