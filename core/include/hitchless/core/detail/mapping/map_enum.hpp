// Enums that are stored by name: a string, such as "sword", "fire|poison" or, where there is no
// name for it, "#8" or "#5=read|run".
#pragma once

#include <hitchless/core/detail/mapping/map_text.hpp>
#include <hitchless/core/names.hpp>

#include <bit>

namespace hitchless::detail {

/// What reading and writing need to know about an enum.
struct EnumType {
  std::span<const EnumSpelling> spellings;
  Kind underlying = Kind::missing;
  /// All the bits of the underlying type.
  std::uint64_t mask = 0;
  /// The bits that have names of their own, if the enum is a set of flags; else 0.
  std::uint64_t flags = 0;
  std::optional<std::uint64_t> fallback;
};

/// Reads names, or a plain number, which must fit the underlying type.
bool load_enumerator(const Place& in, const EnumType& type, std::uint64_t& value);

constexpr std::uint64_t single_bits_among(std::span<const EnumSpelling> all, std::uint64_t mask) {
  std::uint64_t bits = 0;
  for (const EnumSpelling& one : all) {
    if (std::has_single_bit(one.value & mask)) bits |= one.value & mask;
  }
  return bits;
}

/// An enum is taken for flags unless its values just count up, or are mostly neither single bits
/// nor combinations of those. This only decides how a value without a name of its own is spelled.
constexpr std::uint64_t flags_among(std::span<const EnumSpelling> all, std::uint64_t mask) {
  const std::uint64_t flags = single_bits_among(all, mask);
  const auto count = [&](auto matches) {
    return std::count_if(all.begin(), all.end(), [&](const EnumSpelling& one) {
      return !one.name.empty() && matches(one);
    });
  };
  const auto has = [&](std::uint64_t value) {
    return count([&](const EnumSpelling& one) { return one.value == value; }) != 0;
  };
  const bool counts_up =
      has(3) && count([&](const EnumSpelling& one) {
                  return one.value > 1 && one.value <= mask / 2 && !has(one.value - 1);
                }) == 0;
  const auto others =
      count([&](const EnumSpelling& one) { return (one.value & mask & ~flags) != 0; });
  return counts_up || others > std::popcount(flags) ? 0 : flags;
}

/// A name must not be mistaken for another, or for a number.
constexpr bool spellings_are_distinct(std::span<const EnumSpelling> all) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string_view name = all[i].name;
    if (name.find_first_of("#-0123456789") == 0 || name.find('|') != std::string_view::npos)
      return false;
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
                "Give each enumerator its own name and former names, none starting like a number "
                "and none with a '|'.");

  static constexpr Kind builtin = Kind::string;
  static constexpr std::uint32_t fixed_size = 0;
  static constexpr Traits traits() { return {true, false, false, 1}; }

  static std::uint64_t size(T value) {
    const std::string_view name = name_of(value);
    return 4 + (name.empty() ? length_of(value) : name.size());
  }
  template <Cursor C>
  static void pack(C& out, T value) {
    if (const std::string_view name = name_of(value); !name.empty()) [[likely]]
      return Mapping<std::string_view>::pack(out, name);
    out = pack_pieces(out, value);
  }
  template <Cursor C>
  static void stream(Encoder& out, T value) {
    if (!out.put_length(length_of(value))) return;
    spell(value, [&](std::span<const char> piece) { out.put_bytes(std::as_bytes(piece)); });
  }

  static bool load(const Place& in, T& value) {
    static constexpr EnumType type{spellings, kind_of_number<Underlying>(), mask, flags,
                                   fallback()};
    std::uint64_t loaded = 0;
    if (!load_enumerator(in, type, loaded)) return false;
    value = static_cast<T>(static_cast<Underlying>(loaded));
    return true;
  }

 private:
  using Underlying = decltype(stored_number<T>());
  static constexpr std::uint64_t mask = UINT64_MAX >> (64 - (8 * sizeof(Underlying)));
  static constexpr std::uint64_t flags = flags_among(spellings, mask);
  static constexpr std::uint64_t named_bits = single_bits_among(spellings, mask);

  static constexpr std::optional<std::uint64_t> fallback() {
    if constexpr (requires { hitchless_enum_fallback(TypeTag<T>{}); }) {
      return widened(hitchless_enum_fallback(TypeTag<T>{}));
    } else {
      return std::nullopt;
    }
  }

  HITCHLESS_INLINE static std::string_view name_of(T value) {
    for (const EnumSpelling& spelling : spellings) {
      if (spelling.value == widened(value)) return spelling.name;
    }
    return {};
  }

  template <Cursor C>
  HITCHLESS_NOINLINE static C pack_pieces(C out, T value) {
    out.put(static_cast<std::uint32_t>(length_of(value)));
    spell(value, [&](std::span<const char> piece) { out.put_bytes(piece); });
    return out;
  }

  HITCHLESS_NOINLINE static std::uint64_t length_of(T value) {
    std::uint64_t length = 0;
    spell(value, [&](std::span<const char> piece) { length += piece.size(); });
    return length;
  }

  /// Hands the stored text to `put`, in pieces.
  template <class Put>
  HITCHLESS_INLINE static void spell(T value, const Put& put) {
    const auto add = [&](std::string_view piece) { put({piece.data(), piece.size()}); };
    if (const std::string_view name = name_of(value); !name.empty()) return add(name);
    std::uint64_t rest = widened(value) & mask;
    if constexpr (flags == 0) {
      add("#");
      add(MessagePart(static_cast<Underlying>(value)).text());
      // It may be flags all the same, so the names of its bits follow for the reader to check.
      if (widened(value) >> 63 != 0 || (rest & named_bits) == 0) return;
      add("=");
    }
    for (const EnumSpelling& spelling : spellings) {
      const std::uint64_t bit = spelling.value & mask;
      if (!std::has_single_bit(bit) || (rest & bit) == 0) continue;
      add(spelling.name);
      rest &= ~bit;
      if (rest == 0) return;
      add("|");
    }
    add("#");
    add(MessagePart(rest).text());
  }
};

}  // namespace hitchless::detail
