// Objects that are made ahead of time, and lent out without a lock.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <mutex>

namespace hitchless::detail {

/// Something that a `Recycler` can own.
class Recyclable : public Counted {
 private:
  template <class T>
  friend class Recycler;

  std::uint32_t index_ = 0;
  std::atomic<std::uint32_t> below_{0};
};

/// Owns any number of `T`, a `Recyclable`, and keeps the free ones on a stack of indexes. Any
/// threads may add, take and give at the same time. Only adding takes a lock.
template <class T>
class Recycler {
 public:
  explicit Recycler(Allocator* allocator) noexcept : allocator_(allocator) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  /// Takes ownership, and lends the item to the caller. Null if it is null or memory runs out.
  [[nodiscard]] T* add(Shared<T> item) noexcept {
    const std::lock_guard lock(adding_);
    const std::uint32_t index = size_;
    const std::size_t shelf = shelf_of(index);
    if (!item || shelf == shelves_.size()) return nullptr;
    if (shelves_[shelf].empty()) {
      shelves_[shelf] = Vector<Shared<T>>(allocator_);
      if (!shelves_[shelf].resize(first_shelf << shelf)) return nullptr;
    }
    item->index_ = index;
    at(index) = std::move(item);
    ++size_;
    return at(index).get();
  }

  /// Adds `count` free items, each from `make()`. False when memory runs out.
  template <std::invocable Make>
  [[nodiscard]] bool stock(std::size_t count, Make make) noexcept {
    for (; count != 0; --count) {
      T* item = add(make());
      if (item == nullptr) return false;
      give(*item);
    }
    return true;
  }

  /// The item given back last, whose memory is the warmest. Null if none is free.
  [[nodiscard]] T* take() noexcept {
    std::uint64_t top = top_.load(std::memory_order_acquire);
    while (static_cast<std::uint32_t>(top) != none) {
      T* item = at(static_cast<std::uint32_t>(top)).get();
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
  static constexpr std::size_t first_shelf = 16;

  // The upper half counts changes, so a top that left and came back is not taken for unchanged.
  static std::uint64_t after(std::uint64_t top, std::uint32_t index) noexcept {
    return ((top >> 32U) + 1) << 32U | index;
  }

  static std::size_t shelf_of(std::uint32_t index) noexcept {
    return static_cast<std::size_t>(std::countr_zero(std::bit_floor((index / first_shelf) + 1)));
  }
  Shared<T>& at(std::uint32_t index) noexcept {
    const std::size_t shelf = shelf_of(index);
    return shelves_[shelf][index + first_shelf - (first_shelf << shelf)];
  }

  Allocator* allocator_;
  /// Each is twice the last. None ever moves, so `take` can read them while another is added.
  std::array<Vector<Shared<T>>, 20> shelves_;
  std::mutex adding_;
  std::atomic<std::uint32_t> size_{0};
  std::atomic<std::uint64_t> top_{none};
};

}  // namespace hitchless::detail
