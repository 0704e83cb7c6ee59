// The fast backend's cursor.
#pragma once

#include <hitchless/core/detail/base/wire.hpp>
#include <hitchless/fast/detail/pointer_view.hpp>

#include <cstring>
#include <new>

namespace hitchless::detail {

/// A number at any address. A store of bytes may alias anything, and would make the compiler load
/// the writer's state again after every value; a store of this type aliases nothing else.
#pragma pack(push, 1)
template <class Bits>
struct Stored {
  enum class Opaque : Bits {};
  Opaque bits;
};
#pragma pack(pop)

class PointerCursor : public ObjectMemory {
 public:
  HITCHLESS_INLINE PointerCursor(std::span<std::byte> buffer, std::size_t index) noexcept
      : start_(buffer.data()), at_(start_ + index) {}

  template <std::unsigned_integral Bits>
  HITCHLESS_INLINE void put(Bits bits) noexcept {
    if constexpr (little_endian) {
      new (at_) Stored<Bits>{static_cast<typename Stored<Bits>::Opaque>(bits)};
    } else {
      for (std::size_t i = 0; i < sizeof bits; ++i)
        at_[i] = static_cast<std::byte>(bits >> (8 * i));
    }
    at_ += sizeof bits;
  }

  HITCHLESS_INLINE void put_tag_and_key(std::uint16_t tag, std::uint64_t key) noexcept {
    if constexpr (little_endian) {
      // A store of 32 bits can hold its constant in the instruction. The key overwrites the rest.
      put(std::uint32_t{tag});
      at_ -= 2;
    } else {
      put(tag);
    }
    put(key);
  }

  template <class T>
  HITCHLESS_INLINE void put_object(const T& object) noexcept {
    if constexpr (sizeof object == 8 || sizeof object == 12 || sizeof object == 16) {
      const auto* from = reinterpret_cast<const std::byte*>(&object);
      put(load_little<std::uint64_t>(from));
      if constexpr (sizeof object > 8)
        put(load_little<UnsignedOfSize<sizeof object - 8>>(from + 8));
    } else {
      std::memcpy(at_, &object, sizeof object);
      at_ += sizeof object;
    }
  }

  /// Most strings and containers in a game are short, and a call costs more than copying them.
  template <class T>
  HITCHLESS_INLINE void put_bytes(std::span<const T> items) noexcept {
    const std::byte* from = std::as_bytes(items).data();
    const std::size_t size = items.size_bytes();
    if (size >= 8) {
      if (size <= 32) {
        copy_in_four<8>(from, size);
      } else if (size <= 64) {
        copy_in_four<16>(from, size);
      } else {
        std::memcpy(at_, from, size);
      }
    } else if (size >= 2) {
      copy_in_four<2>(from, size);
    } else if (size == 1) {
      *at_ = *from;
    }
    at_ += size;
  }

  [[nodiscard]] HITCHLESS_INLINE std::size_t index() const noexcept {
    return static_cast<std::size_t>(at_ - start_);
  }

  [[nodiscard]] HITCHLESS_INLINE const std::byte* address() const noexcept { return at_; }

 private:
  /// Copies `Chunk` to 4 * `Chunk` bytes with overlapping moves and no branch.
  template <std::size_t Chunk>
  HITCHLESS_INLINE void copy_in_four(const std::byte* from, std::size_t size) noexcept {
    const std::size_t last = size - Chunk;
    const std::size_t second = last < Chunk ? last : Chunk;
    const std::size_t third = last - second;
    std::memcpy(at_, from, Chunk);
    std::memcpy(at_ + second, from + second, Chunk);
    std::memcpy(at_ + third, from + third, Chunk);
    std::memcpy(at_ + last, from + last, Chunk);
  }

  std::byte* start_;
  std::byte* at_;
};

}  // namespace hitchless::detail
