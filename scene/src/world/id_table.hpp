// Hash tables keyed by 64-bit ids, on the allocator seam. Zero is never a key.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>

namespace hitchless::detail {

inline constexpr std::uint32_t no_index = UINT32_MAX;

/// From ids to indexes.
class IdTable {
 public:
  explicit IdTable(Allocator* allocator) noexcept : cells_(allocator) {}

  /// `no_index` if it is not there.
  [[nodiscard]] std::uint32_t find(std::uint64_t id) const noexcept {
    return count_ == 0 || id == 0 ? no_index : cells_[cell_of(id)].index;
  }
  [[nodiscard]] bool contains(std::uint64_t id) const noexcept { return find(id) != no_index; }

  /// False if memory ran out, which changing a present id never does.
  [[nodiscard]] bool set(std::uint64_t id, std::uint32_t index) noexcept;
  [[nodiscard]] bool reserve(std::size_t count) noexcept;
  void erase(std::uint64_t id) noexcept;

 private:
  struct Cell {
    std::uint64_t id = 0;
    std::uint32_t index = no_index;
  };

  [[nodiscard]] std::size_t home_of(std::uint64_t id) const noexcept;
  /// The cell that holds the id, or the empty one where it belongs.
  [[nodiscard]] std::size_t cell_of(std::uint64_t id) const noexcept;

  Vector<Cell> cells_;
  std::size_t count_ = 0;
};

/// Ids that also lie side by side, to be saved in one copy.
class IdSet {
 public:
  explicit IdSet(Allocator* allocator) noexcept : table_(allocator), ids_(allocator) {}

  [[nodiscard]] bool contains(std::uint64_t id) const noexcept { return table_.contains(id); }
  [[nodiscard]] std::span<const std::uint64_t> ids() const noexcept { return ids_.span(); }

  /// False if memory ran out.
  [[nodiscard]] bool insert(std::uint64_t id) noexcept;
  /// Whether it was there.
  bool erase(std::uint64_t id) noexcept;

 private:
  IdTable table_;
  Vector<std::uint64_t> ids_;
};

/// Values in the order they were first set. None is ever removed.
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

  /// These are false if memory ran out.
  [[nodiscard]] bool reserve(std::size_t count) noexcept {
    return values_.reserve(count) && table_.reserve(count);
  }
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

  IdTable table_;
  Vector<T> values_;
};

}  // namespace hitchless::detail
