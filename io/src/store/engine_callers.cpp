// The callers' side of the engine: handing over work, waiting, pumping and callbacks.
#include <hitchless/core/detail/base/try.hpp>

#include "store/engine.hpp"

namespace hitchless::detail::store {

void Engine::submit(Operation& operation) noexcept {
  operation.ticket->engine = Shared<Engine>::share(this);
  static_cast<void>(arrivals_.push(operation));  // This list is never closed.
}

void Engine::announce_work() noexcept {
  if (closed_) return;
  if (has_thread()) {
    runner_->wake();
  } else if (options_.mode == WorkMode::straight_through) {
    work_straight_through();
  } else if (options_.hooks != nullptr && !announced_.exchange(true)) {
    options_.hooks->work_waiting();
  }
}

void Engine::take_turn() noexcept {
  while (!runner_->try_take_turn()) runner_->pause();
}

void Engine::work_straight_through() noexcept {
  if (options_.mode != WorkMode::straight_through) return;
  take_turn();
  while (step().outcome == StepResult::Outcome::worked) continue;
  runner_->end_turn();
}

bool Engine::pump(Duration budget) noexcept {
  if (has_thread()) return is_busy();
  announced_ = false;
  if (!runner_->try_take_turn()) return true;
  const Duration start = clock_->steady();
  StepResult last = step();
  while (last.outcome == StepResult::Outcome::worked && clock_->steady() - start < budget)
    last = step();
  runner_->end_turn();
  return last.outcome != StepResult::Outcome::idle || is_busy();
}

Engine::Hurry::Hurry(Engine& engine) noexcept : engine_(&engine) {
  ++engine.hurries_;
  if (engine.has_thread()) engine.runner_->wake();
}

bool Engine::await_step(std::uint64_t seen, Duration timeout) noexcept {
  if (has_thread()) {
    runner_->wait_for_step(seen, timeout);
    return true;
  }
  if (!runner_->try_take_turn()) {
    runner_->pause();
    return true;
  }
  const StepResult::Outcome outcome = step().outcome;
  runner_->end_turn();
  if (outcome == StepResult::Outcome::worked) return true;
  if (outcome == StepResult::Outcome::settling && stalled_) return false;
  // What is left is an open capture, which only another thread could end.
  if (outcome == StepResult::Outcome::idle && HITCHLESS_BACKEND_SAFE != 0 && !is_busy())
    return false;
  runner_->pause();
  return true;
}

Error Engine::would_block() const noexcept {
  return {ErrorCode::would_block, stalled_ ? "this storage cannot be waited for: poll instead"
                                           : "the save's capture is still open"};
}

Result<void> Engine::wait_for(TicketState& ticket) noexcept {
  auto awaited = LateThumbnail::awaited;
  if (ticket.thumbnail.compare_exchange_strong(awaited, LateThumbnail::none) && has_thread()) {
    runner_->wake();
  }
  return wait_until([&] { return ticket.is_done(); });
}

Result<void> Engine::flush(Duration timeout) noexcept {
  const Hurry hurry(*this);
  return wait_until([&] { return !is_busy(); }, timeout);
}

bool Engine::make_due(Shared<CallbackNode> callback) noexcept {
  CallbackNode* node = callback.detach();
  if (due_callbacks_.push(*node)) return true;
  release(node);
  return false;
}

std::size_t Engine::run_callbacks() {
  work_straight_through();
  CallbackNode** end = &running_callbacks_;
  while (*end != nullptr) end = &(*end)->next;
  *end = due_callbacks_.take_all();
  std::size_t count = 0;
  for (; running_callbacks_ != nullptr; ++count) {
    const auto node = Shared<CallbackNode>::adopt(running_callbacks_);
    running_callbacks_ = node->next;
    node->run();
  }
  return count;
}

}  // namespace hitchless::detail::store
