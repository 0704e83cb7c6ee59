// A folder of save slots.
#pragma once

#include <hitchless/io/capture.hpp>
#include <hitchless/io/detail/zone.hpp>
#include <hitchless/io/save_options.hpp>
#include <hitchless/io/slot.hpp>
#include <hitchless/io/storage.hpp>
#include <hitchless/io/store_options.hpp>
#include <hitchless/io/streams.hpp>
#include <hitchless/io/ticket.hpp>

#include <chrono>
#include <memory>
#include <string_view>

namespace hitchless {

namespace detail {

namespace store {
class Engine;
}

/// Such as `std::filesystem::path`.
template <class Path>
concept Utf8Path = requires(const Path& path) { path.u8string().data(); };

}  // namespace detail

inline namespace HITCHLESS_BACKEND_NAMESPACE {

/// A save whose capture the game ends itself, perhaps frames later. Until then other operations
/// pass it.
struct OpenSave {
  Capture capture;
  SaveTicket ticket;
};

/// Any threads may call it at the same time, in either backend. Operations take effect in the order
/// they were started, so a load sees every save that returned before it. A call with an `_async`
/// twin is that twin's `wait()`. A store that was moved from may only be destroyed or assigned to.
class SaveStore {
 public:
  /// Creates the folder, whose path is UTF-8, clears what a crash left in it, and reads the
  /// metadata of its saves.
  static Result<SaveStore> open(std::string_view folder, const StoreOptions& options = {}) noexcept;
  static Result<SaveStore> open(std::shared_ptr<Storage> storage,
                                const StoreOptions& options = {}) noexcept;
  template <detail::Utf8Path Path>
  static Result<SaveStore> open(const Path& folder, const StoreOptions& options = {}) {
    return open(text_of(folder.u8string()), options);
  }

  /// Does not wait for the storage, and fails only for bad options or lack of memory. The store can
  /// be used at once. If `opened()` fails, each later operation tries the storage again.
  static Result<SaveStore> open_async(std::string_view folder,
                                      const StoreOptions& options = {}) noexcept;
  static Result<SaveStore> open_async(std::shared_ptr<Storage> storage,
                                      const StoreOptions& options = {}) noexcept;
  template <detail::Utf8Path Path>
  static Result<SaveStore> open_async(const Path& folder, const StoreOptions& options = {}) {
    return open_async(text_of(folder.u8string()), options);
  }

  SaveStore(SaveStore&& other) noexcept = default;
  SaveStore& operator=(SaveStore&& other) noexcept;
  /// Finishes what is pending: at once, or in a browser from the event loop. Saves whose capture is
  /// still open fail, and say so in the log. Callbacks that have not run are dropped.
  ~SaveStore();

  [[nodiscard]] Ticket<void> opened() const noexcept { return opened_; }

  /// Runs `write` now, on this thread, with a `Writer` or a `Capture`. If it throws, the save is
  /// cancelled. Every failure, a bad slot name included, reaches the ticket.
  template <SaveCallback Write>
  SaveTicket save(const Slot& slot, const SaveOptions& options, Write&& write) {
    const detail::Zone zone(hooks_, "hitchless capture");
    OpenSave begun = begin_save(slot, options);
    detail::run_capture(begun.capture, write);
    return std::move(begun.ticket);
  }
  template <SaveCallback Write>
  SaveTicket save(const Slot& slot, Write&& write) {
    return save(slot, SaveOptions{}, write);
  }

  [[nodiscard]] OpenSave begin_save(const Slot& slot, const SaveOptions& options = {}) noexcept;

  /// Writes an incremental save: the one that this store last loaded or wrote, with what `write`
  /// writes replaced and what it removes left out. Should the storage fail, the changes go into the
  /// next save. In a folder that has saves, load one or call `forget_parent` first.
  template <SaveCallback Write>
  SaveTicket save_changes(const Slot& slot, const SaveOptions& options, Write&& write) {
    const detail::Zone zone(hooks_, "hitchless capture");
    OpenSave begun = begin(slot, options, true);
    detail::run_capture(begun.capture, write);
    return std::move(begun.ticket);
  }
  template <SaveCallback Write>
  SaveTicket save_changes(const Slot& slot, Write&& write) {
    return save_changes(slot, SaveOptions{}, write);
  }

  Result<Save> load(std::string_view slot, const SlotLoadOptions& options = {}) noexcept;
  [[nodiscard]] Ticket<Save> load_async(std::string_view slot,
                                        const SlotLoadOptions& options = {}) noexcept;

  /// "Continue": the save that was played last, of those that load. Its `recovery`, `conflicts`
  /// and `from_newer_game` say why it may not be the one that the player expects.
  Result<Save> load_latest(const LatestOptions& options = {}) noexcept;
  [[nodiscard]] Ticket<Save> load_latest_async(const LatestOptions& options = {}) noexcept;

  /// Reads, verifies and decodes one section of the save that this store last loaded or wrote, and
  /// keeps nothing of it. `ErrorCode::not_found` only if that save has no such section.
  Result<Document> load_section(const Key& id) noexcept;
  [[nodiscard]] Ticket<Document> load_section_async(const Key& id) noexcept;
  /// Does that work ahead of the next `load_section`. The store keeps the last 8 MiB of these.
  void prefetch_section(const Key& id) noexcept;

  /// For a section that is damaged or lost: the latest other version that can be read, from this
  /// save's packs or from the saves that it descends from. `ErrorCode::not_found` if there is none.
  Result<Document> load_previous_section(const Key& id) noexcept;
  [[nodiscard]] Ticket<Document> load_previous_section_async(const Key& id) noexcept;

  /// As the free function, and the store then compresses the section where it does its other work.
  template <std::invocable<Writer&> Write>
  Result<Section> capture_section(const Key& id, const SaveOptions& options, Write&& write) {
    Result<Section> section = hitchless::capture_section(id, options, snapshot_options(), write);
    if (section) compress_later(*section);
    return section;
  }
  template <std::invocable<Writer&> Write>
  Result<Section> capture_section(const Key& id, Write&& write) {
    return capture_section(id, SaveOptions{}, write);
  }

  Result<SlotList> list(const ListOptions& options = {}) noexcept;
  [[nodiscard]] Ticket<SlotList> list_async(const ListOptions& options = {}) noexcept;

  /// Whether the slot has a save or a backup, good or not.
  Result<bool> exists(std::string_view slot) noexcept;
  [[nodiscard]] Ticket<bool> exists_async(std::string_view slot) noexcept;

  /// Deletes the slot's save and its backup.
  Result<void> remove(std::string_view slot) noexcept;
  Ticket<void> remove_async(std::string_view slot) noexcept;

  /// Verifies the save first. The copy has the same id and sequence number.
  Result<void> copy(std::string_view from, std::string_view to,
                    IfExists if_exists = IfExists::fail) noexcept;
  Ticket<void> copy_async(std::string_view from, std::string_view to,
                          IfExists if_exists = IfExists::fail) noexcept;

  Result<void> rename(std::string_view from, std::string_view to,
                      IfExists if_exists = IfExists::fail) noexcept;
  Ticket<void> rename_async(std::string_view from, std::string_view to,
                            IfExists if_exists = IfExists::fail) noexcept;

  /// Makes a file that was set aside the save of `slot`, as `rename` would. `file` is its name in a
  /// listing with `set_aside`.
  Result<void> restore(std::string_view file, std::string_view slot,
                       IfExists if_exists = IfExists::fail) noexcept;
  Ticket<void> restore_async(std::string_view file, std::string_view slot,
                             IfExists if_exists = IfExists::fail) noexcept;

  Result<void> remove_set_aside(std::string_view file) noexcept;
  Ticket<void> remove_set_aside_async(std::string_view file) noexcept;

  /// A save descends from the one that this store last loaded or wrote. After this call the next
  /// begins a line of its own, as suits a new game.
  Ticket<void> forget_parent() noexcept;

  /// Waits for all that is pending, and gives up on late thumbnails. Success means that every save
  /// so far is durable, or that the game knows why not. Otherwise it gives, in this order: the
  /// error of a save whose result the game has not taken from its ticket, once; `timed_out`, or
  /// `would_block` in a browser, and the work goes on; `would_block` while a capture is open.
  Result<void> flush(std::chrono::nanoseconds timeout = (std::chrono::nanoseconds::max)()) noexcept;

  /// Without a writer thread: does at least one step of work, and goes on until `budget` is spent.
  /// A step is one block or one storage call. True while work is left, so call it again.
  /// With hooks it is false while all that is left is to wait, and `work_waiting` says when to go
  /// on.
  bool pump(std::chrono::nanoseconds budget = (std::chrono::nanoseconds::max)()) noexcept;

  /// Runs the callbacks of finished tickets here, and returns how many. For one thread at a time.
  /// If one throws, the others wait for the next call.
  std::size_t run_callbacks();

 private:
  explicit SaveStore(detail::Shared<detail::store::Engine> engine) noexcept;

  OpenSave begin(const Slot& slot, const SaveOptions& options, bool only_changes) noexcept;

  [[nodiscard]] SnapshotOptions snapshot_options() const noexcept;
  void compress_later(const Section& section) noexcept;

  template <class Utf8>
  static std::string_view text_of(const Utf8& text) noexcept {
    return {reinterpret_cast<const char*>(text.data()), text.size()};
  }

  detail::Shared<detail::store::Engine> engine_;
  StoreHooks* hooks_;
  Ticket<void> opened_;
};

}  // namespace HITCHLESS_BACKEND_NAMESPACE
}  // namespace hitchless
