// A job as the writer sees it.
#include "store/save_job.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include <algorithm>

#include "capture/save_settings.hpp"
#include "store/engine.hpp"

namespace hitchless::detail::store {

Error failure_to_save(SaveKind kind, std::string_view slot, const Error& cause) noexcept {
  if (kind == SaveKind::manual) return cause.within({"saving slot '", slot, "'"});
  return cause.within({kind == SaveKind::quick ? "quick save" : "autosave"});
}

SaveJob::SaveJob(Engine& engine) noexcept : engine_(&engine), text_(engine.options().allocator) {}

bool SaveJob::prepare() noexcept {
  constexpr std::size_t text_room = 1024;
  Allocator* allocator = text_.allocator();
  text_.truncate(0);
  streams_ = sent_ = buffers_used_ = 0;
  first_sent_ = 0;
  doomed_ = ended_ = false;
  capture_failure_.reset();
  writing_.emplace(allocator);
  ticket = text_.reserve(text_room) ? TicketState::make_for_save(allocator) : Shared<TicketState>();
  return static_cast<bool>(ticket);
}

void SaveJob::receive(Message&& message) noexcept {
  Message held = std::move(message);
  if (writing_->inbox.push_back(held)) return;
  discard(held);
  recover(out_of_memory());
}

bool SaveJob::has_mail() const noexcept { return writing_->inbox_start < writing_->inbox.size(); }

// In this order: nothing more is sent once the first two hold.
bool SaveJob::has_everything() const noexcept {
  if (!ended_) return false;
  const LateThumbnail thumbnail = ticket->thumbnail;
  return thumbnail != LateThumbnail::awaited && thumbnail != LateThumbnail::arriving &&
         writing_->handled == sent_;
}

void SaveJob::give_up_thumbnail() noexcept {
  auto awaited = LateThumbnail::awaited;
  ticket->thumbnail.compare_exchange_strong(awaited, LateThumbnail::none);
}

bool SaveJob::can_run(Duration& rest) noexcept {
  if (has_mail() || (is_lost() && writing_->file)) return true;
  if (ended_ && ticket->thumbnail == LateThumbnail::awaited) {
    using std::chrono::milliseconds;
    const Duration timeout =
        std::clamp<milliseconds>(engine_->options().thumbnail_timeout, {}, std::chrono::hours(24));
    const Duration left = timeout - (engine_->clock().steady() - ended_at_);
    if (left <= Duration() || is_lost() || writing_->is_needed || engine_->is_hurried()) {
      give_up_thumbnail();
    } else {
      rest = std::min(rest, left);
    }
  }
  return has_everything();
}

void SaveJob::discard(Message& message) noexcept {
  if (message.parcel != nullptr) engine_->pool().hand_back(*message.parcel);
  message = {};
  ++writing_->handled;
}

void SaveJob::discard_first() noexcept {
  discard(writing_->inbox[writing_->inbox_start++]);
  if (!has_mail()) writing_->inbox.truncate(writing_->inbox_start = 0);
}

void SaveJob::discard_all() noexcept {
  while (has_mail()) discard_first();
  writing_->commit.reset();
  writing_->file.reset();
}

Result<Turn> SaveJob::step() {
  Writing& writing = *writing_;
  if (writing.commit) {
    const Result<bool> done = writing.commit->step();
    if (!done) return done.error();
    return *done ? Turn::done : Turn::keep;
  }
  // Read first: a capture that has ended can no longer fail.
  const bool is_whole = has_everything();
  if (is_lost()) {
    discard_all();
    return is_whole ? Turn::done : Turn::yield;
  }
  if (!writing.file) {
    HITCHLESS_TRY(begin_file());
  } else if (has_mail()) {
    HITCHLESS_TRY(write_first());
  } else if (is_whole) {
    Metadata metadata = metadata_of(options_);
    metadata.id = writing.id;
    metadata.kind = kind_;
    metadata.time = time_;
    const bool with_thumbnail =
        !options_.thumbnail_later || ticket->thumbnail == LateThumbnail::arrived;
    writing.commit.emplace(engine_->folder(), *this, *writing.file, slot_, std::move(metadata),
                           with_thumbnail);
    return Turn::keep;
  }
  return Turn::yield;
}

Result<void> SaveJob::begin_file() {
  writing_->first_step = engine_->clock().steady();
  ticket->slot = slot_;
  if (kind_ == SaveKind::manual) HITCHLESS_TRY(SlotFiles::of(slot_));
  writing_->id = new_save_id();
  auto transaction = engine_->folder().begin();
  if (!transaction) return transaction.error();
  writing_->file.emplace(engine_->folder(), std::move(*transaction), writing_->id, ticket->stats);
  return {};
}

Result<void> SaveJob::write_first() {
  const Result<bool> whole = writing_->file->add(writing_->inbox[writing_->inbox_start]);
  if (!whole) return whole.error();
  if (*whole) discard_first();
  if (ended_) {
    constexpr float share_of_blocks = 0.9F;
    ticket->raise_progress(share_of_blocks * static_cast<float>(writing_->handled) /
                           static_cast<float>(sent_));
  }
  return {};
}

Turn SaveJob::recover(const Error& error) noexcept {
  if (writing_->commit && writing_->commit->is_durable()) {
    engine_->log(LogLevel::warning, {"pruning after slot '", ticket->slot, "': ", error.message()});
    return Turn::done;
  }
  if (!doomed_.exchange(true)) writing_->failure = error;
  return writing_->commit ? Turn::done : Turn::yield;
}

Result<void> SaveJob::report(const Result<void>& outcome) noexcept {
  static_cast<void>(without_exceptions([&]() -> Result<void> {
    if (ticket->slot.empty()) ticket->slot = slot_;
    return {};
  }));
  if (outcome) return {};
  Error error = failure_to_save(kind_, slot_, outcome.error());
  engine_->log(error.code() == ErrorCode::cancelled ? LogLevel::info : LogLevel::error,
               {error.message()});
  return error;
}

Result<void> SaveJob::retire() noexcept {
  const Writing& writing = *writing_;
  SaveStats& stats = ticket->stats;
  stats.buffers_used = buffers_used_;
  stats.pool_growth = growth_;
  if (writing.first_step && sent_ != 0) {
    stats.queue_wait = std::max(*writing.first_step - Duration(first_sent_), Duration());
  }
  if (writing.commit && writing.commit->is_durable()) {
    stats.time_to_durable = writing.commit->durable_at() - started_;
  }
  if (stats.pool_growth != 0 && engine_->options().mode != WorkMode::straight_through) {
    engine_->log(LogLevel::warning, {"the pool grew ", stats.pool_growth, " times for one save"});
  }

  const std::optional<Error>& failure = writing.failure ? writing.failure : capture_failure_;
  ticket->superseded = writing.superseded && !failure;
  Result<void> outcome = report(failure ? *failure : Result<void>());
  discard_all();
  static_cast<void>(prepare());  // If it fails, the next save to take this job tries again.
  engine_->pool().give(*this);
  return outcome;
}

Result<void> SaveJob::abandon() noexcept {
  const bool is_durable = writing_->commit && writing_->commit->is_durable();
  discard_all();
  const Error cause = ended_ ? closed_too_soon()
                             : Error(ErrorCode::cancelled, "the store closed during the capture");
  Result<void> outcome = report(is_durable ? Result<void>() : cause);
  ticket = {};
  return outcome;
}

void SaveJob::followed_by(const Operation& later) noexcept {
  if (later.reads(slot_)) writing_->is_needed = true;
}

void SaveJob::overtaken_at(std::string_view slot) noexcept {
  if (slot == slot_) writing_->superseded = true;
}

std::uint64_t SaveJob::claim_sequence() {
  if (writing_->sequence == 0 && !is_lost()) {
    writing_->sequence = engine_->folder().next_sequence(kind_);
  }
  return writing_->sequence;
}

}  // namespace hitchless::detail::store
