// Writing scopes as rows.
//
// A scope that is tried as a row is written without its keys, while a table is followed slot by
// slot. Where the keys differ, another table with the same beginning takes over, or else a draft.
// If a table ends where the scope does, its id goes in front of the values. Otherwise the scope is
// *unfolded*: its keys are put back between its values, which makes it a plain scope.
//
// A row is whole in memory until it ends: in the buffer, or near the buffer's end in the scratch
// room. So a section's bytes never depend on where its buffers end.
#include <hitchless/core/detail/write/encoder.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

constexpr std::uint8_t most_credit = 32;
constexpr std::uint8_t longest_pause = 254;

constexpr TableSlot draft_end(std::uint16_t prefix) {
  return {0, {}, TableSlot::no_tag, prefix, TableSet::none, 0};
}

}  // namespace

HITCHLESS_INLINE void Encoder::Trial::succeed() noexcept {
  if (credit < most_credit) ++credit;
  pause = 0;
}

void Encoder::Trial::fail() noexcept {
  if (credit != 0) {
    --credit;
    return;
  }
  pause = static_cast<std::uint8_t>(std::min((2 * pause) + 1, int{longest_pause}));
  wait = pause;
}

HITCHLESS_INLINE std::uint16_t& Encoder::last_table(const OpenRow& row) noexcept {
  return row.is_field ? slots_[rows_[open_rows_ - 2].slot - 1].table : trials_[row.trial].table;
}

// The values so far stay where they are, so their starts go along.
void Encoder::follow(std::size_t table) noexcept {
  OpenRow& row = rows_[open_rows_ - 1];
  const std::size_t taken = slot_ - row.table;
  for (std::size_t i = 0; i < taken; ++i) slots_[table + i].start = slots_[row.table + i].start;
  row.table = table;
  slot_ = table + taken;
}

// Its slots would have to hold the starts of both rows.
HITCHLESS_INLINE bool Encoder::is_followed_outside(std::size_t table) const noexcept {
  const auto outer = std::span(rows_).first(open_rows_ - 1);
  return std::any_of(outer.begin(), outer.end(),
                     [&](const OpenRow& row) { return row.table == table; });
}

void Encoder::follow_copy_of(std::size_t table) noexcept {
  OpenRow& row = rows_[open_rows_ - 1];
  const std::size_t draft = TableSet::draft_of(open_rows_ - 1);
  follow(draft);
  for (std::size_t i = 0; i == 0 || slots_[draft + i - 1].tag != wire::end_tag; ++i) {
    TableSlot slot = slots_[table + i];
    if (draft + i < slot_) slot.start = slots_[draft + i].start;
    slots_[draft + i] = slot;
  }
  row.original = table;
}

void Encoder::begin_row() {
  const auto level = static_cast<std::uint8_t>(trial_level());
  Trial& trial = trials_[level];
  if (slots_.size() == 0 && trial.wait == 0 && settings_.use_tables && !failed() && tables_.reset())
    slots_ = tables_.slots();
  if (slots_.size() == 0 && trial.wait == 0) trial.wait = longest_pause;
  if (open_rows_ != 0 && row_end_ - next_ < wire::row_tag_size) unfold_all();
  if (failed()) return;
  if (trial.wait != 0 || open_rows_ == rows_.size()) [[unlikely]] {
    if (trial.wait != 0) --trial.wait;
    if (open_rows_ == 0) return;
    ++rows_[open_rows_ - 1].plain_inside;
    nested_.is_regular = false;
    set_limits();
    return;
  }

  bool is_field = false;
  if (open_rows_ == 0) {
    if (bytes_.size() - used() < TableSet::row_window) [[unlikely]] {
      diverted_ = {bytes_, next_};
      bytes_ = tables_.scratch();
      next_ = origin();
    }
    row_end_ = next_ + TableSet::max_row_size;
    nested_.count = 0;
    nested_.is_regular = true;
  } else {
    OpenRow& outer = rows_[open_rows_ - 1];
    outer.slot = slot_;
    is_field = outer.plain_inside == 0 && slot_ != outer.table &&
               slots_[slot_ - 1].tag % wire::number_bit == static_cast<std::uint16_t>(Kind::scope);
    nested_.is_regular = nested_.is_regular && is_field;
  }

  OpenRow& row = rows_[open_rows_++];
  row.start = next_;
  row.plain_inside = 0;
  row.trial = level;
  row.is_field = is_field;
  row.table = row.original = slot_ = last_table(row);
  if (row.table == TableSet::none) [[unlikely]] {
    row.table = slot_ = TableSet::draft_of(open_rows_ - 1);
    slots_[slot_] = draft_end(0);
  } else if (open_rows_ != 1 && is_followed_outside(row.table)) [[unlikely]] {
    follow_copy_of(row.table);
  }
  next_ += wire::row_tag_size;
  set_limits();
}

bool Encoder::put_row_key(std::uint64_t key, std::uint16_t tag, const Type* lasting) noexcept {
  OpenRow& row = rows_[open_rows_ - 1];
  const std::size_t taken = slot_ - row.table;
  if (taken == wire::max_table_keys) return false;
  if (slots_[slot_].key != key || slots_[slot_].tag != tag) {
    if (const std::size_t found = tables_.find(slots_[slot_], key, tag); found != TableSet::none) {
      row.original = found - taken;
      if (is_followed_outside(row.original)) {
        follow_copy_of(row.original);
      } else {
        follow(row.original);
      }
    } else {
      const std::size_t draft = TableSet::draft_of(open_rows_ - 1);
      for (std::size_t i = 0; row.table != draft && i < taken; ++i)
        slots_[draft + i] = slots_[row.table + i];
      row.table = draft;
      slot_ = draft + taken;
      const bool is_number = (tag & wire::number_bit) != 0;
      slots_[slot_] = {key,
                       {is_number ? nullptr : lasting, is_number ? lasting : nullptr},
                       tag,
                       TableSlot::no_prefix,
                       TableSet::none,
                       0};
      slots_[slot_ + 1] = draft_end(TableSlot::no_prefix);
    }
  }
  take_slot();
  return true;
}

HITCHLESS_INLINE void Encoder::pop_row() noexcept {
  if (--open_rows_ != 0) slot_ = rows_[open_rows_ - 1].slot;
}

bool Encoder::end_row() {
  OpenRow& row = rows_[open_rows_ - 1];
  if (row.plain_inside != 0) {
    --row.plain_inside;
    set_limits();
    return false;
  }
  std::size_t table = row.original;
  std::uint16_t tag = slots_[slot_].table;
  if (slots_[slot_].tag != wire::end_tag) [[unlikely]] {
    const std::size_t taken = slot_ - row.table;
    const std::size_t end = tables_.find(slots_[slot_], 0, wire::end_tag);
    if (end == TableSet::none && taken != 0) {
      end_without_table();
      return false;
    }
    // An empty scope is its End alone, which takes the place of the table's id.
    table = taken != 0 ? end - taken : TableSet::none;
    tag = taken != 0 ? slots_[end].table : wire::end_tag;
  }
  Backend::Cursor(bytes_, row.start - origin()).put(tag);
  if (table != TableSet::none) {
    last_table(row) = static_cast<std::uint16_t>(table);
    trials_[row.trial].succeed();
  } else if (open_rows_ == 1) {
    trials_[row.trial].fail();
  }
  pop_row();

  if (open_rows_ != 0) {
    nested_.is_regular = nested_.is_regular && nested_.count != nested_.tables.size();
    if (nested_.is_regular) nested_.tables[nested_.count++] = static_cast<std::uint16_t>(table);
  } else {
    const std::size_t size = next_ - row.start;
    const bool is_whole = !diverted_ || leave_scratch();
    if (is_whole && nested_.is_regular) note_row(static_cast<std::uint16_t>(table), size);
  }
  set_limits();
  return true;
}

// The second scope with these keys defines their table, for those that follow.
void Encoder::end_without_table() {
  const OpenRow& row = rows_[open_rows_ - 1];
  const std::span<const TableSlot> keys = slots_.subview(row.table, slot_ - row.table).span();
  const std::uint16_t id = tables_.is_worth_adding(keys) ? types_.add_table() : 0;
  if (id != 0) {
    last_table(row) = tables_.add(keys, id);
    trials_[row.trial].succeed();
  } else {
    trials_[row.trial].fail();
  }
  unfold();
  settle_unfolded();
  if (id != 0) {
    put_number(wire::define_tag, 2);
    put_number(wire::table_kind, 1);
    put_number(keys.size(), 2);
    for (const TableSlot& slot : keys) {
      put_number(slot.tag, 2);
      put_number(slot.key, 8);
    }
  }
  if (open_rows_ != 0) --rows_[open_rows_ - 1].plain_inside;
  set_limits();
}

// From the last value back, so that each moves once.
void Encoder::unfold() noexcept {
  const OpenRow& row = rows_[open_rows_ - 1];
  const View<std::byte> bytes(bytes_);
  const std::size_t row_start = row.start - origin();
  std::size_t end = used();
  std::size_t new_end = end + ((slot_ - row.table) * wire::entry_header_size) - wire::row_tag_size;
  next_ = origin() + new_end;
  for (std::size_t i = slot_; i != row.table; --i) {
    const TableSlot& slot = slots_[i - 1];
    const std::size_t start = row_start + static_cast<std::uint16_t>(slot.start - row.start);
    const auto value = bytes.subview(start, end - start).span();
    std::copy_backward(value.begin(), value.end(), bytes.subview(0, new_end).span().end());
    new_end -= value.size() + wire::entry_header_size;
    Backend::Cursor(bytes_, new_end).put_tag_and_key(slot.tag, slot.key);
    end = start;
  }
  HITCHLESS_ASSERT(new_end == row_start);
  pop_row();
  if (open_rows_ != 0) rows_[open_rows_ - 1].plain_inside += row.plain_inside + 1;
  nested_.is_regular = false;
}

void Encoder::settle_unfolded() {
  // The keys may have made the rows around it too long.
  while (open_rows_ != 0 && next_ > row_end_) {
    trials_[rows_[open_rows_ - 1].trial].fail();
    unfold();
  }
  if (open_rows_ == 0 && diverted_) leave_scratch();
  unfolded_at_ = position();
  set_limits();
}

void Encoder::unfold_innermost() {
  trials_[rows_[open_rows_ - 1].trial].fail();
  unfold();
  settle_unfolded();
}

// Only the outermost is to blame for the length.
void Encoder::unfold_all() {
  trials_[rows_[0].trial].fail();
  while (open_rows_ != 0) unfold();
  settle_unfolded();
}

void Encoder::drop_rows() noexcept {
  open_rows_ = 0;
  if (!diverted_) return;
  bytes_ = diverted_->bytes;
  next_ = diverted_->next;
  diverted_.reset();
}

bool Encoder::leave_scratch() {
  const std::span<const std::byte> written = bytes_.first(used());
  drop_rows();
  const bool fits = make_room(written.size());
  put_bytes(written);
  return fits;
}

}  // namespace hitchless::detail
