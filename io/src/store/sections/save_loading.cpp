#include "store/sections/save_loading.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

namespace hitchless::detail::store {

Result<void> add_packs(const Save& save, Source& source, const ReadSettings& settings,
                       const OpenPack& open) {
  if (!data_of(save)->is_manifest) return {};
  const auto table = read_pack_table(source, settings);
  HITCHLESS_TRY(table);
  if (!*table || (*table)->digests.size() != save.sections().size())
    return Error(ErrorCode::damaged, "the file changed while it was read");
  std::vector<Shared<SectionData>> loose;
  for (const Section& section : save.sections()) {
    auto blocks = data_of(section)->in_memory();
    HITCHLESS_TRY(blocks);
    loose.push_back(std::move(*blocks));
  }
  auto stack = open_stack(**table, std::move(loose), open, settings);
  HITCHLESS_TRY(stack);
  return data_of(save)->take_sections_from(std::move(*stack), settings.limits);
}

SaveLoading::SaveLoading(SlotFolder& folder, const std::string& name, Decode decode,
                         Reading reading)
    : folder_(&folder),
      name_(name),
      reading_(reading),
      scan_(std::in_place, folder, name, ContainerReader::Goal::load, decode, reading) {}

Result<bool> SaveLoading::step() {
  if (scan_) {
    Result<bool> loaded = scan_->step();
    if (!loaded || !*loaded) return loaded;
    save_ = scan_->save();
    const OpenPack open = [&](PackId id) { return folder_->packs().open(id); };
    HITCHLESS_TRY(add_packs(*save_, scan_->source(), folder_->read_settings(), open));
    scan_.reset();
  }
  return read_contents();
}

Result<bool> SaveLoading::read_contents() {
  SaveData& save = *data_of(*save_);
  if (save.stack() == nullptr) return true;
  const Location place = save.stack()->find(id_of(contents_section));
  const Location times = save.stack()->find(id_of(times_section));
  const auto is_there = [](const Location& at) { return at.loose || at.entry != nullptr; };
  if (!is_there(place)) return true;
  const auto is_fetched = [&](const Location& at) {
    return reading_ != Reading::once_fetched || !is_there(at) || folder_->packs().fetch(at);
  };
  if (!is_fetched(place) || !is_fetched(times)) return false;
  auto contents = decode(place);
  HITCHLESS_TRY(contents);
  save.contents = std::move(*contents);
  // The save is whole without its times.
  if (!is_there(times)) return true;
  if (auto decoded = decode(times)) save.times_document = std::move(*decoded);
  return true;
}

const Error* SaveLoading::new_loss() const noexcept {
  const PackStack* stack = save_ ? data_of(*save_)->stack() : nullptr;
  return stack != nullptr ? stack->new_loss() : nullptr;
}

bool SaveLoading::was_overtaken() {
  if (new_loss() == nullptr) return false;
  const Result<SaveInfo> now = folder_->info(name_);
  return now ? now->metadata().id != save_->metadata().id : failed_with(now, ErrorCode::not_found);
}

}  // namespace hitchless::detail::store
