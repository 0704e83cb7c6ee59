#include "store/sections/current_section.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

namespace hitchless::detail::store {

Result<std::optional<Document>> CurrentSection::step() {
  if (!found_) {
    const Standing standing = standing_of(folder_->current().head().get());
    HITCHLESS_TRY(standing.check_not_behind(load_given_));
    HITCHLESS_TRY(standing.check_world());
    found_ = folder_->current().find(id_of(id_));
    if (!found_->location && found_->file == nullptr) return why_there_is_none();
    HITCHLESS_TRY(look_for_lost_pack());
    version_ = found_->file != nullptr ? SectionVersion{.digest = pack_id_of(found_->file->id)}
                                       : found_->location.version().value_or(SectionVersion{});
    if (auto ready = folder_->prefetched().take(id_of(id_), version_)) return ready;
  }
  return found_->file != nullptr ? read_from(*found_->file) : read_from_pack();
}

// A game generates anew what is not found, so that is no answer while it has saves to load.
Error CurrentSection::why_there_is_none() {
  for (const Stage* stage = folder_->current().head().get(); stage != nullptr;
       stage = stage->previous.get()) {
    if (stage->state == Stage::State::settled || stage->changes.is_whole)
      return no_such_section(id_);
  }
  const auto names = folder_->names();
  if (!names) return {ErrorCode::io, names.error().message()};
  const auto is_save = [](const std::string& name) { return SlotFiles::owning(name).has_value(); };
  if (std::none_of(names->begin(), names->end(), is_save)) return no_such_section(id_);
  return {ErrorCode::invalid_argument,
          "there is no save to read: load one, or call forget_parent for a new game"};
}

// File sync may have delivered it since the load.
Result<void> CurrentSection::look_for_lost_pack() {
  Location& place = found_->location;
  if (!place.pack || !place.pack->loss()) return {};
  auto pack = folder_->packs().open(place.pack->id());
  if (failed_with(pack, ErrorCode::out_of_memory)) return pack.error();
  const PackEntry* entry = pack ? (*pack)->find(place.id) : nullptr;
  if (entry != nullptr && !entry->is_removal)
    place = {.id = place.id, .pack = std::move(*pack), .entry = entry};
  return {};
}

Result<std::optional<Document>> CurrentSection::read_from_pack() {
  if (reading_ == Reading::once_fetched && !folder_->packs().fetch(found_->location))
    return std::optional<Document>();
  auto document = decode(found_->location);
  HITCHLESS_TRY(document);
  return std::optional(std::move(*document));
}

Result<void> CurrentSection::open(const OrdinaryFile& file) {
  auto source = folder_->open(folder_->current().name_of(file));
  const Result<SaveInfo> info =
      source ? read_info(**source, folder_->read_settings(), false) : source.error();
  if (failed_with(info, ErrorCode::not_found) || (info && info->metadata().id != file.id))
    return loss_of(file);
  HITCHLESS_TRY(info);
  ordinary_ = std::move(*source);
  return {};
}

Result<std::optional<Document>> CurrentSection::read_from(const OrdinaryFile& file) {
  if (!ordinary_) HITCHLESS_TRY(open(file));
  return read_section(
      *ordinary_, folder_->read_settings(), id_, [&](std::uint64_t offset, std::uint64_t size) {
        return reading_ == Reading::at_once || folder_->fetch(*ordinary_, offset, size);
      });
}

}  // namespace hitchless::detail::store
