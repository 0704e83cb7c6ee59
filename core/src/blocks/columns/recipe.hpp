// A recipe says where a block holds runs of values, and sorts their bytes into tables: one for the
// values of a type, and one for the elements of each list or text in them. See docs/format.md.
#pragma once

#include <hitchless/core/detail/base/vector.hpp>
#include <hitchless/core/detail/write/buffer.hpp>

#include <array>
#include <initializer_list>
#include <optional>

#include "read/byte_scanner.hpp"

namespace hitchless::detail {

/// With table 0, which takes the bytes between the runs.
inline constexpr std::size_t max_column_tables = 128;
inline constexpr std::size_t max_column_steps = 512;
inline constexpr std::size_t max_column_width = 1024;
/// Lists inside one another, in the data. A walk recurses so deep, perhaps on a job's small stack.
inline constexpr std::size_t max_column_depth = 64;

/// A stretch of a value: `fixed` bytes for its row, and then a list of values of another table.
struct ColumnStep {
  std::uint16_t fixed;
  /// 0 for no list.
  std::uint8_t table;
  /// So many of the fixed bytes, the last, count the list. With 0 it has `length` values.
  std::uint8_t count_size;
  std::uint32_t length;
  /// The width of that table if it is flat, and else 0. It spares a walk the look-up.
  std::uint32_t flat_width;
};

struct ColumnTable {
  std::uint16_t first_step;
  std::uint16_t step_count;
  /// The bytes in a row.
  std::uint16_t width;
  /// Its values have no lists.
  bool is_flat;
  bool is_text;
};

struct ColumnRun {
  std::size_t table = 0;
  std::size_t offset = 0;
  std::size_t count = 0;
};

class Recipe {
 public:
  /// False if `bytes`, which must outlive it, are not a valid recipe.
  [[nodiscard]] bool read(std::span<const std::byte> bytes) noexcept;

  [[nodiscard]] std::size_t table_count() const noexcept { return table_count_; }
  [[nodiscard]] HITCHLESS_INLINE const ColumnTable& table(std::size_t index) const noexcept {
    return View<const ColumnTable>(tables_)[index];
  }
  [[nodiscard]] HITCHLESS_INLINE std::span<const ColumnStep> steps(
      const ColumnTable& table) const noexcept {
    return View<const ColumnStep>(steps_).subview(table.first_step, table.step_count).span();
  }

  [[nodiscard]] std::uint32_t flat_width(std::size_t index) const noexcept {
    return table(index).is_flat ? table(index).width : 0;
  }

  /// For `take_run`, until nothing is left.
  [[nodiscard]] ByteScanner runs() const noexcept { return ByteScanner(runs_); }
  [[nodiscard]] std::optional<ColumnRun> take_run(ByteScanner& runs) const noexcept;

 private:
  bool read_table(ByteScanner& in, ColumnTable& table) noexcept;

  std::array<ColumnTable, max_column_tables> tables_;
  std::array<ColumnStep, max_column_steps> steps_;
  std::size_t table_count_ = 0;
  std::size_t step_count_ = 0;
  std::span<const std::byte> runs_;
};

/// The mark of columns, and the size of the rest.
inline constexpr std::size_t recipe_header_size = 5;
/// Has no runs.
inline constexpr std::array<std::byte, 6> empty_recipe{std::byte{0}, std::byte{1}};

/// Whether a payload with a recipe holds columns. If not, it is regrouped as in format 1.
inline bool holds_columns(std::span<const std::byte> payload) noexcept {
  return !payload.empty() && payload.front() == std::byte{0};
}

/// The recipe that such a payload starts with, or nothing if it is cut short.
std::optional<std::span<const std::byte>> leading_column_recipe(
    std::span<const std::byte> payload) noexcept;

/// Appends the recipe for the buffer's runs, or nothing if none has one. False if memory runs out.
[[nodiscard]] bool append_recipe(const Buffer& buffer, Bytes& recipe) noexcept;

/// Fills in the header of a recipe that is otherwise whole.
void finish_recipe(std::span<std::byte> recipe) noexcept;

/// False if memory runs out.
[[nodiscard]] bool append_varints(Bytes& out, std::initializer_list<std::size_t> numbers) noexcept;
/// Nothing if it is cut short or past 32 bits.
std::optional<std::uint32_t> take_varint32(ByteScanner& in) noexcept;

}  // namespace hitchless::detail
