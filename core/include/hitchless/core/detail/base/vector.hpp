#pragma once

#include <hitchless/config.hpp>
#include <hitchless/core/allocator.hpp>
#include <hitchless/core/detail/base/assert.hpp>
#include <hitchless/core/detail/base/compiler.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace hitchless::detail {

// It owns its memory, as std::vector does. The safe backend checks its indices.
// NOLINTBEGIN(cppcoreguidelines-pro-bounds-pointer-arithmetic)

/// A growable array on the allocator seam. Growing returns false, and changes nothing, when memory
/// runs out.
template <class T>
class Vector {
 public:
  explicit Vector(Allocator* allocator = nullptr) noexcept : allocator_(allocator) {}
  Vector(Vector&& other) noexcept : Vector(other.allocator_) { swap(other); }
  Vector& operator=(Vector&& other) noexcept {
    Vector(std::move(other)).swap(*this);
    return *this;
  }
  ~Vector() {
    truncate(0);
    deallocate(allocator_, data_, capacity_ * item_size);
  }

  [[nodiscard]] bool reserve(std::size_t capacity) noexcept {
    if (capacity <= capacity_) return true;
    if (capacity > SIZE_MAX / 2 / item_size) return false;
    auto* moved = static_cast<T*>(allocate(allocator_, capacity * item_size));
    if (moved == nullptr) return false;
    if constexpr (std::is_trivially_copyable_v<T>) {
      if (size_ != 0) std::memcpy(static_cast<void*>(moved), data_, size_ * item_size);
    } else {
      for (std::size_t i = 0; i < size_; ++i) {
        new (moved + i) T(std::move(data_[i]));
        data_[i].~T();
      }
    }
    deallocate(allocator_, data_, capacity_ * item_size);
    data_ = moved;
    capacity_ = capacity;
    return true;
  }

  /// New items are default-initialised: bytes and numbers hold no particular value.
  [[nodiscard]] bool resize(std::size_t size) noexcept {
    if (size > capacity_ && !grow(size)) return false;
    if constexpr (!std::is_trivially_default_constructible_v<T>) {
      for (std::size_t i = size_; i < size; ++i) new (data_ + i) T;
    }
    truncate(size);
    size_ = size;
    return true;
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): moving a `Key` copies it
  [[nodiscard]] bool push_back(T item) noexcept {
    if (size_ == capacity_ && !grow(size_ + 1)) return false;
    new (data_ + size_++) T(std::move(item));
    return true;
  }

  /// A new item, to be filled where it lies. For a struct of small members that is much quicker
  /// than `push_back`, whose copy waits for their stores. Null when memory runs out.
  [[nodiscard]] HITCHLESS_INLINE T* add() noexcept {
    if (size_ == capacity_ && !grow(size_ + 1)) [[unlikely]]
      return nullptr;
    return new (data_ + size_++) T();
  }

  [[nodiscard]] bool append(std::span<const T> items) noexcept
    requires std::is_trivially_copyable_v<T>
  {
    if (items.empty()) return true;
    if (items.size() > capacity_ - size_ && !grow(size_ + items.size())) return false;
    std::memcpy(data_ + size_, items.data(), items.size_bytes());
    size_ += items.size();
    return true;
  }

  void truncate(std::size_t size) noexcept {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (std::size_t i = size; i < size_; ++i) data_[i].~T();
    }
    if (size < size_) size_ = size;
  }

  [[nodiscard]] Allocator* allocator() const noexcept { return allocator_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] std::span<T> span() noexcept { return {data_, size_}; }
  [[nodiscard]] std::span<const T> span() const noexcept { return {data_, size_}; }
  T& operator[](std::size_t index) noexcept {
    check_index(index);
    return data_[index];
  }
  const T& operator[](std::size_t index) const noexcept {
    check_index(index);
    return data_[index];
  }
  T& back() noexcept { return (*this)[size_ - 1]; }
  T* begin() noexcept { return data_; }
  T* end() noexcept { return data_ + size_; }
  [[nodiscard]] const T* begin() const noexcept { return data_; }
  [[nodiscard]] const T* end() const noexcept { return data_ + size_; }

 private:
  static constexpr std::size_t item_size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  /// In the safe backend an index past the end stops the program, as it does in a `View`.
  HITCHLESS_INLINE void check_index(std::size_t index) const noexcept {
    HITCHLESS_ASSERT(index < size_);
    if (HITCHLESS_BACKEND_SAFE != 0 && index >= size_) std::abort();
  }
  HITCHLESS_NOINLINE bool grow(std::size_t needed) noexcept {
    const std::size_t doubled = capacity_ < 4 ? 8 : capacity_ * 2;
    return reserve(needed > doubled ? needed : doubled);
  }
  void swap(Vector& other) noexcept {
    std::swap(allocator_, other.allocator_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  Allocator* allocator_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

// NOLINTEND(cppcoreguidelines-pro-bounds-pointer-arithmetic)

using Bytes = Vector<std::byte>;

}  // namespace hitchless::detail
