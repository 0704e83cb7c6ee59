#include <hitchless/io/memory_storage.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "storage/file_errors.hpp"

namespace hitchless {
namespace {

using SharedBytes = std::shared_ptr<const std::vector<std::byte>>;
using FileMap = std::map<std::string, SharedBytes, std::less<>>;

class MemoryFileSource final : public Source {
 public:
  MemoryFileSource(std::string_view name, SharedBytes bytes)
      : name_(name), bytes_(std::move(bytes)) {}

  [[nodiscard]] std::uint64_t size() const override { return bytes_->size(); }
  [[nodiscard]] bool is_independent() const override { return true; }

  Result<void> read(std::uint64_t offset, std::span<std::byte> out) override {
    if (offset > size() || out.size() > size() - offset) {
      return detail::read_past_end(name_);
    }
    std::copy_n(bytes_->begin() + static_cast<std::ptrdiff_t>(offset), out.size(), out.begin());
    return {};
  }

 private:
  std::string name_;
  SharedBytes bytes_;
};

class MemoryTransaction final : public Transaction {
 public:
  explicit MemoryTransaction(FileMap& files) : files_(&files) {}

  Result<void> append(std::span<const std::byte> bytes) override {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    return {};
  }

  Result<void> commit(std::string_view name, std::string_view keep_old_as) override {
    // Whatever may throw comes before the first change.
    SharedBytes fresh = std::make_shared<const std::vector<std::byte>>(std::move(bytes_));
    const auto old = files_->find(name);
    if (old != files_->end() && !keep_old_as.empty()) {
      files_->insert_or_assign(std::string(keep_old_as), old->second);
    }
    if (old != files_->end()) {
      old->second = std::move(fresh);
    } else {
      files_->emplace(name, std::move(fresh));
    }
    return {};
  }

 private:
  FileMap* files_;
  std::vector<std::byte> bytes_;
};

}  // namespace

struct MemoryStorage::Files : FileMap {};

MemoryStorage::MemoryStorage() : files_(std::make_unique<Files>()) {}

MemoryStorage::~MemoryStorage() = default;

Result<std::vector<std::byte>> MemoryStorage::contents(std::string_view name) const {
  const auto file = files_->find(name);
  if (file == files_->end()) return detail::no_such_file(name);
  return *file->second;
}

void MemoryStorage::put(std::string_view name, std::span<const std::byte> bytes) {
  files_->insert_or_assign(std::string(name), std::make_shared<const std::vector<std::byte>>(
                                                  bytes.begin(), bytes.end()));
}

Result<void> MemoryStorage::mount() { return {}; }

Result<std::vector<std::string>> MemoryStorage::list() {
  std::vector<std::string> names;
  names.reserve(files_->size());
  for (const auto& file : *files_) names.push_back(file.first);
  return names;
}

Result<std::unique_ptr<Source>> MemoryStorage::open(std::string_view name) {
  const auto file = files_->find(name);
  if (file == files_->end()) return detail::no_such_file(name);
  return std::make_unique<MemoryFileSource>(name, file->second);
}

Result<std::unique_ptr<Transaction>> MemoryStorage::begin() {
  return std::make_unique<MemoryTransaction>(*files_);
}

Result<void> MemoryStorage::rename(std::string_view from, std::string_view to) {
  const auto file = files_->find(from);
  if (file == files_->end()) return detail::no_such_file(from);
  if (from == to) return {};
  files_->insert_or_assign(std::string(to), file->second);
  files_->erase(file);
  return {};
}

Result<void> MemoryStorage::remove(std::string_view name) {
  const auto file = files_->find(name);
  if (file == files_->end()) return detail::no_such_file(name);
  files_->erase(file);
  return {};
}

}  // namespace hitchless
