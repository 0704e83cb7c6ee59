// One pending save, as the game's threads see it.
#pragma once

#include <hitchless/io/save_options.hpp>

#include "capture/capture_target.hpp"
#include "store/environment.hpp"
#include "store/tickets/ticket_state.hpp"

namespace hitchless::detail::store {

/// What the game asked for. It does not change once the save is on the agenda.
struct SaveOrder {
  SaveKind kind = SaveKind::manual;
  /// Empty unless it is manual.
  std::string_view slot = {};
  /// Without the thumbnail and the context.
  SaveOptions options = {};
  Timestamp time = {};
  /// On the steady clock.
  Duration started = {};
  /// It comes from `save_changes`.
  bool only_changes = false;
  bool is_incremental = false;
  /// The engine's, when the save began.
  std::uint64_t load_given = 0;
};

/// Sends a capture's parts to the writer, which reads only what is marked for it here. Within the
/// pool, nothing here allocates, locks or calls the storage.
class SaveCapture final : public CaptureTarget {
 public:
  SaveCapture(Engine& engine, SaveJob& job) noexcept;

  /// Allocates what the next `begin` needs. False when memory runs out.
  [[nodiscard]] bool prepare() noexcept;
  /// Puts the job on the agenda. `growth` is what it took to get the job.
  void begin(const Slot& slot, const SaveOptions& options, bool only_changes, Duration started,
             std::uint32_t growth) noexcept;
  /// Settles the state of the ticket's thumbnail. A failure costs only the thumbnail.
  Result<void> send_thumbnail(TicketState& ticket, std::span<const std::byte> image) noexcept;

  // For the writer.
  [[nodiscard]] SaveJob& job() const noexcept { return *job_; }
  [[nodiscard]] const SaveOrder& order() const noexcept { return order_; }
  [[nodiscard]] std::uint32_t parts_sent() const noexcept { return sent_; }
  /// All but those of the thumbnail.
  [[nodiscard]] std::uint32_t body_parts_sent() const noexcept { return body_sent_; }
  [[nodiscard]] Duration first_sent_at() const noexcept { return Duration(first_sent_at_); }
  /// Whether it wants its parts written although it may still be open.
  [[nodiscard]] bool has_called_writer() const noexcept { return has_called_writer_; }
  /// From then on only a late thumbnail can come, and the game's threads leave the rest alone.
  [[nodiscard]] bool has_ended() const noexcept { return ended_; }
  /// Once it has ended.
  [[nodiscard]] Duration ended_at() const noexcept { return ended_at_; }

 private:
  [[nodiscard]] bool takes_changes() const noexcept override { return order_.only_changes; }
  Result<void> send(Lane& lane, Part&& part) noexcept override;
  void opening(const StreamInfo& stream) noexcept override;
  Parcel* wait_for_parcel() noexcept override;
  void complete() noexcept override;
  [[nodiscard]] bool should_call_writer(Duration now) noexcept;
  void keep_texts() noexcept;
  Result<void> encode_thumbnail(std::span<const std::byte> image) noexcept;

  Engine* engine_;
  SaveJob* job_;
  SaveOrder order_;
  /// Holds the text of `order_`.
  Vector<char> text_;
  /// It holds the engine, so the capture may outlive the store.
  Shared<TicketState> ticket_;
  std::atomic<std::uint32_t> sent_{0};
  std::atomic<std::uint32_t> body_sent_{0};
  std::atomic<Duration::rep> first_sent_at_{0};
  std::atomic<Duration::rep> last_sent_at_{0};
  std::atomic<bool> has_called_writer_{false};
  std::atomic<bool> ended_{false};
  Duration ended_at_{};
};

}  // namespace hitchless::detail::store
