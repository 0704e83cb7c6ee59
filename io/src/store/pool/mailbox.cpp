#include "store/pool/mailbox.hpp"

#include "backend/queue.hpp"

namespace hitchless::detail {
namespace {

using PartQueue = backend::Queue<Part>;

class QueueSender final : public Sender {
 public:
  explicit QueueSender(PartQueue& queue) : sender(queue) {}

  [[nodiscard]] bool send(Part&& part) noexcept override { return sender.send(std::move(part)); }

  PartQueue::Sender sender;
};

class QueueMailbox final : public Mailbox {
 public:
  explicit QueueMailbox(Allocator* allocator) : allocator_(allocator), queue_(allocator) {}

  [[nodiscard]] Shared<Sender> make_sender(std::size_t capacity) noexcept override {
    auto made = make<QueueSender>(allocator_, queue_);
    if (!made || !made->sender.reserve(capacity)) return {};
    return Shared<Sender>::adopt(made.detach());
  }

  [[nodiscard]] bool receive(Part& part) noexcept override { return queue_.receive(part); }

 private:
  Allocator* allocator_;
  PartQueue queue_;
};

}  // namespace

Shared<Mailbox> Mailbox::create(Allocator* allocator) noexcept {
  return Shared<Mailbox>::adopt(make<QueueMailbox>(allocator, allocator).detach());
}

}  // namespace hitchless::detail
