// Where saves are kept: a flat set of named files, replaced by transactions.
#pragma once

#include <hitchless/core/bytes.hpp>
#include <hitchless/core/result.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hitchless {

/// A new file in the making, invisible until it commits. Destroying it uncommitted aborts it and
/// leaves no trace. Several may be open at once. It does not outlive its storage.
class Transaction : public Sink {
 public:
  /// Makes the appended bytes the file `name`, atomically: whenever power is cut, `name` holds the
  /// whole old or the whole new file. On failure it holds the old file, or the new one if only its
  /// durability is in doubt. Called at most once.
  ///
  /// Unless `keep_old_as` is empty, whatever file has `name` at the instant of replacement replaces
  /// the file `keep_old_as`. It always has one of the two names, and after an interruption may have
  /// both, even while another store commits to `name`. If there is none, `keep_old_as` is
  /// untouched.
  virtual Result<void> commit(std::string_view name, std::string_view keep_old_as) = 0;
};

/// A store calls its storage from one thread at a time, and in the background where there is one,
/// unless it `suits_any_thread`. An incremental save keeps the storage alive and its packs open. It
/// reads them on the thread that asks for a section, still one call at a time.
///
/// Names are UTF-8, hold no separator, and are valid file names on every platform. Errors name the
/// file and the cause; a missing file is `ErrorCode::not_found`.
///
/// A change (`mount`, `commit`, `rename`, `remove`) is durable either when it returns, or, for
/// storage that finishes later, when `settle` next returns true. The store makes no other call
/// between a change and its settling.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Called first: creates what is missing, and clears what a crash left behind.
  virtual Result<void> mount() = 0;

  /// The names of the committed files, in any order.
  virtual Result<std::vector<std::string>> list() = 0;

  /// `not_found` unless a file has exactly this name: a store asks this way whether one exists.
  /// The source does not outlive the storage.
  virtual Result<std::unique_ptr<Source>> open(std::string_view name) = 0;

  virtual Result<std::unique_ptr<Transaction>> begin() = 0;

  /// Atomic. Replaces `to` if it exists.
  virtual Result<void> rename(std::string_view from, std::string_view to) = 0;

  virtual Result<void> remove(std::string_view name) = 0;

  /// True once the last change is durable, false while it is under way. An error means that it
  /// failed and was undone. Never blocks.
  virtual Result<bool> settle() { return true; }

  /// False where changes only settle after the game returns to an event loop, as in a browser.
  [[nodiscard]] virtual bool can_wait() const { return true; }

  /// Lets a destroyed store finish what it had queued where it cannot wait. Arranges one call of
  /// `resume(argument)` from the event loop, never from inside this call, once the change under way
  /// has settled or failed. False if that cannot be arranged. `resume` may destroy the storage.
  virtual bool call_when_settled(void (* /*resume*/)(void*), void* /*argument*/) { return false; }

  /// True if it does not matter which thread calls. A thread that waits for the store then does the
  /// work itself, at its own priority, and leaves destroying a committed transaction to the
  /// store's.
  [[nodiscard]] virtual bool suits_any_thread() const { return false; }
};

}  // namespace hitchless
