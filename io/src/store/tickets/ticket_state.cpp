#include "store/tickets/ticket_state.hpp"

#include "store/engine.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

// Not std::thread::id: the safe backend builds where there is no std::thread.
const void* Openness::this_thread() noexcept {
  thread_local const char mark = 0;
  return &mark;
}

TicketState::~TicketState() { release(spare_callback_.load()); }

Shared<TicketState> TicketState::make_for_save(Allocator* allocator) noexcept {
  auto state = make<TicketState>(allocator);
  if (state) state->spare_callback_ = make<CallbackNode>(allocator, allocator).detach();
  return state;
}

void TicketState::finish(const Result<void>& result) noexcept {
  outcome = result;
  if (save) load_number = engine->folder().current().loads();
  thumbnail = LateThumbnail::none;
  if (is_save && !result) engine->unheard_failures().add(*this);
  done_.store(true, std::memory_order_release);
  for (CallbackNode* node = callbacks_.close(); node != nullptr;) {
    engine->callbacks().add(Shared<CallbackNode>::adopt(std::exchange(node, node->next)));
  }
}

bool TicketState::give_up_thumbnail() noexcept {
  auto awaited = LateThumbnail::awaited;
  return thumbnail.compare_exchange_strong(awaited, LateThumbnail::none);
}

void TicketState::raise_progress(float to) noexcept {
  constexpr float almost_done = 0.99F;
  if (to > progress.load(std::memory_order_relaxed)) {
    progress.store(to < almost_done ? to : almost_done, std::memory_order_relaxed);
  }
}

bool TicketState::add_callback(const CallbackType& type, void* callback, const TicketBase& ticket) {
  auto node = Shared<CallbackNode>::adopt(spare_callback_.exchange(nullptr));
  Allocator* allocator = engine->environment().allocator();
  if (!node) node = make<CallbackNode>(allocator, allocator);
  if (!node || !node->keep(type, callback, ticket)) return false;
  CallbackNode* kept = node.detach();
  return callbacks_.push(*kept) || engine->callbacks().add(Shared<CallbackNode>::adopt(kept));
}

// Freeing takes the heap's lock, which the writer may hold, so a save's state goes back to it.
void TicketState::unreferenced() noexcept {
  const Shared<Engine> owner = std::move(engine);
  if (!owner || capture == nullptr || !owner->dispose_later(*this)) destroy();
}

}  // namespace hitchless::detail::store
