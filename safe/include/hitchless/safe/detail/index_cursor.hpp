// The safe backend's cursor.
#pragma once

#include <hitchless/core/detail/base/compiler.hpp>
#include <hitchless/safe/detail/checked_view.hpp>

#include <utility>

namespace hitchless::detail {

/// Builds every byte by shifting and stores it by index, with no pointer arithmetic and no view of
/// an object's memory. It checks its bounds again, and ends the program rather than pass them.
class IndexCursor {
 public:
  static constexpr bool copies_objects = false;

  HITCHLESS_INLINE IndexCursor(std::span<std::byte> buffer, std::size_t index) noexcept
      : buffer_(buffer), index_(index) {}

  template <std::unsigned_integral Bits>
  HITCHLESS_INLINE void put(Bits bits) noexcept {
    spread(bits, claim(sizeof bits), std::make_index_sequence<sizeof bits>());
  }

  HITCHLESS_INLINE void put_tag_and_key(std::uint16_t tag, std::uint64_t key) noexcept {
    put(tag);
    put(key);
  }

  template <class T>
    requires(sizeof(T) == 1)
  HITCHLESS_INLINE void put_bytes(std::span<const T> items) noexcept {
    const std::span<std::byte> out = claim(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) out[i] = static_cast<std::byte>(items[i]);
  }

  [[nodiscard]] HITCHLESS_INLINE std::size_t index() const noexcept { return index_; }

 private:
  HITCHLESS_INLINE std::span<std::byte> claim(std::size_t size) noexcept {
    return buffer_.subview(std::exchange(index_, index_ + size), size).span();
  }

  template <std::size_t... Index>
  HITCHLESS_INLINE static void spread(std::uint64_t bits, std::span<std::byte> out,
                                      std::index_sequence<Index...> /*bytes*/) noexcept {
    ((out[Index] = static_cast<std::byte>(bits >> (8 * Index))), ...);
  }

  CheckedView<std::byte> buffer_;
  std::size_t index_;
};

}  // namespace hitchless::detail
