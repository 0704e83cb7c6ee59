// A job as its capture sees it. Within the pool, nothing here allocates, locks or calls the
// storage.
#include <hitchless/core/detail/base/try.hpp>

#include "store/engine.hpp"
#include "store/pool/lane.hpp"
#include "store/save_job.hpp"

namespace hitchless::detail::store {

std::string_view SaveJob::keep_text(std::string_view text) noexcept {
  const std::size_t start = text_.size();
  if (!text_.append(text)) return {};
  return {text_.begin() + start, text.size()};
}

void SaveJob::begin(const Slot& slot, const SaveOptions& options, Duration started,
                    std::uint32_t growth) noexcept {
  held_ticket_ = ticket;
  started_ = started;
  time_ = engine_->clock().now();
  kind_ = slot.kind();
  growth_ = growth;
  options_ = {.play_time = options.play_time,
              .parent = options.parent,
              .thumbnail_later = options.thumbnail_later && options.thumbnail.empty()};
  slot_ = {};
  if (text_.reserve(slot.name().size() + options.title.size() + options.game_version.size() +
                    options.scene_name.size())) {
    slot_ = keep_text(slot.name());
    options_.title = keep_text(options.title);
    options_.game_version = keep_text(options.game_version);
    options_.scene_name = keep_text(options.scene_name);
  } else {
    fail(out_of_memory());
  }
  ticket->job = this;
  if (options_.thumbnail_later) ticket->thumbnail = LateThumbnail::awaited;
  engine_->submit(*this);
  if (const Result<void> sent = send_thumbnail(options.thumbnail); !sent) fail(sent.error());
}

Result<Encoder*> SaveJob::open(const StreamInfo& stream, const EncoderSettings& settings) {
  const Result<Lane*> lane = engine_->pool().take_lane(growth_);
  if (!lane) return lane.error();
  (*lane)->begin_stream(*this, stream, streams_++, settings);
  return *lane;
}

Result<void> SaveJob::close(Encoder& encoder) {
  auto& lane = static_cast<Lane&>(encoder);
  Result<void> ended = lane.end_stream();
  engine_->pool().give(lane);
  return ended;
}

Result<void> SaveJob::carry(const Section& section) {
  const Result<Lane*> lane = engine_->pool().take_lane(growth_);
  if (!lane) return lane.error();
  const bool sent = (*lane)->send({.job = this, .carried = data_of(section)});
  engine_->pool().give(**lane);
  if (!sent) return out_of_memory();
  engine_->announce_work();
  return {};
}

Result<void> SaveJob::send_thumbnail(std::span<const std::byte> image) noexcept {
  if (image.empty()) return {};
  if (const auto most = engine_->options().limits.max_metadata_size; image.size() > most) {
    return Error(ErrorCode::limit_exceeded, {"a thumbnail of ", image.size(),
                                             " bytes is past max_metadata_size (", most, ")"});
  }
  const Result<Encoder*> encoder = open({.role = StreamRole::thumbnail}, {});
  if (!encoder) return encoder.error();
  (*encoder)->put_bytes(image);
  return close(**encoder);
}

Result<Buffer*> SaveJob::take_buffer() noexcept {
  if (doomed_ || engine_->is_closed()) return Error(ErrorCode::cancelled, "the save has failed");
  const Result<Parcel*> parcel = engine_->pool().take_parcel(growth_);
  if (!parcel) return parcel.error();
  ++buffers_used_;
  return *parcel;
}

void SaveJob::count_message() noexcept {
  if (sent_++ == 0 && !engine_->is_closed()) first_sent_ = engine_->clock().steady().count();
}

void SaveJob::fail(const Error& error) noexcept {
  if (!doomed_.exchange(true)) capture_failure_ = error;
}

void SaveJob::complete() noexcept {
  const Shared<TicketState> state = std::move(held_ticket_);
  Engine& engine = *engine_;
  if (engine.is_closed()) return;
  const Duration started = started_;
  ended_at_ = engine.clock().steady();
  state->caller_time = (ended_at_ - started).count();
  engine.expect_result();
  ended_ = true;  // From here on the job may already serve another save.
  engine.announce_work();
  state->caller_time = (engine.clock().steady() - started).count();
}

}  // namespace hitchless::detail::store
