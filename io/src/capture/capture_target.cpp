// Within the pool, nothing here allocates or locks.
#include "capture/capture_target.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include <exception>

namespace hitchless::detail {

void CaptureTarget::restart(std::uint32_t growth) noexcept {
  HITCHLESS_ASSERT(holders_ == 0);
  streams_ = buffers_used_ = 0;
  growth_ = growth;
  state_ = State::fine;
  was_forgotten_ = false;
}

Result<Encoder*> CaptureTarget::open(const StreamInfo& stream,
                                     const EncoderSettings& settings) noexcept {
  const Result<Lane*> lane = take_lane();
  HITCHLESS_TRY(lane);
  opening(stream);
  (*lane)->begin_stream(*this, stream, streams_++, settings);
  return *lane;
}

Result<void> CaptureTarget::close(Encoder& encoder) {
  auto& lane = static_cast<Lane&>(encoder);
  Result<void> ended = lane.end_stream();
  pool_->give(lane);
  return ended;
}

Result<void> CaptureTarget::carry(const Section& section) noexcept {
  return pass_on({.carried = data_of(section)});
}

Result<void> CaptureTarget::remove(const KeyId& section) noexcept {
  if (!takes_changes()) {
    return Error(ErrorCode::invalid_argument,
                 "only save_changes can remove a section; any other save has just what it writes");
  }
  return pass_on({.stream = {StreamRole::section, section}, .removes = true});
}

Result<void> CaptureTarget::pass_on(Part&& part) noexcept {
  const Result<Lane*> lane = take_lane();
  HITCHLESS_TRY(lane);
  Result<void> sent = pass_on(**lane, std::move(part));
  pool_->give(**lane);
  return sent;
}

void CaptureTarget::fail(const Error& error) noexcept {
  auto expected = State::fine;
  if (!state_.compare_exchange_strong(expected, State::failing)) return;
  failure_ = error;
  state_ = State::failed;
}

void CaptureTarget::drop(std::string_view what) noexcept {
  // An exception on its way up tells the game itself.
  if (!has_failed() && std::uncaught_exceptions() == 0) was_forgotten_ = true;
  fail({ErrorCode::cancelled, {what, " was left unfinished"}});
}

Result<void> CaptureTarget::status() const noexcept {
  return state_ == State::failed ? failure_ : Result<void>();
}

Result<Lane*> CaptureTarget::take_lane() noexcept {
  if (Lane* lane = pool_->take_lane()) return lane;
  if (pool_->options().when_full == WhenFull::fail) return pool_exhausted("open sections");
  Lane* added = pool_->add_lane();
  if (added == nullptr) return out_of_memory();
  ++growth_;
  return added;
}

Result<Parcel*> CaptureTarget::take_parcel() noexcept {
  if (has_failed()) return Error(ErrorCode::cancelled, "the save has failed");
  const WhenFull when_full = pool_->options().when_full;
  Parcel* parcel = pool_->take_parcel();
  if (parcel == nullptr && when_full == WhenFull::fail) return pool_exhausted("buffers");
  if (parcel == nullptr && (when_full == WhenFull::block || pool_->is_at_cap())) {
    parcel = wait_for_parcel();
  }
  // Where waiting frees nothing it grows even past its cap: a save matters more.
  if (parcel == nullptr) {
    parcel = pool_->add_parcel();
    if (parcel == nullptr) return out_of_memory();
    ++growth_;
  }
  ++buffers_used_;
  return parcel;
}

Result<void> CaptureTarget::pass_on(Lane& lane, Part&& part) noexcept {
  part.from = this;
  return send(lane, std::move(part));
}

}  // namespace hitchless::detail
