// The one holder of a store's storage. It keeps the catalog in step with what it reads and changes.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/container/container_writer.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/save.hpp>
#include <hitchless/io/storage.hpp>

#include <functional>

#include "storage/file_errors.hpp"
#include "storage/shared_storage.hpp"
#include "store/environment.hpp"
#include "store/lines/descent.hpp"
#include "store/packs/current_save.hpp"
#include "store/packs/pack_folder.hpp"
#include "store/sections/section_service.hpp"
#include "store/slots/slot_files.hpp"

namespace hitchless::detail::store {

/// What a chore does about bytes that take time to arrive.
enum class Reading : std::uint8_t {
  once_fetched,
  /// For a caller that needs the result before it returns to its event loop.
  at_once,
};

/// The writer's own. Its calls may throw.
class SlotFolder final : public Counted {
 public:
  SlotFolder(const Environment& environment, std::shared_ptr<Storage> storage) noexcept
      : environment_(&environment), given_(std::move(storage)), descent_(catalog_) {}

  /// Called first.
  Result<void> configure(const Shared<StoreLink>& store) noexcept;

  [[nodiscard]] const Environment& environment() const noexcept { return *environment_; }
  [[nodiscard]] Catalog& catalog() noexcept { return catalog_; }
  [[nodiscard]] Descent& descent() noexcept { return descent_; }
  [[nodiscard]] PackFolder& packs() noexcept { return packs_; }
  [[nodiscard]] CurrentSave& current() noexcept { return current_; }
  [[nodiscard]] Prefetched& prefetched() noexcept { return prefetched_; }

  [[nodiscard]] ReadSettings read_settings() const noexcept;
  [[nodiscard]] WriteSettings write_settings() const noexcept;
  /// Of the saves that this store writes.
  [[nodiscard]] Demands demands() const;
  [[nodiscard]] bool meets(const Demands& demands) const;

  // Changes. After one that succeeds, only `settle` may be called until it stops giving false.
  Result<void> mount();
  Result<void> commit(Transaction& file, std::string_view name, std::string_view keep_old_as);
  Result<void> rename(std::string_view from, std::string_view to);
  Result<void> remove(std::string_view name);
  Result<bool> settle();
  [[nodiscard]] bool is_settling() const noexcept { return settling_; }
  [[nodiscard]] bool is_mounted() const noexcept { return mounted_; }
  [[nodiscard]] bool can_wait() const { return storage_->can_wait(); }
  [[nodiscard]] bool call_when_settled(void (*resume)(void*), void* argument) noexcept;

  Result<std::unique_ptr<Transaction>> begin() { return storage_->begin(); }
  Result<std::unique_ptr<Source>> open(std::string_view name) { return storage_->open(name); }
  /// For opening packs.
  [[nodiscard]] SharedStorage& storage() const noexcept { return *storage_; }
  [[nodiscard]] bool is_held(std::string_view name) const { return storage_->is_held(name); }

  /// For bytes that take time to arrive. If `has_arrived` is false, the step must end and keep its
  /// turn: as after a change, the next one comes once it is true.
  [[nodiscard]] bool await(std::function<bool()> has_arrived);
  [[nodiscard]] bool fetch(Source& source, std::uint64_t offset, std::uint64_t size) {
    return source.prefetch(offset, size) ||
           await([&source, offset, size] { return source.prefetch(offset, size); });
  }

  // The two calls whose cost grows with the folder.
  Result<std::vector<std::string>> names();
  /// Brings the catalog's names up to date.
  Result<void> list();
  /// Whether the file is there, readable or not.
  Result<bool> has(std::string_view name);
  Result<bool> has(const SlotFiles& files);

  /// Reads no body. After success the catalog has the file's record.
  Result<SaveInfo> info(const std::string& name, bool with_thumbnail = false);
  /// Tells the catalog of a file that loaded whole.
  Result<Catalog::File*> note_loaded(const std::string& name, const Save& save);

 private:
  Result<void> changed(Result<void> result) noexcept;

  const Environment* environment_;
  /// Until `configure`.
  std::shared_ptr<Storage> given_;
  std::unique_ptr<SharedStorage> storage_;
  ReadSettings reading_;
  std::shared_ptr<const Codec> codec_;
  bool settling_ = false;
  std::function<bool()> has_arrived_;
  bool mounted_ = false;
  Catalog catalog_;
  Descent descent_;
  PackFolder packs_{*this};
  CurrentSave current_{*this};
  Prefetched prefetched_;
};

}  // namespace hitchless::detail::store
