// How the fast backend gets at memory: by address, trusting the checks that were made before.
#pragma once

#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/wire.hpp>

#include <cstring>
#include <span>
#include <string_view>

namespace hitchless::detail {

/// A span whose bounds are only asserted.
template <class T>
class PointerView {
 public:
  PointerView() noexcept = default;
  HITCHLESS_INLINE PointerView(std::span<T> items) noexcept
      : items_(items.data()), size_(items.size()) {}
  HITCHLESS_INLINE PointerView(T* items, std::size_t size) noexcept : items_(items), size_(size) {}

  [[nodiscard]] HITCHLESS_INLINE std::size_t size() const noexcept { return size_; }
  [[nodiscard]] HITCHLESS_INLINE std::span<T> span() const noexcept { return {items_, size_}; }

  HITCHLESS_INLINE T& operator[](std::size_t index) const noexcept {
    HITCHLESS_ASSERT(index < size_);
    return items_[index];
  }
  [[nodiscard]] HITCHLESS_INLINE PointerView subview(std::size_t offset,
                                                     std::size_t count) const noexcept {
    HITCHLESS_ASSERT(offset <= size_ && count <= size_ - offset);
    return {items_ + offset, count};
  }

  /// The little-endian number in the bytes from `offset` on.
  template <class Number>
  [[nodiscard]] HITCHLESS_INLINE Number little(std::size_t offset) const noexcept {
    HITCHLESS_ASSERT(offset <= size_ && sizeof(Number) <= size_ - offset);
    return load_little<Number>(items_ + offset);
  }

  /// The bytes as text, in place.
  template <class Char = char>
    requires(sizeof(Char) == 1 && sizeof(T) == 1)
  [[nodiscard]] HITCHLESS_INLINE std::basic_string_view<Char> text() const noexcept {
    return {reinterpret_cast<const Char*>(items_), size_};
  }

 private:
  friend class PointerUnpacker;

  T* items_ = nullptr;
  std::size_t size_ = 0;
};

/// For copying objects whose memory is already in the stored layout.
struct ObjectMemory {
  static constexpr bool copies_objects = little_endian;

  HITCHLESS_INLINE static bool lies_at(const void* object, const void* member,
                                       std::size_t offset) noexcept {
    return static_cast<const std::byte*>(object) + offset == member;
  }
};

/// Reads packed values front to back. It is one pointer, so that it stays in a register.
class PointerUnpacker : public ObjectMemory {
 public:
  using Bytes = PointerView<const std::byte>;

  HITCHLESS_INLINE PointerUnpacker(Bytes bytes, std::size_t offset) noexcept
      : at_(bytes.items_ + offset) {}

  template <class Number>
  HITCHLESS_INLINE Number take() noexcept {
    at_ += sizeof(Number);
    return load_little<Number>(at_ - sizeof(Number));
  }
  HITCHLESS_INLINE Bytes take_bytes(std::size_t size) noexcept {
    at_ += size;
    return {at_ - size, size};
  }
  template <class T>
  HITCHLESS_INLINE void take_objects(T* objects, std::size_t count) noexcept {
    std::memcpy(static_cast<void*>(objects), at_, count * sizeof(T));
    at_ += count * sizeof(T);
  }

  /// How far it has come in the bytes that it was made with.
  [[nodiscard]] HITCHLESS_INLINE std::size_t offset_in(Bytes bytes) const noexcept {
    return static_cast<std::size_t>(at_ - bytes.items_);
  }

 private:
  const std::byte* at_;
};

}  // namespace hitchless::detail
