// A tuple for descriptions, much cheaper to compile than std::tuple.
#pragma once

#include <cstddef>
#include <utility>

namespace hitchless::detail {

template <std::size_t Index, class Item>
struct PackLeaf {
  Item item;
};

template <class Indices, class... Items>
struct PackOf;

template <std::size_t... Index, class... Items>
struct PackOf<std::index_sequence<Index...>, Items...> : PackLeaf<Index, Items>... {
  static constexpr std::size_t size = sizeof...(Items);

  template <class Visit>
  constexpr auto apply(Visit visit) const {
    return visit(PackLeaf<Index, Items>::item...);
  }
};

template <class... Items>
constexpr auto make_pack(Items... items) {
  return PackOf<std::index_sequence_for<Items...>, Items...>{{items}...};
}

template <std::size_t Index, class Item>
constexpr const Item& item_at(const PackLeaf<Index, Item>& leaf) {
  return leaf.item;
}

template <class... First, class... Second>
constexpr auto operator+(const PackOf<First...>& first, const PackOf<Second...>& second) {
  return first.apply(
      [&](auto... a) { return second.apply([&](auto... b) { return make_pack(a..., b...); }); });
}

}  // namespace hitchless::detail
