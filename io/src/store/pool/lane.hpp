// An encoder whose buffers come from the pool and go to the writer.
#pragma once

#include <hitchless/core/detail/write/encoder.hpp>

#include "store/pool/mailbox.hpp"
#include "store/pool/recycler.hpp"

namespace hitchless::detail::store {

class Engine;

/// Lent to one stream of one job at a time.
class Lane final : public Recyclable, public Encoder, private BufferExchange {
 public:
  Lane(Allocator* allocator, Engine& engine, Shared<Sender> sender) noexcept
      : Encoder(allocator), engine_(&engine), sender_(std::move(sender)) {}

  void begin_stream(SaveJob& job, const StreamInfo& stream, std::uint32_t number,
                    const EncoderSettings& settings) noexcept;
  Result<void> end_stream();

  /// False when memory runs out.
  [[nodiscard]] bool send(Message&& message) noexcept;

 private:
  Result<Buffer*> acquire() override;
  Result<void> submit(Buffer& buffer) override;
  Result<void> send_part(Parcel* parcel);

  Engine* engine_;
  Shared<Sender> sender_;
  SaveJob* job_ = nullptr;
  StreamInfo stream_;
  std::uint32_t number_ = 0;
  /// Set from the start of `end_stream` until the message that says so has gone.
  bool ending_ = false;
};

}  // namespace hitchless::detail::store
