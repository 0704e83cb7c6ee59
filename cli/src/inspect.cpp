// info, list and dump.
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/streams.hpp>

#include <algorithm>
#include <charconv>

#include "files.hpp"
#include "losses.hpp"
#include "output.hpp"
#include "saves.hpp"

namespace hitchless::cli {
namespace {

Result<Status> print_value(const Value& value, const Request& request) {
  return status_of(
      write_text_output([&](Sink& out) { return json::dump(out, value, &request.names); }));
}

Result<Value> step_into(const Value& owner, std::string_view step) {
  const detail::Place place = unwrapped(place_of(owner));
  if (place.has_elements()) {
    std::size_t index = 0;
    const char* const end = std::to_address(step.end());
    const auto parsed = std::from_chars(std::to_address(step.begin()), end, index);
    if (parsed.ec == std::errc() && parsed.ptr == end && index < size_of(place)) {
      return Value(place)[index];
    }
    return Error(ErrorCode::not_found, {"there is no element ", step, " among ", size_of(place)});
  }
  const auto key = json::parse_key(step);
  if (!key) return key.error();
  if (const Value member = Value(place).scope().value(*key)) return member;
  return Error(ErrorCode::not_found,
               {"there is no key \"", step, "\" in this ", json::type_text(Value(place))});
}

Result<Value> find_path(const Reader& root, std::string_view path) {
  Value value(place_of(root));
  for (std::size_t at = 0; at < path.size();) {
    const std::size_t end = std::min(path.find('/', at), path.size());
    if (end != at) {
      const auto inner = step_into(value, path.substr(at, end - at));
      if (!inner) return inner.error().within({path.substr(0, end)});
      value = *inner;
    }
    at = end + 1;
  }
  return value;
}

Result<Reader> find_start(const Save& save, const std::string& section) {
  if (section.empty()) return save.root();
  const auto id = json::parse_key(section);
  if (!id) return id.error();
  return save.section(*id);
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
    const auto written = write_thumbnail(*save, request);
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
    RETURN_IF_FAILED(print_value(Value(place_of(game_metadata)), request));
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
  const auto start = find_start(*save, request.section);
  if (!start) return about(request.input, start.error());
  const auto value = find_path(*start, request.path);
  if (!value) return about(request.input, value.error());
  return print_value(*value, request);
}

}  // namespace hitchless::cli
