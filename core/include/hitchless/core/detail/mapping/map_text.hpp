// Strings and blobs: a length, then bytes.
#pragma once

#include <hitchless/core/detail/mapping/mapping.hpp>

#include <algorithm>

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
    } else if constexpr (std::is_array_v<T>) {
      const std::basic_string_view whole(std::data(text), std::size(text));
      return std::span(whole.data(), std::min(whole.find('\0'), whole.size()));
    } else {
      using Text = std::basic_string_view<std::remove_const_t<std::remove_pointer_t<T>>>;
      const Text whole = text != nullptr ? Text(text) : Text();
      return std::span(whole.data(), whole.size());
    }
  }

  /// A string_view comes to point into the save.
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& text) {
    const auto stored =
        at.take_bytes(at.take<std::uint32_t>()).template text<typename T::value_type>();
    if constexpr (requires { text.append(stored.data(), stored.size()); }) {
      text.clear();
      text.append(stored.data(), stored.size());
    } else {
      text = T(stored.data(), stored.size());
    }
  }

  static bool load(const Place& in, T& text) {
    static_assert(!std::is_pointer_v<T>, "Read into a std::string or a std::string_view.");
    if (in.kind() != Kind::string && in.kind() != Kind::blob) return false;
    if constexpr (is_class) {
      Unpacker at = in.unpacker();
      unpack(at, text);
    } else if constexpr (std::is_array_v<T>) {
      // Filling it to the brim would leave the game a string without its NUL.
      const auto stored = ByteView(in.counted_bytes()).text<std::remove_extent_t<T>>();
      if (stored.size() >= std::size(text)) return false;
      const std::span room(text);
      std::fill(std::copy(stored.begin(), stored.end(), room.begin()), room.end(), 0);
    }
    return true;
  }
};

}  // namespace hitchless::detail
