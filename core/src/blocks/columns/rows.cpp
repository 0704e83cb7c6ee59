#include "blocks/columns/rows.hpp"

#include <cstring>

namespace hitchless::detail {
namespace {

enum class RowTask : std::uint8_t { count, split, join };

/// Passes over the values of a block in order. Each function takes a position in the raw bytes and
/// returns the next, or `misfit`.
template <RowTask Task>
class RowWalker {
 public:
  static constexpr std::size_t misfit = SIZE_MAX;

  RowWalker(const Recipe& recipe, const RowLayout& layout, ByteView in,
            View<std::byte> out) noexcept
      : recipe_(recipe), places_(layout), bytes_{in, out} {}

  bool walk() noexcept {
    const std::size_t size = bytes_.raw_size();
    std::size_t at = 0;
    for (ByteScanner runs = recipe_.runs(); runs.left() != 0;) {
      const auto run = recipe_.take_run(runs);
      if (!run || run->offset < at || run->offset > size) return false;
      at = list(bytes_, 0, run->offset - at, at, 0);
      if (at != misfit) at = list(bytes_, run->table, run->count, at, 0);
      if (at == misfit) return false;
    }
    return list(bytes_, 0, size - at, at, 0) == size;
  }

  [[nodiscard]] const RowLayout& places() const noexcept { return places_; }

 private:
  /// Passed by value, since a store of bytes might otherwise change it.
  struct Ends {
    [[nodiscard]] HITCHLESS_INLINE std::size_t raw_size() const noexcept {
      return Task == RowTask::join ? out.size() : in.size();
    }

    /// One whole piece is quicker than a branch on a size that varies.
    template <std::size_t Piece>
    HITCHLESS_INLINE void copy(std::size_t at, std::size_t row, std::size_t size,
                               bool may_spoil = true) const noexcept {
      static_assert(Piece <= row_slack);
      const std::size_t from = Task == RowTask::join ? row : at;
      const std::size_t to = Task == RowTask::join ? at : row;
      const auto move = [&](std::size_t done, std::size_t count) HITCHLESS_INLINE_LAMBDA {
        std::memcpy(out.subview(to + done, count).span().data(),
                    in.subview(from + done, count).span().data(), count);
      };
      if (may_spoil && size <= 4 * Piece && at + (4 * Piece) <= raw_size()) [[likely]] {
        move(0, Piece);
        if (size <= Piece) return;
        move(Piece, Piece);
        if (size <= 2 * Piece) return;
        move(2 * Piece, Piece);
        if (size > 3 * Piece) move(3 * Piece, Piece);
      } else if (size != 0) {
        move(0, size);
      }
    }

    ByteView in;
    View<std::byte> out;
  };

  HITCHLESS_INLINE std::size_t list(Ends bytes, std::size_t index, std::size_t count,
                                    std::size_t at, std::size_t depth) noexcept {
    const ColumnTable& table = recipe_.table(index);
    TableRows& place = View<TableRows>(places_)[index];
    // Joining stays within both ends because no table gives more rows than it has.
    if constexpr (Task == RowTask::join) {
      if (count > place.count) return misfit;
      place.count -= count;
    } else if constexpr (Task == RowTask::count) {
      if (std::uint64_t{count} * table.width > bytes.raw_size() - at) return misfit;
      place.count += count;
    }
    if (!table.is_flat) return count == 0 ? at : values(table, place, count, at, depth + 1);

    const std::size_t size = count * table.width;
    if constexpr (Task != RowTask::count) {
      const std::size_t row = std::exchange(place.offset, place.offset + size);
      if (table.width == 1) {
        bytes.template copy<32>(at, row, size);
      } else {
        bytes.template copy<64>(at, row, size);
      }
    }
    return at + size;
  }

  HITCHLESS_NOINLINE std::size_t values(const ColumnTable& table, TableRows& place,
                                        std::size_t count, std::size_t at,
                                        std::size_t depth) noexcept {
    if (depth > max_column_depth) return misfit;
    const Ends bytes = bytes_;
    const std::span<const ColumnStep> steps = recipe_.steps(table);
    const std::size_t width = table.width;
    for (; count != 0; --count) {
      // The row is taken at once, so that it comes before those of the lists in it.
      std::size_t row = std::exchange(place.offset, place.offset + width);
      const std::size_t row_end = row + width;
      for (const ColumnStep step : steps) {
        if constexpr (Task == RowTask::count) {
          if (step.fixed > bytes.raw_size() - at) return misfit;
          Backend::prefetch(bytes.in.subview(at, 0).span().data(), 1, 2048);
        } else {
          // In a type that holds itself, later rows may be there already.
          bytes.template copy<32>(at, row, step.fixed,
                                  Task == RowTask::join || place.offset == row_end);
        }
        at += step.fixed;
        row += step.fixed;
        if (step.table == 0) continue;
        at = list(bytes, step.table, length(step, bytes.in, Task == RowTask::join ? row : at), at,
                  depth);
        if (at == misfit) return misfit;
      }
    }
    return at;
  }

  /// `end` is where the step's fixed bytes end.
  HITCHLESS_INLINE static std::uint32_t length(ColumnStep step, ByteView in,
                                               std::size_t end) noexcept {
    if (step.count_size == 4) [[likely]]
      return in.little<std::uint32_t>(end - 4);
    return step.count_size == 1 ? in.little<std::uint8_t>(end - 1) : step.length;
  }

  const Recipe& recipe_;
  /// For each table, its next row, and how many it has had or has left.
  RowLayout places_;
  Ends bytes_;
};

}  // namespace

bool count_rows(const Recipe& recipe, ByteView raw, RowLayout& layout) noexcept {
  RowWalker<RowTask::count> walker(recipe, layout, raw, {});
  if (!walker.walk()) return false;
  layout = walker.places();
  return true;
}

void split_rows(const Recipe& recipe, const RowLayout& layout, ByteView raw,
                View<std::byte> rows) noexcept {
  const bool fits = RowWalker<RowTask::split>(recipe, layout, raw, rows).walk();
  HITCHLESS_ASSERT(fits);
}

bool join_rows(const Recipe& recipe, const RowLayout& layout, ByteView rows,
               View<std::byte> raw) noexcept {
  return RowWalker<RowTask::join>(recipe, layout, rows, raw).walk();
}

}  // namespace hitchless::detail
