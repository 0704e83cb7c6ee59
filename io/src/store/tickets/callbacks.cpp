#include "store/tickets/callbacks.hpp"

namespace hitchless::detail::store {

CallbackNode::~CallbackNode() {
  if (type_ != nullptr) type_->destroy(callback_);
}

bool CallbackNode::keep(const CallbackType& type, void* callback, const TicketBase& ticket) {
  const bool is_large = type.size > small_.size();
  if (is_large && !large_.resize(type.size)) return false;
  callback_ = is_large ? large_.span().data() : small_.data();
  type.move(callback_, callback);
  type_ = &type;
  ticket_ = ticket;
  return true;
}

bool DueCallbacks::add(Shared<CallbackNode> callback) noexcept {
  CallbackNode* node = callback.detach();
  if (due_.push(*node)) return true;
  release(node);
  return false;
}

std::size_t DueCallbacks::run() {
  CallbackNode** end = &running_;
  while (*end != nullptr) end = &(*end)->next;
  *end = due_.take_all();
  std::size_t count = 0;
  for (; running_ != nullptr; ++count) {
    const auto node = Shared<CallbackNode>::adopt(running_);
    running_ = node->next;
    node->run();
  }
  return count;
}

void DueCallbacks::close() noexcept {
  for (CallbackNode* node : {std::exchange(running_, nullptr), due_.close()}) {
    while (node != nullptr) release(std::exchange(node, node->next));
  }
}

}  // namespace hitchless::detail::store
