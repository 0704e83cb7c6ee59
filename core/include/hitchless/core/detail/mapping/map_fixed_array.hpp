// std::array, C arrays and std::bitset: the elements, without a count.
#pragma once

#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/mapping/map_number.hpp>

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
      return {.shows_address = traits_of<Element>.shows_address,
              .nested = traits_of<Element>.has_unpack()};
    }
  }
  static constexpr Type definition() {
    return {.kind = Kind::fixed_array,
            .fixed_size = fixed_size,
            .element = &DefinitionOf<Element>::type,
            .length = length};
  }
  template <class Memory>
  HITCHLESS_INLINE static bool in_stored_order(const T& array) {
    return is_plain<Memory>(array[0]);
  }

  template <Cursor C>
  HITCHLESS_INLINE static void pack(C& out, const T& array) {
    pack_elements<Element>(out, first_of(array), length);
  }
  template <Cursor C>
  static void stream(Encoder& out, const T& array) {
    nested<T>(out, [&] { put_elements<Element, C>(out, first_of(array), length); });
  }
  HITCHLESS_INLINE static void unpack(Unpacker& at, T& array) {
    unpack_elements<Element>(at, first_of(array), length);
  }
  static bool load(const Place& in, T& array, const Defaults* defaults = nullptr) {
    return load_in_place<Element>(in, first_of(array), length, [&](std::size_t index) {
      auto* fresh = static_cast<T*>(defaults != nullptr ? defaults->find() : nullptr);
      return fresh != nullptr ? std::addressof((*fresh)[index]) : nullptr;
    });
  }
};

/// A fixed array of bool, so that it loads as any container of bool and back.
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
  static void unpack(Unpacker& at, T& bits) {
    for (std::size_t i = 0; i < fixed_size; ++i) bits[i] = at.take<bool>();
  }

  /// Bits that the save lacks are clear. A longer list fits if none of its further bits is set.
  static bool load(const Place& in, T& bits) {
    if (!in.has_elements() && !in.has_members())
      return load_respelled(in, *type_of<T>(), &load_spelled<T>, &bits);
    Scratch<T> room;
    T& loaded = room.emplace();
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
