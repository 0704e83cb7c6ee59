// What the copies of a ticket share with the operation behind it.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/io/ticket.hpp>

#include "store/tickets/callbacks.hpp"

namespace hitchless::detail::store {

class Engine;
class SaveCapture;
class SaveJob;

enum class LateThumbnail : std::uint8_t { none, awaited, arriving, arrived };

/// Tells a thread that waits for a save whether it might be waiting for itself.
class Openness {
 public:
  // For the capture's threads.
  void begin() noexcept { began_on_ = this_thread(); }
  void open_section() noexcept { last_opened_on_ = this_thread(); }
  void advance() noexcept { ++activity_; }
  void end() noexcept { began_on_ = nullptr; }

  [[nodiscard]] bool is_open() const noexcept { return began_on_ != nullptr; }
  /// Whether it is open, and this thread began it or opened its latest section.
  [[nodiscard]] bool involves_this_thread() const noexcept {
    return is_open() && (began_on_ == this_thread() || last_opened_on_ == this_thread());
  }
  /// Changes whenever the capture hands something over.
  [[nodiscard]] std::uint32_t activity() const noexcept { return activity_; }

 private:
  static const void* this_thread() noexcept;

  std::atomic<const void*> began_on_{nullptr};
  std::atomic<const void*> last_opened_on_{nullptr};
  std::atomic<std::uint32_t> activity_{0};
};

/// The plain members are the writer's until `finish`, and do not change after it.
class TicketState final : public Counted {
 public:
  ~TicketState() override;

  /// With room for a callback. Null when memory runs out.
  [[nodiscard]] static Shared<TicketState> make_for_save(Allocator* allocator) noexcept;

  /// Publishes the result, and makes the callbacks due.
  void finish(const Result<void>& result) noexcept;
  [[nodiscard]] bool is_done() const noexcept { return done_.load(std::memory_order_acquire); }

  /// False if the save was not waiting for one.
  bool give_up_thumbnail() noexcept;
  void raise_progress(float to) noexcept;
  [[nodiscard]] bool add_callback(const CallbackType& type, void* callback,
                                  const TicketBase& ticket);
  /// For a state that its engine was left to free.
  void dispose() noexcept { destroy(); }

  Shared<Engine> engine;
  std::atomic<float> progress{0};
  Result<void> outcome;
  std::optional<Save> save;
  /// Zero unless it has a save.
  std::uint64_t load_number = 0;
  std::optional<Document> document;
  SlotList slots;
  bool found = false;

  SaveStats stats;
  /// In nanoseconds. The caller sets it last, perhaps after the writer has finished.
  std::atomic<std::int64_t> caller_time{0};
  std::string slot;
  SaveId id;
  bool superseded = false;
  /// Whoever moves it from `awaited` to `arriving` may use `capture` until moving it on.
  std::atomic<LateThumbnail> thumbnail{LateThumbnail::none};
  /// Null unless a capture was begun.
  SaveCapture* capture = nullptr;
  Openness openness;

  bool is_save = false;
  /// The game has been given the outcome, or caused it on purpose.
  std::atomic<bool> is_heard{false};

  TicketState* next = nullptr;
  TicketState* next_unheard = nullptr;

 private:
  void unreferenced() noexcept override;

  std::atomic<bool> done_{false};
  AtomicList<CallbackNode> callbacks_;
  std::atomic<CallbackNode*> spare_callback_{nullptr};
};

}  // namespace hitchless::detail::store
