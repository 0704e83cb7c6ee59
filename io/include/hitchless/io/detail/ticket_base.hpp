// The part of a ticket that does not depend on its result.
#pragma once

#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/io/slot.hpp>

#include <cstddef>

namespace hitchless::detail {

namespace store {
class TicketState;
}

class TicketBase;

/// How to keep and run a callback of some type.
struct CallbackType {
  std::size_t size;
  void (*move)(void* to, void* from);
  void (*run)(void* callback, const TicketBase& ticket);
  void (*destroy)(void* callback) noexcept;
};

class TicketBase {
 public:
  TicketBase() noexcept = default;
  /// A null state stands for an operation that memory ran out for.
  explicit TicketBase(Shared<store::TicketState> state) noexcept
      : state_(std::move(state)), out_of_memory_(!state_) {}

  /// Whether the result is there. Never waits for the writer. True for an empty ticket.
  [[nodiscard]] bool ready() const noexcept;

  /// From 0 to 1, never falling. A save stays at 0 until its capture has ended.
  [[nodiscard]] float progress() const noexcept;

 protected:
  Result<void> wait_for_outcome() const noexcept;
  bool add_callback(const CallbackType& type, void* callback) const;
  [[nodiscard]] store::TicketState* state() const noexcept;

  // The value of an operation that succeeded, chosen by the argument's type.
  [[nodiscard]] Save value(const Save* /*type*/) const noexcept;
  [[nodiscard]] Document value(const Document* /*type*/) const noexcept;
  [[nodiscard]] SlotList value(const SlotList* /*type*/) const noexcept;
  [[nodiscard]] bool value(const bool* /*type*/) const noexcept;

 private:
  Shared<store::TicketState> state_;
  bool out_of_memory_ = false;
};

}  // namespace hitchless::detail
