// The first half of every save, whether it goes to a store, a stream or memory.
#pragma once

#include "store/pool/pool.hpp"

namespace hitchless::detail {

/// Lends lanes and buffers to a `Capture`, and keeps its first failure. A derived class says where
/// the parts go. Any threads may call it at the same time.
class CaptureTarget : protected Lane::Borrower {
 public:
  explicit CaptureTarget(Pool& pool) noexcept : pool_(&pool) {}

  // The caller passes an error of these four to `fail`.
  /// Lends an encoder that was started with `settings`.
  Result<Encoder*> open(const StreamInfo& stream, const EncoderSettings& settings) noexcept;
  /// Finishes the encoder and takes it back.
  Result<void> close(Encoder& encoder);
  /// The section may also be a root or the game's metadata.
  Result<void> carry(const Section& section) noexcept;
  Result<void> remove(const KeyId& section) noexcept;

  /// Whether what the capture does not write is kept from an earlier save.
  [[nodiscard]] virtual bool takes_changes() const noexcept { return false; }
  /// Whether it makes a snapshot.
  [[nodiscard]] virtual bool stays_in_memory() const noexcept { return false; }

  /// The first error is the result of the save.
  void fail(const Error& error) noexcept;
  /// Cancels the save because `what`, such as "a section", was destroyed unfinished.
  void drop(std::string_view what) noexcept;
  /// Whether that was the first failure, and nothing else tells the game of it.
  [[nodiscard]] bool was_forgotten() const noexcept { return was_forgotten_; }
  [[nodiscard]] bool has_failed() const noexcept { return state_ != State::fine; }
  /// Success while another thread is still in the first `fail`.
  Result<void> status() const noexcept;

  // The capture and each of its open sections hold the target.
  void hold() noexcept { holders_.fetch_add(1, std::memory_order_relaxed); }
  void let_go() noexcept {
    if (holders_.fetch_sub(1, std::memory_order_acq_rel) == 1) complete();
  }

  [[nodiscard]] std::uint32_t buffers_used() const noexcept { return buffers_used_; }
  /// The items that the pool had to add.
  [[nodiscard]] std::uint32_t growth() const noexcept { return growth_; }

 protected:
  ~CaptureTarget() = default;

  /// Readies it for another capture, after `complete`.
  void restart(std::uint32_t growth) noexcept;
  [[nodiscard]] Pool& pool() const noexcept { return *pool_; }

  /// Gives the part back to the pool once it is dealt with, and at once if it fails.
  virtual Result<void> send(Lane& lane, Part&& part) noexcept = 0;
  /// This thread is opening a section.
  virtual void opening(const StreamInfo& /*stream*/) noexcept {}
  /// Waits for a free buffer. Null where waiting would free none.
  virtual Parcel* wait_for_parcel() noexcept { return nullptr; }
  /// The last call, failed or not, after every other has returned and every encoder is back.
  virtual void complete() noexcept = 0;

 private:
  enum class State : std::uint8_t { fine, failing, failed };

  Result<Lane*> take_lane() noexcept;
  Result<void> pass_on(Part&& part) noexcept;
  Result<Parcel*> take_parcel() noexcept final;
  Result<void> pass_on(Lane& lane, Part&& part) noexcept final;

  Pool* pool_;
  std::atomic<std::uint32_t> holders_{0};
  std::atomic<std::uint32_t> streams_{0};
  std::atomic<std::uint32_t> buffers_used_{0};
  std::atomic<std::uint32_t> growth_{0};
  /// `failed` publishes `failure_`.
  std::atomic<State> state_{State::fine};
  Result<void> failure_;
  std::atomic<bool> was_forgotten_{false};
};

}  // namespace hitchless::detail
