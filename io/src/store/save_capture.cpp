#include "store/save_capture.hpp"

#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/base/try.hpp>

#include "store/engine.hpp"
#include "store/save_job.hpp"

namespace hitchless::detail::store {

SaveCapture::SaveCapture(Engine& engine, SaveJob& job) noexcept
    : CaptureTarget(engine.pool()),
      engine_(&engine),
      job_(&job),
      text_(engine.environment().allocator()) {}

bool SaveCapture::prepare() noexcept {
  constexpr std::size_t text_room = 1024;
  return text_.reserve(text_room);
}

void SaveCapture::begin(const Slot& slot, const SaveOptions& options, bool only_changes,
                        Duration started, std::uint32_t growth) noexcept {
  restart(growth);
  sent_ = body_sent_ = 0;
  ended_ = has_called_writer_ = false;
  last_sent_at_ = started.count();
  order_ = {slot.kind(), slot.name(), options, engine_->environment().clock().now(), started};
  order_.only_changes = only_changes;
  order_.load_given = engine_->load_given();
  order_.is_incremental = only_changes || engine_->environment().options().incremental;
  if (order_.is_incremental) engine_->note_incremental_save();
  order_.options.data_version = inherited_version(options.data_version);
  order_.options.context = nullptr;
  order_.options.profile = nullptr;
  order_.options.thumbnail = {};
  order_.options.thumbnail_later = options.thumbnail_later && options.thumbnail.empty();
  keep_texts();

  ticket_ = job_->ticket;
  ticket_->capture = this;
  ticket_->is_save = true;
  ticket_->openness.begin();
  engine_->count_open_capture(1);
  if (order_.options.thumbnail_later) ticket_->thumbnail = LateThumbnail::awaited;
  engine_->submit(*job_);
  if (!options.thumbnail.empty()) static_cast<void>(send_thumbnail(*ticket_, options.thumbnail));
}

void SaveCapture::keep_texts() noexcept {
  SaveOptions& options = order_.options;
  const auto texts = {&order_.slot, &options.title, &options.game_version, &options.scene_name,
                      &options.playthrough};
  std::size_t size = 0;
  for (const std::string_view* text : texts) size += text->size();
  text_.truncate(0);
  const bool has_room = text_.reserve(size);
  if (!has_room) fail(out_of_memory());
  for (std::string_view* text : texts) {
    const bool kept = has_room && text_.append(*text);
    *text = kept ? std::string_view(text_.span().last(text->size()).data(), text->size()) : "";
  }
}

Result<void> SaveCapture::send_thumbnail(TicketState& ticket,
                                         std::span<const std::byte> image) noexcept {
  Result<void> sent = encode_thumbnail(image);
  if (!sent && !has_failed() && !engine_->is_closed()) {
    engine_->environment().log(LogLevel::error,
                               {"saving without the thumbnail: ", sent.error().message()});
  }
  // After this the job may finish, and serve another save.
  ticket.thumbnail = sent && !image.empty() ? LateThumbnail::arrived : LateThumbnail::none;
  return sent;
}

Result<void> SaveCapture::encode_thumbnail(std::span<const std::byte> image) noexcept {
  if (image.empty()) return {};
  const std::uint32_t most = engine_->environment().options().limits.max_metadata_size;
  if (image.size() > most) {
    return Error(ErrorCode::limit_exceeded, {"a thumbnail of ", image.size(),
                                             " bytes is past max_metadata_size (", most, ")"});
  }
  const Result<Encoder*> encoder = open({.role = StreamRole::thumbnail}, {});
  HITCHLESS_TRY(encoder);
  (*encoder)->put_bytes(image);
  return close(**encoder);
}

Result<void> SaveCapture::send(Lane& lane, Part&& part) noexcept {
  if (engine_->is_closed()) {
    pool().give(part);
    return Error(ErrorCode::cancelled, "the store has closed");
  }
  const Duration now = engine_->environment().clock().steady();
  // Counted first, so that the writer has never handled more than were sent.
  if (sent_++ == 0) first_sent_at_ = now.count();
  const bool is_body = part.stream.role != StreamRole::thumbnail;
  if (is_body) ticket_->openness.advance();
  const Part lent{.parcel = part.parcel, .copy = part.copy};
  const std::int64_t size = std::ssize(part.bytes);
  engine_->environment().queue_changed(size);
  if (!lane.sender().send(std::move(part))) {
    engine_->environment().queue_changed(-size);
    --sent_;
    pool().give(lent);
    return out_of_memory();
  }
  if (is_body) ++body_sent_;
  if (should_call_writer(now)) has_called_writer_ = true;
  if (has_called_writer_) engine_->driver().announce_work();
  return {};
}

// Where no core is free, a thread that wakes takes its time from the capture. So it sleeps until
// the capture ends, unless the pool would run out, or the capture lasts for frames that it can use.
bool SaveCapture::should_call_writer(Duration now) noexcept {
  constexpr std::chrono::milliseconds shortest_frame{4};
  const Duration pause = now - Duration(last_sent_at_.exchange(now.count()));
  const PoolOptions& options = pool().options();
  return !engine_->driver().has_thread() || pause >= shortest_frame ||
         options.when_full == WhenFull::fail || pool().is_running_low() ||
         sent_ >= options.carried_sections + (options.size / options.buffer_size);
}

void SaveCapture::opening(const StreamInfo& stream) noexcept {
  // A thumbnail may come after the capture has ended.
  if (stream.role != StreamRole::thumbnail) ticket_->openness.open_section();
}

Parcel* SaveCapture::wait_for_parcel() noexcept {
  Parcel* parcel = nullptr;
  static_cast<void>(engine_->driver().wait_until([&] {
    const bool worth_waiting = pool().expects_parcels() && !engine_->is_closed();
    parcel = pool().take_parcel();
    return parcel != nullptr || !worth_waiting;
  }));
  return parcel;
}

void SaveCapture::complete() noexcept {
  const Shared<TicketState> ticket = std::move(ticket_);
  ticket->openness.end();
  Engine& engine = *engine_;
  if (engine.is_closed()) return;
  const Clock& clock = engine.environment().clock();
  const Duration started = order_.started;
  ended_at_ = clock.steady();
  ticket->caller_time = (ended_at_ - started).count();
  engine.agenda().expect_result();
  engine.count_open_capture(-1);
  ended_ = true;  // From here on this object may already serve another save.
  engine.driver().announce_work();
  ticket->caller_time = (clock.steady() - started).count();
}

}  // namespace hitchless::detail::store
