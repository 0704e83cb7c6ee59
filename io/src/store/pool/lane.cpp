#include "store/pool/lane.hpp"

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/detail/section_copy.hpp>

#include "store/pool/pool.hpp"

namespace hitchless::detail {

void Lane::begin_stream(Borrower& borrower, const StreamInfo& stream, std::uint32_t number,
                        const EncoderSettings& settings) noexcept {
  HITCHLESS_ASSERT(parcel_ == nullptr);
  borrower_ = &borrower;
  stream_ = stream;
  number_ = number;
  ending_ = false;
  start(*this, settings);
}

Result<void> Lane::end_stream() {
  ending_ = true;
  HITCHLESS_TRY(finish());
  return ending_ ? pass_on({}) : Result<void>();
}

Result<Buffer*> Lane::acquire() {
  if (Room room = borrower_->final_room(stream_, number_); room.owner) {
    room_owner_ = std::move(room.owner);
    in_hand_.bytes = room.bytes;
    in_hand_.is_cold = false;
    return &in_hand_;
  }
  const Result<Parcel*> parcel = borrower_->take_parcel();
  HITCHLESS_TRY(parcel);
  parcel_ = *parcel;
  pool_->open(*parcel_, in_hand_);
  return &in_hand_;
}

Result<void> Lane::submit(Buffer& buffer) {
  if (const Shared<Counted> owner = std::move(room_owner_)) {
    if (buffer.used == 0) return {};
    return pass_on({.bytes = buffer.bytes.first(buffer.used),
                    .runs = std::span(buffer.runs).first(buffer.run_count)});
  }
  Part part = pool_->seal(*std::exchange(parcel_, nullptr), buffer);
  part.copy = std::move(copy_);
  return part.parcel != nullptr ? pass_on(std::move(part)) : Result<void>();
}

bool Lane::copy_later(Buffer& /*buffer*/, BufferCopy& copy) noexcept {
  if (room_owner_) return false;
  copy_ = Shared<BufferCopy>::share(&copy);
  return true;
}

Result<void> Lane::pass_on(Part part) {
  part.stream = stream_;
  part.stream_number = number_;
  part.last = std::exchange(ending_, false);
  return borrower_->pass_on(*this, std::move(part));
}

}  // namespace hitchless::detail
