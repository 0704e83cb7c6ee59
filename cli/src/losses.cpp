#include "losses.hpp"

#include <algorithm>
#include <new>

#include "files.hpp"
#include "saves.hpp"

namespace hitchless::cli {

namespace {

std::string count_of_sections(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " section" : " sections");
}

}  // namespace

Losses::Losses(const Save& save, const Request& request) : save_(save), names_(&request.names) {
  const auto packs = packs_of(save);
  if (!packs) throw std::bad_alloc();
  has_packs_ = !packs->empty();
  for (const PackInfo& pack : *packs) {
    if (!pack.loss) continue;
    const bool is_missing = pack.loss->code() == ErrorCode::not_found;
    losses_.push_back({*pack.loss, pack.sections, pack.is_opaque});
    costs_sections_ = costs_sections_ || pack.is_opaque || !pack.sections.empty();
    status_ = std::max(status_, is_missing ? Status::damaged_or_different : status_for(*pack.loss));
    lacks_pack_ = lacks_pack_ || is_missing;
  }
}

Result<std::optional<Document>> Losses::decode(const Section& section) {
  const auto rank = [](const Section& each) {
    return std::pair(each.id().value(), each.id().is_number());
  };
  if (std::ranges::binary_search(save_.lost_sections(), rank(section), {}, rank))
    return std::optional<Document>();
  auto document = section.decode();
  if (document) return std::optional(std::move(*document));
  if (!has_packs_ || status_for(document.error()) == Status::trouble) return document.error();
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
    RETURN_IF_FAILED(decode(section));
    progress.add(section.stored_size());
  }
  return {};
}

std::string Losses::line_of(const Loss& loss, std::size_t most, const json::KeyNames& names) {
  std::string line = with_names(loss.cause.message(), names);
  if (!loss.sections) return line;
  const std::vector<Key>& ids = *loss.sections;
  if (loss.is_opaque) line += "; what it held is not known, so any number of sections may be lost";
  if (loss.is_opaque && ids.empty()) return line;
  line += loss.is_opaque ? ", and it may have replaced " : "; it costs ";
  line += count_of_sections(ids.size());
  for (std::size_t i = 0; i < std::min(ids.size(), most); ++i) {
    line.append(i == 0 ? ": " : ", ").append(json::key_text(ids[i], {}, &names));
  }
  return ids.size() > most ? line + " and more, which verify lists" : line;
}

std::vector<std::string> Losses::lines(std::size_t most) const {
  std::vector<std::string> lines;
  if (losses_.empty()) return lines;
  const json::SaveNames names(save_, names_);
  for (const Loss& loss : losses_) {
    if (lines.size() == most) {
      lines.push_back(std::to_string(losses_.size() - most) + " more faults, which verify lists");
      break;
    }
    lines.push_back(line_of(loss, most, names));
  }
  if (lacks_pack_) {
    lines.emplace_back(
        "an incremental save needs its packs: copy the .pack files too, or make it one file with "
        "`hitchless convert` in the folder that has them");
  }
  return lines;
}

Status Losses::warn_about(const std::string& path) const {
  for (const std::string& line : first_lines()) warn(std::string(path).append(": ").append(line));
  return status_;
}

Result<void> require_every_section(const Losses& losses, const std::string& path) {
  const Status status = losses.warn_about(path);
  if (!losses.costs_sections()) return {};
  return about(path, {status == Status::trouble ? ErrorCode::io : ErrorCode::damaged,
                      "the save is not whole; salvage makes one of what is left"});
}

}  // namespace hitchless::cli
