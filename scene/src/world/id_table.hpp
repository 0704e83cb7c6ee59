// Sets and maps keyed by 64-bit ids, on the allocator seam. Zero is never a key.
#pragma once

#include <hitchless/core/detail/base/hash_index.hpp>

namespace hitchless::detail {

inline constexpr std::uint32_t no_index = HashIndex::none;

/// Ids that also lie side by side, to be saved in one copy.
class IdSet {
 public:
  explicit IdSet(Allocator* allocator) noexcept : table_(allocator), ids_(allocator) {}

  [[nodiscard]] bool contains(std::uint64_t id) const noexcept { return table_.contains(id); }
  [[nodiscard]] std::span<const std::uint64_t> ids() const noexcept { return ids_.span(); }

  /// False if memory ran out.
  [[nodiscard]] bool insert(std::uint64_t id) noexcept;
  /// Whether it was there.
  bool erase(std::uint64_t id) noexcept { return !ids_.empty() && remove(id); }
  /// Keeps the memory.
  void clear() noexcept {
    while (!ids_.empty()) erase(ids_.back());
  }

 private:
  bool remove(std::uint64_t id) noexcept;

  HashIndex table_;
  Vector<std::uint64_t> ids_;
};

/// Values in the order they were first set. None is removed alone.
template <class T>
class IdMap {
 public:
  explicit IdMap(Allocator* allocator) noexcept : table_(allocator), values_(allocator) {}

  [[nodiscard]] T* find(std::uint64_t id) noexcept {
    const std::uint32_t index = table_.find(id);
    return index != no_index ? &values_[index] : nullptr;
  }
  [[nodiscard]] std::span<T> values() noexcept { return values_.span(); }
  [[nodiscard]] std::size_t size() const noexcept { return values_.size(); }
  /// Keeps the memory.
  void clear() noexcept {
    table_.clear();
    values_.truncate(0);
  }

  /// These are false if memory ran out.
  [[nodiscard]] bool reserve(std::size_t count) noexcept {
    return values_.reserve(count) && table_.reserve(count);
  }
  // NOLINTNEXTLINE(performance-unnecessary-value-param): moving a `Key` copies it
  [[nodiscard]] bool set(std::uint64_t id, T value) noexcept {
    if (T* present = find(id)) {
      *present = std::move(value);
      return true;
    }
    return values_.push_back(std::move(value)) && index_last(id);
  }

 private:
  bool index_last(std::uint64_t id) noexcept {
    const std::size_t last = values_.size() - 1;
    if (table_.set(id, static_cast<std::uint32_t>(last))) return true;
    values_.truncate(last);
    return false;
  }

  HashIndex table_;
  Vector<T> values_;
};

}  // namespace hitchless::detail
