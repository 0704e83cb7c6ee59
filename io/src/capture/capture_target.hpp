#pragma once

#include <hitchless/core/detail/write/encoder.hpp>
#include <hitchless/core/section.hpp>

#include <atomic>

namespace hitchless::detail {

/// Where a `Capture` goes: a store, a stream or memory. Any threads may call it at the same time.
/// It can serve another capture after `complete`.
class CaptureTarget {
 public:
  /// Lends an encoder that was started with `settings`. An error is then passed to `fail`.
  virtual Result<Encoder*> open(const StreamInfo& stream, const EncoderSettings& settings) = 0;

  /// Finishes the encoder and takes it back. An error is then passed to `fail`.
  virtual Result<void> close(Encoder& encoder) = 0;

  /// The section may also be a root or the game's metadata. An error is then passed to `fail`.
  virtual Result<void> carry(const Section& section) = 0;

  /// The first error is the result of the save.
  virtual void fail(const Error& error) noexcept = 0;

  // The capture and each of its open sections hold the target.
  void hold() noexcept { holders_.fetch_add(1, std::memory_order_relaxed); }
  void let_go() noexcept {
    if (holders_.fetch_sub(1, std::memory_order_acq_rel) == 1) complete();
  }

 protected:
  ~CaptureTarget() = default;

  /// The last call, failed or not, after every other has returned and every encoder is back.
  virtual void complete() noexcept = 0;

 private:
  std::atomic<std::uint32_t> holders_{0};
};

}  // namespace hitchless::detail
