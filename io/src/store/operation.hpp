// One thing that a store was asked to do, as a series of short steps.
#pragma once

#include <string_view>

#include "store/environment.hpp"
#include "store/pool/recycler.hpp"
#include "store/tickets/ticket_state.hpp"

namespace hitchless::detail::store {

/// What follows a step.
enum class Turn : std::uint8_t {
  /// No other operation may make a step before this one's next. Saves may still drain.
  keep,
  yield,
  done,
};

inline Error closed_too_soon() noexcept {
  return {ErrorCode::would_block, "the store closed before the storage had finished"};
}

/// Once it is submitted, only the writer calls these. A step makes at most one change to the
/// storage, as its last call there, and the next step comes when that has settled.
class Operation : public Recyclable {
 public:
  /// If not, it lowers `rest` to the time after which it might.
  [[nodiscard]] virtual bool can_run(Duration& /*rest*/) noexcept { return true; }

  /// Whether the next step needs the storage.
  [[nodiscard]] virtual bool needs_storage() const noexcept { return true; }

  /// May throw.
  virtual Result<Turn> step() = 0;

  /// Whether saves may drain between its steps while it keeps the turn.
  [[nodiscard]] virtual bool lets_saves_drain() const noexcept { return true; }
  /// Whether it holds buffers that it could write out of turn.
  [[nodiscard]] virtual bool can_drain() const noexcept { return false; }
  /// Writes some of them, and does nothing that another operation could notice. May throw.
  virtual Result<void> drain() { return {}; }

  /// A step, or the change that it made, has failed. Says what follows.
  virtual Turn recover(const Error& error) noexcept = 0;

  /// The last call. Lets go of the storage and of this object's reference, and gives the result.
  virtual Result<void> retire() noexcept = 0;

  /// The same when the store closes first.
  virtual Result<void> abandon() noexcept = 0;

  /// Whether an earlier save to this slot, or to a generated one if it is empty, should be written
  /// before this operation runs.
  [[nodiscard]] virtual bool reads(std::string_view /*slot*/) const noexcept { return false; }

  /// Whether it needs the sections of the save that was started last before it.
  [[nodiscard]] virtual bool reads_current_save() const noexcept { return false; }

  /// An operation that started later has changed this slot for good.
  virtual void overtaken_at(std::string_view /*slot*/) noexcept {}

  /// A save's place in the order, which it keeps from then on. Zero for anything else.
  virtual std::uint64_t claim_sequence() { return 0; }

  Shared<TicketState> ticket;
  Operation* next = nullptr;
};

}  // namespace hitchless::detail::store
