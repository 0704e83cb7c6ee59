// Enums that are stored by name: a string.
#pragma once

#include <hitchless/core/detail/mapping/map_text.hpp>
#include <hitchless/core/names.hpp>

namespace hitchless::detail {

/// Reads a name, a number in decimal, or a plain number, which must fit the kind `underlying`.
bool load_enumerator(const Place& in, std::span<const EnumSpelling> spellings, Kind underlying,
                     std::uint64_t& value);

/// A name must not be mistaken for another, or for a number.
constexpr bool spellings_are_distinct(std::span<const EnumSpelling> all) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string_view name = all[i].name;
    if (!name.empty() && (name[0] == '-' || (name[0] >= '0' && name[0] <= '9'))) return false;
    for (std::size_t j = 0; j < i; ++j) {
      if (all[j].name == name && all[j].old_number == all[i].old_number) return false;
    }
  }
  return true;
}

template <class T>
inline constexpr auto enum_description_of = hitchless_enum(TypeTag<T>{});

template <class T>
struct Mapping<T, Family::named_enum> {
  static constexpr std::span<const EnumSpelling> spellings = enum_description_of<T>.spellings;
  static_assert(spellings_are_distinct(spellings),
                "Give each enumerator its own name and former names, none starting like a number.");

  static constexpr Kind builtin = Kind::string;
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return {true, false, false, 1}; }

  static std::uint64_t size(T value) { return std::uint64_t{4} + spelling_of(value).text().size(); }
  template <Cursor C>
  static void pack(C& out, T value) {
    const MessagePart spelling = spelling_of(value);
    Mapping<std::string_view>::pack(out, spelling.text());
  }
  template <Cursor C>
  static void stream(Encoder& out, T value) {
    const MessagePart spelling = spelling_of(value);
    Mapping<std::string_view>::template stream<C>(out, spelling.text());
  }

  static bool load(const Place& in, T& value) {
    std::uint64_t loaded = 0;
    if (!load_enumerator(in, spellings, kind_of_number<Underlying>(), loaded)) return false;
    value = static_cast<T>(static_cast<Underlying>(loaded));
    return true;
  }

 private:
  using Underlying = decltype(stored_number<T>());

  static MessagePart spelling_of(T value) {
    const std::uint64_t number = widened(value);
    for (const EnumSpelling& spelling : spellings) {
      if (spelling.value == number) return spelling.name;
    }
    return static_cast<Underlying>(value);
  }
};

}  // namespace hitchless::detail
