// Objects that are made ahead of time, and lent out without a lock.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>

#include <atomic>
#include <cstdint>

namespace hitchless::detail::store {

/// Something that a `Recycler` can own.
class Recyclable : public Counted {
 private:
  template <class T>
  friend class Recycler;

  std::uint32_t index_ = 0;
  std::atomic<std::uint32_t> below_{0};
};

/// Owns up to a fixed number of `T`, a `Recyclable`, and keeps the free ones on a stack of indexes.
/// Any threads may add, take and give at the same time.
template <class T>
class Recycler {
 public:
  explicit Recycler(Allocator* allocator) noexcept : items_(allocator) {}

  /// Called once, first.
  [[nodiscard]] bool set_capacity(std::size_t capacity) noexcept {
    return items_.reserve(capacity) && items_.resize(capacity);
  }

  [[nodiscard]] bool is_full() const noexcept {
    return count_.load(std::memory_order_relaxed) == items_.size();
  }

  /// Takes ownership, and lends the item to the caller. Null if it is full.
  [[nodiscard]] T* add(Shared<T> item) noexcept {
    std::uint32_t index = count_.load(std::memory_order_relaxed);
    do {
      if (index == items_.size()) return nullptr;
    } while (!count_.compare_exchange_weak(index, index + 1, std::memory_order_relaxed));
    item->index_ = index;
    items_[index] = std::move(item);
    return items_[index].get();
  }

  /// The item given back last, whose memory is the warmest. Null if none is free.
  [[nodiscard]] T* take() noexcept {
    std::uint64_t top = top_.load(std::memory_order_acquire);
    while (static_cast<std::uint32_t>(top) != none) {
      T* item = items_[static_cast<std::uint32_t>(top)].get();
      const std::uint64_t next = after(top, item->below_.load(std::memory_order_relaxed));
      if (top_.compare_exchange_weak(top, next, std::memory_order_acquire)) return item;
    }
    return nullptr;
  }

  void give(T& item) noexcept {
    std::uint64_t top = top_.load(std::memory_order_relaxed);
    do {
      item.below_.store(static_cast<std::uint32_t>(top), std::memory_order_relaxed);
    } while (!top_.compare_exchange_weak(top, after(top, item.index_), std::memory_order_release,
                                         std::memory_order_relaxed));
  }

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  // The upper half counts changes, so a top that left and came back is not taken for unchanged.
  static std::uint64_t after(std::uint64_t top, std::uint32_t index) noexcept {
    return ((top >> 32U) + 1) << 32U | index;
  }

  Vector<Shared<T>> items_;
  std::atomic<std::uint32_t> count_{0};
  std::atomic<std::uint64_t> top_{none};
};

}  // namespace hitchless::detail::store
