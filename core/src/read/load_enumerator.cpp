#include <hitchless/core/detail/mapping/map_enum.hpp>

#include "read/numbers.hpp"

namespace hitchless::detail {
namespace {

using Found = std::optional<std::uint64_t>;

std::uint64_t bits_of(Whole whole) {
  return whole.negative ? 0 - whole.magnitude : whole.magnitude;
}

template <std::predicate<const EnumSpelling&> Matches>
Found find_enumerator(const EnumType& type, const Matches& matches) {
  const auto found = std::find_if(type.spellings.begin(), type.spellings.end(), matches);
  return found != type.spellings.end() ? Found(found->value) : std::nullopt;
}

Found formerly_numbered(const EnumType& type, std::uint64_t number) {
  return find_enumerator(
      type, [&](const EnumSpelling& one) { return one.name.empty() && one.old_number == number; });
}

/// Takes from `rest` the bits that flags formerly had, and gives those flags.
std::uint64_t take_former_flags(const EnumType& type, std::uint64_t& rest, std::uint64_t among) {
  std::uint64_t flags = 0;
  for (const EnumSpelling& one : type.spellings) {
    if (!one.name.empty() || !std::has_single_bit(one.old_number) ||
        (rest & among & one.old_number) == 0) {
      continue;
    }
    rest &= ~one.old_number;
    flags |= one.value;
  }
  return flags;
}

/// A number from before the enum had names.
Found enumerator_numbered(const EnumType& type, Whole number) {
  if (const Found former = formerly_numbered(type, bits_of(number))) return former;
  if (type.flags == 0 || number.negative) return whole_as(type.underlying, number);
  const std::uint64_t flags = take_former_flags(type, number.magnitude, UINT64_MAX);
  const Found rest = whole_as(type.underlying, number);
  return rest ? Found(*rest | flags) : std::nullopt;
}

/// A value or bits that had no name when they were saved. They must not pass for an enumerator that
/// has come to have their number, unless it says that it had that number before.
Found enumerator_unnamed(const EnumType& type, Whole number) {
  std::uint64_t bits = bits_of(number);
  if (type.flags == 0) {
    const auto has_it = [&](const EnumSpelling& one) { return one.value == bits; };
    if (find_enumerator(type, has_it)) return formerly_numbered(type, bits);
    return whole_as(type.underlying, number);
  }
  if (number.negative ? !whole_as(type.underlying, number) : bits > type.mask) return std::nullopt;
  const std::uint64_t flags = take_former_flags(type, bits, type.flags);
  return (bits & type.flags) == 0 ? Found(bits | flags) : std::nullopt;
}

Found enumerator_named(const EnumType& type, std::string_view name) {
  if (name.empty()) return std::nullopt;
  return find_enumerator(type, [&](const EnumSpelling& one) { return one.name == name; });
}

Found enumerator_spelled(const EnumType& type, std::string_view name) {
  if (const Found named = enumerator_named(type, name)) return named;
  if (const auto number = name.starts_with('#') ? whole_in(name.substr(1)) : std::nullopt)
    return enumerator_unnamed(type, *number);
  // Format 1 has a bare number for any value without a name.
  const auto number = whole_in(name);
  return number ? whole_as(type.underlying, *number) : std::nullopt;
}

/// Takes the first of the names that '|' joins.
std::string_view take_flag(std::string_view& names) {
  const std::string_view name = names.substr(0, names.find('|'));
  names.remove_prefix(std::min(name.size() + 1, names.size()));
  return name;
}

/// "#5=read|run", from an enum that may or may not be flags. If the names now give another number,
/// only an enum that is clearly flags can say which of the two was meant.
Found number_or_flags(const EnumType& type, std::string_view digits, std::string_view names) {
  const auto number = whole_in(digits);
  if (!number) return std::nullopt;
  const Found as_number = enumerator_unnamed(type, *number);
  if (as_number && as_number == formerly_numbered(type, bits_of(*number))) return as_number;

  std::uint64_t flags = 0;
  while (!names.empty()) {
    const std::string_view name = take_flag(names);
    const auto rest = name.starts_with('#') ? whole_in(name.substr(1)) : std::nullopt;
    const Found one = rest && type.flags == 0 ? bits_of(*rest) : enumerator_spelled(type, name);
    if (!one || (!rest && !std::has_single_bit(*one & type.mask))) return std::nullopt;
    flags |= *one;
  }
  if (type.flags != 0) return flags;
  return flags == bits_of(*number) ? as_number : std::nullopt;
}

/// Of several flags, those that are still known are loaded.
Found enumerators_in(const Place& in, const EnumType& type) {
  std::string_view text = ByteView(in.counted_bytes()).text();
  if (const Found named = enumerator_named(type, text)) return named;
  const auto unknown = [&](std::string_view name) {
    constexpr std::size_t max_reported_name = 100;
    return KeyView{{}, name.substr(0, max_reported_name)};
  };
  if (const std::size_t equals = text.starts_with('#') ? text.find('=') : std::string_view::npos;
      equals != std::string_view::npos) {
    const Found found = number_or_flags(type, text.substr(1, equals - 1), text.substr(equals + 1));
    // No fallback: it would replace flags that the enum still has.
    if (!found) report_unknown(in, unknown(text));
    return found;
  }
  const bool is_combination = text.find('|') != std::string_view::npos;
  Found all;
  for (bool more = true; more;) {
    more = text.find('|') != std::string_view::npos;
    const std::string_view name = take_flag(text);
    Found one = enumerator_spelled(type, name);
    if (one && is_combination && type.flags == 0 && !std::has_single_bit(*one)) return std::nullopt;
    if (!one) {
      (type.fallback ? report_substituted : report_unknown)(in, unknown(name));
      one = type.fallback;
    }
    if (one) all = all.value_or(0) | *one;
  }
  return all;
}

/// Flags as a list of their names, in a loosely typed section.
Found flags_listed(const Place& list, const EnumType& type) {
  if (size_of(list) == 0) return 0;
  if (list.type->element->kind != Kind::string) return std::nullopt;
  Found all;
  for (ElementWalk walk(list); walk.next();) {
    if (const Found one = enumerators_in(walk.place(), type)) all = all.value_or(0) | *one;
  }
  return all;
}

}  // namespace

bool load_enumerator(const Place& in, const EnumType& type, std::uint64_t& value) {
  Found found;
  if (in.kind() == Kind::string) {
    found = enumerators_in(in, type);
  } else if (is_number(in.kind())) {
    const bool is_byte = is_char_and_byte(*in.type, *builtin_type(type.underlying));
    const auto number = whole_of(is_byte ? Kind::u8 : in.kind(), stored_bits(in));
    if (number) found = enumerator_numbered(type, *number);
    if (found) report_converted(in, {.name = "enumerator"});
  } else if (in.kind() == Kind::array && type.flags != 0 && is_loose(in)) {
    found = flags_listed(in, type);
  }
  if (found) value = *found;
  return found.has_value();
}

}  // namespace hitchless::detail
