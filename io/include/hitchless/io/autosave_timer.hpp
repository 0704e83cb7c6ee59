// Says when to autosave.
#pragma once

#include <hitchless/io/ticket.hpp>

#include <chrono>

namespace hitchless {

/// Counts the game's own time, so it stops with the game. The interval runs from the end of one
/// save to the start of the next: autosaves never pile up behind a slow disk. For one thread.
class AutosaveTimer {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit AutosaveTimer(Seconds interval) noexcept : interval_(interval) {}

  /// Call it each frame. Stays true until `started` or `restart`, so the game can pick its moment.
  [[nodiscard]] bool advance(Seconds elapsed) noexcept {
    if (!last_.ready()) return false;
    if (elapsed.count() > 0) waited_ += elapsed;
    return waited_ >= interval_;
  }

  /// Tells of a save, of any kind. The next interval begins when it is done.
  void started(SaveTicket ticket) noexcept {
    last_ = std::move(ticket);
    restart();
  }

  void restart() noexcept { waited_ = {}; }

  /// The ticket last given to `started`.
  [[nodiscard]] const SaveTicket& last() const noexcept { return last_; }

 private:
  Seconds interval_;
  Seconds waited_{};
  SaveTicket last_;
};

}  // namespace hitchless
