#include "store/pool/lane.hpp"

#include <hitchless/core/detail/base/try.hpp>

#include "store/engine.hpp"
#include "store/save_job.hpp"

namespace hitchless::detail::store {

void Lane::begin_stream(SaveJob& job, const StreamInfo& stream, std::uint32_t number,
                        const EncoderSettings& settings) noexcept {
  job_ = &job;
  stream_ = stream;
  number_ = number;
  ending_ = false;
  start(*this, settings);
}

Result<void> Lane::end_stream() {
  ending_ = true;
  HITCHLESS_TRY(finish());
  return ending_ ? send_part(nullptr) : Result<void>();
}

bool Lane::send(Message&& message) noexcept {
  SaveJob& job = *message.job;
  job.count_message();
  if (sender_->send(std::move(message))) return true;
  job.uncount_message();
  return false;
}

Result<Buffer*> Lane::acquire() { return job_->take_buffer(); }

Result<void> Lane::submit(Buffer& buffer) {
  auto& parcel = static_cast<Parcel&>(buffer);
  if (parcel.used == 0) {
    engine_->pool().give(parcel);
    return {};
  }
  engine_->pool().hand_over(parcel);
  Result<void> sent = send_part(&parcel);
  if (!sent) engine_->pool().hand_back(parcel);
  return sent;
}

Result<void> Lane::send_part(Parcel* parcel) {
  const bool last = std::exchange(ending_, false);
  if (!send({job_, parcel, {}, stream_, number_, last})) return out_of_memory();
  engine_->announce_work();
  return {};
}

}  // namespace hitchless::detail::store
