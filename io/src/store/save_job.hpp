// One pending save, as the writer sees it.
#pragma once

#include "store/operation.hpp"
#include "store/packs/incremental_save.hpp"
#include "store/save_capture.hpp"
#include "store/slots/save_commit.hpp"

namespace hitchless::detail::store {

/// The cause, after the name of the save.
Error failure_to_save(SaveKind kind, std::string_view slot, const Error& cause) noexcept;

/// The engine owns it, and lends it to one save at a time. The writer gives it back once it has
/// finished and the capture has ended too. Only `capture()` is for the game's threads.
class SaveJob final : public Operation {
 public:
  explicit SaveJob(Engine& engine) noexcept : engine_(&engine), capture_(engine, *this) {}

  /// Allocates what the next save needs, and then has a ticket. False when memory runs out.
  [[nodiscard]] bool prepare() noexcept;
  [[nodiscard]] SaveCapture& capture() noexcept { return capture_; }

  void receive(Part&& part) noexcept;
  [[nodiscard]] bool can_run(Duration& rest) noexcept override;
  [[nodiscard]] bool needs_storage() const noexcept override {
    return !is_lost() && writing_->place &&
           (!writing_->incremental || writing_->incremental->needs_storage());
  }
  Result<Turn> step() override;
  [[nodiscard]] bool lets_saves_drain() const noexcept override { return false; }
  [[nodiscard]] bool can_drain() const noexcept override;
  Result<void> drain() override;
  Turn recover(const Error& error) noexcept override;
  Result<void> retire() noexcept override;
  Result<void> abandon() noexcept override;
  [[nodiscard]] bool reads_current_save() const noexcept override {
    return capture_.order().only_changes;
  }
  void overtaken_at(std::string_view slot) noexcept override;
  std::uint64_t claim_sequence() override;

 private:
  /// Starts afresh for each save.
  struct Writing {
    explicit Writing(Allocator* allocator) noexcept : inbox(allocator) {}

    Vector<Part> inbox;
    std::size_t inbox_start = 0;
    std::uint32_t handled = 0;
    std::uint32_t body_parts_received = 0;
    bool has_sections = false;
    std::optional<Duration> first_step;
    /// Zero until it is first needed.
    SaveId id;
    std::uint64_t sequence = 0;
    bool superseded = false;
    /// The first failure was the writer's.
    bool failed = false;
    /// Its place on its line. Null until the first step.
    std::shared_ptr<Descent::Head> place;
    /// Its place among the saves that `save_changes` builds on. It takes one even if it is lost.
    bool has_taken_stage = false;
    std::shared_ptr<Stage> stage;
    /// Its changes are not meant for the current save.
    bool is_void = false;
    /// It has one of these two.
    std::optional<IncrementalSave> incremental;
    std::optional<SaveFile> file;
    std::optional<EarlyVerification> old_file;
    std::optional<SaveCommit> commit;
  };

  [[nodiscard]] const Environment& environment() const noexcept;
  /// Whether it is known that nothing will be written.
  [[nodiscard]] bool is_lost() const noexcept {
    return capture_.has_failed() || (writing_->superseded && !is_gathering());
  }
  /// Later saves need its changes, even if it is superseded.
  [[nodiscard]] bool is_gathering() const noexcept {
    return capture_.order().is_incremental &&
           (!writing_->stage || writing_->stage->state == Stage::State::capturing);
  }
  [[nodiscard]] bool has_whole_body() const noexcept {
    return capture_.has_ended() && writing_->body_parts_received == capture_.body_parts_sent();
  }
  [[nodiscard]] bool is_durable() const noexcept {
    return writing_->commit && writing_->commit->is_durable();
  }
  [[nodiscard]] bool is_verifying() const noexcept {
    return writing_->old_file && writing_->old_file->is_under_way();
  }
  [[nodiscard]] bool is_needed() const noexcept;
  [[nodiscard]] bool has_mail() const noexcept;
  [[nodiscard]] bool has_received_all() const noexcept;
  [[nodiscard]] bool has_everything() const noexcept { return !has_mail() && has_received_all(); }
  const SaveId& id();
  void discard(Part& part) noexcept;
  void discard_first() noexcept;
  void discard_all() noexcept;
  void take_place();
  void leave_place() noexcept;
  Result<void> take_stage();
  /// Whether its changes are meant for the current save.
  Result<void> check_base() const;
  /// Once later saves build on all that it has captured.
  void update_standing();
  /// Whether the game itself has cancelled it.
  [[nodiscard]] bool was_withdrawn() const noexcept;
  void leave_stage() noexcept;
  IncrementalSave& incremental();
  Result<Turn> step_incremental(bool is_whole);
  Result<void> gather_mail();
  Result<void> assemble();
  void note_progress() noexcept;
  Result<void> begin_file();
  SideWork* verification_of_old_file();
  Result<void> write_mail(SideWork* meanwhile);
  void begin_commit(SaveFile& file);
  void fill_in_stats() noexcept;
  Result<void> report(const Result<void>& outcome) noexcept;

  Engine* engine_;
  SaveCapture capture_;
  std::optional<Writing> writing_;
};

}  // namespace hitchless::detail::store
