// info, list and dump.
#include <hitchless/explore.hpp>
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/streams.hpp>

#include <algorithm>

#include "files.hpp"
#include "losses.hpp"
#include "output.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

Result<Status> print_value(const Value& value, const json::KeyNames& names) {
  return status_of(write_text_output([&](Sink& out) { return json::dump(out, value, &names); }));
}

Result<Value> chosen_value(const Save& save, const Request& request) {
  const auto section = chosen_section(save, request);
  RETURN_IF_FAILED(section);
  const auto root = *section != nullptr ? save.section((*section)->id()) : save.root();
  RETURN_IF_FAILED(root);
  return find_value(*root, request.path);
}

/// Each pack, with the number of the save's sections that it holds.
Result<Status> print_packs(const Request& request) {
  const auto save = load_save(request.input, request);
  // A game's own codec hides the root, but that is no fault.
  if (!save && save.error().code() == ErrorCode::unsupported) return Status::fine;
  RETURN_IF_FAILED(save);
  const auto packs = packs_of(*save);
  RETURN_IF_FAILED(packs);
  std::vector<std::vector<std::string>> rows{{}, {"FILE", "BYTES", "SECTIONS"}};
  std::uint64_t size = save->file_size();
  std::size_t in_manifest = save->sections().size();
  for (const PackInfo& pack : *packs) {
    rows.push_back(
        {pack.name, std::to_string(pack.file_size), std::to_string(pack.sections.size())});
    size += pack.file_size;
    in_manifest -= pack.sections.size();
  }
  rows.insert(rows.begin() + 2, {name_of(request.input), std::to_string(save->file_size()),
                                 std::to_string(in_manifest)});
  rows.push_back({"whole save", std::to_string(size), std::to_string(save->sections().size())});
  print_table(rows);
  return Losses(*save, request).warn_about(request.input);
}

/// Files to list together, the latest first.
class ListedGroup {
 public:
  void add(const std::string& name, const SaveInfo& save, std::uint64_t size) {
    const Metadata& about = saves_.emplace_back(save.metadata());
    rows_.push_back({name, json::time_text(about.time), std::string(to_string(about.kind)),
                     play_time_text(about.play_time), std::to_string(size), about.title});
  }

  Result<void> append_to(std::vector<std::vector<std::string>>& table) const {
    const auto order = latest_first(saves_);
    RETURN_IF_FAILED(order);
    for (const std::size_t index : *order) table.push_back(rows_[index]);
    return {};
  }

 private:
  std::vector<Metadata> saves_;
  std::vector<std::vector<std::string>> rows_;
};

/// Adds the packs of an incremental save to `size`, and warns of those that are lost.
Status look_at_packs(const std::string& path, const Request& request, std::uint64_t& size) {
  const auto save = load_save(path, request);
  if (!save)
    return save.error().code() == ErrorCode::unsupported ? Status::fine : report(save.error());
  const auto whole = size_with_packs(*save);
  if (!whole) return report(whole.error());
  size = *whole;
  return Losses(*save, request).warn_about(path);
}

}  // namespace

Result<Status> info(const Request& request) {
  const auto save = load_info(request.input, request);
  if (!save) return save.error();
  if (!request.thumbnail.empty()) {
    if (save->thumbnail().empty()) {
      return about(request.input, {ErrorCode::not_found, "it has no thumbnail"});
    }
    const Produce picture = [&](Sink& out) { return out.append(save->thumbnail()); };
    const auto written = write_other_file(request.thumbnail, "the thumbnail", picture, request);
    if (!written || request.thumbnail == "-") return status_of(written);
  }
  auto rows = metadata_rows(save->metadata());
  rows.push_back({"file size", std::to_string(save->file_size()) + " bytes"});
  rows.push_back({"thumbnail", std::to_string(save->thumbnail_size()) + " bytes"});
  rows.push_back({"encrypted", save->encrypted() ? "yes" : "no"});
  rows.push_back({"incremental", is_incremental(*save) ? "yes" : "no"});
  print_table(rows);
  if (const Reader game_metadata = save->game_metadata(); game_metadata.size() != 0) {
    print_line("game metadata");
    RETURN_IF_FAILED(print_value(as_value(game_metadata), request.names));
  }
  return is_incremental(*save) && !is_pipe(request.input) ? print_packs(request) : Status::fine;
}

Result<Status> list(const Request& request) {
  auto names = file_storage(request.input)->list();
  if (!names) return names.error();
  std::sort(names->begin(), names->end());

  Status status = Status::fine;
  // A store lists only its slots, so backups and other files must have no say in their order.
  ListedGroup slots;
  ListedGroup others;
  for (const std::string& name : *names) {
    if (is_pack_name(name)) continue;
    const std::string path = request.input + '/' + name;
    if (const auto save = load_info(path, request)) {
      std::uint64_t size = save->file_size();
      if (is_incremental(*save)) status = std::max(status, look_at_packs(path, request, size));
      (name.ends_with(".sav") ? slots : others).add(name, *save, size);
    } else if (save.error().code() != ErrorCode::not_a_save ||
               name.find(".sav") != std::string::npos) {
      status = std::max(status, report(save.error()));
    }
  }
  std::vector<std::vector<std::string>> rows{{"FILE", "TIME", "KIND", "PLAYED", "BYTES", "TITLE"}};
  RETURN_IF_FAILED(slots.append_to(rows));
  RETURN_IF_FAILED(others.append_to(rows));
  print_table(rows);
  return status;
}

Result<Status> dump(const Request& request) {
  const auto save = load_save(request.input, request);
  if (!save) return save.error();
  if (request.path.empty() && request.section.empty()) {
    RETURN_IF_FAILED(require_every_section(Losses(*save, request), request.input));
    return status_of(
        write_text_output([&](Sink& out) { return json::dump(out, *save, &request.names); }));
  }
  const json::SaveNames names(*save, &request.names);
  const auto value = chosen_value(*save, request);
  if (!value) return about(request.input, with_names(value.error(), names));
  return print_value(*value, names);
}

}  // namespace hitchless::cli
