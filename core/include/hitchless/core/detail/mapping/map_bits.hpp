// std::bitset: a fixed array of bool, so that it loads as any container of bool and back.
#pragma once

#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/mapping/map_number.hpp>

namespace hitchless::detail {

template <class T>
struct Mapping<T, Family::bits> {
  static constexpr std::uint32_t fixed_size = static_cast<std::uint32_t>(T().size());
  static_assert(fixed_size != 0, "A bitset without bits holds nothing to save.");

  static constexpr Traits traits() { return {true, true, false}; }
  static constexpr Type definition() {
    return {.kind = Kind::fixed_array,
            .fixed_size = fixed_size,
            .element = builtin_type(Kind::boolean),
            .length = fixed_size};
  }

  template <Cursor C>
  static void pack(C& out, const T& bits) {
    for (std::size_t i = 0; i < fixed_size; ++i) Mapping<bool>::pack(out, bits[i]);
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& bits) {
    for (std::size_t i = 0; i < fixed_size; ++i) put_value<C, bool>(out, bits[i]);
  }
  static void unpack(const std::byte*& at, T& bits) {
    for (std::size_t i = 0; i < fixed_size; ++i) bits[i] = take_little<bool>(at);
  }

  /// Bits that the save lacks are clear. A longer list fits if none of its further bits is set.
  static bool load(const Place& in, T& bits) {
    T loaded;
    std::size_t count = 0;
    bool fits = true;
    const bool is_list = for_each_element(in, [&](const Place& element) {
      bool is_set = false;
      fits = fits && load_unreported(element, is_set) && (!is_set || count < fixed_size);
      if (fits && is_set) loaded[count] = true;
      ++count;
    });
    if (!is_list || !fits) return false;
    if (count < fixed_size) report_defaulted(in, {{count, true}, {}});
    bits = loaded;
    return true;
  }
};

}  // namespace hitchless::detail
