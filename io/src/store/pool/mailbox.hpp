// The way of parts to a store's writer. It keeps the backend's queue out of every other file.
#pragma once

#include "store/pool/part.hpp"

namespace hitchless::detail {

/// For one thread at a time. Its parts arrive in order. It must not outlive its mailbox.
class Sender : public Counted {
 public:
  /// False when memory runs out.
  [[nodiscard]] virtual bool send(Part&& part) noexcept = 0;
};

class Mailbox : public Counted {
 public:
  /// Null when memory runs out.
  [[nodiscard]] static Shared<Mailbox> create(Allocator* allocator) noexcept;

  /// Up to `capacity` of its parts can wait without allocating. Any thread may ask for a capacity
  /// of 0; more is for before the first part only. Null when memory runs out.
  [[nodiscard]] virtual Shared<Sender> make_sender(std::size_t capacity) noexcept = 0;

  /// For one thread at a time. False if there is none.
  [[nodiscard]] virtual bool receive(Part& part) noexcept = 0;
};

}  // namespace hitchless::detail
