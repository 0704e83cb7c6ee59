// info, list, verify and dump.
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/streams.hpp>

#include <algorithm>
#include <charconv>

#include "files.hpp"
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

Status verify_one(const std::string& path, const Request& request) {
  const auto source = open_input(path);
  if (!source) return report(source.error());
  Result<void> checked;
  if (const auto save = load_whole(**source, request); !save) checked = save.error();
  std::string verdict = "ok";
  if (!checked && (checked.error().code() == ErrorCode::unsupported ||
                   (checked.error().code() == ErrorCode::wrong_key && request.cipher == nullptr))) {
    verdict = "checksums ok, contents not checked: " + std::string(checked.error().message());
    checked = verify_checksums(**source, load_options(request));
  }
  if (checked) {
    print_line(path + ": " + verdict);
    return Status::fine;
  }
  if (status_for(checked.error()) == Status::trouble) return report(about(path, checked.error()));

  print_line(path + ": " + std::string(checked.error().message()));
  // Loading stops at the first fault; salvaging goes on to find the rest.
  if (const auto salvaged = detail::salvage(**source, load_options(request))) {
    for (const detail::Damage& damage : salvaged->damage) {
      if (damage.size != 0 || damage.what != checked.error().message())
        print_line("  " + damage_text(damage));
    }
  }
  return Status::damaged_or_different;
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
  print_table(rows);
  const Reader game_metadata = save->game_metadata();
  if (game_metadata.size() == 0) return Status::fine;
  print_line("game metadata");
  return print_value(Value(place_of(game_metadata)), request);
}

Result<Status> list(const Request& request) {
  auto names = file_storage(request.input)->list();
  if (!names) return names.error();
  std::sort(names->begin(), names->end());

  Status status = Status::fine;
  std::vector<std::pair<Metadata, std::vector<std::string>>> saves;
  for (const std::string& name : *names) {
    const auto save = load_info(request.input + '/' + name, request);
    if (save) {
      const Metadata& about = save->metadata();
      saves.push_back(
          {about,
           {name, json::time_text(about.time), std::string(to_string(about.kind)),
            play_time_text(about.play_time), std::to_string(save->file_size()), about.title}});
    } else if (save.error().code() != ErrorCode::not_a_save ||
               name.find(".sav") != std::string::npos) {
      status = std::max(status, report(save.error()));
    }
  }
  std::stable_sort(saves.begin(), saves.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first.sequence, a.first.time) > std::tie(b.first.sequence, b.first.time);
  });
  std::vector<std::vector<std::string>> rows{{"FILE", "TIME", "KIND", "PLAYED", "BYTES", "TITLE"}};
  for (auto& save : saves) rows.push_back(std::move(save.second));
  print_table(rows);
  return status;
}

Result<Status> verify(const Request& request) {
  Status status = Status::fine;
  for (const std::string& path : request.inputs)
    status = std::max(status, verify_one(path, request));
  return status;
}

Result<Status> dump(const Request& request) {
  const auto save = load_save(request.input, request);
  if (!save) return save.error();
  if (request.path.empty() && request.section.empty()) {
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
