#include "files.hpp"
#include "output.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

Result<Salvaged> salvage_input(const Request& request) {
  const std::string& path = request.input;
  if (!is_pipe(path))
    return hitchless::salvage(folder_of(path), name_of(path), load_options(request));
  const auto source = open_input(path);
  RETURN_IF_FAILED(source);
  auto salvaged = hitchless::salvage(**source, load_options(request));
  if (salvaged && is_incremental(salvaged->save)) return needs_its_folder();
  return salvaged;
}

}  // namespace

Result<Status> salvage(const Request& request) {
  if (same_file(request.input, request.other)) {
    return Error(ErrorCode::invalid_argument,
                 "the damaged save is never replaced; give OUT another name");
  }
  const auto salvaged = salvage_input(request);
  if (!salvaged) return about(request.input, salvaged.error());
  const Save& save = salvaged->save;
  const json::SaveNames names(save, &request.names);
  for (const Damage& damage : salvaged->damage) warn(with_names(damage_text(damage), names));
  const bool found_damage = !salvaged->damage.empty();
  if (found_damage && save.root().size() == 0 && save.sections().empty()) {
    return about(request.input, {ErrorCode::damaged, "no value is intact, so nothing was written"});
  }
  RETURN_IF_FAILED(write_save(save, request, save.encrypted()));
  warn("keys kept in the root: " + std::to_string(save.root().size()) +
       "; sections kept: " + std::to_string(save.sections().size()));
  return found_damage ? Status::damaged_or_different : Status::fine;
}

}  // namespace hitchless::cli
