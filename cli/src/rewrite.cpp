// pack, convert and salvage.
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/streams.hpp>
#include <hitchless/json/detail/origin.hpp>

#include "files.hpp"
#include "output.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

constexpr std::size_t long_text_size = std::size_t{16} << 20;

/// What `dump --section` and `dump --path` print is plain JSON too, but only part of a save.
Result<void> check_is_whole(const detail::JsonOrigin& origin, const Request& request) {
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
  detail::JsonOrigin origin;
  const auto save = [&]() -> Result<Save> {
    const auto text = read_all(request.input);
    if (!text) return text.error();
    Progress progress("packing", text->size());
    if (text->size() >= long_text_size) progress.show("...");
    auto packed = detail::pack_json(std::as_bytes(std::span(*text)), {}, origin);
    if (!packed) return about(request.input, packed.error());
    return packed;
  }();
  if (!save) return save.error();
  HITCHLESS_TRY(check_is_whole(origin, request));
  return status_of(write_save(*save, request, origin.was_encrypted || request.cipher != nullptr));
}

Result<Status> convert(const Request& request) {
  const auto save = load_save(request.input, request);
  if (!save) return save.error();
  return status_of(write_save(*save, request, save->encrypted()));
}

Result<Status> salvage(const Request& request) {
  if (same_file(request.input, request.other)) {
    return Error(ErrorCode::invalid_argument,
                 "the damaged save is never replaced; give OUT another name");
  }
  const auto salvaged = [&]() -> Result<detail::Salvaged> {
    const auto source = open_input(request.input);
    if (!source) return source.error();
    return detail::salvage(**source, load_options(request));
  }();
  if (!salvaged) return about(request.input, salvaged.error());
  const Save& save = salvaged->save;
  for (const detail::Damage& damage : salvaged->damage) warn(damage_text(damage));
  if (!salvaged->damage.empty() && save.root().size() == 0 && save.sections().empty()) {
    return about(request.input, {ErrorCode::damaged, "no value is intact, so nothing was written"});
  }
  if (const auto written = write_save(save, request, save.encrypted()); !written)
    return written.error();
  warn("keys kept in the root: " + std::to_string(save.root().size()) +
       "; sections kept: " + std::to_string(save.sections().size()));
  return salvaged->damage.empty() ? Status::fine : Status::damaged_or_different;
}

}  // namespace hitchless::cli
