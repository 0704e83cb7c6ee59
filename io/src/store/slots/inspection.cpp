#include "store/slots/inspection.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/zone.hpp>

namespace hitchless::detail::store {

FileScan::FileScan(SlotFolder& folder, std::string name, ContainerReader::Goal goal, Decode decode,
                   Reading reading)
    : folder_(&folder),
      name_(std::move(name)),
      goal_(goal),
      reading_(reading),
      settings_(folder.read_settings()) {
  settings_.decode_sections = decode == Decode::all;
  settings_.accept_manifest = true;
}

Result<bool> FileScan::step() {
  if (reader_) return reader_->step();
  auto source = folder_->open(name_);
  HITCHLESS_TRY(source);
  source_ = std::move(*source);
  reader_.emplace(*source_, settings_, goal_);
  if (reading_ == Reading::once_fetched)
    static_cast<void>(folder_->fetch(*source_, 0, source_->size()));
  return false;
}

Result<SaveId> FileScan::id() {
  const Result<SaveInfo> info = read_info(*source_, settings_, false);
  HITCHLESS_TRY(info);
  return info->metadata().id;
}

void EarlyVerification::advance(std::size_t blocks) {
  if (!name_.empty())
    scan_.emplace(*folder_, std::exchange(name_, {}), ContainerReader::Goal::verify, Decode::all,
                  Reading::at_once);
  if (!scan_) return;
  const Zone zone(folder_->environment().hooks(), "hitchless verify");
  // At twice the pace of the new file, so that it ends first unless the old one is much larger.
  Result<bool> done = false;
  for (std::size_t step = 0; step < 2 * blocks && done && !*done; ++step) done = scan_->step();
  if (done && !*done) return;
  if (const Result<SaveId> id = done ? scan_->id() : done.error()) verified_ = *id;
  scan_.reset();
}

bool is_damage(const Error& error) noexcept {
  const ErrorCode code = error.code();
  return code == ErrorCode::damaged || code == ErrorCode::truncated ||
         code == ErrorCode::not_a_save;
}

Result<bool> Inspection::step() { return scan_ ? scan() : read_metadata(); }

Result<bool> Inspection::read_metadata() {
  if (const Result<SaveInfo> info = folder_->info(name_); !info) return reject(info.error());
  const Catalog::File& file = *folder_->catalog().find(name_);
  record_ = file.record;
  familiarity_ = file.familiarity;
  if (file.loads == false) return reject({ErrorCode::unsupported, "this build cannot load it"});
  if (record_->data_version > game_version_) return accept();

  // Loading is the only other way to know, and takes the memory of the whole save.
  is_loading_ = !file.loads && !(record_->has_lineage && folder_->meets(record_->lineage.demands));
  const bool is_verified = verified_ && verified_ == record_->id;
  if (!is_loading_ && (depth_ == Depth::metadata || is_verified)) return accept();
  scan_.emplace(*folder_, name_,
                is_loading_ ? ContainerReader::Goal::load : ContainerReader::Goal::verify);
  return false;
}

Result<bool> Inspection::scan() {
  const Result<bool> done = scan_->step();
  if (done && !*done) return false;
  if (done && is_loading_) {
    const Result<Catalog::File*> file = folder_->note_loaded(name_, scan_->save());
    HITCHLESS_TRY(file);
    (*file)->loads = true;
    record_ = (*file)->record;
  }
  scan_.reset();
  if (done) return accept();
  const ErrorCode code = done.error().code();
  if (is_loading_ && (code == ErrorCode::limit_exceeded || code == ErrorCode::unsupported)) {
    if (Catalog::File* file = folder_->catalog().find(name_)) file->loads = false;
  }
  // An old save that is too large for this machine must not fail the new one.
  if (is_loading_ && code == ErrorCode::out_of_memory)
    return reject({ErrorCode::unsupported, "there is not enough memory to load it"});
  return reject(done.error());
}

bool Inspection::accept() {
  if (record_->data_version > game_version_) {
    verdict_ = Verdict::out_of_reach;
    cause_ = Error(ErrorCode::mismatch, {"it has data version ", record_->data_version,
                                         ", and this game has ", game_version_});
  }
  return true;
}

Result<bool> Inspection::reject(const Error& cause) {
  if (cause.code() == ErrorCode::out_of_memory) return cause;
  cause_ = cause;
  verdict_ = is_damage(cause) ? Verdict::damaged : Verdict::out_of_reach;
  if (cause.code() == ErrorCode::not_found) verdict_ = Verdict::missing;
  return true;
}

}  // namespace hitchless::detail::store
