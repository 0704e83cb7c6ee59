#include "losses.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>
#include <map>

#include "files.hpp"

namespace hitchless::cli {

Losses::Losses(const detail::PackStack* stack, const Request& request) : names_(&request.names) {
  if (stack == nullptr) return;
  std::map<const detail::Pack*, std::size_t> indexes;
  for (const detail::PackStack::Layer& layer : stack->layers) {
    const std::optional<Error>& cause = layer.pack->loss();
    if (!cause) continue;
    indexes[layer.pack.get()] = losses_.size();
    losses_.push_back({*cause, std::vector<Key>(), layer.pack->is_opaque()});
    costs_sections_ = costs_sections_ || layer.pack->is_opaque();
    status_ = std::max(status_, status_for(*cause));
    lacks_pack_ = lacks_pack_ || cause->message().ends_with("is missing");
  }
  if (losses_.empty()) return;
  for (const detail::Location& place : stack->list()) {
    if (place.version()) continue;
    losses_[indexes.at(place.pack.get())].sections->emplace_back(place.id);
    costs_sections_ = true;
  }
}

Losses::Losses(const Save& save, const Request& request)
    : Losses(data_of(save)->stack(), request) {}

Result<std::optional<Document>> Losses::decode(const Section& section) {
  const detail::Location place = location_of(section);
  if (place && !place.version()) return std::optional<Document>();
  auto document = section.decode();
  if (document) return std::optional(std::move(*document));
  if (!place || status_for(document.error()) == Status::trouble) return document.error();
  losses_.push_back({document.error()});
  costs_sections_ = true;
  status_ = std::max(status_, Status::damaged_or_different);
  return std::optional<Document>();
}

Result<void> Losses::decode_all(std::span<const Section> sections) {
  std::uint64_t total = 0;
  for (const Section& section : sections) total += section.stored_size();
  Progress progress("checking", total);
  for (const Section& section : sections) {
    HITCHLESS_TRY(decode(section));
    progress.add(section.stored_size());
  }
  return {};
}

std::string Losses::line_of(const Loss& loss, std::size_t most) const {
  std::string line(loss.cause.message());
  if (!loss.sections) return line;
  const std::vector<Key>& ids = *loss.sections;
  if (loss.is_opaque) line += "; what it held is not known, so any number of sections may be lost";
  if (loss.is_opaque && ids.empty()) return line;
  line += loss.is_opaque ? ", and it may have replaced " : "; it costs ";
  line += count_of_sections(ids.size());
  for (std::size_t i = 0; i < std::min(ids.size(), most); ++i) {
    line.append(i == 0 ? ": " : ", ").append(json::key_text(ids[i], {}, names_));
  }
  return ids.size() > most ? line + " and more, which verify lists" : line;
}

std::vector<std::string> Losses::lines(std::size_t most) const {
  std::vector<std::string> lines;
  for (const Loss& loss : losses_) {
    if (lines.size() == most) {
      lines.push_back(std::to_string(losses_.size() - most) + " more faults, which verify lists");
      break;
    }
    lines.push_back(line_of(loss, most));
  }
  if (lacks_pack_) {
    lines.emplace_back(
        "an incremental save needs its packs: copy the .pack files too, or make it one file with "
        "`hitchless convert` in the folder that has them");
  }
  return lines;
}

Status Losses::warn_about(const std::string& path) const {
  constexpr std::size_t few = 20;
  for (const std::string& line : lines(few)) warn(std::string(path).append(": ").append(line));
  return status_;
}

Result<void> require_every_section(const Losses& losses, const std::string& path) {
  const Status status = losses.warn_about(path);
  if (!losses.costs_sections()) return {};
  return about(path, {status == Status::trouble ? ErrorCode::io : ErrorCode::damaged,
                      "the save is not whole; salvage makes one of what is left"});
}

detail::Location location_of(const Section& section) { return detail::place_of(*data_of(section)); }

Result<Section> section_at(const detail::Location& place) {
  using detail::MovableSection;
  auto handle =
      detail::Counted::make<MovableSection>(nullptr, place, detail::Shared<MovableSection>());
  if (!handle) return detail::out_of_memory();
  return Section(detail::Shared<detail::SectionHandle>::adopt(handle.detach()));
}

std::string count_of_sections(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " section" : " sections");
}

}  // namespace hitchless::cli
