// Strings and blobs: a length, then bytes.
#pragma once

#include <hitchless/core/detail/mapping/mapping.hpp>

namespace hitchless::detail {

/// The writing half, for a `Self` whose `view` gives the bytes.
template <class T, class Self, Kind StoredKind>
struct CountedBytes {
  static constexpr Kind builtin = StoredKind;
  static constexpr std::uint32_t fixed_size = 0;

  HITCHLESS_INLINE static std::uint64_t size(const T& value) {
    return std::uint64_t{4} + Self::view(value).size();
  }
  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& value) {
    const auto bytes = Self::view(value);
    out.put(static_cast<std::uint32_t>(bytes.size()));
    out.put_bytes(bytes);
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& value) {
    const auto bytes = Self::view(value);
    if (out.put_length(bytes.size())) out.put_bytes(std::as_bytes(bytes));
  }

 private:
  friend Self;
  CountedBytes() = default;
};

template <class T>
struct Mapping<T, Family::text> : CountedBytes<T, Mapping<T>, Kind::string> {
  static constexpr bool is_class = std::is_class_v<T>;
  static constexpr Traits traits() { return {true, is_class, false, 1}; }

  /// A character array ends at its first NUL, if it has one. A null pointer is an empty string.
  HITCHLESS_INLINE static auto view(const T& text) {
    if constexpr (is_class) {
      return std::span<const typename T::value_type>(text.data(), text.size());
    } else {
      const auto* start = static_cast<std::decay_t<const T>>(text);
      const std::size_t most = std::is_array_v<T> ? std::extent_v<T> : SIZE_MAX;
      std::size_t size = 0;
      while (start != nullptr && size < most && start[size] != 0) ++size;
      return std::span(start, size);
    }
  }

  /// A string_view comes to point into the save.
  HITCHLESS_INLINE static void unpack(const std::byte*& at, T& text) {
    const auto size = take_little<std::uint32_t>(at);
    const auto* start = reinterpret_cast<const typename T::value_type*>(at);
    if constexpr (requires { text.append(start, size); }) {
      text.clear();
      text.append(start, size);
    } else {
      text = T(start, size);
    }
    at += size;
  }

  static bool load(const Place& in, T& text) {
    static_assert(!std::is_pointer_v<T>, "Read into a std::string or a std::string_view.");
    if (in.kind() != Kind::string && in.kind() != Kind::blob) return false;
    if constexpr (is_class) {
      const std::byte* at = in.bytes();
      unpack(at, text);
    } else if constexpr (std::is_array_v<T>) {
      // Filling it to the brim would leave the game a string without its NUL.
      const auto bytes = in.counted_bytes();
      if (bytes.size() >= sizeof text) return false;
      std::memset(text, 0, sizeof text);
      std::memcpy(text, bytes.data(), bytes.size());
    }
    return true;
  }
};

}  // namespace hitchless::detail
