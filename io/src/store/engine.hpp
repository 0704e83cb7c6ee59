// The parts of a store, put together.
#pragma once

#include <hitchless/io/storage.hpp>

#include "store/agenda.hpp"
#include "store/pool/pool.hpp"
#include "store/tickets/unheard_failures.hpp"

namespace hitchless::detail::store {

class StoreLink;

/// Shared by the store, its tickets and its open captures. Any thread may use it.
class Engine final : public Counted, private Steppable {
 public:
  explicit Engine(StoreOptions options) noexcept;
  ~Engine() override;

  Result<void> start(std::shared_ptr<Storage> storage) noexcept;
  /// Finishes or ends every operation, and lets go of the storage and the thread. Where the storage
  /// cannot be waited for, the rest of that happens later, from the event loop.
  void close() noexcept;
  [[nodiscard]] bool is_closing() const noexcept { return closing_; }
  void note_incremental_save() noexcept { saves_incrementally_ = true; }
  [[nodiscard]] bool is_closed() const noexcept { return closed_; }

  [[nodiscard]] const Environment& environment() const noexcept { return environment_; }
  [[nodiscard]] Pool& pool() noexcept { return pool_; }
  [[nodiscard]] Agenda& agenda() noexcept { return agenda_; }
  [[nodiscard]] Driver& driver() noexcept { return driver_; }
  [[nodiscard]] DueCallbacks& callbacks() noexcept { return callbacks_; }
  [[nodiscard]] UnheardFailures& unheard_failures() noexcept { return unheard_; }
  /// For the writer only.
  [[nodiscard]] SlotFolder& folder() const noexcept;

  /// Puts the operation on the agenda, and ties its ticket to this engine.
  void submit(Operation& operation) noexcept;

  /// A job that is ready to begin. Adds 1 to `growth` if it had to be made.
  Result<SaveJob*> take_job(std::uint32_t& growth) noexcept;
  void give(SaveJob& job) noexcept;
  void count_open_capture(int change) noexcept { open_captures_ += change; }

  /// The number of the latest load whose result the game has been given, or zero.
  [[nodiscard]] std::uint64_t load_given() const noexcept { return load_given_; }
  void note_load_given(std::uint64_t number) noexcept;

  Result<void> wait_for(TicketState& ticket) noexcept;
  Result<void> flush(Duration timeout) noexcept;
  /// Whether somebody is waiting for all saves, so that none may wait for its thumbnail.
  [[nodiscard]] bool is_hurried() const noexcept { return hurries_ != 0; }

  /// For the writer. What that takes, such as freeing an old backup, need not hold up a ticket.
  void destroy_later(std::unique_ptr<Transaction> committed) noexcept;
  /// Leaves freeing the state to the writer. False once the store has closed.
  [[nodiscard]] bool dispose_later(TicketState& state) noexcept { return dropped_.push(state); }

 private:
  class Hurry;

  StepResult step() noexcept override;
  Shared<SaveJob> make_job() noexcept;
  Result<SaveJob*> find_job(std::uint32_t& growth) noexcept;
  Result<void> wait_until_idle(Duration timeout) noexcept;
  Result<void> wait_for_capture(const TicketState& ticket) noexcept;
  /// Has the event loop go on with the work. False if there is none left, or it cannot.
  [[nodiscard]] bool linger() noexcept;
  void shut_down() noexcept;

  Environment environment_;
  // The pool's senders go before their mailbox.
  Shared<Mailbox> mailbox_;
  Pool pool_;
  Recycler<SaveJob> jobs_;
  Shared<SlotFolder> folder_;
  Shared<StoreLink> link_;
  std::unique_ptr<Transaction> committed_;
  Agenda agenda_;
  Driver driver_;
  DueCallbacks callbacks_;
  UnheardFailures unheard_;
  AtomicList<TicketState> dropped_;
  std::atomic<std::uint32_t> jobs_lent_{0};
  std::atomic<std::uint64_t> load_given_{0};
  std::atomic<int> open_captures_{0};
  std::atomic<std::uint32_t> hurries_{0};
  std::atomic<bool> saves_incrementally_{false};
  std::atomic<bool> closing_{false};
  std::atomic<bool> closed_{false};
};

}  // namespace hitchless::detail::store
