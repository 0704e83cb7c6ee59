// The name under which a variant stores an alternative. These spellings are part of the format.
#pragma once

#include <hitchless/core/detail/mapping/map_enum.hpp>
#include <hitchless/core/detail/mapping/map_record.hpp>

namespace hitchless::detail {

template <class T>
concept HasOwnName = requires { hitchless_name(TypeTag<T>{}); };

/// std::monostate, by all that it has to show.
template <class T>
concept Monostate =
    family_of<T>() == Family::unknown && std::is_empty_v<T> && std::totally_ordered<T>;

/// Collects a name. With too little room it only measures.
template <std::size_t Capacity>
struct NameText {
  std::array<char, Capacity + 1> text{};
  std::size_t size = 0;

  constexpr void add(std::string_view part) {
    for (const char c : part) {
      if (size < Capacity) text[size] = c;
      ++size;
    }
  }
};

constexpr std::string_view builtin_name(Kind kind) {
  constexpr std::array<std::string_view, 13> names{
      "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "string", "blob"};
  return names[static_cast<std::size_t>(kind) - static_cast<std::size_t>(Kind::boolean)];
}

template <class T, std::size_t Capacity>
constexpr void spell(NameText<Capacity>& name) {
  constexpr Family family = family_of<T>();
  if constexpr (HasOwnName<T>) {
    name.add(hitchless_name(TypeTag<T>{})[0]);
  } else if constexpr (family == Family::described) {
    name.add(description_of<T>.name);
  } else if constexpr (family == Family::named_enum) {
    name.add(enum_description_of<T>.name);
  } else if constexpr (family == Family::proxy) {
    spell<typename Mapping<T>::Saved>(name);
  } else if constexpr (family == Family::number || family == Family::text ||
                       family == Family::blob) {
    name.add(builtin_name(Mapping<T>::builtin));
  } else if constexpr (family == Family::bits) {
    name.add("array<bool>");
  } else if constexpr (family == Family::sequence || family == Family::fixed_array ||
                       family == Family::optional) {
    name.add(family == Family::optional ? "optional<" : "array<");
    spell<typename Mapping<T>::Element>(name);
    name.add(">");
  } else if constexpr (family == Family::tuple) {
    name.add("tuple<");
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((name.add(Index == 0 ? "" : ","),
        spell<std::remove_cvref_t<std::tuple_element_t<Index, T>>>(name)),
       ...);
    }(std::make_index_sequence<std::tuple_size<T>::value>());
    name.add(">");
  } else if constexpr (family == Family::time) {
    name.add(Mapping<T>::is_point ? "time_point" : "duration");
  } else if constexpr (family == Family::polymorphic || family == Family::variant) {
    name.add(family == Family::variant ? "variant" : "pointer");
  } else if constexpr (Monostate<T>) {
    name.add("none");
  } else {
    static_assert(family != Family::scoped,
                  "A type that a Formatter writes by keys needs a name to be in a variant: "
                  "HITCHLESS_NAME(Type, \"name\").");
  }
}

template <class T, std::size_t Capacity>
constexpr NameText<Capacity> spelled() {
  NameText<Capacity> name;
  spell<T>(name);
  return name;
}

template <class T>
inline constexpr auto alternative_text = spelled<T, spelled<T, 0>().size>();

template <class T>
inline constexpr std::string_view alternative_name{alternative_text<T>.text.data(),
                                                   alternative_text<T>.size};

/// The hashes of its name and of its former names.
template <class T>
inline constexpr auto alternative_keys = [] {
  if constexpr (HasOwnName<T>) {
    const auto names = hitchless_name(TypeTag<T>{});
    std::array<std::uint64_t, std::tuple_size_v<decltype(names)>> keys{};
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = Xxh64::of(names[i]);
    return keys;
  } else {
    return std::array{Xxh64::of(alternative_name<T>)};
  }
}();

}  // namespace hitchless::detail
