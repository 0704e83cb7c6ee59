// One pending save: the target of its capture, and the operation that writes it.
#pragma once

#include <hitchless/io/save_options.hpp>

#include "capture/capture_target.hpp"
#include "store/slots/save_commit.hpp"

namespace hitchless::detail::store {

/// The cause, after the name of the save.
Error failure_to_save(SaveKind kind, std::string_view slot, const Error& cause) noexcept;

/// The pool owns it. `begin` lends it to a capture and to the writer; the writer gives it back
/// once the capture has ended too. The capture's side is in save_job_capture.cpp.
class SaveJob final : public Operation, public CaptureTarget {
 public:
  explicit SaveJob(Engine& engine) noexcept;

  /// Allocates what the next `begin` needs. False when memory runs out.
  [[nodiscard]] bool prepare() noexcept;

  /// Needs a `prepare` that succeeded. `growth` is what it took to get this job.
  void begin(const Slot& slot, const SaveOptions& options, Duration started,
             std::uint32_t growth) noexcept;

  // For the capture's threads.
  Result<Encoder*> open(const StreamInfo& stream, const EncoderSettings& settings) override;
  Result<void> close(Encoder& encoder) override;
  Result<void> carry(const Section& section) override;
  void fail(const Error& error) noexcept override;
  Result<void> send_thumbnail(std::span<const std::byte> image) noexcept;
  Result<Buffer*> take_buffer() noexcept;
  void count_message() noexcept;
  void uncount_message() noexcept { --sent_; }

  // For the writer.
  void receive(Message&& message) noexcept;
  [[nodiscard]] bool can_run(Duration& rest) noexcept override;
  [[nodiscard]] bool needs_storage() const noexcept override { return !is_lost(); }
  Result<Turn> step() override;
  Turn recover(const Error& error) noexcept override;
  Result<void> retire() noexcept override;
  Result<void> abandon() noexcept override;
  void followed_by(const Operation& later) noexcept override;
  void overtaken_at(std::string_view slot) noexcept override;
  std::uint64_t claim_sequence() override;

 private:
  /// What the writer knows of one save.
  struct Writing {
    explicit Writing(Allocator* allocator) noexcept : inbox(allocator) {}

    Vector<Message> inbox;
    std::size_t inbox_start = 0;
    std::uint32_t handled = 0;
    std::optional<Error> failure;
    std::optional<Duration> first_step;
    std::uint64_t sequence = 0;
    bool superseded = false;
    bool is_needed = false;
    SaveId id;
    std::optional<SaveFile> file;
    std::optional<SaveCommit> commit;
  };

  void complete() noexcept override;
  [[nodiscard]] std::string_view keep_text(std::string_view text) noexcept;

  /// Whether it is known that nothing will be written.
  [[nodiscard]] bool is_lost() const noexcept { return doomed_ || writing_->superseded; }
  [[nodiscard]] bool has_mail() const noexcept;
  [[nodiscard]] bool has_everything() const noexcept;
  void give_up_thumbnail() noexcept;
  void discard(Message& message) noexcept;
  void discard_first() noexcept;
  void discard_all() noexcept;
  Result<void> begin_file();
  Result<void> write_first();
  Result<void> report(const Result<void>& outcome) noexcept;

  Engine* engine_;

  // Set by `begin`.
  /// Holds the text of `slot_` and `options_`.
  Vector<char> text_;
  std::string_view slot_;
  SaveKind kind_ = SaveKind::manual;
  SaveOptions options_;
  Timestamp time_;
  Duration started_{};
  /// The capture's own reference. It holds the engine, so the capture may outlive the store.
  Shared<TicketState> held_ticket_;

  // Shared by the capture's threads.
  std::atomic<std::uint32_t> streams_{0};
  std::atomic<std::uint32_t> sent_{0};
  std::atomic<std::uint32_t> buffers_used_{0};
  std::atomic<std::uint32_t> growth_{0};
  std::atomic<Duration::rep> first_sent_{0};
  /// Set by the first failure on either side.
  std::atomic<bool> doomed_{false};
  /// Publishes the two below, and hands the job to the writer alone.
  std::atomic<bool> ended_{false};
  std::optional<Error> capture_failure_;
  Duration ended_at_{};

  std::optional<Writing> writing_;
};

}  // namespace hitchless::detail::store
