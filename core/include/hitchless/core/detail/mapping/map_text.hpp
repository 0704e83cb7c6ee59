// Strings and blobs: a length, then bytes. Wide strings: an array of code points.
#pragma once

#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/mapping/map_number.hpp>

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
  static constexpr Traits traits() { return {true, Standard<T>, false, 1}; }

  /// A character array ends at its first NUL, if it has one. A null pointer is an empty string.
  HITCHLESS_INLINE static auto view(const T& text) {
    if constexpr (is_class) {
      return std::span<const typename T::value_type>(text.data(), text.size());
    } else if constexpr (std::is_array_v<T>) {
      const std::basic_string_view whole(std::data(text), std::size(text));
      return std::span(whole.data(), (std::min)(whole.find('\0'), whole.size()));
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
      // A live object's text mostly keeps its length.
      if (text.size() == stored.size()) {
        T::traits_type::copy(text.data(), stored.data(), stored.size());
        return;
      }
    }
    assign(text, stored);
  }

  template <class Characters>
  HITCHLESS_INLINE static void assign(T& text, const Characters& from) {
    if constexpr (requires { text.append(from.data(), from.size()); }) {
      text.clear();
      text.append(from.data(), from.size());
    } else {
      text = T(from.data(), from.size());
    }
  }

  static bool load(const Place& in, T& text) {
    static_assert(!std::is_pointer_v<T>, "Read into a std::string or a std::string_view.");
    if (in.kind() != Kind::string && in.kind() != Kind::blob) return false;
    if constexpr (is_class) {
      using Char = typename T::value_type;
      const auto stored = ByteView(in.counted_bytes()).text<Char>();
      if (!can_hold(text, stored.size())) return false;
      if constexpr (Standard<T>) {
        assign(text, stored);
      } else if constexpr (requires { text.append(stored.data(), stored.size()); }) {
        // An engine's own string may have a fixed capacity, which shows only once it is filled.
        const auto held = view(text).first(stored.size() > count_of(text) ? count_of(text) : 0);
        const std::basic_string<Char> old(held.begin(), held.end());
        assign(text, stored);
        if (count_of(text) != stored.size()) {
          assign(text, old);
          return false;
        }
      } else {
        T fresh(stored.data(), stored.size());
        if (count_of(fresh) != stored.size()) return false;
        text = std::move(fresh);
      }
    } else if constexpr (std::is_array_v<T>) {
      const auto stored = ByteView(in.counted_bytes()).text<std::remove_extent_t<T>>();
      if (stored.size() > std::size(text)) return false;
      const std::span room(text);
      std::fill(std::copy(stored.begin(), stored.end(), room.begin()), room.end(), 0);
    }
    return true;
  }
};

constexpr bool is_surrogate_pair(std::uint32_t first, std::uint32_t second) {
  return first >> 10 == 0xD800 >> 10 && second >> 10 == 0xDC00 >> 10;
}
constexpr std::uint32_t joined_surrogates(std::uint32_t first, std::uint32_t second) {
  return 0x10000 + ((first & 0x3FF) << 10) + (second & 0x3FF);
}

/// Calls `visit(std::uint32_t)` for each code point. Half a surrogate pair stands for itself.
template <class Char, class Visit>
HITCHLESS_INLINE void for_each_code_point(std::basic_string_view<Char> text, Visit&& visit) {
  const auto unit = [&](std::size_t i) { return static_cast<std::uint32_t>(text[i]); };
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (sizeof(Char) == 2 && i + 1 < text.size() && is_surrogate_pair(unit(i), unit(i + 1))) {
      visit(joined_surrogates(unit(i), unit(i + 1)));
      ++i;
    } else {
      visit(unit(i));
    }
  }
}

/// False if the string's characters have 16 bits, and cannot spell it.
template <class String>
HITCHLESS_INLINE bool append_code_point(String& text, std::uint32_t point) {
  using Char = typename String::value_type;
  if constexpr (sizeof(Char) == 2) {
    if (point > 0x10FFFF) return false;
    if (point > 0xFFFF) {
      text.push_back(static_cast<Char>(0xD800 + ((point - 0x10000) >> 10)));
      point = 0xDC00 + (point & 0x3FF);
    }
  } else if (!text.empty() && is_surrogate_pair(static_cast<std::uint32_t>(text.back()), point)) {
    // Format 1 has the pairs of a 16-bit platform as they were.
    point = joined_surrogates(static_cast<std::uint32_t>(text.back()), point);
    text.pop_back();
  }
  text.push_back(static_cast<Char>(point));
  return true;
}

/// wchar_t has 16 bits on Windows and 32 elsewhere, so its text is stored by code points.
template <class T>
struct Mapping<T, Family::wide_text> {
  static constexpr bool is_string = requires(T& text) { text.clear(); };

  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return {true, is_string && sizeof(wchar_t) == 4, false, 1}; }
  static constexpr Type definition() {
    return {.kind = Kind::array, .element = builtin_type(Kind::u32)};
  }

  HITCHLESS_INLINE static std::uint64_t size(const T& text) {
    return 4 + (std::uint64_t{4} * point_count(text));
  }
  template <Cursor C>
  static void pack(C& out, const T& text) {
    out.put(static_cast<std::uint32_t>(point_count(text)));
    for_each_code_point(view(text), [&](std::uint32_t point) { out.put(point); });
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& text) {
    const std::size_t count = point_count(text);
    if (!out.check_elements(count)) return;
    put_value<C>(out, static_cast<std::uint32_t>(count));
    for_each_code_point(view(text), [&](std::uint32_t point) { put_value<C>(out, point); });
  }

  static void unpack(Unpacker& at, T& text) {
    auto count = at.take<std::uint32_t>();
    text.clear();
    text.reserve(count);
    for (; count != 0; --count) append_code_point(text, at.take<std::uint32_t>());
  }

  static bool load(const Place& in, T& text) {
    static_assert(is_string || std::is_array_v<T>, "Read wide text into a std::wstring.");
    if (in.kind() == Kind::string)
      return load_respelled(in, *type_of<T>(), &load_spelled<T>, &text);
    std::wstring loaded;
    bool fits = true;
    const bool is_list = for_each_element(in, [&](const Place& element) {
      std::uint32_t point = 0;
      fits = fits && load_unreported(element, point) && append_code_point(loaded, point);
    });
    if (!is_list || !fits) return false;
    if constexpr (is_string) {
      text.assign(loaded.data(), loaded.size());
    } else if constexpr (std::is_array_v<T>) {
      const std::wstring_view used = without_padding(loaded);
      const std::span room(text);
      if (used.size() > room.size()) return false;
      std::fill(std::copy(used.begin(), used.end(), room.begin()), room.end(), 0);
    }
    return true;
  }

 private:
  static std::wstring_view without_padding(std::wstring_view text) {
    return text.substr(0, text.find_last_not_of(L'\0') + 1);
  }
  HITCHLESS_INLINE static std::wstring_view view(const T& text) {
    const std::wstring_view whole(std::data(text), std::size(text));
    return std::is_array_v<T> ? without_padding(whole) : whole;
  }
  HITCHLESS_INLINE static std::size_t point_count(const T& text) {
    if (sizeof(wchar_t) == 4) return view(text).size();
    std::size_t count = 0;
    for_each_code_point(view(text), [&](std::uint32_t /*point*/) { ++count; });
    return count;
  }
};

}  // namespace hitchless::detail
