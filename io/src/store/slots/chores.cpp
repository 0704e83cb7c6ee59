#include "store/slots/chores.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/save_data.hpp>

#include <algorithm>

namespace hitchless::detail::store {
namespace {

template <class T>
bool ran_out_of_memory(const Result<T>& result) {
  return !result && result.error().code() == ErrorCode::out_of_memory;
}

}  // namespace

FileScan::FileScan(SlotFolder& folder, std::string name, ContainerReader::Goal goal, Decode decode)
    : folder_(&folder), name_(std::move(name)), goal_(goal), settings_(folder.read_settings()) {
  settings_.decode_sections = decode == Decode::all;
}

Result<bool> FileScan::step() {
  if (reader_) return reader_->step();
  auto source = folder_->open(name_);
  if (!source) return source.error();
  source_ = std::move(*source);
  reader_.emplace(*source_, settings_, goal_);
  return false;
}

Result<SlotInfo> describe_slot(SlotFolder& folder, const SlotFiles& files, bool with_thumbnail) {
  SlotInfo slot{.name = files.slot, .has_backup = folder.has(files.backup)};
  const auto read = [&](const std::string& name) {
    Result<SaveInfo> info = folder.info(name, with_thumbnail);
    if (info) data_of(*info)->slot = files.slot;
    return info;
  };
  const Result<SaveInfo> save = read(files.save);
  if (ran_out_of_memory(save)) return save.error();
  if (save) {
    slot.save = *save;
    return slot;
  }
  slot.problem = save.error();
  if (!slot.has_backup) return slot;
  const Result<SaveInfo> backup = read(files.backup);
  if (ran_out_of_memory(backup)) return backup.error();
  if (backup) slot.backup = *backup;
  return slot;
}

bool is_later(const SaveInfo& a, const SaveInfo& b) noexcept {
  const Metadata& first = a.metadata();
  const Metadata& second = b.metadata();
  // Two saves share a number only if they were made apart, as on two machines.
  if (first.sequence != second.sequence) return first.sequence > second.sequence;
  if (first.time != second.time) return first.time > second.time;
  return a.slot() < b.slot();
}

Result<bool> Vacating::step() {
  switch (phase_) {
    case Phase::identify:
      if (!folder_->has(files_.save)) return true;
      if (const auto info = folder_->info(files_.save); !info) return set_aside(info.error());
      if (!folder_->environment().options().keep_backups) return true;
      scan_.emplace(*folder_, files_.save, ContainerReader::Goal::verify);
      phase_ = Phase::verify;
      return false;
    case Phase::verify: {
      const Result<bool> verified = scan_->step();
      if (verified && !*verified) return false;
      scan_.reset();
      if (!verified) return set_aside(verified.error());
      phase_ = Phase::spare_backup;
      return false;
    }
    case Phase::spare_backup:
      return spare_backup();
    case Phase::done:
      break;
  }
  return true;
}

Result<bool> Vacating::set_aside(const Error& cause) {
  if (cause.code() == ErrorCode::out_of_memory) return cause;
  keep_old_as_ = folder_->aside_name(files_);
  folder_->environment().log(LogLevel::warning, {"setting '", files_.save, "' aside as '",
                                                 keep_old_as_, "': ", cause.message()});
  return true;
}

// The backup is about to be replaced, but it may be all that is left of a later version's save.
Result<bool> Vacating::spare_backup() {
  keep_old_as_ = files_.backup;
  phase_ = Phase::done;
  if (!folder_->has(files_.backup)) return true;
  const Result<SaveInfo> info = folder_->info(files_.backup);
  if (info) return true;
  if (ran_out_of_memory(info)) return info.error();
  const std::string aside = folder_->aside_name(files_);
  folder_->environment().log(LogLevel::warning, {"setting '", files_.backup, "' aside as '", aside,
                                                 "': ", info.error().message()});
  HITCHLESS_TRY(folder_->rename(files_.backup, aside));
  return false;
}

Pruning::Pruning(SlotFolder& folder, SaveKind kind, std::uint64_t newest_sequence)
    : folder_(&folder), kind_(kind) {
  const StoreOptions& options = folder.environment().options();
  left_to_keep_ = (kind == SaveKind::quick ? options.keep_quick : options.keep_automatic) - 1;
  for (const SlotFiles& files : folder.slots()) {
    const std::uint64_t sequence = generated_sequence(kind, files.slot);
    // A slot with a backup has been overwritten, which only the game's own choice does.
    if (sequence != 0 && sequence != newest_sequence && !folder.has(files.backup)) {
      sequences_.push_back(sequence);
    }
  }
  std::sort(sequences_.begin(), sequences_.end());
  // A save that was overtaken by later ones must not push any of them out.
  const auto later = std::upper_bound(sequences_.begin(), sequences_.end(), newest_sequence);
  if (static_cast<std::size_t>(sequences_.end() - later) > left_to_keep_) ++left_to_keep_;
}

Result<bool> Pruning::step() {
  if (sequences_.size() <= left_to_keep_) return true;
  const std::uint64_t sequence = sequences_.back();
  sequences_.pop_back();
  const SlotFiles files = *SlotFiles::of(generated_name(kind_, sequence));
  const Result<SaveInfo> info = folder_->info(files.save);
  if (!info || info->metadata().kind != kind_ || info->metadata().sequence != sequence)
    return false;
  if (left_to_keep_ > 0) {
    --left_to_keep_;
    return false;
  }
  folder_->environment().log(LogLevel::info, {"pruning slot '", files.slot, "'"});
  HITCHLESS_TRY(folder_->remove(files.save));
  return false;
}

}  // namespace hitchless::detail::store
