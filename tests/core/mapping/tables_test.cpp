// The shared, table-driven code does just what a type's own code does.
#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "support/allocation_counter.hpp"
#include "support/reload.hpp"

namespace hitchless::tables_test {

struct Point {
  float x = 0, y = 0;
  bool operator==(const Point&) const = default;
};
HITCHLESS_FIELDS(Point, y, x)

struct Leaf {
  std::uint8_t kind = 0;
  bool open = false;
  std::int16_t level = 0;
  Point at;
  double weight = 0;
  std::string name;
  int unsaved = 7;
  bool operator==(const Leaf&) const = default;
};
HITCHLESS_FIELDS(Leaf, kind, open, level, at, weight, name)

struct Branch {
  int id = 0;
  Leaf first;
  std::vector<Leaf> leaves;
  std::optional<Leaf> fruit;
  std::vector<Branch> branches;
  bool operator==(const Branch&) const = default;
};
HITCHLESS_FIELDS(Branch, id, first, leaves, fruit, branches)

struct Forest {
  std::map<int, Leaf> fallen;
  std::map<std::string, Branch> trees;
  bool operator==(const Forest&) const = default;
};
HITCHLESS_FIELDS(Forest, fallen, trees)

struct Copse {
  Branch branch;
  bool operator==(const Copse&) const = default;
};
HITCHLESS_FIELDS(Copse, branch)

struct Grove {
  Copse copse;
  std::optional<Copse> spare = Copse{{5, {}, {}, {}, {}}};
  bool operator==(const Grove&) const = default;
};
HITCHLESS_FIELDS(Grove, copse, spare)

struct Busy {
  std::string name;
};
HITCHLESS_FIELDS(Busy, name)
HITCHLESS_HOT(Busy)

static_assert(detail::is_tabled<Branch>() && detail::is_tabled<std::vector<Leaf>>());
static_assert(!detail::is_tabled<Point>() && !detail::is_tabled<std::vector<Busy>>());

inline Leaf make_leaf(std::minstd_rand& random) {
  const auto number = static_cast<std::uint8_t>(random());
  return {number,
          number % 2 == 0,
          static_cast<std::int16_t>(-number),
          {1, static_cast<float>(number)},
          number / 4.0,
          std::string(random() % 90, 'n')};
}

inline Branch make_branch(std::minstd_rand& random, unsigned levels) {  // NOLINT(misc-no-recursion)
  Branch branch{static_cast<int>(random()), make_leaf(random), {}, {}, {}};
  for (auto left = random() % 24; left != 0; --left) branch.leaves.push_back(make_leaf(random));
  if (random() % 2 == 0) branch.fruit = make_leaf(random);
  for (auto left = levels == 0 ? 0 : random() % 12; left != 0; --left)
    branch.branches.push_back(make_branch(random, levels - 1));
  return branch;
}

template <class T>
Result<std::vector<std::byte>> bytes_of(const T& value, bool by_tables,
                                        const test::SectionSettings& settings) {
  return test::encode(
      [&](Writer& out) {
        if (by_tables) {
          out.write("v", value);
        } else {
          write_hot(out, "v", value);
        }
      },
      settings);
}

TEST(Tables, WriteTheSameBytesAndReadThemOverAnyOldValue) {
  std::minstd_rand random(1);  // NOLINT(*-msc32-c,*-msc51-cpp)
  Branch live;
  for (std::size_t round = 0; round < 8; ++round) {
    const Branch branch = make_branch(random, 2);
    const test::SectionSettings settings{.buffer_size = std::size_t{64} << round};
    const auto bytes = *bytes_of(branch, true, settings);
    ASSERT_EQ(bytes, *bytes_of(branch, false, settings));
    for (Leaf& leaf : live.leaves) leaf.unsaved = 0;
    const Document document = *test::parse(bytes);
    ASSERT_TRUE(document.root().read("v", live));
    ASSERT_EQ(live, branch);
    ASSERT_EQ(test::reload(document, Branch()).value, branch);
  }
}

TEST(Tables, CountTheSameLevelsAndElements) {
  std::minstd_rand random(2);  // NOLINT(*-msc32-c,*-msc51-cpp)
  Forest forest{{{1, make_leaf(random)}, {2, {}}}, {{"oak", make_branch(random, 1)}}};
  forest.trees["oak"].branches.resize(9, forest.trees["elm"]);
  std::size_t refused = 0;
  for (std::uint32_t limit = 1; limit < 30; ++limit) {
    test::SectionSettings settings;
    (limit < 10 ? settings.encoder.limits.max_depth : settings.encoder.limits.max_elements) =
        limit % 25;
    const auto bytes = bytes_of(forest, true, settings);
    ASSERT_EQ(static_cast<bool>(bytes), static_cast<bool>(bytes_of(forest, false, settings)))
        << limit;
    if (bytes) {
      const Document document = *test::parse(*bytes, settings);
      EXPECT_EQ(document.root().get("v", Forest()), forest);
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, 5U);
  EXPECT_LT(refused, 29U);
}

TEST(Tables, ReadIntoALiveValueWithoutAllocating) {
  std::minstd_rand random(3);  // NOLINT(*-msc32-c,*-msc51-cpp)
  Branch live = make_branch(random, 1);
  live.branches.resize(9, make_branch(random, 0));
  // An element that has unsaved members keeps its strings and lists, but no optional.
  for (Branch& inner : live.branches) inner.fruit.reset();
  const Document document = test::holding(live);
  const test::AllocationCounter allocations;
  EXPECT_TRUE(document.root().read("v", live));
  EXPECT_EQ(allocations.count(), 0U);
}

struct OldLeaf {
  std::string name;
  int kind = 0;
};
HITCHLESS_FIELDS(OldLeaf, name, kind)

template <class Element>
struct OldBranch {
  std::vector<Element> leaves;
};
template <class Element>
HITCHLESS_FIELDS(OldBranch<Element>, leaves)

TEST(Tables, ReadListsWhoseElementsChanged) {
  Branch live{.first = {},
              .leaves = {{.level = 5, .at = {}, .name = "old"}},
              .fruit = Leaf(),
              .branches = {}};
  const Branch before = live;
  const Document numbers = test::holding(OldBranch<int>{{1, 2}});
  EXPECT_FALSE(numbers.root().read("v", live));
  EXPECT_EQ(live, before);

  const Document document = test::holding(OldBranch<OldLeaf>{{{"a", 1}, {"b", 300}}});
  EXPECT_FALSE(document.root({.missing = Missing::reset}).read("v", live));
  EXPECT_EQ(live.leaves,
            (std::vector<Leaf>{{.kind = 1, .at = {}, .name = "a"}, {.at = {}, .name = "b"}}));
  EXPECT_FALSE(live.fruit);
}

TEST(Tables, ResetAMissingStructWholeOrByItsFields) {
  std::minstd_rand random(4);  // NOLINT(*-msc32-c,*-msc51-cpp)
  Grove live{{make_branch(random, 1)}, Copse{make_branch(random, 0)}};
  live.copse.branch.first.unsaved = 0;
  const auto loaded = test::reload(test::holding(Busy()), live, {.missing = Missing::reset});
  EXPECT_TRUE(loaded.accepted);
  EXPECT_EQ(loaded.value, Grove());
}

TEST(Tables, RefuseAScopeOfNumberedValuesOfWhichNoneIsAField) {
  const Document document = test::written(
      [](Writer& out) { out.scope("v", [](Writer& values) { values.write(Key::number(0), 1); }); });
  EXPECT_FALSE(test::reload(document, Leaf()).accepted);
}

}  // namespace hitchless::tables_test
