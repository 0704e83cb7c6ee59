// std::array and C arrays: the elements, without a count.
#pragma once

#include <hitchless/core/detail/mapping/load_elements.hpp>

namespace hitchless::detail {

template <class T>
struct Mapping<T, Family::fixed_array> {
  using Element = std::remove_cvref_t<decltype(std::declval<T&>()[0])>;
  static constexpr std::uint32_t length = static_cast<std::uint32_t>(fixed_length<T>);
  static_assert(sizeof(T) < (std::uint64_t{1} << 31),
                "This array is too large to save as one value.");

  static constexpr std::uint32_t fixed_size = Mapping<Element>::fixed_size * length;
  static constexpr Traits traits() {
    if constexpr (fixed_size != 0) {
      Traits element = traits_of<Element>;
      element.plain = element.plain && sizeof(T) == fixed_size;
      return element;
    } else {
      return {.settled_version = traits_of<Element>.settled_version,
              .nested = traits_of<Element>.has_unpack()};
    }
  }
  static constexpr Type definition() {
    return {.kind = Kind::fixed_array,
            .fixed_size = fixed_size,
            .element = &DefinitionOf<Element>::type,
            .length = length};
  }
  HITCHLESS_INLINE static bool in_stored_order(const T& array) {
    return is_plain<Element>(array[0]);
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& array) {
    pack_elements<Element>(out, first_of(array), length);
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& array) {
    nested<T>(out, [&] { put_elements<Element, C>(out, first_of(array), length); });
  }
  HITCHLESS_INLINE static void unpack(const std::byte*& at, T& array) {
    unpack_elements<Element>(at, first_of(array), length);
  }
  static bool load(const Place& in, T& array) {
    return load_in_place<Element>(in, first_of(array), length);
  }
};

}  // namespace hitchless::detail
