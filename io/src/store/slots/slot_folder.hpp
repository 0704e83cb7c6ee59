// The one holder of a store's storage. It keeps the catalog in step with what it reads and changes.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/container/container_writer.hpp>
#include <hitchless/core/detail/container/read_settings.hpp>
#include <hitchless/core/save.hpp>
#include <hitchless/io/storage.hpp>

#include "store/environment.hpp"
#include "store/lines/descent.hpp"
#include "store/slots/slot_files.hpp"

namespace hitchless::detail::store {

/// The writer's own. Its calls may throw.
class SlotFolder final : public Counted {
 public:
  SlotFolder(const Environment& environment, std::shared_ptr<Storage> storage) noexcept
      : environment_(&environment), storage_(std::move(storage)), descent_(catalog_) {}

  /// Called first.
  Result<void> configure() noexcept;

  [[nodiscard]] const Environment& environment() const noexcept { return *environment_; }
  [[nodiscard]] Catalog& catalog() noexcept { return catalog_; }
  [[nodiscard]] Descent& descent() noexcept { return descent_; }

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

  /// Brings the catalog's names up to date. The one call whose cost grows with the folder.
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
  std::shared_ptr<Storage> storage_;
  ReadSettings reading_;
  std::shared_ptr<const Codec> codec_;
  bool settling_ = false;
  bool mounted_ = false;
  Catalog catalog_;
  Descent descent_;
};

template <class T>
bool failed_with(const Result<T>& result, ErrorCode code) noexcept {
  return !result && result.error().code() == code;
}

}  // namespace hitchless::detail::store
