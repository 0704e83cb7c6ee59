// Noting which stretches of a buffer are values of one type, and reading those notes.
#include "write/buffer_runs.hpp"

#include <hitchless/core/detail/write/encoder.hpp>

#include <algorithm>

namespace hitchless::detail {
namespace {

constexpr std::uint32_t min_rows_in_run = 8;

std::size_t end_of_runs(const Buffer& buffer) {
  if (buffer.run_count == 0) return 0;
  const PackedRun& last = buffer.runs[buffer.run_count - 1];
  return std::size_t{last.offset} + last.size;
}

/// Adds a run that has no type, and its pieces unless an earlier one has the same.
void add_with_pieces(Buffer& buffer, std::span<const PackedRun> pieces, PackedRun run) {
  std::size_t& size = buffer.run_count;
  const auto noted = std::span(buffer.runs).first(size);
  const auto same = std::find_if(noted.begin(), noted.end(), [&](const PackedRun& earlier) {
    return earlier.type == nullptr && !is_piece(earlier) &&
           same_pieces(pieces_at(noted, earlier.first_piece), pieces);
  });
  const bool is_new = same == noted.end();
  if (size + (is_new ? pieces.size() : 0) >= max_runs) return;
  run.first_piece = is_new ? static_cast<std::uint32_t>(size) : same->first_piece;
  for (const PackedRun& piece : pieces.first(is_new ? pieces.size() : 0))
    buffer.runs[size++] = piece;
  buffer.runs[size++] = run;
}

struct Enclosing {
  const Type* type;
  const Enclosing* outer;
};

/// Types that all hold each other have very many paths, so it says yes once `steps` run out.
// NOLINTNEXTLINE(misc-no-recursion)
bool may_hold_scope(const Type& type, const Enclosing* outer, std::uint32_t& steps) {
  for (const Enclosing* one = outer; one != nullptr; one = one->outer) {
    if (one->type == &type) return false;
  }
  if (type.fixed_size != 0) return false;
  if (type.kind == Kind::scope || steps == 0) return true;
  --steps;
  const Enclosing own{&type, outer};
  for (const Field& field : type.fields) {
    if (may_hold_scope(*field.type, &own, steps)) return true;
  }
  return type.element != nullptr && may_hold_scope(*type.element, &own, steps);
}

/// Lists the types that a row is made of, the last first.
class PieceList {
 public:
  PieceList(TableSet& tables, std::span<const std::uint16_t> nested, std::span<PackedRun> room)
      : tables_(tables), nested_(nested), room_(room) {}

  /// False if there is no room.
  bool add(PackedRun piece) {
    if (size_ == room_.size()) return false;
    room_[size_++] = piece;
    return true;
  }
  bool add(Kind kind) { return add(PackedRun{.type = builtin_type(kind)}); }

  bool add_value(const TableSlot& slot) {
    if (slot.type() != nullptr) return add(PackedRun{.type = slot.type()});
    const auto pieces = tables_.layout_of(slot.tag & wire::last_type);
    return !pieces.empty() && std::all_of(pieces.rbegin(), pieces.rend(), [&](PackedRun piece) {
      piece.offset = 0;
      return add(piece);
    });
  }

  // Nested tables are listed as their rows ended, so from the back each comes before those in it.
  bool add_row(const TableSlot& last) {  // NOLINT(misc-no-recursion)
    const std::span keys(std::prev(&last, last.ordinal), last.ordinal);
    for (std::size_t i = keys.size(); i != 0; --i) {
      const TableSlot& slot = keys[i - 1];
      if (!(slot.is_scope() ? add_nested_row() : add_value(slot))) return false;
    }
    return add(Kind::u16);
  }

  bool add_gap(std::size_t size) {
    if (size == wire::entry_header_size) return add(Kind::u64) && add(Kind::u16);
    while (size != 0 && add(Kind::u8)) --size;
    return size == 0;
  }

  std::span<PackedRun> finish() {
    const auto pieces = room_.first(size_);
    std::reverse(pieces.begin(), pieces.end());
    return pieces;
  }

 private:
  bool add_nested_row() {  // NOLINT(misc-no-recursion)
    if (nested_.empty()) return false;
    const std::uint16_t last = nested_.back();
    nested_ = nested_.first(nested_.size() - 1);
    return last == TableSet::none ? add(Kind::u16) : add_row(tables_.all_slots()[last]);
  }

  TableSet& tables_;
  std::span<const std::uint16_t> nested_;
  std::span<PackedRun> room_;
  std::size_t size_ = 0;
};

}  // namespace

void Encoder::note_run(const Type* type, std::size_t offset, std::size_t count) noexcept {
  // The values of an open row may yet move.
  if (open_rows_ != 0) return;
  HITCHLESS_ASSERT(buffer_ != nullptr && offset <= used());
  end_row_run();
  if (buffer_->run_count == max_runs) return;
  buffer_->runs[buffer_->run_count++] = {type, static_cast<std::uint32_t>(offset),
                                         static_cast<std::uint32_t>(used() - offset),
                                         static_cast<std::uint32_t>(count)};
}

void Encoder::note_values(const Type* type, std::uint64_t start, std::size_t count) noexcept {
  if (open_rows_ != 0 || buffer_ == nullptr || start < std::max(submitted_, unfolded_at_)) return;
  if (std::exchange(last_noted_type_, type) != type) {
    std::uint32_t steps = 1024;
    last_noted_has_scope_ = may_hold_scope(*type, nullptr, steps);
  }
  if (last_noted_has_scope_) return;

  const auto offset = static_cast<std::uint32_t>(start - submitted_);
  std::size_t& runs = buffer_->run_count;
  // These values take the place of the lists inside them. Having no scopes, they hold no rows.
  while (runs != 0 && buffer_->runs[runs - 1].offset >= offset) --runs;
  PackedRun* last = runs != 0 ? &buffer_->runs[runs - 1] : nullptr;
  if (last != nullptr && last->type == type && last->offset + last->size == offset) {
    last->size = static_cast<std::uint32_t>(used()) - last->offset;
    last->count += static_cast<std::uint32_t>(count);
  } else if (used() - offset >= min_run_size) {
    note_run(type, offset, count);
  }
}

void Encoder::note_passing_values(const Type& type, std::uint64_t start,
                                  std::size_t count) noexcept {
  if (open_rows_ != 0 || buffer_ == nullptr || start < std::max(submitted_, unfolded_at_)) return;
  std::array<PackedRun, max_runs / 2> room;
  const auto pieces = pieces_of(type, room);
  if (pieces.empty()) return;

  const PackedRun run{nullptr, static_cast<std::uint32_t>(start - submitted_),
                      static_cast<std::uint32_t>(position() - start),
                      static_cast<std::uint32_t>(count)};
  auto noted = std::span(buffer_->runs).first(buffer_->run_count);
  // As in `note_values`. The pieces of a run lie before it, and go with it.
  while (!noted.empty() && (is_piece(noted.back()) || noted.back().offset >= run.offset))
    noted = noted.first(noted.size() - 1);
  buffer_->run_count = noted.size();
  if (!noted.empty() && noted.back().type == nullptr && end_of_runs(*buffer_) == run.offset &&
      same_pieces(pieces_at(noted, noted.back().first_piece), pieces)) {
    noted.back().size += run.size;
    noted.back().count += run.count;
  } else if (run.size >= min_run_size || count >= min_packed_run) {
    end_row_run();
    add_with_pieces(*buffer_, pieces, run);
  }
}

void Encoder::note_other_row(const TableSlot* last_slot, std::uintptr_t start) noexcept {
  RowRun& run = row_run_;
  // The second row shows what lies between two: the header of an entry, or nothing in a list.
  const std::uintptr_t gap = start - run.end;
  if (run.count == 1 && run.last_slot == last_slot && run.nested.print == nested_.print &&
      gap <= wire::entry_header_size && run.start - origin() >= end_of_runs(*buffer_) + gap &&
      run.nested.count == nested_.count) {
    run.start -= gap;
    run.gap = gap;
    run.nested.ends = nested_.ends;
    ++run.count;
  } else {
    if (run.count >= min_rows_in_run) end_row_run();
    run.last_slot = last_slot;
    run.nested.count = nested_.count;
    run.nested.print = nested_.print;
    run.start = start;
    run.gap = RowRun::no_gap;
    run.count = 1;
  }
  run.end = next_;
}

void Encoder::end_row_run() noexcept {
  const RowRun run = std::exchange(row_run_, {});
  if (run.count < min_rows_in_run || run.nested.count == NestedRows::irregular) return;
  std::array<PackedRun, max_runs - 1> room;
  PieceList layout(tables_, std::span(run.nested.ends).first(run.nested.count), room);
  if (!layout.add_row(*run.last_slot) || !layout.add_gap(run.gap)) return;
  add_with_pieces(*buffer_, layout.finish(),
                  {nullptr, static_cast<std::uint32_t>(run.start - origin()),
                   static_cast<std::uint32_t>(run.end - run.start), run.count});
}

BufferRuns::BufferRuns(const Buffer& buffer) noexcept {
  const auto noted = std::span(buffer.runs).first(buffer.run_count);
  std::array<const Type*, max_runs> layout_at{};
  for (PackedRun run : noted) {
    if (is_piece(run)) continue;
    if (run.type == nullptr) {
      const Type*& layout = layout_at[run.first_piece];
      if (layout == nullptr) layout = layouts_.record_of(pieces_at(noted, run.first_piece));
      run.type = layout;
    }
    if (run.type != nullptr) runs_[count_++] = run;
  }
}

}  // namespace hitchless::detail
