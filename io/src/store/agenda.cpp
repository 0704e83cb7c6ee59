#include "store/agenda.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include "store/save_job.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {

void Agenda::open(Mailbox& mailbox, SlotFolder& folder) noexcept {
  mailbox_ = &mailbox;
  folder_ = &folder;
}

void Agenda::submit(Operation& operation) noexcept {
  HITCHLESS_ASSERT(operation.ticket);
  static_cast<void>(arrivals_.push(operation));  // This list is never closed.
}

void Agenda::submit_as_sequel(Operation& operation) noexcept {
  HITCHLESS_ASSERT(operation.ticket && current_ != nullptr);
  operation.next = std::exchange(current_->next, &operation);
  if (end_ == &current_->next) end_ = &operation.next;
}

// Arrivals come first: whatever was sent before an operation started is then here before it runs.
void Agenda::admit() noexcept {
  for (*end_ = arrivals_.take_all(); *end_ != nullptr;) end_ = &(*end_)->next;
  for (Part part; mailbox_->receive(part);) {
    SaveJob& job = static_cast<SaveCapture*>(part.from)->job();
    job.receive(std::move(part));
  }
}

StepResult Agenda::step() noexcept {
  using Outcome = StepResult::Outcome;
  if (folder_->is_settling()) {
    HITCHLESS_ASSERT(current_ != nullptr);
    const Result<bool> settled = without_exceptions([&] { return folder_->settle(); });
    if (settled && !*settled) return {folder_->can_wait() ? Outcome::settling : Outcome::stalled};
    if (!settled) {
      follow(current_->recover(settled.error()));
      return {Outcome::worked};
    }
  }
  admit();
  has_just_drained_ = !has_just_drained_ && drain_a_save();
  if (has_just_drained_) return {Outcome::worked};
  Duration rest = Duration::max();
  for (Operation* next = pending_; current_ == nullptr; next = next->next) {
    if (next == nullptr) return {Outcome::idle, rest};
    if (next->can_run(rest)) current_ = next;
  }
  const Result<Turn> turn = without_exceptions([&] { return advance(*current_); });
  follow(turn ? *turn : current_->recover(turn.error()));
  return {Outcome::worked};
}

bool Agenda::drain_a_save() noexcept {
  if (current_ == nullptr || !current_->lets_saves_drain() || !folder_->is_mounted()) return false;
  // Each save that has drained keeps a file open until its turn comes.
  constexpr int most_looked_at = 16;
  Operation* save = pending_;
  for (int count = 0; save != nullptr && count < most_looked_at; ++count, save = save->next) {
    if (!save->can_drain()) continue;
    const Result<void> drained = without_exceptions([&] { return save->drain(); });
    // It ends in its own turn.
    if (!drained) static_cast<void>(save->recover(drained.error()));
    return true;
  }
  return false;
}

Result<Turn> Agenda::advance(Operation& operation) {
  if (folder_->is_mounted() || !operation.needs_storage()) return operation.step();
  HITCHLESS_TRY(folder_->mount());
  return Turn::keep;
}

void Agenda::follow(Turn turn) noexcept {
  if (turn == Turn::keep) return;
  HITCHLESS_ASSERT(!folder_->is_settling());
  Operation& operation = *std::exchange(current_, nullptr);
  if (turn == Turn::yield) return;
  Operation** link = &pending_;
  while (*link != &operation) link = &(*link)->next;
  *link = operation.next;
  if (end_ == &operation.next) end_ = link;
  // A job is free again before its ticket says so.
  const Shared<TicketState> ticket = operation.ticket;
  ticket->finish(operation.retire());
  --outstanding_;
}

void Agenda::abandon_all() noexcept {
  admit();
  while (pending_ != nullptr) {
    Operation& operation = *std::exchange(pending_, pending_->next);
    const Shared<TicketState> ticket = operation.ticket;
    ticket->finish(operation.abandon());
  }
  end_ = &pending_;
  current_ = nullptr;
}

void Agenda::overtake(const Operation& by, std::string_view slot) noexcept {
  for (Operation* older = pending_; older != &by; older = older->next) older->overtaken_at(slot);
}

std::uint64_t Agenda::sequence_of(Operation& save) {
  for (Operation* older = pending_; older != &save; older = older->next) older->claim_sequence();
  return save.claim_sequence();
}

}  // namespace hitchless::detail::store
