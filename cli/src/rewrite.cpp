// pack, convert and salvage.
#include <hitchless/io/streams.hpp>

#include "files.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

constexpr std::size_t long_text_size = std::size_t{16} << 20;

}  // namespace

Result<Status> pack(const Request& request) {
  if (same_file(request.input, request.other)) {
    return Error(ErrorCode::invalid_argument,
                 "the save would replace its JSON; give OUT another name");
  }
  const auto save = [&]() -> Result<Save> {
    const auto text = read_all(request.input);
    if (!text) return text.error();
    Progress progress("packing", text->size());
    if (text->size() >= long_text_size) progress.show("...");
    auto packed = json::pack(std::as_bytes(std::span(*text)));
    if (!packed) return about(request.input, packed.error());
    return packed;
  }();
  if (!save) return save.error();
  return status_of(write_save(*save, request, request.cipher != nullptr));
}

Result<Status> convert(const Request& request) {
  const auto save = load_save(request.input, request);
  if (!save) return save.error();
  return status_of(
      write_save(*save, request, request.encrypt || (save->encrypted() && !request.decrypt)));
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
