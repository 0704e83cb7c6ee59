// How the safe backend gets at memory: by index, with every access checked.
#pragma once

#include <hitchless/core/detail/base/wire.hpp>

#include <cstdlib>
#include <span>
#include <string_view>
#include <utility>

namespace hitchless::detail {

/// A span that ends the program rather than pass its bounds. Bad input never gets that far: the
/// parser refuses it. So a failed check is a fault in the library, stopped before it does harm.
template <class T>
class CheckedView {
 public:
  CheckedView() noexcept = default;
  HITCHLESS_INLINE CheckedView(std::span<T> items) noexcept : items_(items) {}

  [[nodiscard]] HITCHLESS_INLINE std::size_t size() const noexcept { return items_.size(); }
  [[nodiscard]] HITCHLESS_INLINE std::span<T> span() const noexcept { return items_; }

  HITCHLESS_INLINE T& operator[](std::size_t index) const noexcept {
    if (index >= size()) std::abort();
    return items_[index];
  }
  [[nodiscard]] HITCHLESS_INLINE CheckedView subview(std::size_t offset,
                                                     std::size_t count) const noexcept {
    if (offset > size() || count > size() - offset) std::abort();
    return items_.subspan(offset, count);
  }

  /// The little-endian number in the bytes from `offset` on.
  template <class Number>
  [[nodiscard]] HITCHLESS_INLINE Number little(std::size_t offset) const noexcept {
    return number_from<Number>(
        gather(subview(offset, sizeof(Number)).span(), std::make_index_sequence<sizeof(Number)>()));
  }

  /// The bytes as text, in place.
  template <class Char = char>
    requires(sizeof(Char) == 1 && sizeof(T) == 1)
  [[nodiscard]] HITCHLESS_INLINE std::basic_string_view<Char> text() const noexcept {
    // The backend's one cast: a string_view into a save cannot be had without. The bounds stay.
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
    return {reinterpret_cast<const Char*>(items_.data()), size()};
  }

 private:
  template <std::size_t... Index>
  HITCHLESS_INLINE static std::uint64_t gather(std::span<T> bytes,
                                               std::index_sequence<Index...> /*bytes*/) noexcept {
    return ((static_cast<std::uint64_t>(bytes[Index]) << (8 * Index)) | ...);
  }

  std::span<T> items_;
};

/// Reads packed values front to back, and never into an object's memory.
class IndexUnpacker {
 public:
  static constexpr bool copies_objects = false;
  using Bytes = CheckedView<const std::byte>;

  HITCHLESS_INLINE IndexUnpacker(Bytes bytes, std::size_t offset) noexcept
      : bytes_(bytes), offset_(offset) {}

  template <class Number>
  HITCHLESS_INLINE Number take() noexcept {
    return bytes_.little<Number>(std::exchange(offset_, offset_ + sizeof(Number)));
  }
  HITCHLESS_INLINE Bytes take_bytes(std::size_t size) noexcept {
    return bytes_.subview(std::exchange(offset_, offset_ + size), size);
  }

  /// How far it has come in the bytes that it was made with.
  [[nodiscard]] HITCHLESS_INLINE std::size_t offset_in(Bytes /*bytes*/) const noexcept {
    return offset_;
  }

 private:
  Bytes bytes_;
  std::size_t offset_;
};

}  // namespace hitchless::detail
