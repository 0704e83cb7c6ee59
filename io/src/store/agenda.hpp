// A store's operations, in the order they were started.
#pragma once

#include "store/driver.hpp"
#include "store/operation.hpp"
#include "store/pool/mailbox.hpp"

namespace hitchless::detail::store {

class SlotFolder;

/// Each step goes to the oldest operation that can run. While a load or the like keeps the turn,
/// every other step drains a save, so that the pool does not fill up behind it.
class Agenda final : public Steppable {
 public:
  /// Both must live until `abandon_all`.
  void open(Mailbox& mailbox, SlotFolder& folder) noexcept;

  // For any thread.

  /// Gives the operation its place in the order. It must have a ticket.
  void submit(Operation& operation) noexcept;
  /// Counts an operation that no longer waits for its capture, before it can finish.
  void expect_result() noexcept { ++outstanding_; }
  [[nodiscard]] bool is_busy() const noexcept { return outstanding_ != 0; }

  // For the writer.

  StepResult step() noexcept override;
  /// From within a step: puts the operation straight after the one that makes the step, and so
  /// before all that were started later. It must have a ticket.
  void submit_as_sequel(Operation& operation) noexcept;
  /// Ends every operation, without the storage.
  void abandon_all() noexcept;
  /// Tells the operations that started before `by` that it has changed `slot` for good.
  void overtake(const Operation& by, std::string_view slot) noexcept;
  /// The save's sequence number, after the saves that started before it have had theirs.
  std::uint64_t sequence_of(Operation& save);

 private:
  void admit() noexcept;
  [[nodiscard]] bool drain_a_save() noexcept;
  Result<Turn> advance(Operation& operation);
  void follow(Turn turn) noexcept;

  AtomicList<Operation> arrivals_;
  std::atomic<std::uint32_t> outstanding_{0};

  // The writer's own.
  Mailbox* mailbox_ = nullptr;
  SlotFolder* folder_ = nullptr;
  Operation* pending_ = nullptr;
  /// The link after the last of them.
  Operation** end_ = &pending_;
  /// The one that keeps the turn.
  Operation* current_ = nullptr;
  bool has_just_drained_ = false;
};

}  // namespace hitchless::detail::store
