// A browser's storage, with an event loop that the test turns.
#pragma once

#include <hitchless/io/memory_storage.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace hitchless::test {

/// Files in memory. Each change shows at once, but settles only at the next `turn`.
class EventLoopStorage final : public Storage {
 public:
  /// Settles the change under way, and resumes whoever asked for it. False if nobody had.
  bool turn() {
    under_way_ = false;
    const auto due = std::exchange(waiting_, {});
    for (const auto& resume : due) resume();
    return !due.empty();
  }

  Result<void> mount() override { return started(files.mount()); }
  Result<std::vector<std::string>> list() override { return files.list(); }
  Result<std::unique_ptr<Source>> open(std::string_view name) override { return files.open(name); }
  Result<std::unique_ptr<Transaction>> begin() override { return std::make_unique<Draft>(*this); }
  Result<void> rename(std::string_view from, std::string_view to) override {
    return started(files.rename(from, to));
  }
  Result<void> remove(std::string_view name) override { return started(files.remove(name)); }
  Result<bool> settle() override { return !under_way_; }
  [[nodiscard]] bool can_wait() const override { return false; }
  bool call_when_settled(void (*resume)(void*), void* argument) override {
    waiting_.emplace_back([=] { resume(argument); });
    return true;
  }

  MemoryStorage files;

 private:
  class Draft final : public Transaction {
   public:
    explicit Draft(EventLoopStorage& storage) : storage_(&storage), file_(*storage.files.begin()) {}

    Result<void> append(std::span<const std::byte> bytes) override { return file_->append(bytes); }
    Result<void> commit(std::string_view name, std::string_view keep_old_as) override {
      return storage_->started(file_->commit(name, keep_old_as));
    }

   private:
    EventLoopStorage* storage_;
    std::unique_ptr<Transaction> file_;
  };

  Result<void> started(Result<void> change) {
    under_way_ = static_cast<bool>(change);
    return change;
  }

  bool under_way_ = false;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace hitchless::test
