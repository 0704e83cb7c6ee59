// The writer's side of the engine: opening, stepping and closing.
#include "store/engine.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include "store/save_job.hpp"
#include "store/slots/slot_folder.hpp"

namespace hitchless::detail::store {
namespace {

StoreOptions for_this_backend(StoreOptions options) {
  if (HITCHLESS_BACKEND_SAFE != 0 && options.mode == WorkMode::background) {
    options.mode = WorkMode::straight_through;
  }
  return options;
}

void dispose_all(TicketState* state) {
  while (state != nullptr) std::exchange(state, state->next)->dispose();
}

}  // namespace

Engine::Engine(StoreOptions options) noexcept
    : options_(for_this_backend(std::move(options))),
      clock_(&clock_or_system(options_.clock)),
      pool_(*this, options_) {}

Engine::~Engine() = default;

Result<void> Engine::start(std::shared_ptr<Storage> storage) noexcept {
  if (!storage) return Error(ErrorCode::invalid_argument, "the storage is null");
  if (options_.keep_quick == 0 || options_.keep_automatic == 0) {
    return Error(ErrorCode::invalid_argument, "keep_quick and keep_automatic must not be 0");
  }
  HITCHLESS_TRY(pool_.fill());
  HITCHLESS_TRY(without_exceptions([&]() -> Result<void> {
    folder_ = make<SlotFolder>(options_.allocator, *this, std::move(storage));
    runner_ = make_runner(options_.allocator);
    if (!folder_ || !runner_) return out_of_memory();
    folder_->configure();
    return {};
  }));
  return has_thread() ? runner_->start_thread(*this, options_.hooks) : Result<void>();
}

void Engine::close() noexcept {
  static_cast<void>(flush(Duration::max()));
  closed_ = true;
  take_turn();
  runner_->stop_thread();
  admit();
  while (pending_ != nullptr) {
    Operation& operation = *std::exchange(pending_, pending_->next);
    const Shared<TicketState> ticket = operation.ticket;
    ticket->finish(operation.abandon());
  }
  current_ = nullptr;
  folder_ = {};
  runner_->end_turn();

  drop_callbacks(std::exchange(running_callbacks_, nullptr));
  drop_callbacks(due_callbacks_.close());
  dispose_all(dropped_.close());
  pool_.drain();
}

void Engine::log(LogLevel level, std::initializer_list<MessagePart> message) const noexcept {
  if (options_.hooks != nullptr)
    options_.hooks->log(level, Error(ErrorCode::io, message).message());
}

// Arrivals come first: whatever was sent before an operation started is then here before it runs.
void Engine::admit() noexcept {
  for (Operation* arrival = arrivals_.take_all(); arrival != nullptr;) {
    Operation** end = &pending_;
    for (; *end != nullptr; end = &(*end)->next) (*end)->followed_by(*arrival);
    *end = arrival;
    arrival = std::exchange(arrival->next, nullptr);
  }
  for (Message message; pool_.mailbox().receive(message);) {
    SaveJob& job = *message.job;
    job.receive(std::move(message));
  }
  dispose_all(dropped_.take_all());
}

StepResult Engine::step() noexcept {
  if (closed_) return {};
  if (folder_->is_settling()) {
    const Result<bool> settled = without_exceptions([&] { return folder_->settle(); });
    const bool under_way = settled && !*settled;
    stalled_ = under_way && !folder_->can_wait();
    if (under_way) return {StepResult::Outcome::settling};
    if (!settled) {
      follow(current_->recover(settled.error()));
      return {StepResult::Outcome::worked};
    }
  }
  admit();
  Duration rest = Duration::max();
  for (Operation* next = pending_; current_ == nullptr; next = next->next) {
    if (next == nullptr) return {StepResult::Outcome::idle, rest};
    if (next->can_run(rest)) current_ = next;
  }
  const Result<Turn> turn = without_exceptions([&] { return advance(*current_); });
  follow(turn ? *turn : current_->recover(turn.error()));
  return {StepResult::Outcome::worked};
}

Result<Turn> Engine::advance(Operation& operation) {
  if (folder_->is_mounted() || !operation.needs_storage()) return operation.step();
  HITCHLESS_TRY(folder_->mount());
  return Turn::keep;
}

void Engine::follow(Turn turn) noexcept {
  if (turn == Turn::keep) return;
  Operation& operation = *std::exchange(current_, nullptr);
  if (turn == Turn::yield) return;
  Operation** link = &pending_;
  while (*link != &operation) link = &(*link)->next;
  *link = operation.next;
  // A job is free again before its ticket says so.
  const Shared<TicketState> ticket = operation.ticket;
  ticket->finish(operation.retire());
  --outstanding_;
}

SlotFolder& Engine::folder() const noexcept { return *folder_; }

void Engine::overtake(const Operation& by, std::string_view slot) noexcept {
  for (Operation* older = pending_; older != &by; older = older->next) older->overtaken_at(slot);
}

std::uint64_t Engine::sequence_of(Operation& save) {
  for (Operation* older = pending_; older != &save; older = older->next) older->claim_sequence();
  return save.claim_sequence();
}

}  // namespace hitchless::detail::store
