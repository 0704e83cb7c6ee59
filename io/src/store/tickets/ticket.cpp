#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/ticket.hpp>

#include "store/engine.hpp"
#include "store/save_capture.hpp"

namespace hitchless {
namespace detail {

bool TicketBase::ready() const noexcept {
  if (!state_ || state_->is_done()) return true;
  state_->engine->driver().attend();
  return state_->is_done();
}

float TicketBase::progress() const noexcept {
  return ready() ? 1.0F : state_->progress.load(std::memory_order_relaxed);
}

Result<void> TicketBase::wait_for_outcome() const noexcept {
  if (out_of_memory_) return out_of_memory();
  if (!state_) return Error(ErrorCode::invalid_argument, "the ticket is empty");
  if (!state_->is_done()) HITCHLESS_TRY(state_->engine->wait_for(*state_));
  state_->is_heard = true;
  if (state_->load_number != 0) state_->engine->note_load_given(state_->load_number);
  return state_->outcome;
}

bool TicketBase::add_callback(const CallbackType& type, void* callback) const {
  return state_ && state_->add_callback(type, callback, *this);
}

store::TicketState* TicketBase::state() const noexcept { return state_.get(); }

Save TicketBase::value(const Save* /*type*/) const noexcept { return *state_->save; }
Document TicketBase::value(const Document* /*type*/) const noexcept { return *state_->document; }
SlotList TicketBase::value(const SlotList* /*type*/) const noexcept { return state_->slots; }
bool TicketBase::value(const bool* /*type*/) const noexcept { return state_->found; }

}  // namespace detail

namespace {

bool has_result(const detail::store::TicketState* state) {
  return state != nullptr && state->is_done();
}

}  // namespace

SaveStats SaveTicket::stats() const noexcept {
  if (!has_result(state())) return {};
  SaveStats stats = state()->stats;
  stats.caller_time = std::chrono::nanoseconds(state()->caller_time);
  return stats;
}

std::string_view SaveTicket::slot() const& noexcept {
  return has_result(state()) ? state()->slot : std::string_view();
}

SaveId SaveTicket::id() const noexcept { return has_result(state()) ? state()->id : SaveId{}; }

bool SaveTicket::superseded() const noexcept { return has_result(state()) && state()->superseded; }

Result<void> SaveTicket::set_thumbnail(std::span<const std::byte> image) const noexcept {
  using detail::store::LateThumbnail;
  auto expected = LateThumbnail::awaited;
  if (state() == nullptr ||
      !state()->thumbnail.compare_exchange_strong(expected, LateThumbnail::arriving)) {
    return Error(ErrorCode::timed_out, "the save is not waiting for a thumbnail");
  }
  Result<void> sent = state()->capture->send_thumbnail(*state(), image);
  state()->engine->driver().announce_work();
  return sent;
}

}  // namespace hitchless
