// Saves that failed while the game was not looking.
#pragma once

#include <hitchless/core/result.hpp>

#include <cstddef>
#include <mutex>

namespace hitchless::detail::store {

class TicketState;

/// Any thread may call it. It allocates nothing, since lack of memory is one of the failures.
class UnheardFailures {
 public:
  /// Keeps the ticket, which is done and has failed, until the game has heard of it.
  void add(TicketState& ticket) noexcept;
  /// For a failure that has no ticket.
  void add(const Error& error) noexcept;

  /// One error for all that the game has not heard of, which it then has.
  Result<void> take() noexcept;
  /// Lets go of the tickets, and keeps no later one.
  void close() noexcept;

 private:
  /// Drops those that were heard, and all but the latest `most`, which then count as `folded_`.
  void trim(std::size_t most) noexcept;

  std::mutex mutex_;
  /// The latest first.
  TicketState* tickets_ = nullptr;
  std::size_t folded_ = 0;
  Result<void> last_folded_;
  bool closed_ = false;
};

}  // namespace hitchless::detail::store
