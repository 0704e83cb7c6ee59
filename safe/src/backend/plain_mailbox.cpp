#include <hitchless/core/detail/base/vector.hpp>

#include "store/pool/mailbox.hpp"

namespace hitchless::detail::store {
namespace {

/// One array for all senders. A flag guards it, for games that bring threads of their own.
class PlainMailbox final : public Mailbox {
 public:
  explicit PlainMailbox(Allocator* allocator) noexcept : messages_(allocator) {}

  [[nodiscard]] Shared<Sender> make_sender(std::size_t capacity) noexcept override {
    if (capacity != 0 && !messages_.reserve(capacity)) return {};
    return Shared<Sender>::adopt(make<PlainSender>(messages_.allocator(), *this).detach());
  }

  [[nodiscard]] bool receive(Message& message) noexcept override {
    enter();
    const bool found = received_ < messages_.size();
    if (found) message = std::move(messages_[received_++]);
    if (received_ == messages_.size()) messages_.truncate(received_ = 0);
    busy_ = false;
    return found;
  }

 private:
  class PlainSender final : public Sender {
   public:
    explicit PlainSender(PlainMailbox& mailbox) noexcept : mailbox_(&mailbox) {}

    [[nodiscard]] bool send(Message&& message) noexcept override {
      mailbox_->enter();
      const bool sent = mailbox_->messages_.push_back(std::move(message));
      mailbox_->busy_ = false;
      return sent;
    }

   private:
    PlainMailbox* mailbox_;
  };

  void enter() noexcept {
    while (busy_.exchange(true)) continue;
  }

  Vector<Message> messages_;
  std::size_t received_ = 0;
  std::atomic<bool> busy_{false};
};

}  // namespace

Shared<Mailbox> make_mailbox(Allocator* allocator) noexcept {
  return Shared<Mailbox>::adopt(Counted::make<PlainMailbox>(allocator, allocator).detach());
}

}  // namespace hitchless::detail::store
