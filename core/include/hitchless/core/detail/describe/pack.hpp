// A pack is a tuple for descriptions, much cheaper to compile than std::tuple. Code that goes
// through one expands it into a braced list, since clang limits a fold to 256 operands.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <utility>

/// Evaluates an expression with a parameter pack in it for each element, in order.
#define HITCHLESS_DETAIL_IN_TURN(...) \
  static_cast<void>(std::initializer_list<bool>{(static_cast<void>((__VA_ARGS__)), true)...})

namespace hitchless::detail {

constexpr std::size_t sum_of(std::initializer_list<std::size_t> terms) {
  std::size_t sum = 0;
  for (const std::size_t term : terms) sum += term;
  return sum;
}

/// Past the end if none is true.
constexpr std::size_t first_true(std::initializer_list<bool> answers) {
  std::size_t index = 0;
  for (const bool answer : answers) {
    if (answer) break;
    ++index;
  }
  return index;
}

constexpr bool any_true(std::initializer_list<bool> answers) {
  return first_true(answers) != answers.size();
}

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
using PackWith = PackOf<std::index_sequence_for<Items...>, Items...>;

template <class... Items>
constexpr PackWith<Items...> make_pack(Items... items) {
  return {{items}...};
}

template <std::size_t Index, class Item>
constexpr const Item& item_at(const PackLeaf<Index, Item>& leaf) {
  return leaf.item;
}

/// Where an item of several packs is.
struct PackPlace {
  std::size_t pack = 0;
  std::size_t item = 0;
};

template <std::size_t... Sizes>
inline constexpr auto pack_places = [] {
  std::array<PackPlace, sum_of({Sizes...})> places{};
  std::size_t next = 0;
  std::size_t pack = 0;
  for (const std::size_t size : {Sizes...}) {
    for (std::size_t item = 0; item != size; ++item) places[next++] = {pack, item};
    ++pack;
  }
  return places;
}();

/// One pack with the items of all.
template <class... Packs>
constexpr auto join_packs(const Packs&... packs) {
  [[maybe_unused]] const auto all = make_pack(packs...);
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    [[maybe_unused]] constexpr auto places = pack_places<Packs::size...>;
    return make_pack(item_at<places[Index].item>(item_at<places[Index].pack>(all))...);
  }(std::make_index_sequence<sum_of({Packs::size...})>());
}

}  // namespace hitchless::detail
