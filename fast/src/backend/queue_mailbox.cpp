#include <concurrentqueue.h>

#include "store/pool/mailbox.hpp"

namespace hitchless::detail::store {
namespace {

struct QueueTraits : moodycamel::ConcurrentQueueDefaultTraits {
  // Every sender has a token.
  static constexpr std::size_t INITIAL_IMPLICIT_PRODUCER_HASH_SIZE = 0;  // NOLINT(*-naming)
};
using MessageQueue = moodycamel::ConcurrentQueue<Message, QueueTraits>;

class QueueSender final : public Sender {
 public:
  explicit QueueSender(MessageQueue& queue) : queue_(&queue), token_(queue) {}

  [[nodiscard]] bool send(Message&& message) noexcept override {
    return queue_->enqueue(token_, std::move(message));
  }

  /// A token keeps every block that it has once filled. Two more allow for partly used ones.
  [[nodiscard]] bool warm_up(std::size_t capacity) noexcept {
    bool warm = token_.valid();
    if (capacity == 0) return warm;
    for (std::size_t i = 0; warm && i < capacity + (2 * QueueTraits::BLOCK_SIZE); ++i) {
      warm = send({});
    }
    for (Message message; queue_->try_dequeue(message);) continue;
    return warm;
  }

 private:
  MessageQueue* queue_;
  moodycamel::ProducerToken token_;
};

class QueueMailbox final : public Mailbox {
 public:
  explicit QueueMailbox(Allocator* allocator) : allocator_(allocator) {}

  [[nodiscard]] Shared<Sender> make_sender(std::size_t capacity) noexcept override {
    auto sender = make<QueueSender>(allocator_, queue_);
    if (!sender || !sender->warm_up(capacity)) return {};
    return Shared<Sender>::adopt(sender.detach());
  }

  [[nodiscard]] bool receive(Message& message) noexcept override {
    return queue_.try_dequeue(message);
  }

 private:
  Allocator* allocator_;
  MessageQueue queue_{0};
};

}  // namespace

Shared<Mailbox> make_mailbox(Allocator* allocator) noexcept {
  return Shared<Mailbox>::adopt(Counted::make<QueueMailbox>(allocator, allocator).detach());
}

}  // namespace hitchless::detail::store
