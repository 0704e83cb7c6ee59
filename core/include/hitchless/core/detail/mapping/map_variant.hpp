// std::variant: a scope with one entry, under the name of the alternative. std::monostate is an
// empty scope.
#pragma once

#include <hitchless/core/detail/mapping/load_elements.hpp>
#include <hitchless/core/detail/mapping/map_enum.hpp>
#include <hitchless/core/detail/mapping/map_record.hpp>
#include <hitchless/core/detail/read/construct.hpp>

namespace hitchless::detail {

// The names under which alternatives are stored. These spellings are part of the format.

template <class T>
concept HasOwnName = requires { hitchless_name(TypeTag<T>{}); };

template <class T>
concept Monostate = std::same_as<T, std::monostate>;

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
  } else if constexpr (family == Family::derived) {
    spell<StandardBase<T>>(name);
  } else if constexpr (builtin_id<T> == char_id) {
    name.add("u8");
  } else if constexpr (family == Family::wide_text) {
    name.add("array<u32>");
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
    static_assert(
        family != Family::scoped && family != Family::declared,
        "A declared type, or one that a Formatter writes by keys, needs a name to be in a variant: "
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

struct Alternative {
  std::string_view name;
  std::span<const std::uint64_t> keys;
  /// Null for std::monostate.
  const Type* type = nullptr;
  bool is_enum = false;
  /// A struct without members, which would take any scope and keep nothing of it.
  bool is_empty = false;
  /// False leaves the variant as it was.
  bool (*load)(const Place& in, void* variant) = nullptr;
};

/// Loads the alternative of the stored name or, failing that, one that is a wider or narrower form
/// of the stored type.
bool load_variant(const Place& in, std::span<const Alternative> alternatives, void* variant);

constexpr bool are_disjoint(std::initializer_list<std::span<const std::uint64_t>> key_lists) {
  for (const auto& list : key_lists) {
    for (const auto& other : key_lists) {
      if (&other != &list &&
          std::find_first_of(list.begin(), list.end(), other.begin(), other.end()) != list.end())
        return false;
    }
  }
  return true;
}

template <class T, class Indices>
struct VariantMapping;

template <template <class...> class Variant, class... Types, std::size_t... Index>
struct VariantMapping<Variant<Types...>, std::index_sequence<Index...>> : ScopeMapping {
  using T = Variant<Types...>;
  static constexpr bool takes_optionals = true;

  template <Cursor C>
  static void stream(Encoder& out, const T& variant) {
    check_names();
    if (variant.valueless_by_exception()) {
      out.fail({ErrorCode::invalid_argument, "a variant has lost its value to an exception"});
      return;
    }
    put_scope<C>(out, [&](BasicWriter<C>& writer) { (put(writer, get_if<Index>(&variant)), ...); });
  }

  static bool load(const Place& in, T& variant, const Defaults* defaults = nullptr) {
    check_names();
    static constinit const std::array<Alternative, sizeof...(Types)> alternatives{Alternative{
        alternative_name<Types>, alternative_keys<Types>, stored_type<Types>(),
        std::is_enum_v<Types>, std::is_empty_v<Types>, &load_alternative<Index, Types>}...};
    Target target{variant, defaults};
    return load_variant(in, alternatives, &target);
  }

  static bool could_load_any(const Place& in) { return (could_load<Types>(in) || ...); }

 private:
  struct Target {
    T& variant;
    const Defaults* defaults;
  };

  // In a function, so that an alternative may lead back to the variant.
  HITCHLESS_INLINE static void check_names() {
    static_assert(are_disjoint({alternative_keys<Types>...}),
                  "Two alternatives of this variant are stored under one name. Give one of them "
                  "another with HITCHLESS_NAME(Type, \"name\").");
  }

  template <class One>
  static constexpr const Type* stored_type() {
    if constexpr (Monostate<One>) {
      return nullptr;
    } else {
      return type_of<One>();
    }
  }

  template <Cursor C, class One>
  HITCHLESS_INLINE static void put(BasicWriter<C>& writer, const One* held) {
    if constexpr (!Monostate<One>) {
      static constexpr Key key(KeyView{{alternative_keys<One>[0], false}, alternative_name<One>});
      if (held != nullptr) writer.write(key, *held);
    }
  }

  template <std::size_t I, class One>
  static bool load_alternative(const Place& in, void* object) {
    const Target& target = *static_cast<Target*>(object);
    T& variant = target.variant;
    if constexpr (Monostate<One>) {
      variant.template emplace<I>();
    } else {
      const auto find = [&] { return get_if<I>(static_cast<T*>(target.defaults->find())); };
      const Defaults own(find);
      const Defaults* defaults = target.defaults != nullptr ? &own : nullptr;
      if (One* held = get_if<I>(&variant)) return load_unreported(in, *held, defaults);
      // The new value is read where it will stay. The old one waits aside, in case of a refusal.
      Scratch<T> before;
      before.emplace([&]() -> T&& { return std::move(variant); });
      construct_with<One>([&](auto&&... arguments) {
        variant.template emplace<I>(std::forward<decltype(arguments)>(arguments)...);
      });
      if (load_unreported(in, *get_if<I>(&variant), defaults)) return true;
      if ((*before).valueless_by_exception()) return false;
      visit([&]<class Held>(Held& held) { variant.template emplace<Held>(std::move(held)); },
            *before);
      return false;
    }
    return true;
  }
};

template <template <class...> class Variant, class... Types>
struct Mapping<Variant<Types...>, Family::variant>
    : VariantMapping<Variant<Types...>, std::index_sequence_for<Types...>> {};

}  // namespace hitchless::detail
