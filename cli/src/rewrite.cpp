// pack and convert.
#include <hitchless/io/streams.hpp>

#include "files.hpp"
#include "losses.hpp"
#include "output.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

constexpr std::size_t long_text_size = std::size_t{16} << 20;

/// What `dump --section` and `dump --path` print is plain JSON too, but only part of a save.
Result<void> check_is_whole(const json::Origin& origin, const Request& request) {
  if (origin.is_dump || request.plain) return {};
  constexpr std::string_view advice =
      "; dump without --section and --path, or give --plain if it is a whole save";
  if (!origin.dump_key.empty()) {
    return about(request.input,
                 {ErrorCode::invalid_argument,
                  {"the key \"", origin.dump_key, "\" shows it to be part of a dump", advice}});
  }
  // A save that was itself packed from plain JSON may be packed again.
  const auto old = info_of_output(request.other, request);
  if (!old) return {};
  if (old->metadata().sequence == 0) {
    const auto save = load_save(request.other, request);
    if (!save || (save->root().data_version() == 0 && save->sections().empty())) return {};
  }
  return about(request.input, {ErrorCode::invalid_argument,
                               {"it is no whole dump, and would replace a game's save", advice}});
}

}  // namespace

Result<Status> pack(const Request& request) {
  if (same_file(request.input, request.other)) {
    return Error(ErrorCode::invalid_argument,
                 "the save would replace its JSON; give OUT another name");
  }
  json::Origin origin;
  const auto save = [&]() -> Result<Save> {
    const auto text = read_all(request.input);
    if (!text) return text.error();
    Progress progress("packing", text->size());
    if (text->size() >= long_text_size) progress.show("...");
    auto packed =
        json::pack(std::as_bytes(std::span(*text)), load_options(request).limits, &origin);
    if (!packed) return about(request.input, with_hint_on_limits(packed.error(), request));
    return packed;
  }();
  if (!save) return save.error();
  RETURN_IF_FAILED(check_is_whole(origin, request));
  return status_of(write_save(*save, request, origin.was_encrypted || request.cipher != nullptr));
}

Result<Status> convert(const Request& request) {
  const auto save = load_save(request.input, request);
  if (!save) return save.error();
  if (is_incremental(*save)) {
    Losses losses(*save, request);
    if (const auto read = losses.decode_all(save->sections()); !read)
      return about(request.input, read.error());
    RETURN_IF_FAILED(require_every_section(losses, request.input));
  }
  return status_of(write_save(*save, request, save->encrypted()));
}

}  // namespace hitchless::cli
