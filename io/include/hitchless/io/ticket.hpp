// The result of an operation that finishes later.
#pragma once

#include <hitchless/io/detail/ticket_base.hpp>

#include <chrono>
#include <concepts>
#include <new>
#include <type_traits>

namespace hitchless {

/// A shared handle that any threads may use, and that may outlive its store. Dropping it does not
/// stop the operation. `ready()` and `progress()` are the calls for polling.
template <class T>
class Ticket : public detail::TicketBase {
 public:
  /// An empty ticket, which is ready with `ErrorCode::invalid_argument`.
  Ticket() noexcept = default;
  explicit Ticket(const TicketBase& base) noexcept : TicketBase(base) {}

  /// The result, at once if it is ready. Without a writer thread this does the work. Rather than
  /// hang it gives `ErrorCode::would_block`, and the operation goes on: where the storage cannot be
  /// waited for, as in a browser, and where this thread opened a capture that nobody is finishing.
  Result<T> wait() const noexcept {
    Result<void> outcome = wait_for_outcome();
    if constexpr (std::is_void_v<T>) {
      return outcome;
    } else {
      if (!outcome) return outcome.error();
      return value(static_cast<const T*>(nullptr));
    }
  }

  /// Has `SaveStore::run_callbacks` call it once, when the result is there. False if it never
  /// will: the ticket is empty, the store is gone, or memory ran out. A save's first callback
  /// allocates nothing if it takes at most 64 bytes.
  template <std::invocable<const Result<T>&> Callback>
    requires(alignof(Callback) <= alignof(std::max_align_t))
  bool on_done(Callback callback) const {
    static constexpr detail::CallbackType type{
        sizeof(Callback),
        [](void* to, void* from) { new (to) Callback(std::move(*static_cast<Callback*>(from))); },
        [](void* kept, const TicketBase& ticket) {
          (*static_cast<Callback*>(kept))(Ticket(ticket).wait());
        },
        [](void* kept) noexcept { static_cast<Callback*>(kept)->~Callback(); }};
    return add_callback(type, static_cast<void*>(&callback));
  }
};

/// What one save cost.
struct SaveStats {
  /// On the caller's thread, from the start of the save until `save` or `finish` returned.
  /// For a capture that stays open over frames it includes the time between them.
  std::chrono::nanoseconds caller_time{};
  /// From handing over the first buffer until the writer took it up.
  std::chrono::nanoseconds queue_wait{};
  std::chrono::nanoseconds compress_time{};
  std::chrono::nanoseconds write_time{};
  /// The commit: syncing the file, replacing the old one and syncing the folder.
  std::chrono::nanoseconds sync_time{};
  /// From the start of the save until it was durable.
  std::chrono::nanoseconds time_to_durable{};

  /// As captured, and as the size of the file.
  std::uint64_t raw_bytes = 0;
  std::uint64_t stored_bytes = 0;
  std::uint32_t buffers_used = 0;
  /// Buffers, pending saves and open sections that the pool had to add for this save.
  std::uint32_t pool_growth = 0;
};

/// Succeeds once the save is durable, or a later change to its slot has `superseded` it.
class SaveTicket : public Ticket<void> {
 public:
  using Ticket::Ticket;

  // These are empty or zero until the ticket is ready.
  [[nodiscard]] SaveStats stats() const noexcept;
  /// The slot's name, which for a quick save or an autosave is generated. Valid while the ticket
  /// is.
  [[nodiscard]] std::string_view slot() const& noexcept;
  [[nodiscard]] std::string_view slot() const&& = delete;
  /// Zero unless the save was written.
  [[nodiscard]] SaveId id() const noexcept;
  /// Whether it succeeded without being written, because a change to its slot that started later
  /// finished first.
  [[nodiscard]] bool superseded() const noexcept;

  /// Copies in the thumbnail that `SaveOptions::thumbnail_later` promised; an empty one ends the
  /// wait. `ErrorCode::timed_out` if the save is not waiting for one. No failure here fails the
  /// save.
  Result<void> set_thumbnail(std::span<const std::byte> image) const noexcept;
};

}  // namespace hitchless
