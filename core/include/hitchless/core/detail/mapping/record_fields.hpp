// A description, turned into what the compiler needs to know about each field.
#pragma once

#include <hitchless/core/describe.hpp>
#include <hitchless/core/detail/mapping/mapping.hpp>
#include <hitchless/core/detail/read/load_record.hpp>

namespace hitchless::detail {

template <std::size_t Index>
struct TupleAccess {
  static constexpr bool is_direct = true;

  template <class T>
  HITCHLESS_INLINE constexpr auto& get(T& tuple) const {
    return element_of(tuple);
  }

 private:
  template <class T>
  HITCHLESS_INLINE static constexpr auto& element_of(T& tuple) {
    using std::get;
    return get<Index>(tuple);
  }
};

template <class T>
constexpr auto find_description() {
  if constexpr (Described<T>) {
    return hitchless_describe(TypeTag<T>{});
  } else {
    return []<std::size_t... Index>(std::index_sequence<Index...>) {
      return describe<T>({}, FieldSpec<TupleAccess<Index>>{{}, {}, {Index, true}}...)
          .as(Role::tuple);
    }(std::make_index_sequence<std::tuple_size<T>::value>());
  }
}

template <class T>
inline constexpr auto description_of = find_description<T>();

template <class T>
inline constexpr std::size_t field_count = decltype(description_of<T>.fields)::size;

/// Moves a value that may be a C array.
template <class T>
void move_into(T& to, T& from) {
  if constexpr (std::is_array_v<T>) {
    for (std::size_t i = 0; i < std::extent_v<T>; ++i) move_into(to[i], from[i]);
  } else if constexpr (std::is_move_assignable_v<T>) {
    to = std::move(from);
  }
}

template <class T, std::size_t Index>
struct FieldOf {
  static constexpr auto access = item_at<Index>(description_of<T>.fields).access;
  static constexpr bool is_direct = decltype(access)::is_direct;
  using Member = std::remove_cvref_t<decltype(access.get(std::declval<const T&>()))>;
  using Map = Mapping<Member>;

  // A getter's size is only trusted where it cannot differ between two calls.
  static constexpr Traits traits() {
    Traits traits = traits_of<Member>;
    traits.packable = traits.packable && (is_direct || Map::fixed_size != 0);
    traits.unpackable = traits.unpackable && is_direct;
    traits.nested = traits.nested && is_direct;
    traits.plain = traits.plain && is_direct;
    return traits;
  }

  HITCHLESS_INLINE static decltype(auto) get(const T& object) { return access.get(object); }

  static bool load(const Place& in, void* object) {
    T& owner = *static_cast<T*>(object);
    if constexpr (is_direct) {
      return load_value<Member>(in, access.get(owner));
    } else {
      Member value = access.get(owner);
      if (!load_value(in, value)) return false;
      access.set(owner, std::move(value));
      return true;
    }
  }

  static constexpr FieldUnpacker unpacker() {
    if constexpr (traits().unpackable) {
      return {[](Unpacker at, void* object) {
                Map::unpack(at, access.get(*static_cast<T*>(object)));
                return at;
              },
              traits().settled_version};
    } else {
      return {};
    }
  }

  static void take_from(T& fresh, T& object) {
    if constexpr (is_direct) {
      move_into(access.get(object), access.get(fresh));
    } else {
      access.set(object, access.get(fresh));
    }
  }
};

/// Every key of every field, sorted.
template <class T>
inline constexpr auto keys_of = description_of<T>.fields.apply([](const auto&... field) {
  std::array<FieldKey, (0 + ... + (1 + std::tuple_size<decltype(field.former)>::value))> keys{};
  std::size_t size = 0;
  std::uint16_t index = 0;
  const auto insert = [&](KeyId key, std::uint16_t rank) {
    std::size_t at = size++;
    for (; at != 0 && key < keys[at - 1].key; --at) keys[at] = keys[at - 1];
    keys[at] = {key, index, rank};
  };
  [[maybe_unused]] const auto add = [&](const auto& one) {
    std::uint16_t rank = 0;
    insert(one.key, rank);
    for (const KeyId& former : one.former) insert(former, ++rank);
    ++index;
  };
  (add(field), ...);
  return keys;
});

template <class T>
constexpr bool keys_are_distinct() {
  for (std::size_t i = 1; i < keys_of<T>.size(); ++i) {
    if (keys_of<T>[i - 1].key == keys_of<T>[i].key) return false;
  }
  return true;
}

}  // namespace hitchless::detail
