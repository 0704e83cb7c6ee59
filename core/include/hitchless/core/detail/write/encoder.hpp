// What both writers share: the buffer in hand, the section's types, limits, and the first failure.
#pragma once

#include <hitchless/backend.hpp>
#include <hitchless/core/context.hpp>
#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/shared.hpp>
#include <hitchless/core/detail/base/wire.hpp>
#include <hitchless/core/detail/write/buffer.hpp>
#include <hitchless/core/detail/write/entry_watcher.hpp>
#include <hitchless/core/detail/write/table_set.hpp>
#include <hitchless/core/detail/write/type_table.hpp>
#include <hitchless/core/limits.hpp>

#include <iterator>
#include <optional>

namespace hitchless::detail {

class FirstDefinitions;
class ObjectQueue;

struct EncoderSettings {
  Limits limits = {};
  const Context* context = nullptr;
  std::uint32_t data_version = 0;
  bool record_names = false;
  /// False leaves the names out of shapes, for messages.
  bool shape_names = true;
  /// False stores every scope with its keys, and needs no memory for tables.
  bool use_tables = true;
  /// A capture gives each of its encoders a watcher from this.
  CaptureProfile* profile = nullptr;
  /// False writes a pointer as a hash of its address, and no objects. That is for fingerprints.
  bool follows_pointers = true;
  /// The types of the encoder's last section count as defined. That one must have succeeded, with
  /// these settings and without tables.
  bool keeps_types = false;
  /// False stores sets and maps as plain arrays, for messages, whose format has no such kinds.
  bool marks_collections = true;
  /// Only without tables.
  FirstDefinitions* first_definitions = nullptr;
};

/// Encodes one section at a time, on one thread at a time. After a failure it has no room, so
/// every write takes the slow path and is dropped there.
class Encoder {
 public:
  explicit Encoder(Allocator* allocator) noexcept
      : types_(allocator), tables_(allocator), allocator_(allocator) {}

  /// Must succeed once before `start`. Up to `types` types per section then allocate nothing.
  [[nodiscard]] bool reserve(std::size_t types) noexcept { return types_.reserve(types); }

  /// Otherwise the memory for tables is taken when a section first has many scopes.
  [[nodiscard]] bool reserve_tables() noexcept { return tables_.reserve(); }

  /// Takes no buffer until the first write.
  void start(BufferExchange& exchange, const EncoderSettings& settings) noexcept;

  /// Starts a section that drops every write. It needs no `reserve`, and allocates nothing.
  void start_failed(const EncoderSettings& settings, const Error& error) noexcept;

  /// Hands over the last buffer, and returns the first failure.
  Result<void> finish();

  /// Keeps the first error, and gives back the buffer in hand.
  void fail(const Error& error);
  [[nodiscard]] bool failed() const noexcept { return !status_; }
  [[nodiscard]] const EncoderSettings& settings() const noexcept { return settings_; }

  /// Gives the section this context, unless it has one. Null gives none.
  void offer_context(const Context* context) noexcept;

  /// Sends the section's buffers through `other` from now on. Returns where they went until now,
  /// which is null after `start_failed`.
  BufferExchange* interpose(BufferExchange& other) noexcept {
    return std::exchange(exchange_, &other);
  }

  /// Tells `watcher` of the section's entries. Call it after `start`, before the first write.
  void watch(EntryWatcher& watcher) noexcept;
  /// The value of the entry that was begun last at this depth is whole.
  HITCHLESS_INLINE void end_entry() noexcept {
    if (depth_ < unwatched_depth_) [[unlikely]]
      end_watched_entry();
  }

  // The inline path: a cursor over `bytes()` from `used()`, for no more than `room()`.
  [[nodiscard]] HITCHLESS_INLINE std::span<std::byte> bytes() const noexcept { return bytes_; }
  [[nodiscard]] HITCHLESS_INLINE std::size_t used() const noexcept { return next_ - origin(); }
  [[nodiscard]] HITCHLESS_INLINE std::size_t room() const noexcept { return limit_ - next_; }

  /// Where a value will end. Advance there once it is whole, so an exception leaves none of it.
  enum class Mark : std::uintptr_t {};
  [[nodiscard]] HITCHLESS_INLINE Mark mark_after(std::uint64_t size) const noexcept {
    return Mark{next_ + static_cast<std::uintptr_t>(size)};
  }
  HITCHLESS_INLINE void advance_to(Mark end) noexcept {
    HITCHLESS_ASSERT(static_cast<std::uintptr_t>(end) <= limit_);
    next_ = static_cast<std::uintptr_t>(end);
  }

  /// Where the next entry starts, and how far it may reach inline: nowhere, while names are
  /// recorded.
  struct EntryRoom {
    [[nodiscard]] HITCHLESS_INLINE bool fits(std::uint64_t size) const noexcept {
      return next + size <= limit;
    }

    std::uintptr_t next;
    std::uintptr_t limit;
  };
  [[nodiscard]] HITCHLESS_INLINE EntryRoom entry_room() const noexcept {
    return {next_, entry_limit_};
  }
  /// Null unless the innermost scope is a row. An entry with this key and type needs no header.
  [[nodiscard]] HITCHLESS_INLINE const TableSlot* slot() const noexcept { return slot_; }
  /// Call it in place of writing the header, before advancing past the value. One of a fixed size
  /// must fit.
  HITCHLESS_INLINE void take_slot(bool has_fixed_size) noexcept {
    if (!has_fixed_size) starts_[start_count_++] = static_cast<std::uint16_t>(next_);
    // A table's last slot is one that no entry takes.
    slot_ = std::next(slot_);
  }
  /// Goes on with another table, if one has this key next. False changes nothing.
  HITCHLESS_INLINE bool switch_table(std::uint64_t key, std::uint16_t tag) noexcept {
    const std::uint16_t found = tables_.find(*slot_, key, tag);
    if (found != TableSet::none) slot_ = &slots_[found];
    return found != TableSet::none;
  }
  [[nodiscard]] HITCHLESS_INLINE const TypeTable& types() const noexcept { return types_; }
  /// The bytes that it took to define those.
  [[nodiscard]] std::size_t definitions_size() const noexcept { return definitions_size_; }

  /// Finds `size` bytes of room, in a new buffer if need be. False after a failure, and for a size
  /// that is better written in pieces; a number always finds room.
  bool make_room(std::uint64_t size);

  /// Marks the `count` values written from `offset` on as a run.
  void note_run(const Type* type, std::size_t offset, std::size_t count) noexcept;
  /// The same for values that were written in pieces since `position()` was `start`. It joins
  /// them to a run that they continue, and does nothing if they are not whole in this buffer.
  void note_values(const Type* type, std::uint64_t start, std::size_t count) noexcept;
  /// The same for a type that need not outlast the call.
  void note_passing_values(const Type& type, std::uint64_t start, std::size_t count) noexcept;
  [[nodiscard]] HITCHLESS_INLINE std::uint64_t position() const noexcept {
    return submitted_ + used();
  }

  // The slow path: each call checks for room, and may go on in a new buffer.
  /// Returns the type's id, or 0 after a failure.
  std::uint16_t put_entry_header(KeyView key, const Type& type);
  /// The same for a value that is copied from a section of the data version `written_at`.
  void put_copied_header(KeyView key, const Type& type, std::uint32_t written_at);
  /// The same for a type described at compile time, whose id it caches.
  void put_entry_header(KeyView key, const Type& type, std::uint8_t cache_line);
  /// Records a name between two entries, whatever the settings.
  void put_lone_name(KeyView key);
  /// Turns on `record_names` for the rest of the section.
  void record_names() noexcept;
  void put_bytes(std::span<const std::byte> bytes);
  void put_number(std::uint64_t bits, std::size_t size);
  /// Fails the section, and returns false, if `count` elements are past the limit.
  HITCHLESS_INLINE bool check_elements(std::uint64_t count) {
    if (count <= settings_.limits.max_elements) [[likely]]
      return true;
    fail_too_many(count);
    return false;
  }
  /// The size of a string or blob.
  bool put_length(std::uint64_t size);

  // Objects, which detail/write/objects.hpp explains.
  /// `end_entry` for one that may hold pointers. It first writes the objects that they led to.
  HITCHLESS_INLINE void end_entry(const Key& key, const Type& type) {
    if (depth_ < (pointer_depth_ | unwatched_depth_)) [[unlikely]]
      end_noted_entry(view_of(key), type);
  }
  /// Says which field or element comes next, if it may hold pointers, for the path in an error.
  HITCHLESS_INLINE void at_member(std::size_t index) noexcept {
    members_[depth_ % members_.size()] = static_cast<std::uint32_t>(index);
  }
  /// The answer stays the same throughout a section.
  [[nodiscard]] HITCHLESS_INLINE bool is_observed(const ObservedMark& mark) const noexcept {
    return mark.load(std::memory_order_relaxed) - 1 < observed_types_;
  }

  /// Goes one level deeper, or fails and returns false. Each success is matched by `leave`.
  HITCHLESS_INLINE bool enter() {
    if (depth_ >= settings_.limits.max_depth) [[unlikely]] {
      fail_too_deep();
      return false;
    }
    ++depth_;
    return true;
  }
  [[nodiscard]] bool is_at_max_depth() const noexcept {
    return depth_ >= settings_.limits.max_depth;
  }
  HITCHLESS_INLINE void leave() noexcept {
    HITCHLESS_ASSERT(depth_ != 0);
    --depth_;
  }

  /// `enter`, for the entries of a scope. It may make the scope a row.
  HITCHLESS_INLINE bool enter_scope() {
    if (!enter()) return false;
    if (depth_ == steady_.depth && next_ < last_direct_row_) [[likely]] {
      Backend::prefetch(&ahead(1)[0], 128, 1024);
      limit_ = next_ + TableSet::max_row_size;
      entry_limit_ = limit_;
      push_outermost_row(steady_.first);
    } else if (std::uint16_t& wait = trial_at(depth_).wait; wait != 0 && open_rows_ == 0) {
      --wait;
    } else {
      begin_row();
    }
    return true;
  }
  /// True if the scope still needs its End.
  [[nodiscard]] HITCHLESS_INLINE bool leave_scope() {
    bool is_row = false;
    if (slot_ == steady_.last && depth_ == steady_.depth) [[likely]] {
      Backend::Cursor(bytes_, rows_[0].start - origin()).put(steady_.last->table);
      slot_ = nullptr;
      open_rows_ = 0;
      note_row(steady_.last, rows_[0].start);
      is_row = true;
    } else if (open_rows_ != 0) {
      is_row = end_row();
    }
    leave();
    return !is_row;
  }

  // For a caller that follows a row's slots itself, and packs their values ahead of the encoder.
  [[nodiscard]] HITCHLESS_INLINE std::span<std::byte> entry_bytes() const noexcept {
    return ahead(entry_limit_ > next_ ? entry_limit_ - next_ : 0).span();
  }
  /// The slots up to `next` have their values, each of a fixed size, in the next `size` bytes.
  HITCHLESS_INLINE void take_slots(const TableSlot* next, std::size_t size) noexcept {
    slot_ = const_cast<TableSlot*>(next);
    advance_to(mark_after(size));
  }
  /// The first slot of the table that `enter_scope` would now follow inside a row, or null.
  [[nodiscard]] HITCHLESS_INLINE const TableSlot* next_inner_table() noexcept {
    const Trial& trial = trial_at(depth_ + 1);
    if (slot_ == nullptr || trial.wait != 0 || open_rows_ == rows_.size() ||
        depth_ >= settings_.limits.max_depth || !entry_room().fits(wire::row_tag_size)) {
      return nullptr;
    }
    if (!is_in_scope_entry()) return trial.table;
    const std::uint16_t table = std::prev(slot_)->table;
    return table != TableSet::none ? &slots_[table] : nullptr;
  }
  /// Stands for `enter_scope`, `take_slots` up to that table's end, and `leave_scope`.
  HITCHLESS_INLINE void put_inner_row(const TableSlot& last, std::size_t size) noexcept {
    const auto end = static_cast<std::uint16_t>(std::distance<const TableSlot*>(&slots_[0], &last));
    Backend::Cursor(bytes_, used()).put(last.table);
    advance_to(mark_after(wire::row_tag_size + size));
    trial_at(depth_ + 1).succeed(&slots_[end - last.ordinal]);
    if (!is_in_scope_entry()) nested_.count = NestedRows::irregular;
    nested_.add(end);
  }

  /// Fails the section if it is destroyed by an exception, which leaves a value half written.
  class Unfinished {
   public:
    HITCHLESS_INLINE explicit Unfinished(Encoder& encoder) noexcept : encoder_(&encoder) {}
    Unfinished(const Unfinished&) = delete;
    Unfinished& operator=(const Unfinished&) = delete;
    HITCHLESS_INLINE ~Unfinished() {
      if (encoder_ != nullptr) encoder_->fail_interrupted();
    }
    HITCHLESS_INLINE void done() noexcept { encoder_ = nullptr; }

   private:
    Encoder* encoder_;
  };

 private:
  friend class ObjectQueue;

  /// How the scopes at one depth have fared as rows. One that fails costs more than a plain scope,
  /// so the first few are not tried, and while they keep failing ever fewer are.
  struct Trial {
    static constexpr std::uint16_t most_credit = 32;

    HITCHLESS_INLINE void succeed(TableSlot* first) noexcept {
      table = first;
      if (credit != most_credit) [[unlikely]] {
        ++credit;
        pause = 0;
      }
    }
    void fail() noexcept;

    /// The first slot of the last row's table.
    TableSlot* table = nullptr;
    /// Scopes to pass over before the next trial, and how many that was the last time.
    std::uint16_t wait = 8;
    std::uint16_t pause = 0;
    /// Failures that cause no pause.
    std::uint16_t credit = 4;
  };

  /// The inline way to begin and end outermost rows, for as long as they keep to one table and
  /// their trial has nothing more to learn. No row is open around a scope of this depth.
  struct Steady {
    /// No scope has this one.
    std::uint32_t depth = 0;
    TableSlot* first = nullptr;
    const TableSlot* last = nullptr;
  };

  struct OpenRow {
    std::uintptr_t start = 0;
    /// Its `slot_`, while a scope inside it is open.
    TableSlot* slot = nullptr;
    /// The slot of the row around it, if it is the value of that entry.
    TableSlot* owner = nullptr;
    std::uint32_t first_start = 0;
    /// Open scopes inside it that are no rows.
    std::uint32_t plain_inside = 0;
    std::uint32_t depth = 0;
  };

  /// The scopes inside a row. If all are rows and none is in a list, they tell its layout.
  struct NestedRows {
    static constexpr std::uint32_t irregular = UINT32_MAX;

    HITCHLESS_INLINE void add(std::uint16_t end) noexcept {
      if (count < ends.size()) {
        ends[count++] = end;
        print = (print * 0x9E3779B1U) + end;
      } else {
        count = irregular;
      }
    }

    /// How many, or `irregular`, and a hash of their tables.
    std::uint32_t count = 0;
    std::uint32_t print = 0;
    /// The last slots of their tables, in the order of their ends; `none` for an empty scope.
    std::array<std::uint16_t, 24> ends{};
  };

  /// The latest rows of the buffer in hand, which have one layout and equal gaps before them.
  struct RowRun {
    static constexpr std::uintptr_t no_gap = UINTPTR_MAX;

    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    std::uintptr_t gap = no_gap;
    std::uint32_t count = 0;
    const TableSlot* last_slot = nullptr;
    NestedRows nested;
  };

  /// Where the buffer in hand was left for the scratch room.
  struct Diversion {
    std::span<std::byte> bytes;
    std::uintptr_t next = 0;
  };

  [[nodiscard]] HITCHLESS_INLINE std::uintptr_t origin() const noexcept {
    return Backend::origin_of(bytes_);
  }
  /// The next `size` bytes of the buffer in hand.
  [[nodiscard]] View<std::byte> ahead(std::size_t size) const noexcept {
    return View<std::byte>(bytes_).subview(used(), size);
  }
  void begin(const EncoderSettings& settings) noexcept;
  bool next_buffer();
  Result<void> submit();
  void set_limits() noexcept;
  void begin_watched_entry(KeyView key, const Type& type) noexcept;
  void end_watched_entry() noexcept;
  /// As `position`, but right in the scratch room too.
  [[nodiscard]] std::uint64_t bytes_written() const noexcept;
  [[nodiscard]] bool is_new_name(KeyView key) const noexcept;
  void put_name(std::string_view name);
  void put_key_name(KeyView key);
  /// `lasting` is the type if it is known at compile time.
  std::uint16_t put_header(KeyView key, TypeTable::Versioned type, const Type* lasting);
  void put_definitions();
  void put_first_definitions(const Type& type);
  /// Begins an Objects item. A null type is for objects that are gone.
  void put_objects_header(TypeTable::Versioned type, std::size_t count);
  void end_noted_entry(KeyView key, const Type& type);
  void put_type_reference(TypeTable::Versioned type, bool key_is_number);
  void put_history(const Type& type, std::uint32_t written_at);
  void put_definition(const Type& type, std::uint32_t written_at);
  void fail_too_deep();
  void fail_too_many(std::uint64_t count);
  void fail_interrupted() noexcept;

  // Rows, which rows.cpp explains.
  [[nodiscard]] HITCHLESS_INLINE Trial& trial_at(std::uint32_t depth) noexcept {
    return trials_[depth % trials_.size()];
  }
  [[nodiscard]] HITCHLESS_INLINE TableSlot* first_slot() const noexcept {
    return std::prev(slot_, slot_->ordinal);
  }
  /// Whether the value that the innermost row is writing is a scope.
  [[nodiscard]] HITCHLESS_INLINE bool is_in_scope_entry() const noexcept {
    return slot_->ordinal != 0 && std::prev(slot_)->is_scope();
  }
  /// Whether the open rows, if any, may grow by `size`.
  [[nodiscard]] bool rows_have_room(std::uint64_t size) const noexcept {
    return open_rows_ == 0 || next_ - rows_[0].start + size <= TableSet::max_row_size;
  }
  HITCHLESS_INLINE void push_outermost_row(TableSlot* table) noexcept {
    rows_[0].start = next_;
    start_count_ = nested_.count = nested_.print = 0;
    open_rows_ = 1;
    slot_ = table;
    next_ += wire::row_tag_size;
  }
  void begin_row();
  HITCHLESS_NOINLINE void begin_outermost_row() noexcept;
  HITCHLESS_NOINLINE void begin_plain_inside() noexcept;
  TableSlot* empty_draft() noexcept;
  /// False if the innermost scope is plain, or has now become so.
  bool end_row();
  HITCHLESS_NOINLINE void end_without_table();
  void end_plain_inside() noexcept;
  /// False if the scope is plain now. `lasting` is the type if it is known at compile time.
  bool put_row_key(std::uint64_t key, std::uint16_t tag, const Type& type, const Type* lasting);
  void unfold() noexcept;
  void settle_unfolded();
  void unfold_innermost();
  void unfold_all();
  void drop_rows() noexcept;
  /// Copies the scratch room to the stream. True if that went into one buffer.
  bool leave_scratch();

  /// For the outermost row, which has just ended.
  HITCHLESS_INLINE void note_row(const TableSlot* last_slot, std::uintptr_t start) noexcept {
    if (start - row_run_.end == row_run_.gap && row_run_.last_slot == last_slot &&
        row_run_.nested.count == nested_.count && row_run_.nested.print == nested_.print)
        [[likely]] {
      row_run_.end = next_;
      ++row_run_.count;
    } else {
      note_other_row(last_slot, start);
    }
  }
  void note_other_row(const TableSlot* last_slot, std::uintptr_t start) noexcept;
  void end_row_run() noexcept;

  std::span<std::byte> bytes_;
  // Indices into `bytes_`, each plus `origin()`, as are the other limits.
  std::uintptr_t next_ = 0;
  std::uintptr_t limit_ = 0;
  /// Before this, a row needs no scratch room and no limit but its own.
  std::uintptr_t last_direct_row_ = 0;
  TableSlot* slot_ = nullptr;
  std::uintptr_t entry_limit_ = 0;
  /// Empty until the section's first trial.
  View<TableSlot> slots_;
  /// The low bits of where the open rows' values start, for those whose slot has no fixed size.
  View<std::uint16_t> starts_;
  std::uint32_t start_count_ = 0;
  std::uint32_t depth_ = 0;
  std::uint32_t open_rows_ = 0;
  /// The watcher hears of entries above this depth. 0 without one.
  std::uint32_t unwatched_depth_ = 0;
  /// The open entries at lesser depths hold pointers.
  std::uint32_t pointer_depth_ = 0;
  std::uint32_t observed_types_ = 0;
  Steady steady_;
  std::array<Trial, 8> trials_;
  std::array<OpenRow, TableSet::max_open_rows> rows_;
  NestedRows nested_;
  RowRun row_run_;
  std::optional<Diversion> diverted_;
  EncoderSettings settings_;
  bool has_context_ = false;
  TypeTable types_;
  std::size_t definitions_size_ = 0;
  TableSet tables_;
  BufferExchange* exchange_ = nullptr;
  EntryWatcher* watcher_ = nullptr;
  Buffer* buffer_ = nullptr;
  std::uint64_t submitted_ = 0;
  /// Values that began before this position may have moved since.
  std::uint64_t unfolded_at_ = 0;
  const Type* last_noted_type_ = nullptr;
  bool last_noted_has_scope_ = false;
  /// Second hashes of recently recorded names, so that a repeated key stores its name once.
  std::array<std::uint64_t, 256> recent_names_{};
  Result<void> status_;
  /// By depth.
  std::array<std::uint32_t, 32> members_{};
  Allocator* allocator_;
  /// Made for the first pointer, and kept.
  Shared<ObjectQueue> objects_;
};

}  // namespace hitchless::detail
