#include "save/write_order.hpp"

#include <hitchless/core/detail/write/buffer.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

namespace hitchless::detail {
namespace {

/// What decides which keys and types an object's record has, as far as its slot tells.
struct Shape {
  friend bool operator==(const Shape&, const Shape&) = default;

  const Operations* operations = nullptr;
  std::uint32_t entries = 0;
};

Shape shape_of(const ObjectData& object) noexcept {
  // A load makes objects in the order of their run-time ids, and the others as they are stored.
  if (object.origin != Origin::authored && object.id < ObjectId::first_runtime &&
      object.part_of() == 0) {
    return {};
  }
  const std::uint32_t flags = (object.prefab != 0 ? 1U : 0U) | (object.parent != 0 ? 2U : 0U) |
                              (object.order != 0 ? 4U : 0U) | (object.has_extras ? 8U : 0U);
  return {object.operations, flags | (static_cast<std::uint32_t>(object.origin) << 4U) |
                                 (std::uint32_t{object.makeup} << 8U)};
}

/// Numbers shapes as they come, so that the order does not depend on addresses. Those past the
/// limit share the last number.
class ShapeNumbers {
 public:
  static constexpr std::size_t limit = 128;

  std::uint8_t of(const Shape& shape) noexcept {
    const auto address = detail::bit_cast<std::uintptr_t>(shape.operations);
    for (std::size_t at = scatter(address, shape.entries);; ++at) {
      std::uint8_t& cell = cells_[at % cells_.size()];
      if (cell == 0) {
        if (count_ == limit - 1) return count_;
        shapes_[count_] = shape;
        cell = ++count_;
      }
      if (shapes_[cell - 1U] == shape) return static_cast<std::uint8_t>(cell - 1);
    }
  }

 private:
  std::array<Shape, limit> shapes_;
  /// A number plus one, or 0.
  std::array<std::uint8_t, 4 * limit> cells_{};
  std::uint8_t count_ = 0;
};

/// By a sample. A shape that is too rare for it breaks few runs.
bool is_mixed(const ObjectTable& objects, std::span<const std::uint32_t> window) noexcept {
  constexpr std::size_t sample_count = 12;
  std::optional<Shape> first;
  for (std::size_t i = 0; i < sample_count; ++i) {
    // Unevenly, since a level may repeat a pattern.
    const std::uint32_t slot = window[scatter(i, 0) % window.size()];
    if (slot == no_index) continue;
    if (!first) first = shape_of(objects[slot]);
    if (shape_of(objects[slot]) != *first) return true;
  }
  return false;
}

}  // namespace

void WriteOrder::arrange(const ObjectTable& objects, const Vector<std::uint32_t>& members,
                         std::size_t first, std::size_t end) noexcept {
  first_ = first;
  positions_.truncate(0);
  const auto window = members.span().subspan(first, std::min(window_size, end - first));
  // The memory is taken even where it is not needed yet, so that a later save takes none.
  if (window.size() < min_packed_run || !groups_.resize(window_size) ||
      !positions_.reserve(window_size) || !is_mixed(objects, window) ||
      !positions_.resize(window.size())) {
    return;
  }
  ShapeNumbers numbers;
  std::array<std::uint16_t, ShapeNumbers::limit> starts{};
  for (std::size_t i = 0; i < window.size(); ++i) {
    groups_[i] = window[i] != no_index ? numbers.of(shape_of(objects[window[i]])) : 0;
    ++starts[groups_[i]];
  }
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::uint16_t{0});
  for (std::size_t i = 0; i < window.size(); ++i)
    positions_[starts[groups_[i]]++] = static_cast<std::uint16_t>(i);
}

}  // namespace hitchless::detail
