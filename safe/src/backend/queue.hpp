// The safe backend's way to the writer: one array under a mutex.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>

#include <concepts>
#include <mutex>

namespace hitchless::detail::backend {

/// The mutex is for games that bring threads of their own.
template <std::semiregular Item>
class Queue {
 public:
  /// Its calls return false when memory runs out.
  class Sender {
   public:
    explicit Sender(Queue& queue) noexcept : queue_(&queue) {}

    /// Afterwards `capacity` items can wait without allocating.
    [[nodiscard]] bool reserve(std::size_t capacity) noexcept {
      const std::lock_guard lock(queue_->mutex_);
      return queue_->items_.reserve(capacity);
    }

    [[nodiscard]] bool send(Item&& item) noexcept {
      const std::lock_guard lock(queue_->mutex_);
      return queue_->items_.push_back(std::move(item));
    }

   private:
    Queue* queue_;
  };

  explicit Queue(Allocator* allocator) noexcept : items_(allocator) {}

  /// False if there is none.
  [[nodiscard]] bool receive(Item& item) noexcept {
    const std::lock_guard lock(mutex_);
    const bool found = received_ < items_.size();
    if (found) item = std::move(items_[received_++]);
    if (received_ == items_.size()) items_.truncate(received_ = 0);
    return found;
  }

 private:
  std::mutex mutex_;
  Vector<Item> items_;
  std::size_t received_ = 0;
};

}  // namespace hitchless::detail::backend
