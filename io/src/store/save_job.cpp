#include "store/save_job.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/movable_section.hpp>

#include <algorithm>

#include "capture/save_settings.hpp"
#include "store/requests/request.hpp"

namespace hitchless::detail::store {
namespace {

std::string name_in_message(const SaveOrder& order) {
  if (order.kind == SaveKind::manual) return "slot '" + std::string(order.slot) + "'";
  return order.kind == SaveKind::quick ? "a quick save" : "an autosave";
}

bool writes_a_section(const Part& part) noexcept {
  const StreamInfo& stream = part.carried ? part.carried->info() : part.stream;
  return stream.role == StreamRole::section && !part.removes;
}

}  // namespace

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
  if (held.stream.role != StreamRole::thumbnail) ++writing_->body_parts_received;
  if (writes_a_section(held)) writing_->has_sections = true;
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
    if (later->reads_current_save() && !capture_.order().is_incremental) return true;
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
  const Writing& writing = *writing_;
  if (can_drain() || !writing.has_taken_stage ||
      (is_lost() ? writing.file.has_value() : !writing.place)) {
    return true;
  }
  if (!is_lost() && writing.incremental && writing.incremental->is_busy()) return true;
  if (!is_lost() && is_gathering() && has_whole_body()) return true;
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
  engine_->environment().queue_changed(-std::ssize(part.bytes));
  engine_->pool().give(part);
  part = {};
  ++writing_->handled;
}

void SaveJob::discard_first() noexcept {
  discard(writing_->inbox[writing_->inbox_start++]);
  if (!has_mail()) writing_->inbox.truncate(writing_->inbox_start = 0);
}

void SaveJob::discard_all() noexcept {
  for (; has_mail(); discard_first()) {
    if (writing_->incremental && is_gathering())
      writing_->incremental->note_lost(writing_->inbox[writing_->inbox_start]);
  }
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
  if (!std::exchange(writing.has_taken_stage, true)) HITCHLESS_TRY(take_stage());
  // Read first: a capture that has ended can no longer fail.
  const bool is_whole = has_everything();
  if (is_lost()) {
    leave_place();
    discard_all();
    return is_whole ? Turn::done : Turn::yield;
  }
  if (!writing.place) {
    take_place();
  } else if (writing.incremental) {
    return step_incremental(is_whole);
  } else if (!writing.file) {
    HITCHLESS_TRY(begin_file());
  } else if (has_mail()) {
    const Part& first = writing.inbox[writing.inbox_start];
    if (first.carried && !engine_->folder().packs().fetch(place_of(*first.carried)))
      return Turn::keep;
    HITCHLESS_TRY(write_mail(verification_of_old_file()));
  } else if (is_verifying()) {
    writing.old_file->advance(1);
  } else if (is_whole) {
    begin_commit(*writing.file);
    return Turn::keep;
  }
  return is_verifying() ? Turn::keep : Turn::yield;
}

Result<Turn> SaveJob::step_incremental(bool is_whole) {
  Writing& writing = *writing_;
  IncrementalSave& save = *writing.incremental;
  const Result<bool> had_chore = save.assembly() != nullptr ? false : save.do_chore(*writing.stage);
  HITCHLESS_TRY(had_chore);
  if (*had_chore) {
    // It may have made a change.
  } else if (has_mail()) {
    HITCHLESS_TRY(gather_mail());
  } else if (is_gathering()) {
    // Asked again, since a capture that has ended only now may have failed.
    if (has_whole_body() && !capture_.has_failed()) {
      update_standing();
      save.end_capture(*writing.stage);
    }
  } else if (is_whole) {
    HITCHLESS_TRY(assemble());
    return Turn::keep;
  }
  return engine_->folder().is_settling() ? Turn::keep : Turn::yield;
}

Result<void> SaveJob::gather_mail() {
  const Result<bool> whole =
      incremental().add(writing_->inbox[writing_->inbox_start], writing_->stage.get());
  HITCHLESS_TRY(whole);
  if (*whole) discard_first();
  note_progress();
  return {};
}

Result<void> SaveJob::assemble() {
  Writing& writing = *writing_;
  const SaveOrder& order = capture_.order();
  const std::shared_ptr<Stage>& later = writing.stage->passed_by;
  if (writing.incremental->assembly() == nullptr) {
    if (order.kind == SaveKind::manual) HITCHLESS_TRY(SlotFiles::of(order.slot));
    // A later save was durable without this one. So this one holds both, and counts as the later.
    if (later && engine_->folder().current().builds_on(*later)) {
      writing.place->has_failed = true;
      writing.sequence = 0;
      take_place();
    }
  }
  const Result<bool> done = writing.incremental->assemble(later ? later : writing.stage,
                                                          writing.place->record, order.slot);
  // It would fail every later save too.
  if (failed_with(done, ErrorCode::limit_exceeded)) writing.stage->changes.turn_into_debt();
  HITCHLESS_TRY(done);
  if (*done) begin_commit(writing.incremental->assembly()->file());
  return {};
}

IncrementalSave& SaveJob::incremental() {
  if (!writing_->incremental) {
    writing_->first_step = environment().clock().steady();
    writing_->incremental.emplace(engine_->folder(), !capture_.order().only_changes, ticket->stats);
  }
  return *writing_->incremental;
}

Result<void> SaveJob::check_base() const {
  const CurrentSave& current = engine_->folder().current();
  HITCHLESS_TRY(standing_of(current.head().get()).check_load(capture_.order().load_given));
  const std::string_view playthrough = capture_.order().options.playthrough;
  if (playthrough.empty() || current.playthrough.empty() || playthrough == current.playthrough)
    return {};
  return Error(ErrorCode::invalid_argument,
               {"the save to change is of playthrough '", current.playthrough, "': load one of '",
                playthrough, "', or call forget_parent for a new game"});
}

void SaveJob::update_standing() {
  const SaveOrder& order = capture_.order();
  Standing standing = standing_of(writing_->stage.get());
  if (order.only_changes && (!writing_->has_sections || !standing.stray.empty())) return;
  if (!order.only_changes) standing.load = order.load_given;
  if (writing_->has_sections) {
    standing.world = name_in_message(order);
    standing.stray.clear();
  } else if (!standing.world.empty()) {
    standing.stray = name_in_message(order);
  }
  writing_->stage->standing = std::move(standing);
}

Result<void> SaveJob::take_stage() {
  const SaveOrder& order = capture_.order();
  CurrentSave& current = engine_->folder().current();
  const std::string_view playthrough = order.options.playthrough;
  if (Result<void> fits = order.only_changes ? check_base() : Result<void>(); !fits) {
    writing_->is_void = true;
    return fits;
  }
  writing_->stage = current.begin(!order.is_incremental);
  if (!playthrough.empty()) current.playthrough = playthrough;
  if (order.is_incremental) incremental();
  return {};
}

bool SaveJob::was_withdrawn() const noexcept {
  return failed_with(capture_.status(), ErrorCode::cancelled) && !capture_.was_forgotten() &&
         !writing_->failed;
}

void SaveJob::leave_stage() noexcept {
  Writing& writing = *writing_;
  if (!writing.stage) {
    // Memory ran out. Nothing may be built on the saves before this one.
    if (!writing.is_void) engine_->folder().current().reset();
    return;
  }
  Stage& stage = *writing.stage;
  stage.has_job = false;
  stage.passed_by.reset();
  if (writing.incremental) engine_->folder().packs().wish_for_sweep();
  if (writing.incremental && is_durable()) writing.incremental->release_carried();
  if (stage.state != Stage::State::capturing) return;
  stage.state = Stage::State::captured;
  if (was_withdrawn()) return;
  stage.changes.owes_everything = true;
  static_cast<void>(without_exceptions([&]() -> Result<void> {
    if (is_durable()) {
      update_standing();
      stage.settle({writing.commit->file_name(), writing.id});
    }
    if (writing.incremental) stage.changes = writing.incremental->take_debt();
    return {};
  }));
}

// The body of a file does not depend on the save's place, so it can be written before its turn.
Result<void> SaveJob::drain() {
  if (capture_.order().is_incremental) incremental();
  if (!is_lost() && writing_->incremental) return gather_mail();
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
    const Part& part = writing_->inbox[end];
    if (part.carried && !prefetch(*part.carried)) break;
    const Result<bool> whole = file.add(part);
    HITCHLESS_TRY(whole);
    if (*whole) ++end;
  } while (end < writing_->inbox.size() && file.wants_more());
  HITCHLESS_TRY(file.flush(meanwhile));
  for (std::size_t count = end - writing_->inbox_start; count != 0; --count) discard_first();
  note_progress();
  return {};
}

void SaveJob::note_progress() noexcept {
  if (!capture_.has_ended()) return;
  constexpr float share_of_blocks = 0.9F;
  ticket->raise_progress(share_of_blocks * static_cast<float>(writing_->handled) /
                         static_cast<float>(capture_.parts_sent()));
}

void SaveJob::begin_commit(SaveFile& file) {
  const SaveOrder& order = capture_.order();
  Metadata metadata = metadata_of(order.options);
  metadata.id = writing_->place->record.id;
  metadata.kind = order.kind;
  metadata.time = order.time;
  metadata.data_version = order.options.data_version;
  const bool with_thumbnail = ticket->thumbnail == LateThumbnail::arrived;
  writing_->commit.emplace(*engine_, *this, file, *writing_->place, order.slot, std::move(metadata),
                           with_thumbnail,
                           writing_->old_file ? writing_->old_file->verified() : SaveId(),
                           writing_->incremental ? writing_->incremental->assembly() : nullptr);
}

Turn SaveJob::recover(const Error& error) noexcept {
  if (is_durable()) {
    environment().log(LogLevel::error,
                      {"pruning after slot '", ticket->slot, "': ", error.message()});
    return Turn::done;
  }
  if (writing_->incremental && writing_->incremental->recover(error, writing_->stage.get()))
    return Turn::yield;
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
  leave_stage();
  fill_in_stats();
  ticket->superseded = writing_->superseded && !capture_.has_failed();
  const Result<void> status = capture_.status();
  if (was_withdrawn()) ticket->is_heard = true;
  Result<void> outcome = report(status);
  if (is_durable() && writing_->file) engine_->destroy_later(writing_->file->release());
  discard_all();
  static_cast<void>(prepare());  // If it fails, the next save to take this job tries again.
  reclaim_if_due(*engine_);
  engine_->give(*this);
  return outcome;
}

Result<void> SaveJob::abandon() noexcept {
  const bool was_durable = is_durable();
  discard_all();
  writing_->incremental.reset();
  if (writing_->stage) std::exchange(writing_->stage, nullptr)->passed_by.reset();
  const Error cause = capture_.has_ended()
                          ? closed_too_soon()
                          : Error(ErrorCode::cancelled, "the store closed during the capture");
  capture_.fail(cause);
  Result<void> outcome = report(was_durable ? Result<void>() : cause);
  ticket = {};
  return outcome;
}

void SaveJob::overtaken_at(std::string_view slot) noexcept {
  if (writing_->stage && std::exchange(writing_->stage->passed_at, std::nullopt) == slot) return;
  if (slot == capture_.order().slot) writing_->superseded = true;
}

std::uint64_t SaveJob::claim_sequence() {
  if (writing_->sequence == 0 && !is_lost()) {
    writing_->sequence = engine_->folder().catalog().next_sequence();
  }
  return writing_->sequence;
}

}  // namespace hitchless::detail::store
