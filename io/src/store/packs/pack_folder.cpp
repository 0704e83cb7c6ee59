#include "store/packs/pack_folder.hpp"

#include <hitchless/core/detail/base/hash.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>

#include <algorithm>

#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {
namespace {

/// How long file sync may take to bring a pack's manifest.
constexpr std::chrono::hours stray_patience{7 * 24};
/// How long another store may take to use a spare. Should it take longer, it restores the pack.
constexpr std::chrono::hours spare_patience{1};

bool is_past(Timestamp since, Timestamp now, std::chrono::hours patience) noexcept {
  return since <= now - patience;
}

/// What a game may load has no bearing on what a file needs.
ReadSettings lenient_settings(const SlotFolder& folder) noexcept {
  ReadSettings settings = folder.read_settings();
  settings.accept_unencrypted = true;
  settings.limits.max_sections = UINT32_MAX;
  return settings;
}

/// Either name may be given up for the other at any moment.
template <std::invocable<const std::string&> Open>
Result<std::unique_ptr<Source>> open_by_either_name(PackId id, Open open) {
  for (const PackName name : {PackName::regular, PackName::spare}) {
    auto source = open(pack_file_name(id, name));
    if (!failed_with(source, ErrorCode::not_found)) return source;
  }
  return open(pack_file_name(id));
}

std::uint64_t mark_of(std::string_view file, Source* source) {
  std::array<std::byte, 40> header{};
  const std::uint64_t size = source != nullptr ? source->size() : 0;
  if (size >= header.size() && !source->read(0, header)) header = {};
  return checksum(std::as_bytes(std::span(file.data(), file.size())), checksum(header, size));
}

bool is_file_of_a_slot(std::string_view file) {
  return SlotFiles::owning(file) || SlotFiles::owning_set_aside(file);
}

}  // namespace

Result<Shared<Pack>> open_pack(SharedStorage& storage, PackId id, const ReadSettings& settings,
                               std::shared_ptr<const Cipher> cipher) {
  auto source =
      open_by_either_name(id, [&](const std::string& name) { return storage.open_shared(name); });
  HITCHLESS_TRY(source);
  return Pack::open(std::move(*source), id, settings, std::move(cipher));
}

Result<Shared<Pack>> PackFolder::open(PackId id) {
  return open_pack(folder_->storage(), id, folder_->read_settings(),
                   folder_->environment().options().cipher);
}

bool PackFolder::fetch(const Location& section) {
  return prefetch(section) || folder_->await([section] { return prefetch(section); });
}

Result<std::vector<PackId>> PackFolder::packs_of(const std::string& file) {
  std::vector<PackId> ids;
  const auto source = folder_->open(file);
  const auto table =
      source ? read_pack_table(**source, lenient_settings(*folder_)) : source.error();
  if (failed_with(table, ErrorCode::out_of_memory)) return table.error();
  if (!table || !*table) return ids;
  for (const PackRef& pack : (*table)->packs) ids.push_back(pack.id);
  return ids;
}

Result<PackFolder::User> PackFolder::read_user(const std::string& file) {
  const auto source = folder_->open(file);
  if (failed_with(source, ErrorCode::not_found)) return source.error();
  auto table = source ? read_pack_table(**source, lenient_settings(*folder_)) : source.error();
  if (table) return *table ? User{(*table)->files(), std::move((*table)->idle)} : User();
  const ErrorCode code = table.error().code();
  if (code == ErrorCode::out_of_memory) return table.error();
  // Under a foreign name, only what is surely a save counts.
  if (!is_file_of_a_slot(file) && code != ErrorCode::wrong_key && code != ErrorCode::newer_format)
    return User();
  return User{.mark = mark_of(file, source ? source->get() : nullptr)};
}

Result<void> PackFolder::read_notes(PackId id, Known& pack) {
  pack.was_read = true;
  const auto source =
      open_by_either_name(id, [&](const std::string& name) { return folder_->open(name); });
  auto table = source ? read_pack_table(**source, lenient_settings(*folder_)) : source.error();
  if (failed_with(table, ErrorCode::out_of_memory)) return table.error();
  if (!table || !*table) return {};
  pack.built_on = (*table)->files();
  pack.older_files = std::move((*table)->older_files);
  return {};
}

void PackFolder::note_names(std::span<const std::string> names) noexcept {
  has_met_packs_ =
      has_met_packs_ || std::any_of(names.begin(), names.end(), [](const std::string& name) {
        return pack_in_name(name).has_value();
      });
}

void PackFolder::note_written(PackId id) {
  packs_[id].is_own = true;
  has_met_packs_ = wants_sweep_ = true;
}

void PackFolder::note_changed(std::string_view file) noexcept {
  if (const auto user = users_.find(file); user != users_.end()) users_.erase(user);
}

void PackFolder::note_dropping(std::string_view file) {
  if (!has_met_packs_ || pack_in_name(file)) return;
  const Result<User> user = read_user(std::string(file));
  if (!user) return;
  const auto earlier = users_.find(file);
  const User& known = user->mark && earlier != users_.end() ? earlier->second : *user;
  for (const PackId id : known.packs) packs_[id].is_released = true;
  for (const IdlePack& idle : known.idle) {
    if (!idle.stray_since) packs_[idle.id].is_released = true;
  }
  wants_sweep_ = wants_sweep_ || user->mark || !known.packs.empty() || !known.idle.empty();
}

void PackFolder::classify() {
  const Timestamp now = folder_->environment().clock().now();
  for (auto& [id, pack] : packs_) pack.is_used = false;
  for (const auto& [file, user] : users_) {
    for (const PackId id : user.packs) {
      if (const auto pack = packs_.find(id); pack != packs_.end()) pack->second.is_used = true;
    }
    for (const IdlePack& idle : user.idle) {
      const auto found = packs_.find(idle.id);
      if (found == packs_.end()) continue;
      Known& pack = found->second;
      pack.is_released = pack.is_released || !idle.stray_since;
      if (idle.stray_since)
        pack.stray_since = std::min(*idle.stray_since, pack.stray_since.value_or(now));
    }
  }
  for (auto& [id, pack] : packs_) {
    // Should its manifests vanish now, that is file sync's doing, and others may follow.
    if (pack.is_used) pack.is_own = pack.is_released = false;
    if (pack.is_used || pack.is_own || pack.is_released || !pack.names.regular) {
      pack.stray_since.reset();
    } else {
      pack.stray_since = std::min(now, pack.stray_since.value_or(now));
    }
    if (!pack.built_on) pack.was_read = false;
  }
  has_had_census_ = true;
}

bool PackFolder::is_awaited(const Known& pack) const {
  return pack.stray_since &&
         !is_past(*pack.stray_since, folder_->environment().clock().now(), stray_patience);
}

PackFolder::Names PackFolder::names_of(PackId id) const noexcept {
  const auto pack = packs_.find(id);
  return pack != packs_.end() ? pack->second.names : Names();
}

std::vector<std::uint64_t> PackFolder::unreadable_files() const {
  std::vector<std::uint64_t> marks;
  for (const auto& [file, user] : users_) {
    if (user.mark) marks.push_back(*user.mark);
  }
  for (const auto& [id, pack] : packs_) {
    if (pack.was_read && !pack.built_on && is_awaited(pack)) marks.push_back(id);
  }
  std::sort(marks.begin(), marks.end());
  return marks;
}

std::map<PackId, PackFolder::Fate> PackFolder::fates() const {
  std::set<PackId> awaited;
  for (const auto& [id, pack] : packs_) {
    if (!is_awaited(pack)) continue;
    awaited.insert(id);
    if (pack.built_on) awaited.insert(pack.built_on->begin(), pack.built_on->end());
  }
  const std::vector<std::uint64_t> unreadable = unreadable_files();
  const std::set<PackId> current = folder_->current().packs();
  const Timestamp now = folder_->environment().clock().now();

  const auto fate_of = [&](PackId id, const Known& pack) {
    if (pack.is_used) return Fate::needed;
    if (pack.is_own && (writings_ != 0 || current.contains(id))) return Fate::left_alone;
    const bool may_be_used = !std::includes(pack.older_files.begin(), pack.older_files.end(),
                                            unreadable.begin(), unreadable.end());
    if (awaited.contains(id) || (may_be_used && !pack.is_own))
      return pack.is_released ? Fate::needed : Fate::left_alone;
    const bool is_being_written = !pack.is_own && !pack.is_released && !pack.names.regular &&
                                  pack.arrived && !is_past(*pack.arrived, now, spare_patience);
    return is_being_written ? Fate::left_alone : Fate::unneeded;
  };
  std::map<PackId, Fate> fates;
  for (const auto& [id, pack] : packs_) fates[id] = fate_of(id, pack);
  return fates;
}

/// Whether the file is one that this save, or the next few like it, will push out.
bool PackFolder::is_passing(const std::string& file, const SaveRecord& save,
                            std::string_view slot) const {
  const std::optional<SlotFiles> owner = SlotFiles::owning(file);
  const Catalog::File* known = folder_->catalog().find(file);
  if (!owner || known == nullptr || !known->record || !save.descends_from(*known->record))
    return false;
  if (save.kind == SaveKind::manual) return owner->slot == slot;
  return is_generated_name(owner->slot, save.kind, known->record->sequence);
}

// After a crash between pruning a manifest and deleting its packs, this tells them from strays.
std::vector<IdlePack> PackFolder::idle_packs(const SaveRecord& save, std::string_view slot,
                                             std::span<const PackId> used) const {
  std::set<PackId> lasting(used.begin(), used.end());
  for (const auto& [file, user] : users_) {
    if (!user.packs.empty() && !is_passing(file, save, slot))
      lasting.insert(user.packs.begin(), user.packs.end());
  }
  std::vector<IdlePack> idle;
  for (const auto& [id, pack] : packs_) {
    if (pack.names.regular && !pack.is_own && !lasting.contains(id))
      idle.push_back({id, pack.stray_since});
  }
  return idle;
}

Result<bool> Census::step() {
  if (is_classified_) return read_next_notes();
  if (!files_) {
    HITCHLESS_TRY(list());
    return false;
  }
  // In the order of their names, so a save is read before the backup that it may become.
  while (next_ < files_->size()) {
    const std::string& file = (*files_)[next_++];
    if (depth_ == Depth::new_files && packs_->users_.contains(file)) continue;
    packs_->note_changed(file);
    auto user = packs_->read_user(file);
    if (failed_with(user, ErrorCode::not_found)) {
      has_moved_ = true;
      continue;
    }
    HITCHLESS_TRY(user);
    packs_->users_[file] = std::move(*user);
    return false;
  }
  if (depth_ == Depth::every_file) {
    const std::vector<std::string> read = std::move(*files_);
    HITCHLESS_TRY(list());
    if (std::exchange(has_moved_, false) || *files_ != read) return false;
  }
  packs_->classify();
  is_classified_ = true;
  return read_next_notes();
}

Result<void> Census::list() {
  constexpr int most_listings = 8;
  if (++listings_ > most_listings) return Error(ErrorCode::io, "the folder keeps changing");
  auto names = packs_->folder_->names();
  HITCHLESS_TRY(names);
  for (auto& [id, pack] : packs_->packs_) pack.names = {};
  files_.emplace();
  next_ = 0;
  for (std::string& name : *names) {
    if (const std::optional<PackFile> file = pack_in_name(name)) {
      const auto [pack, is_new] = packs_->packs_.try_emplace(file->id);
      if (is_new && packs_->has_had_census_)
        pack->second.arrived = packs_->folder_->environment().clock().now();
      (file->name == PackName::spare ? pack->second.names.spare : pack->second.names.regular) =
          true;
    } else if (!name.ends_with(".pack") && !name.ends_with(".spare")) {
      files_->push_back(std::move(name));
    }
  }
  std::sort(files_->begin(), files_->end());
  std::erase_if(packs_->packs_, [](const auto& pack) {
    return !pack.second.names.regular && !pack.second.names.spare;
  });
  std::erase_if(packs_->users_, [&](const auto& user) {
    return !std::binary_search(files_->begin(), files_->end(), user.first);
  });
  return {};
}

// Strays say what they were built on. Other packs need to be asked only if a file is unreadable.
Result<bool> Census::read_next_notes() {
  const bool has_doubts = !packs_->unreadable_files().empty();
  for (auto& [id, pack] : packs_->packs_) {
    if (pack.was_read || pack.is_used || (!has_doubts && !pack.stray_since)) continue;
    HITCHLESS_TRY(packs_->read_notes(id, pack));
    return false;
  }
  return true;
}

}  // namespace hitchless::detail::store
