// Contiguous containers of std::byte.
#pragma once

#include <hitchless/core/detail/mapping/map_containers.hpp>
#include <hitchless/core/detail/mapping/map_text.hpp>

namespace hitchless::detail {

template <class T>
struct Mapping<T, Family::blob> : CountedBytes<T, Mapping<T>, Kind::blob> {
  static constexpr bool is_view = std::same_as<T, std::span<const std::byte>>;
  static constexpr bool takes_any_size = is_view || requires { typename T::allocator_type; };

  static constexpr Traits traits() { return {true, takes_any_size, false, 1}; }
  HITCHLESS_INLINE static std::span<const std::byte> view(const T& blob) {
    return {blob.data(), blob.size()};
  }

  /// A span of const bytes comes to point into the save.
  static void unpack(const std::byte*& at, T& blob) {
    const auto size = take_little<std::uint32_t>(at);
    if constexpr (is_view) {
      blob = {at, size};
    } else {
      blob.assign(at, at + size);
    }
    at += size;
  }

  static bool load(const Place& in, T& blob) {
    if constexpr (takes_any_size) {
      if (in.kind() == Kind::blob || in.kind() == Kind::string) {
        const std::byte* at = in.bytes();
        unpack(at, blob);
        return true;
      }
    }
    if constexpr (is_view) {
      return false;
    } else {
      return Mapping<T, Family::sequence>::load(in, blob);
    }
  }
};

}  // namespace hitchless::detail
