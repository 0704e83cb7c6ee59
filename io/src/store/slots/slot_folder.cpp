#include "store/slots/slot_folder.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/container_reader.hpp>

#include <algorithm>

#include "capture/save_settings.hpp"

namespace hitchless::detail::store {

Result<void> SlotFolder::configure(const Shared<StoreLink>& store) noexcept {
  const StoreOptions& options = environment_->options();
  return without_exceptions([&]() -> Result<void> {
    storage_ = std::make_unique<SharedStorage>(std::move(given_));
    reading_ = detail::read_settings({.codec = options.codec,
                                      .cipher = options.cipher,
                                      .accept_unencrypted = options.accept_unencrypted,
                                      .limits = options.limits,
                                      .allocator = options.allocator,
                                      .clock = options.clock});
    reading_.store = Shared<Counted>::share(store.get());
    codec_ = writing_codec(options.compress, options.codec);
    return {};
  });
}

ReadSettings SlotFolder::read_settings() const noexcept {
  ReadSettings settings = reading_;
  settings.now = environment_->clock().now();
  settings.jobs = &environment_->jobs();
  return settings;
}

WriteSettings SlotFolder::write_settings() const noexcept {
  return {.limits = reading_.limits,
          .allocator = reading_.allocator,
          .codec = codec_.get(),
          .cipher = reading_.cipher,
          .jobs = &environment_->jobs()};
}

Demands SlotFolder::demands() const {
  return {reading_.limits.max_depth, reading_.limits.max_elements,
          codec_ ? codec_->id() : std::uint8_t{0}};
}

bool SlotFolder::meets(const Demands& demands) const {
  return demands.max_depth <= reading_.limits.max_depth &&
         demands.max_elements <= reading_.limits.max_elements &&
         (demands.codec == 0 || find_codec(reading_.codecs, demands.codec));
}

Result<void> SlotFolder::changed(Result<void> result) noexcept {
  settling_ = static_cast<bool>(result);
  return result;
}

Result<void> SlotFolder::mount() { return changed(storage_->mount()); }

// The catalog is told first, since that may throw. Should the change fail, it reads the files
// again.
Result<void> SlotFolder::commit(Transaction& file, std::string_view name,
                                std::string_view keep_old_as) {
  if (catalog_.find(name) != nullptr)
    packs_.note_dropping(keep_old_as.empty() ? name : keep_old_as);
  packs_.note_changed(name);
  packs_.note_changed(keep_old_as);
  if (!keep_old_as.empty() && catalog_.find(name) != nullptr) catalog_.note_changed(keep_old_as);
  if (catalog_.find(name) == nullptr) catalog_.note_changed(name);
  return changed(file.commit(name, keep_old_as));
}

Result<void> SlotFolder::rename(std::string_view from, std::string_view to) {
  packs_.note_changed(from);
  packs_.note_changed(to);
  catalog_.note_copied(from, to);
  Result<void> renamed = changed(storage_->rename(from, to));
  catalog_.note_removed(renamed ? from : to);
  return renamed;
}

Result<void> SlotFolder::remove(std::string_view name) {
  packs_.note_dropping(name);
  packs_.note_changed(name);
  Result<void> removed = changed(storage_->remove(name));
  if (removed) catalog_.note_removed(name);
  return removed;
}

bool SlotFolder::await(std::function<bool()> has_arrived) {
  if (has_arrived()) return true;
  has_arrived_ = std::move(has_arrived);
  settling_ = true;
  return false;
}

Result<bool> SlotFolder::settle() {
  settling_ = false;
  if (has_arrived_) return await(std::exchange(has_arrived_, {}));
  Result<bool> settled = storage_->settle();
  settling_ = settled && !*settled;
  // The first change to settle is the mount.
  if (settled && *settled) mounted_ = true;
  return settled;
}

bool SlotFolder::call_when_settled(void (*resume)(void*), void* argument) noexcept {
  const Result<bool> arranged = without_exceptions(
      [&]() -> Result<bool> { return storage_->call_when_settled(resume, argument); });
  return arranged && *arranged;
}

Result<std::vector<std::string>> SlotFolder::names() {
  auto names = storage_->list();
  if (names) packs_.note_names(*names);
  return names;
}

Result<void> SlotFolder::list() {
  auto listed = names();
  HITCHLESS_TRY(listed);
  catalog_.set_names(std::move(*listed));
  return {};
}

Result<bool> SlotFolder::has(std::string_view name) {
  const auto source = open(name);
  if (source || source.error().code() == ErrorCode::not_found) return static_cast<bool>(source);
  HITCHLESS_TRY(list());
  return catalog_.find(name) != nullptr;
}

Result<bool> SlotFolder::has(const SlotFiles& files) {
  Result<bool> has_save = has(files.save);
  return has_save && !*has_save ? has(files.backup) : has_save;
}

Result<SaveInfo> SlotFolder::info(const std::string& name, bool with_thumbnail) {
  const auto source = open(name);
  Result<SaveInfo> read =
      source ? read_info(**source, read_settings(), with_thumbnail) : source.error();
  if (!read) {
    catalog_.note_failure(name, read.error());
    return read;
  }
  Result<SaveRecord> record = SaveRecord::of(read->metadata(), reading_.allocator);
  HITCHLESS_TRY(record);
  catalog_.note(name, std::move(*record));
  return read;
}

Result<Catalog::File*> SlotFolder::note_loaded(const std::string& name, const Save& save) {
  Result<SaveRecord> record = SaveRecord::of(save.metadata(), reading_.allocator);
  HITCHLESS_TRY(record);
  if (!record->has_lineage) record->data_version = save.root().data_version();
  return &catalog_.note(name, std::move(*record));
}

}  // namespace hitchless::detail::store
