// std::variant: a scope with one entry, under the name of the alternative. std::monostate is an
// empty scope.
#pragma once

#include <hitchless/core/detail/mapping/alternative_name.hpp>

namespace hitchless::detail {

struct Alternative {
  std::string_view name;
  std::span<const std::uint64_t> keys;
  /// Null for std::monostate.
  const Type* type = nullptr;
  bool is_enum = false;
  /// False leaves the variant as it was.
  bool (*load)(const Place& in, void* variant) = nullptr;
};

/// Loads the alternative of the stored name or, failing that, one that is a wider or narrower form
/// of the stored type.
bool load_variant(const Place& in, std::span<const Alternative> alternatives, void* variant);

constexpr bool are_disjoint(std::initializer_list<std::span<const std::uint64_t>> key_lists) {
  for (const auto* list = key_lists.begin(); list != key_lists.end(); ++list) {
    for (const auto* earlier = key_lists.begin(); earlier != list; ++earlier) {
      for (const std::uint64_t key : *list) {
        for (const std::uint64_t other : *earlier) {
          if (key == other) return false;
        }
      }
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

  static bool load(const Place& in, T& variant) {
    check_names();
    static constinit const std::array<Alternative, sizeof...(Types)> alternatives{
        Alternative{alternative_name<Types>, alternative_keys<Types>, stored_type<Types>(),
                    std::is_enum_v<Types>, &load_alternative<Index, Types>}...};
    return load_variant(in, alternatives, &variant);
  }

 private:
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
    T& variant = *static_cast<T*>(object);
    if constexpr (Monostate<One>) {
      variant.template emplace<I>();
    } else {
      if (One* held = get_if<I>(&variant)) return load_unreported(in, *held);
      One fresh = One();
      if (!load_unreported(in, fresh)) return false;
      variant.template emplace<I>(std::move(fresh));
    }
    return true;
  }
};

template <template <class...> class Variant, class... Types>
struct Mapping<Variant<Types...>, Family::variant>
    : VariantMapping<Variant<Types...>, std::index_sequence_for<Types...>> {};

}  // namespace hitchless::detail
