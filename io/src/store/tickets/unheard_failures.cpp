#include "store/tickets/unheard_failures.hpp"

#include "store/tickets/ticket_state.hpp"

namespace hitchless::detail::store {

void UnheardFailures::add(TicketState& ticket) noexcept {
  // A game that never looks must not fill its memory with them.
  constexpr std::size_t most_kept = 256;
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  retain(&ticket);
  ticket.next_unheard = std::exchange(tickets_, &ticket);
  trim(most_kept);
}

void UnheardFailures::add(const Error& error) noexcept {
  const std::lock_guard lock(mutex_);
  last_folded_ = error;
  ++folded_;
}

Result<void> UnheardFailures::take() noexcept {
  const std::lock_guard lock(mutex_);
  trim(0);
  const std::size_t count = std::exchange(folded_, 0);
  if (count == 0) return {};
  if (count == 1) return last_folded_;
  return last_folded_.error().within({count, " saves failed, among them"});
}

void UnheardFailures::close() noexcept {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  trim(0);
}

void UnheardFailures::trim(std::size_t most) noexcept {
  for (TicketState** link = &tickets_; *link != nullptr;) {
    TicketState& ticket = **link;
    const bool is_heard = ticket.is_heard;
    if (!is_heard && most != 0) {
      --most;
      link = &ticket.next_unheard;
      continue;
    }
    if (!is_heard && folded_++ == 0) last_folded_ = ticket.outcome;
    *link = ticket.next_unheard;
    release(&ticket);
  }
}

}  // namespace hitchless::detail::store
