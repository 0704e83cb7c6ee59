#include "store/save_job.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "capture/save_settings.hpp"
#include "store/engine.hpp"

namespace hitchless::detail::store {

Error failure_to_save(SaveKind kind, std::string_view slot, const Error& cause) noexcept {
  if (kind == SaveKind::manual) return cause.within({"saving slot '", slot, "'"});
  return cause.within({kind == SaveKind::quick ? "quick save" : "autosave"});
}

const Environment& SaveJob::environment() const noexcept { return engine_->environment(); }

bool SaveJob::prepare() noexcept {
  Allocator* allocator = environment().allocator();
  writing_.emplace(allocator);
  ticket = capture_.prepare() ? TicketState::make_for_save(allocator) : Shared<TicketState>();
  return static_cast<bool>(ticket);
}

void SaveJob::receive(Part&& part) noexcept {
  Part held = std::move(part);
  if (writing_->inbox.push_back(held)) return;
  discard(held);
  capture_.fail(out_of_memory());
}

bool SaveJob::has_mail() const noexcept { return writing_->inbox_start < writing_->inbox.size(); }

// In this order: nothing more is sent once the first two hold.
bool SaveJob::has_received_all() const noexcept {
  if (!capture_.has_ended()) return false;
  const LateThumbnail thumbnail = ticket->thumbnail;
  return thumbnail != LateThumbnail::awaited && thumbnail != LateThumbnail::arriving &&
         writing_->handled + (writing_->inbox.size() - writing_->inbox_start) ==
             capture_.parts_sent();
}

const SaveId& SaveJob::id() {
  if (!writing_->id) writing_->id = new_save_id();
  return writing_->id;
}

bool SaveJob::is_needed() const noexcept {
  for (const Operation* later = next; later != nullptr; later = later->next) {
    if (later->reads(capture_.order().slot)) return true;
  }
  return engine_->is_hurried();
}

// An open capture is left in peace until somebody needs its buffers.
bool SaveJob::can_drain() const noexcept {
  return has_mail() &&
         (capture_.has_ended() || capture_.has_called_writer() ||
          engine_->pool().is_running_low() || engine_->driver().has_working_waiters());
}

bool SaveJob::can_run(Duration& rest) noexcept {
  if (can_drain() || (is_lost() ? writing_->file.has_value() : !writing_->place)) return true;
  if (capture_.has_ended() && ticket->thumbnail == LateThumbnail::awaited) {
    using std::chrono::milliseconds;
    const Duration timeout = std::clamp<milliseconds>(environment().options().thumbnail_timeout, {},
                                                      std::chrono::hours(24));
    const Duration left = timeout - (environment().clock().steady() - capture_.ended_at());
    if (left <= Duration() || is_lost() || is_needed()) {
      ticket->give_up_thumbnail();
    } else {
      rest = std::min(rest, left);
    }
  }
  return has_everything();
}

void SaveJob::discard(Part& part) noexcept {
  engine_->pool().give(part);
  part = {};
  ++writing_->handled;
}

void SaveJob::discard_first() noexcept {
  discard(writing_->inbox[writing_->inbox_start++]);
  if (!has_mail()) writing_->inbox.truncate(writing_->inbox_start = 0);
}

void SaveJob::discard_all() noexcept {
  while (has_mail()) discard_first();
  writing_->commit.reset();
  writing_->old_file.reset();
  writing_->file.reset();
}

Result<Turn> SaveJob::step() {
  Writing& writing = *writing_;
  if (writing.commit) {
    const Result<bool> done = writing.commit->step();
    HITCHLESS_TRY(done);
    return *done ? Turn::done : Turn::keep;
  }
  // Read first: a capture that has ended can no longer fail.
  const bool is_whole = has_everything();
  if (is_lost()) {
    leave_place();
    discard_all();
    return is_whole ? Turn::done : Turn::yield;
  }
  if (!writing.place) {
    take_place();
  } else if (!writing.file) {
    HITCHLESS_TRY(begin_file());
  } else if (has_mail()) {
    HITCHLESS_TRY(write_mail(verification_of_old_file()));
  } else if (is_verifying()) {
    writing.old_file->advance(1);
  } else if (is_whole) {
    begin_commit();
    return Turn::keep;
  }
  return is_verifying() ? Turn::keep : Turn::yield;
}

// The body of a file does not depend on the save's place, so it can be written before its turn.
Result<void> SaveJob::drain() {
  if (!is_lost()) return writing_->file ? write_mail(nullptr) : begin_file();
  discard_all();
  return {};
}

// The agenda gets here after every load that started earlier, and before any that started later.
void SaveJob::take_place() {
  const SaveOrder& order = capture_.order();
  writing_->place = engine_->folder().descent().begin_save(
      {.id = id(),
       .kind = order.kind,
       .time = order.time,
       .data_version = order.options.data_version,
       .playthrough = std::string(order.options.playthrough)},
      order.options.parent);
}

void SaveJob::leave_place() noexcept {
  if (!writing_->place) return;
  if (is_durable()) {
    writing_->place->previous.reset();
  } else {
    writing_->place->has_failed = true;
  }
}

Result<void> SaveJob::begin_file() {
  const SaveOrder& order = capture_.order();
  writing_->first_step = environment().clock().steady();
  ticket->slot = order.slot;
  if (order.kind == SaveKind::manual) HITCHLESS_TRY(SlotFiles::of(order.slot));
  auto transaction = engine_->folder().begin();
  HITCHLESS_TRY(transaction);
  writing_->file.emplace(engine_->folder(), std::move(*transaction), id(), ticket->stats);
  return {};
}

// Only once nothing but work lies between here and the commit, so that the finding stays fresh.
SideWork* SaveJob::verification_of_old_file() {
  const SaveOrder& order = capture_.order();
  if (!writing_->old_file && order.kind == SaveKind::manual &&
      environment().options().keep_backups && has_received_all()) {
    writing_->old_file.emplace(engine_->folder(), SlotFiles::of(order.slot)->save);
  }
  return writing_->old_file ? &*writing_->old_file : nullptr;
}

// One block, or with helpers one batch.
Result<void> SaveJob::write_mail(SideWork* meanwhile) {
  SaveFile& file = *writing_->file;
  std::size_t end = writing_->inbox_start;
  do {
    const Result<bool> whole = file.add(writing_->inbox[end]);
    HITCHLESS_TRY(whole);
    if (*whole) ++end;
  } while (end < writing_->inbox.size() && file.wants_more());
  HITCHLESS_TRY(file.flush(meanwhile));
  for (std::size_t count = end - writing_->inbox_start; count != 0; --count) discard_first();
  if (capture_.has_ended()) {
    constexpr float share_of_blocks = 0.9F;
    ticket->raise_progress(share_of_blocks * static_cast<float>(writing_->handled) /
                           static_cast<float>(capture_.parts_sent()));
  }
  return {};
}

void SaveJob::begin_commit() {
  const SaveOrder& order = capture_.order();
  Metadata metadata = metadata_of(order.options);
  metadata.id = writing_->place->record.id;
  metadata.kind = order.kind;
  metadata.time = order.time;
  metadata.data_version = order.options.data_version;
  const bool with_thumbnail = ticket->thumbnail == LateThumbnail::arrived;
  writing_->commit.emplace(*engine_, *this, *writing_->file, *writing_->place, order.slot,
                           std::move(metadata), with_thumbnail,
                           writing_->old_file ? writing_->old_file->verified() : SaveId());
}

Turn SaveJob::recover(const Error& error) noexcept {
  if (is_durable()) {
    environment().log(LogLevel::error,
                      {"pruning after slot '", ticket->slot, "': ", error.message()});
    return Turn::done;
  }
  writing_->failed = !capture_.has_failed();
  capture_.fail(error);
  writing_->old_file.reset();
  // The capture may still be sending parts, which must go back to the pool.
  return writing_->commit ? Turn::done : Turn::yield;
}

Result<void> SaveJob::report(const Result<void>& outcome) noexcept {
  const SaveOrder& order = capture_.order();
  static_cast<void>(without_exceptions([&]() -> Result<void> {
    if (ticket->slot.empty()) ticket->slot = order.slot;
    return {};
  }));
  if (outcome) return {};
  Error error = failure_to_save(order.kind, order.slot, outcome.error());
  environment().log(ticket->is_heard ? LogLevel::info : LogLevel::error, {error.message()});
  return error;
}

void SaveJob::fill_in_stats() noexcept {
  SaveStats& stats = ticket->stats;
  stats.buffers_used = capture_.buffers_used();
  stats.pool_growth = capture_.growth();
  if (writing_->first_step && capture_.parts_sent() != 0) {
    stats.queue_wait = std::max(*writing_->first_step - capture_.first_sent_at(), Duration());
  }
  if (is_durable())
    stats.time_to_durable = writing_->commit->durable_at() - capture_.order().started;
  if (stats.pool_growth != 0 && environment().options().mode != WorkMode::straight_through) {
    environment().log(LogLevel::warning,
                      {"the pool grew ", stats.pool_growth, " times for one save"});
  }
}

Result<void> SaveJob::retire() noexcept {
  HITCHLESS_ASSERT(has_everything());
  leave_place();
  fill_in_stats();
  ticket->superseded = writing_->superseded && !capture_.has_failed();
  const Result<void> status = capture_.status();
  if (!status && status.error().code() == ErrorCode::cancelled && !capture_.was_forgotten() &&
      !writing_->failed)
    ticket->is_heard = true;
  Result<void> outcome = report(status);
  discard_all();
  static_cast<void>(prepare());  // If it fails, the next save to take this job tries again.
  engine_->give(*this);
  return outcome;
}

Result<void> SaveJob::abandon() noexcept {
  const bool was_durable = is_durable();
  discard_all();
  const Error cause = capture_.has_ended()
                          ? closed_too_soon()
                          : Error(ErrorCode::cancelled, "the store closed during the capture");
  capture_.fail(cause);
  Result<void> outcome = report(was_durable ? Result<void>() : cause);
  ticket = {};
  return outcome;
}

void SaveJob::overtaken_at(std::string_view slot) noexcept {
  if (slot == capture_.order().slot) writing_->superseded = true;
}

std::uint64_t SaveJob::claim_sequence() {
  if (writing_->sequence == 0 && !is_lost()) {
    writing_->sequence = engine_->folder().catalog().next_sequence();
  }
  return writing_->sequence;
}

}  // namespace hitchless::detail::store
