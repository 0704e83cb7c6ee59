// set and remove.
#include <hitchless/explore.hpp>

#include <functional>

#include "files.hpp"
#include "losses.hpp"
#include "output.hpp"
#include "saves.hpp"
#include "sizes/sizes.hpp"

namespace hitchless::cli {
namespace {

constexpr std::size_t longest_shown_text = 60;

/// Writes all of a root, with the change.
using Change = std::function<void(Writer& out, const Reader& root)>;

/// Text needs no quotes, which a shell would take anyway.
void write_argument(ValueWriter& out, const std::string& argument) {
  const StoredType type = out.type();
  const bool takes_text =
      type.kind() == Kind::string || (type.kind() == Kind::optional &&
                                      type.element().kind() == Kind::string && argument != "null");
  if (!takes_text || argument.starts_with('"')) {
    json::write(out, std::as_bytes(std::span(argument)));
  } else if (type.kind() == Kind::string) {
    out.text(argument);
  } else {
    out.parts(1, [&](ValueWriter& inner, std::size_t /*index*/) { inner.text(argument); });
  }
}

/// A snapshot that has only that part, and in which the change has been seen to load.
Result<Section> changed_part(const Document& part, const Section* section, const Change& change,
                             const Request& request) {
  const auto write = [&](Writer& out) { change(out, part.root()); };
  const SaveOptions options{.data_version = part.data_version()};
  const SnapshotOptions memory{.limits = load_options(request).limits};
  if (section != nullptr) return capture_section(section->id(), options, memory, write);
  const auto made = snapshot(options, memory, write);
  RETURN_IF_FAILED(made);
  return root_section(*made);
}

/// A save does not say how hard it was compressed. So if the usual level leaves the part larger
/// than its change explains, higher ones are tried.
Result<MemoryFile> file_with(const Save& save, const Section& changed, const Section& old,
                             const Request& request) {
  const std::size_t growth = changed.size() - std::min(changed.size(), old.size());
  // A manifest takes in the section, which may have lain in a pack.
  const std::uint64_t expected = save.file_size() + growth + (old.stored_size() / 20) + 256 +
                                 (is_incremental(save) ? old.stored_size() : 0);
  MemoryFile best;
  for (const int level : {1, 6, 19}) {
    MemoryFile file;
    file.text.reserve(static_cast<std::size_t>(expected));
    RETURN_IF_FAILED(save_edited_to(*watch(file), save, changed,
                                    {.codec = zstd_codec(level),
                                     .cipher = save.encrypted() ? request.cipher : nullptr,
                                     .limits = load_options(request).limits}));
    if (best.size() == 0 || file.size() < best.size()) best.text = std::move(file.text);
    if (best.size() <= expected) break;
  }
  return best;
}

std::string shown(const Document& document, const std::string& path) {
  const auto value = find_value(document.root(), path);
  return value ? summary_of(*value, longest_shown_text) : "";
}

struct Edit {
  EditedSave file;
  /// In the manner of `diff`.
  std::string line;
};

Result<Edit> make_edit(const Save& save, const Request& request, const Change& change,
                       bool removes) {
  const auto section = chosen_section(save, request);
  RETURN_IF_FAILED(section);
  const auto before = *section != nullptr ? (*section)->decode() : save.root_document();
  RETURN_IF_FAILED(before);
  const auto changed = changed_part(*before, *section, change, request);
  if (!changed && changed.error().code() == ErrorCode::damaged) {
    // The JSON library blames its text, and knows no path.
    const auto old = find_value(before->root(), request.path);
    return Error(ErrorCode::invalid_argument, {request.path, ": the value does not fit",
                                               old ? " " + json::type_text(*old) : std::string(),
                                               " as JSON: ", changed.error().message()});
  }
  if (!changed && changed.error().code() == ErrorCode::not_found && *section == nullptr &&
      !save.sections().empty()) {
    return Error(ErrorCode::not_found,
                 {changed.error().message(), "; for a path in a section, give --section"});
  }
  RETURN_IF_FAILED(changed);
  const auto after = changed->decode();
  RETURN_IF_FAILED(after);

  const std::string old_text = shown(*before, request.path);
  std::string line = removes ? "- " : "~ ";
  if (old_text.empty()) line = "+ ";
  if (*section != nullptr) line += "section " + request.section + ": ";
  line += request.path + ": " + old_text;
  if (!removes) line += (old_text.empty() ? "" : " -> ") + shown(*after, request.path);

  auto file =
      file_with(save, *changed, *section != nullptr ? **section : root_section(save), request);
  RETURN_IF_FAILED(file);
  return Edit{{std::move(file->text), metadata_if_whole(save)}, std::move(line)};
}

Result<Status> edit(const Request& request, const Change& change, bool removes) {
  const std::string& path = request.input;
  if (path != "-" && is_pipe(path))
    return about(path, {ErrorCode::invalid_argument, "a pipe cannot be replaced; use -"});
  const FileStamp stamp = stamp_of(path);
  // The save is let go of before its backup is looked at.
  const auto made = [&]() -> Result<Edit> {
    const auto save = load_save(path, request);
    RETURN_IF_FAILED(save);
    RETURN_IF_FAILED(require_every_section(Losses(*save, request), path));
    auto result = make_edit(*save, request, change, removes);
    if (result) return result;
    return about(path, with_names(result.error(), json::SaveNames(*save, &request.names)));
  }();
  RETURN_IF_FAILED(made);
  RETURN_IF_FAILED(write_edited(made->file, stamp, request));
  if (path != "-") print_line(made->line);
  return Status::fine;
}

}  // namespace

Result<Status> set(const Request& request) {
  const auto write = [&](ValueWriter& out) { write_argument(out, request.value); };
  const auto change = [&](Writer& out, const Reader& root) {
    write_changed(out, root, request.path, write);
  };
  return edit(request, change, false);
}

Result<Status> remove(const Request& request) {
  const auto change = [&](Writer& out, const Reader& root) {
    write_without(out, root, request.path);
  };
  return edit(request, change, true);
}

}  // namespace hitchless::cli
