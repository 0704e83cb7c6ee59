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

constexpr std::uint16_t longest_pause = 1022;

constexpr TableSlot draft_end(std::uint16_t prefix, std::size_t ordinal) {
  return {0, {}, TableSlot::no_tag, prefix, TableSet::none, static_cast<std::uint16_t>(ordinal)};
}

/// Of the values in that slot, or 0 if their starts are noted.
std::uint32_t fixed_size_of(const Type* lasting) {
  return lasting != nullptr ? lasting->fixed_size : 0;
}

}  // namespace

void Encoder::Trial::fail() noexcept {
  if (credit != 0) {
    --credit;
    return;
  }
  pause = static_cast<std::uint16_t>(std::min((2 * pause) + 1, int{longest_pause}));
  wait = pause;
}

TableSlot* Encoder::empty_draft() noexcept {
  TableSlot& first = slots_[TableSet::draft_of(open_rows_)];
  first = draft_end(0, 0);
  return &first;
}

void Encoder::begin_outermost_row() noexcept {
  Trial& trial = trial_at(depth_);
  steady_ = {};
  if (failed()) return;
  if (trial.wait != 0) {
    --trial.wait;
    return;
  }
  if (slots_.size() == 0) {
    if (!settings_.use_tables || !tables_.reset()) {
      trial.wait = UINT16_MAX;
      return;
    }
    slots_ = tables_.all_slots();
    starts_ = tables_.starts();
  }
  if (bytes_.size() - used() < TableSet::row_window) {
    diverted_ = {bytes_, next_};
    bytes_ = tables_.scratch();
    next_ = origin();
  }
  rows_[0].depth = depth_;
  push_outermost_row(trial.table != nullptr ? trial.table : empty_draft());
  set_limits();
}

void Encoder::begin_plain_inside() noexcept {
  if (std::uint16_t& wait = trial_at(depth_).wait; wait != 0) --wait;
  ++rows_[open_rows_ - 1].plain_inside;
  nested_.count = NestedRows::irregular;
  slot_ = nullptr;
}

void Encoder::begin_row() {
  if (!rows_have_room(wire::row_tag_size)) [[unlikely]]
    unfold_all();
  if (open_rows_ == 0) {
    begin_outermost_row();
    return;
  }

  TableSlot* owner = nullptr;
  if (slot_ != nullptr) {
    rows_[open_rows_ - 1].slot = slot_;
    if (is_in_scope_entry()) owner = std::prev(slot_);
  }
  const Trial& trial = trial_at(depth_);
  if (trial.wait != 0 || open_rows_ == rows_.size()) {
    begin_plain_inside();
    return;
  }

  if (owner == nullptr) nested_.count = NestedRows::irregular;
  slot_ = owner != nullptr && owner->table != TableSet::none ? &slots_[owner->table] : trial.table;
  if (slot_ == nullptr) slot_ = empty_draft();
  OpenRow& row = rows_[open_rows_++];
  row.start = next_;
  row.owner = owner;
  row.first_start = start_count_;
  row.depth = depth_;
  next_ += wire::row_tag_size;
  if (next_ > limit_) [[unlikely]]
    set_limits();
}

bool Encoder::put_row_key(std::uint64_t key, std::uint16_t tag, const Type& type,
                          const Type* lasting) {
  const std::size_t taken = slot_->ordinal;
  if (taken == wire::max_table_keys) {
    unfold_innermost();
    return false;
  }
  // Such a value is found by its size, so it must be whole whenever its row is unfolded.
  if (!rows_have_room(fixed_size_of(lasting))) {
    unfold_all();
    return false;
  }
  if (!switch_table(key, tag)) {
    const auto draft = slots_.subview(TableSet::draft_of(open_rows_ - 1), taken + 2);
    if (slot_ != &draft[taken]) std::copy_n(first_slot(), taken, draft.span().begin());
    slot_ = &draft[taken];
    *slot_ = draft_end(TableSlot::no_prefix, taken);
    slot_->key = key;
    slot_->tag = tag;
    slot_->types[tag / wire::number_bit] = lasting;
    if (lasting == nullptr) tables_.keep_layout(tag & wire::last_type, type);
    draft[taken + 1] = draft_end(TableSlot::no_prefix, taken + 1);
  }
  take_slot(fixed_size_of(slot_->type()) != 0);
  return true;
}

HITCHLESS_INLINE void Encoder::end_plain_inside() noexcept {
  OpenRow& row = rows_[open_rows_ - 1];
  if (--row.plain_inside == 0) slot_ = row.slot;
}

bool Encoder::end_row() {
  if (slot_ == nullptr) {
    end_plain_inside();
    return false;
  }
  const bool is_empty = slot_->ordinal == 0;
  if (slot_->tag != wire::end_tag && !is_empty && !switch_table(0, wire::end_tag)) [[unlikely]] {
    end_without_table();
    return false;
  }

  const TableSlot& last = *slot_;
  const OpenRow& row = rows_[--open_rows_];
  // An empty scope is its End alone, which takes the place of the table's id.
  Backend::Cursor(bytes_, row.start - origin()).put(is_empty ? wire::end_tag : last.table);
  if (!is_empty) trial_at(depth_).succeed(first_slot());
  if (open_rows_ == 0) {
    slot_ = nullptr;
    Trial& trial = trial_at(depth_);
    if (is_empty) trial.fail();
    const bool is_steady =
        trial.credit == Trial::most_credit && unwatched_depth_ != EntryWatcher::every_depth;
    steady_ = is_steady ? Steady{depth_, trial.table, &last} : Steady();
    const std::size_t size = next_ - row.start;
    if ((!diverted_ || leave_scratch()) && !is_empty) note_row(&last, next_ - size);
    return true;
  }

  const auto end =
      is_empty ? TableSet::none : static_cast<std::uint16_t>(std::distance(&slots_[0], slot_));
  if (row.owner != nullptr && !is_empty)
    row.owner->table = static_cast<std::uint16_t>(end - last.ordinal);
  nested_.add(end);
  start_count_ = row.first_start;
  const OpenRow& outer = rows_[open_rows_ - 1];
  slot_ = outer.plain_inside == 0 ? outer.slot : nullptr;
  return true;
}

// The second scope with these keys defines their table, for those that follow.
void Encoder::end_without_table() {
  const std::span<const TableSlot> keys(first_slot(), slot_->ordinal);
  const std::uint16_t id = tables_.is_worth_adding(keys) ? types_.add_table() : 0;
  if (id != 0) {
    trial_at(depth_).succeed(&slots_[tables_.add(keys, id)]);
  } else {
    trial_at(depth_).fail();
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
  if (open_rows_ != 0) end_plain_inside();
}

// From the last value back, so that each moves once.
void Encoder::unfold() noexcept {
  steady_ = {};
  OpenRow& row = rows_[--open_rows_];
  if (slot_ == nullptr) slot_ = row.slot;
  const std::span<const TableSlot> keys(first_slot(), slot_->ordinal);
  const View<std::byte> bytes(bytes_);
  const std::size_t row_start = row.start - origin();
  std::size_t end = used();
  std::size_t new_end = end + (keys.size() * wire::entry_header_size) - wire::row_tag_size;
  next_ = origin() + new_end;
  for (std::size_t i = keys.size(); i != 0; --i) {
    const TableSlot& slot = keys[i - 1];
    const std::uint32_t size = fixed_size_of(slot.type());
    const std::size_t start =
        size != 0 ? end - size
                  : row_start + static_cast<std::uint16_t>(starts_[--start_count_] - row.start);
    const auto value = bytes.subview(start, end - start).span();
    std::copy_backward(value.begin(), value.end(), bytes.subview(0, new_end).span().end());
    new_end -= value.size() + wire::entry_header_size;
    Backend::Cursor(bytes_, new_end).put_tag_and_key(slot.tag, slot.key);
    end = start;
  }
  HITCHLESS_ASSERT(new_end == row_start && start_count_ == row.first_start);
  const std::uint32_t plain_inside = std::exchange(row.plain_inside, 0);
  if (open_rows_ != 0) rows_[open_rows_ - 1].plain_inside += plain_inside + 1;
  nested_.count = NestedRows::irregular;
  slot_ = nullptr;
}

void Encoder::settle_unfolded() {
  // The keys may have made the rows around it too long.
  if (!rows_have_room(0)) trial_at(rows_[0].depth).fail();
  while (!rows_have_room(0)) unfold();
  if (open_rows_ == 0 && diverted_) leave_scratch();
  unfolded_at_ = position();
  set_limits();
}

void Encoder::unfold_innermost() {
  trial_at(rows_[open_rows_ - 1].depth).fail();
  unfold();
  settle_unfolded();
}

// Only the outermost is to blame for the length.
void Encoder::unfold_all() {
  trial_at(rows_[0].depth).fail();
  while (open_rows_ != 0) unfold();
  settle_unfolded();
}

void Encoder::drop_rows() noexcept {
  for (; open_rows_ != 0; --open_rows_) rows_[open_rows_ - 1].plain_inside = 0;
  slot_ = nullptr;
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
