#include "blocks/columns/recipe.hpp"

#include <hitchless/core/detail/container/varint.hpp>

#include "blocks/columns/entry_runs.hpp"
#include "blocks/put_little.hpp"
#include "write/buffer_runs.hpp"

namespace hitchless::detail {
namespace {

/// Works out the tables of types.
class RecipeMaker {
 public:
  /// The table for values of this type. 0 if there can be none.
  std::size_t table_for(const Type& type) noexcept {
    for (std::size_t i = 1; i < table_count_; ++i) {
      if (tables_[i].parent == 0 && tables_[i].type == &type) return i;
    }
    const std::size_t first = table_count_;
    const std::size_t first_step = step_count_;
    if (first == tables_.size()) return 0;
    tables_[table_count_++] = {&type, 0, 0};
    // Each table adds those of its lists to the end, so that its own steps lie together.
    for (current_ = first; current_ < table_count_; ++current_) {
      if (describe(tables_[current_])) continue;
      table_count_ = first;
      step_count_ = first_step;
      return 0;
    }
    return first;
  }

  [[nodiscard]] bool has_tables() const noexcept { return table_count_ > 1; }

  [[nodiscard]] bool append_tables(Bytes& out) const noexcept {
    bool room = append_varints(out, {table_count_ - 1});
    for (std::size_t i = 1, next = 0; i < table_count_; ++i) {
      const Table& table = tables_[i];
      room = room &&
             append_varints(out, {(2 * (table.end_step - next)) + (table.type == nullptr ? 1 : 0)});
      for (; next < table.end_step; ++next) {
        const ColumnStep& step = steps_[next];
        room = room && append_varints(out, {step.fixed, step.table});
        if (step.table != 0) room = room && append_varints(out, {step.count_size});
        if (step.length != 0) room = room && append_varints(out, {step.length});
      }
    }
    return room;
  }

 private:
  struct Table {
    /// Null for text.
    const Type* type;
    std::size_t parent;
    std::size_t end_step;
  };

  bool describe(Table& table) noexcept {
    width_ = fixed_ = 0;
    if (!(table.type == nullptr ? add_fixed(1) : add(*table.type))) return false;
    if (fixed_ != 0 && !add_step({})) return false;
    table.end_step = step_count_;
    return true;
  }

  // Recurses only into records and fixed arrays, whose nesting is bounded.
  bool add(const Type& type) noexcept {
    if (!type.fields.empty()) {
      for (const Field& field : type.fields) {
        if (!add(*field.type)) return false;
      }
      return true;
    }
    switch (type.kind) {
      case Kind::string:
      case Kind::blob:
        return add_list(nullptr, 4, 0);
      case Kind::array:
        return !type.is_range && add_list(type.element, 4, 0);
      case Kind::optional:
        // A unique pointer to an observed type is stored as an owner.
        return (type.observed == nullptr || *type.observed == 0) && add_list(type.element, 1, 0);
      case Kind::fixed_array:
        if (type.length > max_inline_length) return add_list(type.element, 0, type.length);
        for (std::uint32_t i = 0; i < type.length; ++i) {
          if (!add(*type.element)) return false;
        }
        return true;
      default:
        return type.fixed_size != 0 && add_fixed(type.fixed_size);
    }
  }

  bool add_fixed(std::uint32_t size) noexcept {
    if (size > max_column_width - width_) return false;
    width_ += size;
    fixed_ += size;
    return true;
  }

  bool add_list(const Type* element, std::uint8_t count_size, std::uint32_t length) noexcept {
    const auto table = static_cast<std::uint8_t>(table_of_elements(element));
    return table != 0 && add_fixed(count_size) && add_step({0, table, count_size, length, 0});
  }

  bool add_step(ColumnStep step) noexcept {
    if (step_count_ == steps_.size()) return false;
    step.fixed = static_cast<std::uint16_t>(std::exchange(fixed_, 0));
    steps_[step_count_++] = step;
    return true;
  }

  /// Each list has its own, since its values are most like one another. They share one where a type
  /// holds itself, and once tables get scarce.
  std::size_t table_of_elements(const Type* element) noexcept {
    for (std::size_t i = current_; i != 0; i = tables_[i].parent) {
      if (tables_[i].type == element) return i;
    }
    for (std::size_t i = 1; table_count_ >= tables_.size() / 2 && i < table_count_; ++i) {
      if (tables_[i].type == element) return i;
    }
    if (table_count_ == tables_.size()) return 0;
    tables_[table_count_] = {element, current_, 0};
    return table_count_++;
  }

  std::array<Table, max_column_tables> tables_;
  std::array<ColumnStep, max_column_steps> steps_;
  std::size_t table_count_ = 1;
  std::size_t step_count_ = 0;
  /// The table being described, its width so far, and the part of that which is in no step yet.
  std::size_t current_ = 0;
  std::size_t width_ = 0;
  std::size_t fixed_ = 0;
};

}  // namespace

bool append_recipe(const Buffer& buffer, Bytes& recipe) noexcept {
  const BufferRuns noted(buffer);
  const EntryRuns listed(std::span<const std::byte>(buffer.bytes).first(buffer.used), noted.runs());
  const auto runs = listed.runs();
  RecipeMaker maker;
  std::array<std::uint8_t, max_runs + EntryRuns::max_guesses> tables{};
  for (std::size_t i = 0; i < runs.size(); ++i)
    tables[i] = static_cast<std::uint8_t>(maker.table_for(*runs[i].type));
  if (!maker.has_tables()) return true;

  const std::size_t start = recipe.size();
  if (!recipe.resize(start + recipe_header_size) || !maker.append_tables(recipe)) return false;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (tables[i] == 0) continue;
    if (!append_varints(recipe, {tables[i], runs[i].offset, runs[i].count})) return false;
  }
  finish_recipe(recipe.span().subspan(start));
  return true;
}

void finish_recipe(std::span<std::byte> recipe) noexcept {
  FieldWriter(recipe).put(std::uint8_t{0},
                          static_cast<std::uint32_t>(recipe.size() - recipe_header_size));
}

bool append_varints(Bytes& out, std::initializer_list<std::size_t> numbers) noexcept {
  for (const std::size_t number : numbers) {
    std::array<std::byte, max_varint_size<std::size_t>> bytes{};
    if (!out.append(std::span(bytes).first(put_varint(number, std::span(bytes))))) return false;
  }
  return true;
}

std::optional<std::uint32_t> take_varint32(ByteScanner& in) noexcept {
  VarintDecoder decoder(UINT32_MAX, max_varint_size<std::uint32_t>);
  std::span<const std::byte> rest = in.rest().span();
  if (decoder.take(rest) != VarintDecoder::Outcome::whole) return std::nullopt;
  in.skip(in.left() - rest.size());
  return static_cast<std::uint32_t>(decoder.value());
}

std::optional<std::span<const std::byte>> leading_column_recipe(
    std::span<const std::byte> payload) noexcept {
  ByteScanner in(payload);
  if (in.take<std::uint8_t>() != 0 || !in.skip(in.take<std::uint32_t>()) || in.overran())
    return std::nullopt;
  return in.since(0).span();
}

bool Recipe::read(std::span<const std::byte> bytes) noexcept {
  ByteScanner in(bytes);
  if (!holds_columns(bytes) || !in.skip(recipe_header_size)) return false;
  const auto count = take_varint32(in);
  if (!count || *count >= max_column_tables) return false;
  table_count_ = *count + 1;
  step_count_ = 0;
  tables_[0] = {0, 0, 1, true, true};
  for (std::size_t i = 1; i < table_count_; ++i) {
    if (!read_table(in, tables_[i])) return false;
  }
  for (ColumnStep& step : std::span(steps_).first(step_count_))
    step.flat_width = step.table != 0 ? flat_width(step.table) : 0;
  runs_ = in.rest().span();
  return true;
}

bool Recipe::read_table(ByteScanner& in, ColumnTable& table) noexcept {
  // What is cut short reads as a number that is out of range.
  const auto take = [&] { return take_varint32(in).value_or(UINT32_MAX); };
  const std::uint32_t head = take();
  const std::uint32_t count = head / 2;
  if (count == 0 || count > steps_.size() - step_count_) return false;
  table = {static_cast<std::uint16_t>(step_count_), static_cast<std::uint16_t>(count), 0, true,
           head % 2 != 0};
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t fixed = take();
    const std::uint32_t list = take();
    const std::uint32_t count_size = list != 0 ? take() : 0;
    const bool has_length = list != 0 && count_size == 0;
    const std::uint32_t length = has_length ? take() : 0;
    // Every step takes a byte or branches, so a walk is as long as the bytes that it passes.
    const bool advances = has_length ? length >= 2 && length <= max_block_size : fixed != 0;
    if (!advances || fixed > max_column_width - table.width || list >= table_count_ ||
        count_size > fixed || (count_size > 1 && count_size != 4)) {
      return false;
    }
    steps_[step_count_++] = {static_cast<std::uint16_t>(fixed), static_cast<std::uint8_t>(list),
                             static_cast<std::uint8_t>(count_size), length, 0};
    table.width = static_cast<std::uint16_t>(table.width + fixed);
    table.is_flat = table.is_flat && list == 0;
  }
  return true;
}

std::optional<ColumnRun> Recipe::take_run(ByteScanner& runs) const noexcept {
  const auto table = take_varint32(runs);
  const auto offset = take_varint32(runs);
  const auto count = take_varint32(runs);
  if (!table || !offset || !count || *table == 0 || *table >= table_count_) return std::nullopt;
  return ColumnRun{*table, *offset, *count};
}

}  // namespace hitchless::detail
