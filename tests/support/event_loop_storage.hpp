// A browser's storage, with an event loop that the test turns.
#pragma once

#include <hitchless/io/memory_storage.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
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
    ++turns_;
    const auto due = std::exchange(waiting_, {});
    for (const auto& resume : due) resume();
    return !due.empty();
  }

  Result<void> mount() override { return started(files.mount()); }
  Result<std::vector<std::string>> list() override { return files.list(); }
  Result<std::unique_ptr<Source>> open(std::string_view name) override {
    auto file = files.open(name);
    if (!file || !has_late_bodies) return file;
    return std::make_unique<LateFile>(*this, std::move(*file));
  }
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
  /// The body of a save then arrives at the turn after it is prefetched.
  bool has_late_bodies = false;
  /// Of bytes that had not arrived. In a browser each holds up the page.
  int blocking_reads = 0;

 private:
  class LateFile final : public Source {
   public:
    LateFile(EventLoopStorage& storage, std::unique_ptr<Source> file)
        : storage_(&storage), file_(std::move(file)) {
      std::array<std::byte, 8> field{};
      if (size() < 120 || !file_->read(size() - 40, field)) return;
      for (std::size_t i = 0; i < field.size(); ++i)
        body_end_ |= std::to_integer<std::uint64_t>(field[i]) << (8 * i);
    }

    [[nodiscard]] std::uint64_t size() const override { return file_->size(); }
    [[nodiscard]] bool is_independent() const override { return true; }
    bool prefetch(std::uint64_t offset, std::uint64_t size) override {
      if (has_arrived(offset, size)) return true;
      asked_.push_back({offset, offset + size, storage_->turns_});
      return false;
    }
    Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
      if (!has_arrived(offset, out.size())) ++storage_->blocking_reads;
      return file_->read(offset, out);
    }

   private:
    struct Range {
      std::uint64_t start;
      std::uint64_t end;
      int turn;
    };

    [[nodiscard]] bool has_arrived(std::uint64_t offset, std::uint64_t size) const {
      return offset + size <= 40 || offset >= body_end_ ||
             std::any_of(asked_.begin(), asked_.end(), [&](const Range& range) {
               return range.start <= offset && offset + size <= range.end &&
                      range.turn < storage_->turns_;
             });
    }

    EventLoopStorage* storage_;
    std::unique_ptr<Source> file_;
    std::uint64_t body_end_ = 0;
    std::vector<Range> asked_;
  };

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
  int turns_ = 0;
  std::vector<std::function<void()>> waiting_;
};

}  // namespace hitchless::test
