// Lets handles read a storage's files from any thread, and after their store is gone, while the
// storage sees only what its contract promises.
#pragma once

#include <hitchless/io/storage.hpp>

#include <memory>

namespace hitchless::detail {

class StorageGate;

/// A store's way to its storage: it passes each call on, but never while a handle is reading.
class SharedStorage final : public Storage {
 public:
  /// May throw.
  explicit SharedStorage(std::shared_ptr<Storage> storage);

  /// A source that any threads may read and destroy, and that keeps the storage alive. Unless the
  /// storage's own is independent, a read waits for the storage's call or change that is under way,
  /// and is `ErrorCode::would_block` where it cannot.
  Result<std::unique_ptr<Source>> open_shared(std::string_view name);
  /// Whether such a source, of any store on this storage, needs the file to stay.
  [[nodiscard]] bool is_held(std::string_view name) const;

  Result<void> mount() override;
  Result<std::vector<std::string>> list() override;
  Result<std::unique_ptr<Source>> open(std::string_view name) override;
  Result<std::unique_ptr<Transaction>> begin() override;
  Result<void> rename(std::string_view from, std::string_view to) override;
  Result<void> remove(std::string_view name) override;
  Result<bool> settle() override;
  [[nodiscard]] bool can_wait() const override;
  bool call_when_settled(void (*resume)(void*), void* argument) override;
  [[nodiscard]] bool suits_any_thread() const override;

 private:
  std::shared_ptr<StorageGate> gate_;
};

}  // namespace hitchless::detail
