// Shared objects count by their values and their links, and not by number or address.
#include <hitchless/core/fields.hpp>
#include <hitchless/pointers.hpp>

#include <map>
#include <numeric>
#include <unordered_set>

#include "core/compare/comparing.hpp"
#include "reference_world.hpp"

namespace hitchless::test::object_graph_test {

struct Knot {
  int value = 0;
  std::weak_ptr<Knot> next;
};
HITCHLESS_FIELDS(Knot, value, next)

struct Link {
  int value = 0;
  std::shared_ptr<Link> next;
};
HITCHLESS_FIELDS(Link, value, next)

struct Pet {
  int age = 0;
};
HITCHLESS_FIELDS(Pet, age)

namespace {

using Knots = std::vector<std::shared_ptr<Knot>>;
using Indices = std::vector<std::size_t>;
constexpr std::size_t nowhere = SIZE_MAX;

Knots knots_leading_to(const Indices& next) {
  Knots knots(next.size());
  for (auto& knot : knots) knot = std::make_shared<Knot>();
  for (std::size_t i = 0; i < next.size(); ++i) {
    if (next[i] != nowhere) knots[i]->next = knots[next[i]];
  }
  return knots;
}

Knots chain_of(std::size_t length) {
  Indices next(length);
  std::iota(next.begin(), next.end(), 1);
  next.back() = nowhere;
  return knots_leading_to(next);
}

Save state_of_set(const Knots& knots) {
  return state_of(std::unordered_set(knots.begin(), knots.end()));
}

TEST(ObjectGraph, HasTheSameHashOnEveryPlatform) {
  EXPECT_EQ(*state_of_set(knots_leading_to({1, 0, 3, 4, nowhere})).state_hash(),
            0xCF6D7E20811B4B09);
}

TEST(ObjectGraph, TellsOneObjectFromTwoEqualOnes) {
  const Knots two = knots_leading_to({nowhere, nowhere});
  EXPECT_EQ(changes(Knots{two[0], two[0]}, two),
            Lines{"~ v/1: the object at v/0 -> &{value: 0, next: null}"});
  EXPECT_TRUE(same_state(two, Knots{two[1], two[0]}));
}

TEST(ObjectGraph, NamesAChangedObjectOnceAndAMovedPointerAsSuch) {
  const Knots knots = knots_leading_to({1, 2, 0});
  for (std::size_t i = 0; i < 3; ++i) knots[i]->value = static_cast<int>(i);
  const Save in_list = state_of(knots);
  const Save in_set = state_of_set(knots);
  knots[1]->value = 7;
  EXPECT_EQ(lines_between(in_list, state_of(knots)), Lines{"~ v/1/value: 1 -> 7"});
  const Lines lines = lines_between(in_set, state_of_set(knots));
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_TRUE(lines[0].ends_with("/value: 1 -> 7")) << lines[0];

  knots[1]->value = 1;
  knots[0]->next = knots[2];
  EXPECT_EQ(lines_between(in_list, state_of(knots)),
            Lines{"~ v/0/next: the object at v/1 -> the object at v/2"});
}

TEST(ObjectGraph, TellsWebsOfEqualObjectsApart) {
  EXPECT_NE(lines_between(state_of_set(knots_leading_to({1, 2, 3, 4, 5, 0})),
                          state_of_set(knots_leading_to({1, 2, 0, 4, 5, 3}))),
            Lines{});
  const Knots first = chain_of(200);
  const Knots second = chain_of(200);
  first[90]->value = second[110]->value = 1;
  EXPECT_NE(lines_between(state_of_set(first), state_of_set(second)), Lines{});
}

TEST(ObjectGraph, KeepsEachKeyWithItsValue) {
  using Likes = std::map<std::shared_ptr<Knot>, std::shared_ptr<Knot>>;
  const Knots k = knots_leading_to(Indices(4, nowhere));
  for (std::size_t i = 0; i < 4; ++i) k[i]->value = static_cast<int>(i);
  EXPECT_FALSE(same_state(Likes{{k[0], k[1]}, {k[2], k[3]}}, Likes{{k[0], k[3]}, {k[2], k[1]}}));
}

TEST(ObjectGraph, IsTheSameHoweverItsObjectsAreNumbered) {
  reference::Random random(3);
  for (int round = 0; round < 150; ++round) {
    Indices next(2 + random.below(9));
    Indices moved(next.size());
    for (std::size_t i = 0; i < next.size(); ++i) {
      next[i] = random.below(next.size());
    }
    std::iota(moved.begin(), moved.end(), 0);
    for (std::size_t i = 1; i < moved.size(); ++i) std::swap(moved[i], moved[random.below(i + 1)]);
    Indices renumbered(next.size());
    for (std::size_t i = 0; i < next.size(); ++i) renumbered[moved[i]] = moved[next[i]];
    const Knots knots = knots_leading_to(next);
    const Save save = state_of_set(knots);
    ASSERT_EQ(lines_between(save, state_of_set(knots_leading_to(renumbered))), Lines{}) << round;

    // This may or may not be another web. The hash and the differences must agree on which.
    knots[0]->next = knots[random.below(knots.size())];
    lines_between(save, state_of_set(knots));
    ASSERT_FALSE(HasFailure()) << round;
  }
}

TEST(ObjectGraph, FollowsAChainOf100000WithoutRecursion) {
  const Knots knots = chain_of(100'000);
  std::vector<std::shared_ptr<Knot>> owners(knots.rbegin(), knots.rend());
  const auto state = [&] {
    return state_written_by([&](Writer& out) {
      out.write("head", knots.front());
      out.write("owners", std::unordered_set(owners.begin(), owners.end()));
    });
  };
  const Save before = state();
  knots.back()->value = 1;
  EXPECT_NE(*before.state_hash(), *state().state_hash());
}

TEST(ObjectGraph, LeavesOutTheMiddleOfALongPath) {
  const auto chain_ending_in = [](int value) {
    Link head{value, nullptr};
    for (int i = 0; i < 100; ++i) head = {0, std::make_shared<Link>(head)};
    return head;
  };
  std::string end;
  for (int i = 0; i < 16; ++i) end += "next/";
  EXPECT_EQ(changes(chain_ending_in(1), chain_ending_in(2)),
            Lines{"~ v/" + end + ".../" + end + "value: 1 -> 2"});
}

TEST(ObjectGraph, TakesAnOwnerForAnOptionalUntilItIsObserved) {
  std::vector<std::unique_ptr<Pet>> pets(2);
  for (auto& pet : pets) pet = std::make_unique<Pet>();
  EXPECT_TRUE(same_state(pets, std::vector<std::optional<Pet>>(2, Pet())));

  const auto with_favourite = [&](Pet* favourite) {
    return state_written_by([&](Writer& out) {
      out.write("favourite", favourite);
      out.write("pets", pets);
    });
  };
  const Save first = with_favourite(pets[0].get());
  ASSERT_EQ(first.root().value("pets")[0].kind(), Kind::reference);
  EXPECT_EQ(lines_between(first, with_favourite(pets[1].get())),
            Lines{"~ favourite: the object at pets/0 -> the object at pets/1"});
  pets[0]->age = 3;
  EXPECT_EQ(lines_between(first, with_favourite(pets[0].get())), Lines{"~ pets/0/age: 0 -> 3"});
}

}  // namespace
}  // namespace hitchless::test::object_graph_test
