// Where objects are while they load: at their final address, off the stack, and aligned.
#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::placement_test {

using test::holding;

struct Anchored {
  int id = 0;
  const Anchored* self = nullptr;

  [[nodiscard]] bool is_in_place() const { return self == this; }
  bool operator<(const Anchored& other) const { return id < other.id; }
};
constexpr auto hitchless_describe(TypeTag<Anchored>) {
  return describe<Anchored>("Anchored", field("id", &Anchored::id),
                            after_load([](const Reader&, Anchored& one) { one.self = &one; }));
}

struct Holders {
  std::vector<Anchored> list;
  std::set<Anchored> set;
  std::map<Anchored, Anchored> map;
  std::unordered_map<int, std::optional<Anchored>> table;
  std::variant<int, Anchored> choice;
};
HITCHLESS_FIELDS(Holders, list, set, map, table, choice)

TEST(Placement, HooksSeeObjectsAtTheirFinalAddress) {
  const Anchored one{1};
  const Document document =
      holding(Holders{std::vector(40, one), {one}, {{one, one}}, {{1, one}}, one});
  Holders loaded;
  ASSERT_TRUE(document.root().read("v", loaded));
  EXPECT_TRUE(loaded.list.at(0).is_in_place());
  EXPECT_TRUE(loaded.set.begin()->is_in_place());
  EXPECT_TRUE(loaded.map.begin()->first.is_in_place());
  EXPECT_TRUE(loaded.map.begin()->second.is_in_place());
  EXPECT_TRUE(loaded.table.at(1)->is_in_place());
  EXPECT_TRUE(std::get<Anchored>(loaded.choice).is_in_place());
}

TEST(Placement, AVariantThatRefusesItsNewAlternativeKeepsItsOldOne) {
  const std::variant<std::int32_t, std::string> wide = 300;
  const auto loaded = test::load_as(wide, std::variant<std::uint8_t, std::string>("kept"));
  EXPECT_FALSE(loaded.accepted);
  EXPECT_EQ(std::get<std::string>(loaded.value), "kept");
}

/// Far larger than any stack. Only its one listed field is ever touched.
struct Vast {
  Vast() {}  // NOLINT(modernize-use-equals-default)
  Vast(const Vast& other) : depth(other.depth) {}
  Vast& operator=(const Vast& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    depth = other.depth;
    return *this;
  }
  ~Vast() = default;

  int depth = 3;
  std::uint8_t cache[std::size_t{12} << 20];
};
HITCHLESS_FIELDS(Vast, depth)

struct Realm {
  std::map<int, Vast> map;
  std::variant<int, Vast> choice;
  std::array<Vast, 1> row;
  Vast behind_getter;
};
constexpr auto hitchless_describe(TypeTag<Realm>) {
  return describe<Realm>("Realm", field("map", &Realm::map), field("choice", &Realm::choice),
                         field("row", &Realm::row),
                         property(
                             "got", [](const Realm& realm) { return realm.behind_getter; },
                             [](Realm& realm, const Vast& vast) { realm.behind_getter = vast; }));
}

TEST(Placement, LargeStructsNeverGoOnTheStack) {
  auto realm = std::make_unique<Realm>();
  realm->map[1].depth = 5;
  realm->choice.emplace<Vast>().depth = 6;
  realm->behind_getter.depth = 7;
  const Document document = holding(*realm);
  realm->choice = 0;
  realm->map.clear();
  realm->behind_getter.depth = 0;
  ASSERT_TRUE(document.root({.missing = Missing::reset}).read("v", *realm));
  EXPECT_EQ(realm->map.at(1).depth, 5);
  EXPECT_EQ(std::get<Vast>(realm->choice).depth, 6);
  EXPECT_EQ(realm->behind_getter.depth, 7);

  const Document empty = holding(std::tuple<>());
  ASSERT_TRUE(empty.root({.missing = Missing::reset}).read("v", realm->behind_getter));
  EXPECT_EQ(realm->behind_getter.depth, 3);
}

struct Inner {
  std::int32_t listed = 0;
  std::int32_t unlisted = 0;
};
HITCHLESS_FIELDS(Inner, listed)

#pragma pack(push, 1)
template <class Number>
struct Packed {
  std::uint8_t tag = 0;
  Number weights[2] = {};
  Inner inner;
};
#pragma pack(pop)
template <class Number>
constexpr auto hitchless_describe(TypeTag<Packed<Number>>) {
  using Self = Packed<Number>;
  return describe<Self>("Packed", field("tag", &Self::tag), field("weights", &Self::weights),
                        field("inner", &Self::inner));
}

// The undefined behaviour sanitizer is what sees a misaligned access.
TEST(Placement, MembersOfAPackedStructAreCopiedOutAndIn) {
  static_assert(!detail::FieldOf<Packed<float>, 1>::is_in_place);
  static_assert(detail::traits_of<Packed<float>>.unpackable);
  const Document document = holding(std::vector<Packed<float>>(3, {1, {2, 3}, {4, 5}}));
  const auto check = [&]<class Number>(Packed<Number> live) {
    std::array<Packed<Number>, 3> loaded{live, live, live};
    ASSERT_TRUE(document.root().read("v", loaded));
    EXPECT_EQ(+loaded[2].weights[1], 3);
    EXPECT_EQ(+loaded[2].inner.listed, 4);
    EXPECT_EQ(+loaded[2].inner.unlisted, 9);
  };
  check(Packed<float>{0, {}, {0, 9}});
  check(Packed<double>{0, {}, {0, 9}});
}

}  // namespace hitchless::placement_test
