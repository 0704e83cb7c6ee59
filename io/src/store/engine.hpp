// The step machine behind a store, for both backends.
#pragma once

#include <hitchless/io/storage.hpp>

#include "store/operation.hpp"
#include "store/pool/pool.hpp"

namespace hitchless::detail::store {

class SlotFolder;

/// Shared by the store, its tickets and its open captures. "The writer" is whichever thread is
/// stepping it; there is one at a time.
class Engine final : public Counted, private Steppable {
 public:
  explicit Engine(StoreOptions options) noexcept;
  ~Engine() override;

  Result<void> start(std::shared_ptr<Storage> storage) noexcept;
  /// Ends every operation, and lets go of the storage and the thread.
  void close() noexcept;

  // For any thread.

  [[nodiscard]] const StoreOptions& options() const noexcept { return options_; }
  [[nodiscard]] const Clock& clock() const noexcept { return *clock_; }
  [[nodiscard]] Pool& pool() noexcept { return pool_; }
  [[nodiscard]] bool is_closed() const noexcept { return closed_; }
  void log(LogLevel level, std::initializer_list<MessagePart> message) const noexcept;

  /// Gives the operation its place in the order. It must have a ticket.
  void submit(Operation& operation) noexcept;
  /// Counts an operation that no longer waits for its capture, before it can finish.
  void expect_result() noexcept { ++outstanding_; }
  [[nodiscard]] bool is_busy() const noexcept { return outstanding_ != 0; }
  /// Wakes the thread, tells the game, or does the work, as the mode has it.
  void announce_work() noexcept;
  /// Does all the work that can be done, if that is the mode.
  void work_straight_through() noexcept;

  /// While one lives, no save waits for its thumbnail.
  class Hurry {
   public:
    explicit Hurry(Engine& engine) noexcept;
    Hurry(const Hurry&) = delete;
    Hurry& operator=(const Hurry&) = delete;
    ~Hurry() { --engine_->hurries_; }

   private:
    Engine* engine_;
  };
  [[nodiscard]] bool is_hurried() const noexcept { return hurries_ != 0; }

  /// Stops asking `is_met` once it is true.
  template <std::predicate Condition>
  Result<void> wait_until(Condition is_met, Duration timeout = Duration::max()) noexcept {
    const Duration start = clock_->steady();
    for (bool first = true;; first = false) {
      const std::uint64_t seen = runner_->steps();
      const bool stalled = stalled_ && has_thread();
      if (is_met()) return {};
      const Duration left =
          timeout < Duration() ? Duration() : timeout - (clock_->steady() - start);
      if (left <= Duration() && !first) return Error(ErrorCode::timed_out, "work is still pending");
      if (stalled || !await_step(seen, left)) return is_met() ? Result<void>() : would_block();
    }
  }
  Result<void> wait_for(TicketState& ticket) noexcept;
  Result<void> flush(Duration timeout) noexcept;
  bool pump(Duration budget) noexcept;

  /// False, and the callback is dropped, once the store has closed.
  bool make_due(Shared<CallbackNode> callback) noexcept;
  std::size_t run_callbacks();
  [[nodiscard]] bool dispose_later(TicketState& state) noexcept { return dropped_.push(state); }

  // For the writer.

  [[nodiscard]] SlotFolder& folder() const noexcept;
  /// Tells the operations that started before `by` that it has changed `slot` for good.
  void overtake(const Operation& by, std::string_view slot) noexcept;
  /// The save's sequence number, after the saves that started before it have had theirs.
  std::uint64_t sequence_of(Operation& save);

 private:
  [[nodiscard]] bool has_thread() const noexcept { return options_.mode == WorkMode::background; }
  [[nodiscard]] Error would_block() const noexcept;
  /// Waits for the thread's next step, or makes one. False if no wait could help.
  bool await_step(std::uint64_t seen, Duration timeout) noexcept;
  void take_turn() noexcept;

  StepResult step() noexcept override;
  void admit() noexcept;
  Result<Turn> advance(Operation& operation);
  void follow(Turn turn) noexcept;

  StoreOptions options_;
  const Clock* clock_;
  Shared<Runner> runner_;
  Pool pool_;
  AtomicList<Operation> arrivals_;
  AtomicList<CallbackNode> due_callbacks_;
  AtomicList<TicketState> dropped_;
  std::atomic<std::uint32_t> outstanding_{0};
  std::atomic<std::uint32_t> hurries_{0};
  std::atomic<bool> announced_{false};
  /// A change is settling, and only the game's return to its event loop will let it.
  std::atomic<bool> stalled_{false};
  std::atomic<bool> closed_{false};

  /// Taken from `due_callbacks_`, and not yet run.
  CallbackNode* running_callbacks_ = nullptr;

  // The writer's own.
  Shared<SlotFolder> folder_;
  /// In the order they were started.
  Operation* pending_ = nullptr;
  Operation* current_ = nullptr;
};

}  // namespace hitchless::detail::store
