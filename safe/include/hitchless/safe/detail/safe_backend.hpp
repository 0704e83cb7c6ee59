// What the rest of the library takes from the safe backend.
#pragma once

#include <hitchless/safe/detail/checked_view.hpp>
#include <hitchless/safe/detail/index_cursor.hpp>

#include <algorithm>

namespace hitchless::detail {

struct SafeBackend {
  template <class T>
  using View = CheckedView<T>;
  using Cursor = IndexCursor;
  using Unpacker = IndexUnpacker;

  /// The encoder's positions are plain indices.
  HITCHLESS_INLINE static std::uintptr_t origin_of(std::span<std::byte> /*buffer*/) noexcept {
    return 0;
  }

  /// Only the line at `start`, since any other would take a computed address.
  HITCHLESS_INLINE static void prefetch(const void* start, std::size_t /*size*/,
                                        std::size_t offset = 0) noexcept {
    if (offset == 0) HITCHLESS_PREFETCH(start);
  }

  static void copy_to_cold(std::span<const std::byte> from, View<std::byte> to) noexcept {
    std::copy(from.begin(), from.end(), to.subview(0, from.size()).span().begin());
  }
};

}  // namespace hitchless::detail
