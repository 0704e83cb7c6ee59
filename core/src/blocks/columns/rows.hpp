// Moving the bytes of a block to the rows of its tables, and back.
#pragma once

#include <hitchless/backend.hpp>

#include <array>

#include "blocks/columns/recipe.hpp"

namespace hitchless::detail {

/// Short copies are made in whole pieces, so this many bytes after a table are read or spoiled.
inline constexpr std::size_t row_slack = 64;

struct TableRows {
  std::size_t count = 0;
  /// Of the first, among the rows of all tables.
  std::size_t offset = 0;
};
using RowLayout = std::array<TableRows, max_column_tables>;

/// Adds to the counts. False if the recipe does not fit the bytes; both may be hostile.
[[nodiscard]] bool count_rows(const Recipe& recipe, ByteView raw, RowLayout& layout) noexcept;

/// For rows that `count_rows` has counted. Each table has slack.
void split_rows(const Recipe& recipe, const RowLayout& layout, ByteView raw,
                View<std::byte> rows) noexcept;

/// The tables add up to the size of `raw`, and the last has slack. False if the counts in the rows,
/// which may be hostile, do not use up the tables exactly.
[[nodiscard]] bool join_rows(const Recipe& recipe, const RowLayout& layout, ByteView rows,
                             View<std::byte> raw) noexcept;

}  // namespace hitchless::detail
