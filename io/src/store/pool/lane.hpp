// An encoder whose buffers come from the pool and leave as parts.
#pragma once

#include <hitchless/core/detail/write/encoder.hpp>

#include "store/pool/mailbox.hpp"

namespace hitchless::detail {

class Pool;

/// Lent to one stream of one capture at a time.
class Lane final : public Recyclable, public Encoder, private BufferExchange {
 public:
  /// Memory in which a stream's next bytes can stay, and what keeps it alive.
  struct Room {
    std::span<std::byte> bytes;
    Shared<Counted> owner;
  };

  /// The capture that has borrowed it.
  class Borrower {
   public:
    /// If it gives room, the lane writes there in place of a parcel, and `pass_on` must be done
    /// with that part when it returns.
    virtual Room final_room(const StreamInfo& /*stream*/, std::uint32_t /*number*/) noexcept {
      return {};
    }
    virtual Result<Parcel*> take_parcel() noexcept = 0;
    /// Sees to it that the part goes back to the pool, even when it fails.
    virtual Result<void> pass_on(Lane& lane, Part&& part) noexcept = 0;

   protected:
    ~Borrower() = default;
  };

  Lane(Allocator* allocator, Pool& pool, Shared<Sender> sender) noexcept
      : Encoder(allocator), pool_(&pool), sender_(std::move(sender)) {}

  void begin_stream(Borrower& borrower, const StreamInfo& stream, std::uint32_t number,
                    const EncoderSettings& settings) noexcept;
  Result<void> end_stream();

  /// Its own way into the mailbox, where the pool has one.
  [[nodiscard]] Sender& sender() const noexcept { return *sender_; }

 private:
  Result<Buffer*> acquire() override;
  Result<void> submit(Buffer& buffer) override;
  bool copy_later(Buffer& buffer, BufferCopy& copy) noexcept override;
  Result<void> pass_on(Part part);

  Pool* pool_;
  Shared<Sender> sender_;
  Borrower* borrower_ = nullptr;
  /// One of these two holds the buffer in hand.
  Parcel* parcel_ = nullptr;
  Shared<Counted> room_owner_;
  Buffer in_hand_;
  /// For the buffer that is submitted next.
  Shared<BufferCopy> copy_;
  StreamInfo stream_;
  std::uint32_t number_ = 0;
  /// Set from the start of `end_stream` until the part that says so has gone.
  bool ending_ = false;
};

}  // namespace hitchless::detail
