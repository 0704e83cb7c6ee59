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
      at = flat_list(bytes_, 0, 1, run->offset - at, at);
      if (at == misfit) return false;
      const std::size_t width = recipe_.flat_width(run->table);
      at = width != 0 ? flat_list(bytes_, run->table, width, run->count, at)
                      : list(run->table, run->count, at, 1);
      if (at == misfit) return false;
    }
    return flat_list(bytes_, 0, 1, size - at, at) == size;
  }

  [[nodiscard]] const RowLayout& places() const noexcept { return places_; }

 private:
  /// Passed by value, since a store of bytes might otherwise change it.
  struct Ends {
    [[nodiscard]] HITCHLESS_INLINE std::size_t raw_size() const noexcept {
      return Task == RowTask::join ? out.size() : in.size();
    }

    HITCHLESS_INLINE void copy(std::size_t at, std::size_t row, std::size_t size) const noexcept {
      std::memcpy(out.subview(Task == RowTask::join ? at : row, size).span().data(),
                  in.subview(Task == RowTask::join ? row : at, size).span().data(), size);
    }

    /// One whole piece is quicker than a branch on a size that varies.
    template <std::size_t Piece>
    HITCHLESS_INLINE void copy_pieces(std::size_t at, std::size_t row,
                                      std::size_t size) const noexcept {
      static_assert(Piece <= row_slack);
      constexpr std::size_t most = 3 * Piece;
      if (at + most <= raw_size()) [[likely]] {
        copy(at, row, Piece);
        if (size <= Piece) return;
        copy(at + Piece, row + Piece, Piece);
        if (size <= 2 * Piece) return;
        copy(at + (2 * Piece), row + (2 * Piece), Piece);
        if (size > most) copy(at + most, row + most, size - most);
      } else if (size != 0) {
        copy(at, row, size);
      }
    }

    /// The raw bytes are seldom in cache, but for splitting, which follows counting.
    HITCHLESS_INLINE void prefetch(std::size_t at) const noexcept {
      if constexpr (Task == RowTask::count) {
        Backend::prefetch(in.subview(at, 0).span().data(), 128, 2048);
      } else if constexpr (Task == RowTask::join) {
        Backend::prefetch(out.subview(at, 0).span().data(), 128, 2048);
      }
    }

    ByteView in;
    View<std::byte> out;
  };

  /// Joining stays within both ends because no table gives more rows than it has.
  HITCHLESS_INLINE static bool book(TableRows& place, std::size_t count) noexcept {
    if constexpr (Task == RowTask::join) {
      if (count > place.count) [[unlikely]]
        return false;
      place.count -= count;
    } else if constexpr (Task == RowTask::count) {
      place.count += count;
    }
    return true;
  }

  HITCHLESS_INLINE std::size_t flat_list(Ends bytes, std::size_t table, std::size_t width,
                                         std::size_t count, std::size_t at) noexcept {
    TableRows& place = View<TableRows>(places_)[table];
    if (!book(place, count)) return misfit;
    const std::size_t size = count * width;
    if constexpr (Task == RowTask::count) {
      if (std::uint64_t{count} * width > bytes.raw_size() - at) [[unlikely]]
        return misfit;
    } else {
      const std::size_t row = std::exchange(place.offset, place.offset + size);
      if (width == 1) {
        bytes.template copy_pieces<32>(at, row, size);
      } else {
        bytes.template copy_pieces<64>(at, row, size);
      }
    }
    return at + size;
  }

  HITCHLESS_NOINLINE std::size_t list(std::size_t index, std::size_t count, std::size_t at,
                                      std::size_t depth) noexcept {
    TableRows& place = View<TableRows>(places_)[index];
    if (depth > max_column_depth || !book(place, count)) return misfit;
    const Ends bytes = bytes_;
    const std::span<const ColumnStep> steps = recipe_.steps(recipe_.table(index));
    const std::size_t width = recipe_.table(index).width;
    for (; count != 0; --count) {
      // The row is taken at once, so that it comes before those of the lists in it.
      std::size_t row = std::exchange(place.offset, place.offset + width);
      const std::size_t row_end = row + width;
      bytes.prefetch(at);
      for (const ColumnStep& step : steps) {
        const std::size_t fixed = step.fixed;
        if constexpr (Task == RowTask::count) {
          if (fixed > bytes.raw_size() - at) [[unlikely]]
            return misfit;
        } else if (Task == RowTask::join || place.offset == row_end) [[likely]] {
          bytes.template copy_pieces<32>(at, row, fixed);
        } else {
          // In a type that holds itself, later rows are there already.
          bytes.copy(at, row, fixed);
        }
        at += fixed;
        row += fixed;
        const std::uint32_t listed = length(step, bytes.in, Task == RowTask::join ? row : at);
        if (step.flat_width != 0) [[likely]] {
          at = flat_list(bytes, step.table, step.flat_width, listed, at);
        } else if (listed != 0) {
          at = list(step.table, listed, at, depth + 1);
        }
        if (at == misfit) [[unlikely]]
          return misfit;
      }
    }
    return at;
  }

  /// `end` is where the step's fixed bytes end.
  HITCHLESS_INLINE static std::uint32_t length(const ColumnStep& step, ByteView in,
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
