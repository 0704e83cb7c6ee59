// A game's own storage, which can do no more than the contract asks of it.
#pragma once

#include <hitchless/io/memory_storage.hpp>

#include <gtest/gtest.h>

#include <atomic>
#include <functional>

namespace hitchless::test {

/// It fails the test on two calls at once, on a call while a change settles, and if it dies before
/// its sources. Those read by name, and so lose their bytes with their file.
class StrictStorage final : public Storage {
 public:
  StrictStorage() = default;
  StrictStorage(const StrictStorage&) = delete;
  StrictStorage& operator=(const StrictStorage&) = delete;
  ~StrictStorage() override { EXPECT_EQ(open_files, 0); }

  Result<void> mount() override {
    const Call call(*this);
    return started({});
  }
  Result<std::vector<std::string>> list() override {
    const Call call(*this);
    return files->list();
  }
  Result<std::unique_ptr<Source>> open(std::string_view name) override {
    const Call call(*this);
    if (before_open) before_open(name);
    const auto file = files->open(name);
    if (!file) return file.error();
    return std::make_unique<File>(*this, name, (*file)->size());
  }
  Result<std::unique_ptr<Transaction>> begin() override {
    const Call call(*this);
    return std::make_unique<Draft>(*this);
  }
  Result<void> rename(std::string_view from, std::string_view to) override {
    const Call call(*this);
    return started(files->rename(from, to));
  }
  Result<void> remove(std::string_view name) override {
    const Call call(*this);
    return started(files->remove(name));
  }
  Result<bool> settle() override {
    const Call call(*this, true);
    if (polls_left_ != 0 && --polls_left_ != 0) return false;
    if (std::exchange(fails_next_change, false)) return Error(ErrorCode::io, "it did not settle");
    return true;
  }

  [[nodiscard]] bool is_settling() const { return polls_left_ != 0; }

  std::shared_ptr<MemoryStorage> files = std::make_shared<MemoryStorage>();
  /// How often `settle` is asked before a change is done.
  int polls = 1;
  bool fails_next_change = false;
  int open_files = 0;
  std::function<void(std::string_view)> before_open;

 private:
  class Call {
   public:
    explicit Call(StrictStorage& storage, bool settles = false) : storage_(&storage) {
      EXPECT_EQ(++storage.calls_, 1);
      EXPECT_TRUE(settles || !storage.is_settling());
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { --storage_->calls_; }

   private:
    StrictStorage* storage_;
  };

  class File final : public Source {
   public:
    File(StrictStorage& storage, std::string_view name, std::uint64_t size)
        : storage_(&storage), name_(name), size_(size) {
      ++storage.open_files;
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() override {
      const Call call(*storage_);
      --storage_->open_files;
    }

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
      const Call call(*storage_);
      const auto file = storage_->files->open(name_);
      return file ? (*file)->read(offset, out) : file.error();
    }

   private:
    StrictStorage* storage_;
    std::string name_;
    std::uint64_t size_;
  };

  class Draft final : public Transaction {
   public:
    explicit Draft(StrictStorage& storage) : storage_(&storage), file_(*storage.files->begin()) {}

    Result<void> append(std::span<const std::byte> bytes) override {
      const Call call(*storage_);
      return file_->append(bytes);
    }
    Result<void> commit(std::string_view name, std::string_view keep_old_as) override {
      const Call call(*storage_);
      return storage_->started(file_->commit(name, keep_old_as));
    }

   private:
    StrictStorage* storage_;
    std::unique_ptr<Transaction> file_;
  };

  Result<void> started(Result<void> change) {
    if (change) polls_left_ = polls;
    return change;
  }

  std::atomic<int> calls_{0};
  int polls_left_ = 0;
};

}  // namespace hitchless::test
