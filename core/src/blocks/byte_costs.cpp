#include "blocks/byte_costs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "blocks/regroup.hpp"

namespace hitchless::detail {
namespace {

/// Further planes share the last, which bounds the tallies of a hostile recipe.
constexpr std::size_t max_tallied_planes = 2048;
/// In place of a plane: the byte is part of a repeat, and has its cost already.
constexpr std::uint16_t in_repeat = UINT16_MAX;
constexpr std::size_t min_repeat_length = 5;
constexpr float repeat_length_bits = 4;

/// Turns counts into the bits that each occurrence costs, and gives the cost of all.
float price(std::span<float> histogram) noexcept {
  const float count = std::accumulate(histogram.begin(), histogram.end(), 0.0F);
  float total = 0;
  for (float& each : histogram) {
    if (each == 0) continue;
    const float bits = std::log2(count / each);
    total += bits * std::exchange(each, bits);
  }
  return total;
}

}  // namespace

bool ByteCosts::estimate(ByteView raw, std::span<const std::byte> recipe) noexcept {
  raw_ = raw;
  if (!bits_.resize(raw.size()) || !planes_.resize(raw.size())) return false;
  std::fill(bits_.begin(), bits_.end(), 0.0F);
  std::fill(planes_.begin(), planes_.end(), std::uint16_t{0});
  if (!assign_planes(recipe) || !find_repeats()) return false;
  charge_the_rest();
  return true;
}

bool ByteCosts::assign_planes(std::span<const std::byte> recipe_bytes) noexcept {
  Bytes translated(bits_.allocator());
  if (!holds_columns(recipe_bytes) && leading_regroup_recipe(recipe_bytes)) {
    if (!append_as_column_recipe(recipe_bytes, translated)) return false;
    recipe_bytes = translated.span();
  }
  Recipe recipe;
  if (!holds_columns(recipe_bytes) || !recipe.read(recipe_bytes)) {
    static_cast<void>(recipe.read(empty_recipe));
  }
  tallies_.truncate(0);
  for (std::size_t table = 0; table < recipe.table_count(); ++table) {
    View<std::size_t>{first_planes_}[table] = tallies_.size();
    for (std::size_t i = 0; i < recipe.table(table).width; ++i) {
      if (tallies_.size() == max_tallied_planes) break;
      if (!tallies_.push_back({{}, {}, 0, false, recipe.flat_width(table) == 1})) return false;
    }
  }
  std::size_t at = 0;
  for (ByteScanner runs = recipe.runs(); runs.left() != 0;) {
    const auto run = recipe.take_run(runs);
    if (!run || run->offset < at) break;
    at = assign_values(recipe, run->table, run->count, run->offset, 1);
  }
  return true;
}

/// Gives the position after the values. Where they do not fit, that is the end of the block.
std::size_t ByteCosts::assign_values(const Recipe& recipe, std::size_t table, std::size_t count,
                                     std::size_t at, std::size_t depth) noexcept {
  const std::size_t end = raw_.size();
  if (depth > max_column_depth + 1) return end;
  for (; count != 0 && at < end; --count) {
    std::size_t plane = View<std::size_t>{first_planes_}[table];
    for (const ColumnStep& step : recipe.steps(recipe.table(table))) {
      if (step.fixed > end - at) return end;
      for (std::size_t i = 0; i < step.fixed; ++i) {
        planes_[at++] = static_cast<std::uint16_t>(std::min(plane++, max_tallied_planes - 1));
      }
      if (step.table == 0) continue;
      std::size_t length = step.length;
      if (step.count_size == 1) length = raw_.little<std::uint8_t>(at - 1);
      if (step.count_size == 4) length = raw_.little<std::uint32_t>(at - 4);
      at = assign_values(recipe, step.table, length, at, depth + 1);
    }
  }
  return at;
}

bool ByteCosts::find_repeats() noexcept {
  const std::size_t size = raw_.size();
  const int hash_bits = std::clamp(static_cast<int>(std::bit_width(size)), 8, 17);
  if (!last_seen_.resize(std::size_t{1} << hash_bits)) return false;
  std::fill(last_seen_.begin(), last_seen_.end(), 0U);
  for (std::size_t at = 0; at + min_repeat_length <= size; ++at) {
    const std::uint16_t plane = planes_[at];
    if (!tallies_[plane].is_stream) continue;
    const std::uint32_t hash = (raw_.little<std::uint32_t>(at) * 0x9E3779B1U) >> (32 - hash_bits);
    const std::size_t earlier = std::exchange(last_seen_[hash], static_cast<std::uint32_t>(at));
    std::size_t length = 0;
    while (earlier < at && at + length < size && planes_[at + length] == plane &&
           raw_[earlier + length] == raw_[at + length]) {
      ++length;
    }
    if (length < min_repeat_length) continue;
    const float bits = repeat_length_bits + static_cast<float>(std::bit_width(at - earlier));
    for (std::size_t i = at; i < at + length; ++i) {
      planes_[i] = in_repeat;
      bits_[i] = bits / static_cast<float>(length);
    }
    at += length - 1;
  }
  return true;
}

void ByteCosts::charge_the_rest() noexcept {
  const auto for_each_byte = [&](auto visit) {
    for (Tally& tally : tallies_) tally.previous = 0;
    for (std::size_t at = 0; at < raw_.size(); ++at) {
      if (planes_[at] == in_repeat) continue;
      Tally& tally = tallies_[planes_[at]];
      const auto byte = raw_.little<std::uint8_t>(at);
      const auto difference = static_cast<std::uint8_t>(byte - std::exchange(tally.previous, byte));
      visit(at, tally, View<float>{tally.values}[byte], View<float>{tally.differences}[difference]);
    }
  };
  for_each_byte([](std::size_t, Tally&, float& as_value, float& as_difference) {
    ++as_value;
    ++as_difference;
  });
  for (Tally& tally : tallies_) {
    tally.takes_differences = price(tally.differences) < price(tally.values);
  }
  for_each_byte([&](std::size_t at, const Tally& tally, float as_value, float as_difference) {
    bits_[at] = tally.takes_differences ? as_difference : as_value;
  });
}

}  // namespace hitchless::detail
