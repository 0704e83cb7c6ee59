// Stored names for enumerators and for the alternatives of variants.
#pragma once

#include <hitchless/core/detail/mapping/map_number.hpp>
#include <hitchless/core/fields.hpp>

/// Stores an enum by the names of up to 64 enumerators, so that their numbers are free to change.
/// It goes where HITCHLESS_FIELDS would.
#define HITCHLESS_ENUM(Type, ...)                                               \
  [[maybe_unused]] constexpr auto hitchless_enum(::hitchless::TypeTag<Type>) {  \
    return ::hitchless::describe_enum(                                          \
        ::hitchless::detail::unqualified(#Type),                                \
        HITCHLESS_DETAIL_EACH(HITCHLESS_DETAIL_ENUMERATOR, Type, __VA_ARGS__)); \
  }
#define HITCHLESS_DETAIL_ENUMERATOR(Type, name) ::hitchless::enumerator(#name, Type::name)

/// The enumerator that a stored name becomes once the enum, which is stored by name, no longer has
/// it. Such a read succeeds. It goes where HITCHLESS_ENUM does.
#define HITCHLESS_ENUM_FALLBACK(Type, name)                                             \
  [[maybe_unused]] constexpr Type hitchless_enum_fallback(::hitchless::TypeTag<Type>) { \
    return Type::name;                                                                  \
  }

/// The name under which a type is stored as an alternative of a variant, then any former names.
#define HITCHLESS_NAME(Type, ...)                                              \
  [[maybe_unused]] constexpr auto hitchless_name(::hitchless::TypeTag<Type>) { \
    return ::std::to_array<::std::string_view>({__VA_ARGS__});                 \
  }

namespace hitchless {

namespace detail {

/// One way in which a save may spell an enumerator: by name or, if that is empty, by number.
struct EnumSpelling {
  std::string_view name;
  /// Both widened as their own sign has it.
  std::uint64_t value = 0;
  std::uint64_t old_number = 0;
};

template <class Enum>
constexpr std::uint64_t widened(Enum value) {
  return static_cast<std::uint64_t>(static_cast<decltype(stored_number<Enum>())>(value));
}

template <std::size_t Count>
struct EnumeratorSpec {
  /// The present name comes first.
  std::array<EnumSpelling, Count> spellings;

  /// A name that older saves have for it.
  [[nodiscard]] constexpr EnumeratorSpec<Count + 1> formerly(std::string_view name) const {
    return with({name, spellings[0].value, 0});
  }
  /// The number it had while it was stored as a number: before the enum had names, or before it
  /// had one itself.
  template <std::integral Number>
  [[nodiscard]] constexpr EnumeratorSpec<Count + 1> formerly(Number number) const {
    return with({{}, spellings[0].value, static_cast<std::uint64_t>(number)});
  }

 private:
  [[nodiscard]] constexpr EnumeratorSpec<Count + 1> with(EnumSpelling added) const {
    EnumeratorSpec<Count + 1> longer{};
    for (std::size_t i = 0; i < Count; ++i) longer.spellings[i] = spellings[i];
    longer.spellings[Count] = added;
    return longer;
  }
};

template <std::size_t Count>
struct EnumDescription {
  std::string_view name;
  /// The present names in the order given, then the former spellings.
  std::array<EnumSpelling, Count> spellings;
};

}  // namespace detail

/// An enumerator, stored as `name`. Add `.formerly("old_name")` or `.formerly(old_number)`.
template <class Enum>
  requires std::is_enum_v<Enum>
constexpr detail::EnumeratorSpec<1> enumerator(std::string_view name, Enum value) {
  return {{{{name, detail::widened(value), 0}}}};
}

/// What `constexpr auto hitchless_enum(TypeTag<Enum>)` returns. Of two names for one value, the
/// first is written. A combination of flags is written as their names.
template <std::size_t... Count>
constexpr detail::EnumDescription<(0 + ... + Count)> describe_enum(
    std::string_view name, const detail::EnumeratorSpec<Count>&... enumerators) {
  detail::EnumDescription<(0 + ... + Count)> all{name, {}};
  std::size_t present = 0;
  std::size_t former = sizeof...(Count);
  for (const auto one : {std::span<const detail::EnumSpelling>(enumerators.spellings)...}) {
    all.spellings[present++] = one.front();
    for (const detail::EnumSpelling& old : one.subspan(1)) all.spellings[former++] = old;
  }
  return all;
}

}  // namespace hitchless
