#include "store/lines/catalog.hpp"

#include <algorithm>
#include <utility>

namespace hitchless::detail::store {

Catalog::File* Catalog::find(std::string_view name) noexcept {
  const auto found = files_.find(name);
  return found != files_.end() ? &found->second : nullptr;
}

const SaveRecord* Catalog::find(const SaveId& id) const noexcept {
  for (const auto& [name, file] : files_) {
    if (file.record && file.record->id == id) return &*file.record;
  }
  return nullptr;
}

std::vector<std::string> Catalog::names_starting_with(std::string_view prefix) const {
  std::vector<std::string> names;
  for (auto at = files_.lower_bound(prefix); at != files_.end() && at->first.starts_with(prefix);)
    names.push_back((at++)->first);
  return names;
}

std::optional<std::uint64_t> Catalog::parent_run(std::uint64_t run) const noexcept {
  const auto found = runs_.find(run);
  return found != runs_.end() ? found->second.parent : std::nullopt;
}

void Catalog::set_names(std::vector<std::string> names) {
  std::sort(names.begin(), names.end());
  for (auto at = files_.begin(); at != files_.end();) {
    const std::string& name = (at++)->first;
    if (!std::binary_search(names.begin(), names.end(), name)) note_removed(name);
  }
  for (std::string& name : names) files_.try_emplace(std::move(name));
  saves_since_listing_ = 0;
}

bool Catalog::count_save_and_ask_for_listing() noexcept {
  constexpr std::size_t names_per_save = 64;
  return !saves_since_listing_ || ++*saves_since_listing_ * names_per_save >= files_.size();
}

Catalog::File& Catalog::note(const std::string& name, SaveRecord record) {
  note_sequence(record.sequence);
  File& file = files_[name];
  if (file.record && file.record->id == record.id) {
    // The metadata of format 1 lacks the version, which loading may have found.
    record.data_version = std::max(record.data_version, file.record->data_version);
  } else {
    file.familiarity = Familiarity::none;
    file.loads.reset();
  }
  set_record(file, std::move(record));
  file.needs_reading = false;
  return file;
}

void Catalog::note_failure(const std::string& name, const Error& cause) {
  if (cause.code() == ErrorCode::not_found) {
    note_removed(name);
    return;
  }
  note_changed(name);
  files_[name].needs_reading =
      cause.code() == ErrorCode::io || cause.code() == ErrorCode::out_of_memory;
}

void Catalog::note_changed(std::string_view name) {
  File& file = files_[std::string(name)];
  drop_record(file);
  file = {};
}

void Catalog::note_removed(std::string_view name) noexcept {
  if (const auto last = replacements_.find(name); last != replacements_.end())
    replacements_.erase(last);
  const auto found = files_.find(name);
  if (found == files_.end()) return;
  drop_record(found->second);
  files_.erase(found);
}

void Catalog::note_copied(std::string_view from, std::string_view to) {
  note_changed(to);
  const File* original = find(from);
  if (original == nullptr || !original->record) return;
  File& copy = note(std::string(to), *original->record);
  copy.familiarity = original->familiarity;
  copy.loads = original->loads;
}

void Catalog::note_replacing(const std::string& name, const SaveId& incoming,
                             const SaveId& outgoing) {
  replacements_[name] = {incoming, outgoing};
}

SaveId Catalog::replaced_by(std::string_view name, const SaveId& save) const noexcept {
  const auto last = replacements_.find(name);
  const bool is_known = last != replacements_.end() && last->second.incoming == save;
  return is_known ? last->second.outgoing : SaveId();
}

void Catalog::note_sequence(std::uint64_t sequence) noexcept {
  // No store counts this far. A file that claims more cannot use up the numbers.
  constexpr std::uint64_t highest_believed = std::uint64_t{1} << 62;
  if (sequence <= highest_believed) highest_sequence_ = std::max(highest_sequence_, sequence);
}

void Catalog::set_record(File& file, SaveRecord record) {
  const Lineage& lineage = record.lineage;
  Run& run = runs_[lineage.self.run];
  ++run.files;
  if (!record.has_lineage && !lineage.ancestors.empty()) run.parent = lineage.ancestors[0].run;
  drop_record(file);
  file.record = std::move(record);
}

void Catalog::drop_record(File& file) noexcept {
  if (!file.record) return;
  const auto run = runs_.find(file.record->lineage.self.run);
  if (--run->second.files == 0) runs_.erase(run);
  file.record.reset();
}

}  // namespace hitchless::detail::store
