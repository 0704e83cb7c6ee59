// The order in which a capture writes a scene's objects.
#pragma once

#include "world/object_data.hpp"

namespace hitchless::detail {

/// Brings objects of one shape together, since only consecutive rows are stored as columns. It
/// takes the members a window at a time, which keeps the work short and in cache.
class WriteOrder {
 public:
  static constexpr std::size_t window_size = 2048;

  explicit WriteOrder(Allocator* allocator) noexcept : positions_(allocator), groups_(allocator) {}

  /// Orders the members from `first` on, up to `end`. If memory runs out they stay as they are.
  void arrange(const ObjectTable& objects, const Vector<std::uint32_t>& members, std::size_t first,
               std::size_t end) noexcept;

  /// The position of the member that is written in place of this one.
  [[nodiscard]] HITCHLESS_INLINE std::size_t at(std::size_t position) const noexcept {
    const std::size_t within = position - first_;
    return within < positions_.size() ? first_ + positions_[within] : position;
  }

 private:
  std::size_t first_ = 0;
  /// From `first_`. Empty where all are of one shape.
  Vector<std::uint16_t> positions_;
  Vector<std::uint8_t> groups_;
};

}  // namespace hitchless::detail
