// The fast backend's way to the writer: a lock-free queue.
#pragma once

#include <hitchless/core/allocator.hpp>

#include <concurrentqueue.h>

#include <concepts>
#include <cstddef>
#include <utility>

namespace hitchless::detail::backend {

/// Has any number of senders and one receiver. Only the items of one sender keep their order.
template <std::semiregular Item>
class Queue {
  struct Traits : moodycamel::ConcurrentQueueDefaultTraits {
    // Every sender has a token.
    static constexpr std::size_t INITIAL_IMPLICIT_PRODUCER_HASH_SIZE = 0;  // NOLINT(*-naming)
  };
  using Items = moodycamel::ConcurrentQueue<Item, Traits>;

 public:
  /// For one thread at a time. Its calls return false when memory runs out.
  class Sender {
   public:
    explicit Sender(Queue& queue) : items_(&queue.items_), token_(queue.items_) {}

    /// Afterwards `capacity` items can wait without allocating. Unless that is 0, the queue must be
    /// empty and unused meanwhile.
    [[nodiscard]] bool reserve(std::size_t capacity) noexcept {
      bool warm = token_.valid();
      if (capacity == 0) return warm;
      // A token keeps every block that it has once filled. Two more allow for partly used ones.
      for (std::size_t i = 0; warm && i < capacity + (2 * Traits::BLOCK_SIZE); ++i) warm = send({});
      for (Item item; items_->try_dequeue(item);) continue;
      return warm;
    }

    [[nodiscard]] bool send(Item&& item) noexcept {
      return items_->enqueue(token_, std::move(item));
    }

   private:
    Items* items_;
    moodycamel::ProducerToken token_;
  };

  /// The queue's blocks come from the C heap.
  explicit Queue(Allocator* /*allocator*/) {}

  /// False if there is none.
  [[nodiscard]] bool receive(Item& item) noexcept { return items_.try_dequeue(item); }

 private:
  Items items_{0};
};

}  // namespace hitchless::detail::backend
