// The game's callbacks, from `on_done` until `run_callbacks`.
#pragma once

#include <hitchless/core/detail/base/counted.hpp>
#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/io/detail/ticket_base.hpp>

#include <array>

#include "store/atomic_list.hpp"

namespace hitchless::detail::store {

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

/// Those whose results are there.
class DueCallbacks {
 public:
  /// For any thread. False, and the callback is dropped, after `close`.
  bool add(Shared<CallbackNode> callback) noexcept;

  // For one thread at a time.
  /// If one throws, the others wait for the next call.
  std::size_t run();
  /// Drops those that have not run.
  void close() noexcept;

 private:
  AtomicList<CallbackNode> due_;
  /// Taken from `due_`, and not yet run.
  CallbackNode* running_ = nullptr;
};

}  // namespace hitchless::detail::store
