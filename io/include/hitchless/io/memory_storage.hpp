// Storage that lives and dies with the process.
#pragma once

#include <hitchless/io/storage.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless {

/// Keeps files in memory: for tests, and for games that hand finished saves to a platform service.
/// One thread at a time: call `contents` and `put` only while the store is idle.
class MemoryStorage final : public Storage {
 public:
  MemoryStorage();
  ~MemoryStorage() override;
  MemoryStorage(const MemoryStorage&) = delete;
  MemoryStorage& operator=(const MemoryStorage&) = delete;

  /// A copy of the whole file.
  Result<std::vector<std::byte>> contents(std::string_view name) const;

  /// Creates or replaces a file. Sources already open keep the old bytes.
  void put(std::string_view name, std::span<const std::byte> bytes);

  Result<void> mount() override;
  Result<std::vector<std::string>> list() override;
  Result<std::unique_ptr<Source>> open(std::string_view name) override;
  Result<std::unique_ptr<Transaction>> begin() override;
  Result<void> rename(std::string_view from, std::string_view to) override;
  Result<void> remove(std::string_view name) override;
  [[nodiscard]] bool suits_any_thread() const override { return true; }

 private:
  struct Files;

  std::unique_ptr<Files> files_;
};

}  // namespace hitchless
