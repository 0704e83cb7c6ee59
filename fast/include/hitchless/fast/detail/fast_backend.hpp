// What the rest of the library takes from the fast backend.
#pragma once

#include <hitchless/fast/detail/pointer_cursor.hpp>
#include <hitchless/fast/detail/pointer_view.hpp>

namespace hitchless::detail {

struct FastBackend {
  template <class T>
  using View = PointerView<T>;
  using Cursor = PointerCursor;
  using Unpacker = PointerUnpacker;

  /// The encoder's positions are addresses. A cursor adds the buffer's start to an index, so the
  /// two cancel out, and leave one number to keep in a register.
  HITCHLESS_INLINE static std::uintptr_t origin_of(std::span<std::byte> buffer) noexcept {
    return detail::bit_cast<std::uintptr_t>(buffer.data());
  }

  /// Inlined by force: a compiler drops a call that has no effect but to prefetch.
  HITCHLESS_INLINE static void prefetch(const void* start, std::size_t size,
                                        std::size_t offset = 0) noexcept {
    constexpr std::size_t line = 64;
    // As a number, since the place may lie past the end of the object.
    const auto first = detail::bit_cast<std::uintptr_t>(start) + offset;
    for (std::size_t at = 0; at < size && at < 8 * line; at += line)
      HITCHLESS_PREFETCH(detail::bit_cast<const void*>(first + at));
  }

  /// Where the processor can, a long copy goes around the caches: that spares reading each line of
  /// `buffer` first. It is ordered before later stores, as any copy is.
  static void copy_to_cold(std::span<const std::byte> from, View<std::byte> buffer) noexcept;
};

}  // namespace hitchless::detail
