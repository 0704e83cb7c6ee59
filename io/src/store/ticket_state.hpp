// What the copies of a ticket share with the operation behind it.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/io/ticket.hpp>

#include <array>

#include "store/atomic_list.hpp"

namespace hitchless::detail::store {

class Engine;
class SaveJob;

class CallbackNode final : public Counted {
 public:
  explicit CallbackNode(Allocator* allocator) noexcept : large_(allocator) {}
  ~CallbackNode() override;

  /// Moves the callback in. False when memory runs out.
  [[nodiscard]] bool keep(const CallbackType& type, void* callback, const TicketBase& ticket);
  void run() { type_->run(callback_, ticket_); }

  CallbackNode* next = nullptr;

 private:
  const CallbackType* type_ = nullptr;
  void* callback_ = nullptr;
  TicketBase ticket_;
  Bytes large_;
  alignas(std::max_align_t) std::array<std::byte, 64> small_{};
};

/// Releases a chain of nodes without running them.
void drop_callbacks(CallbackNode* first) noexcept;

enum class LateThumbnail : std::uint8_t { none, awaited, arriving, arrived };

/// The plain members are the writer's until `finish`, and do not change after it.
class TicketState final : public Counted {
 public:
  ~TicketState() override;

  /// With room for a callback. Null when memory runs out.
  [[nodiscard]] static Shared<TicketState> make_for_save(Allocator* allocator) noexcept;

  /// Publishes the result, and makes the callbacks due.
  void finish(const Result<void>& result) noexcept;
  [[nodiscard]] bool is_done() const noexcept { return done_.load(std::memory_order_acquire); }

  void raise_progress(float to) noexcept;
  [[nodiscard]] bool add_callback(const CallbackType& type, void* callback,
                                  const TicketBase& ticket);
  /// For a state that its engine was left to free.
  void dispose() noexcept { destroy(); }

  Shared<Engine> engine;
  std::atomic<float> progress{0};
  Result<void> outcome;
  std::optional<Save> save;
  SlotList slots;
  bool found = false;

  SaveStats stats;
  /// In nanoseconds. The caller sets it last, perhaps after the writer has finished.
  std::atomic<std::int64_t> caller_time{0};
  std::string slot;
  SaveId id;
  bool superseded = false;
  /// Whoever moves it from `awaited` to `arriving` may use `job` until moving it on.
  std::atomic<LateThumbnail> thumbnail{LateThumbnail::none};
  SaveJob* job = nullptr;

  TicketState* next = nullptr;

 private:
  void unreferenced() noexcept override;

  std::atomic<bool> done_{false};
  AtomicList<CallbackNode> callbacks_;
  std::atomic<CallbackNode*> spare_callback_{nullptr};
};

}  // namespace hitchless::detail::store
