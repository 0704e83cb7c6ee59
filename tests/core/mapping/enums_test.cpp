// Enums by name, as their enumerators come, go and change their numbers.
#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::enums_test {

using test::holding;
using test::load_as;

enum class Ailment : std::int8_t { none = 0, burnt = 1, frozen = 2, cursed = 4, doomed = -128 };
HITCHLESS_ENUM(Ailment, none, burnt, frozen, cursed, doomed)

enum class Renumbered { blessed = 1, burnt = 2, cursed = 8, wet = 16, doomed = 256 };
constexpr auto hitchless_enum(TypeTag<Renumbered>) {
  return describe_enum("Ailment", enumerator("blessed", Renumbered::blessed),
                       enumerator("burnt", Renumbered::burnt).formerly(1),
                       enumerator("cursed", Renumbered::cursed).formerly(4),
                       enumerator("wet", Renumbered::wet).formerly(16),
                       enumerator("doomed", Renumbered::doomed));
}

enum class Tool : std::int8_t { hoe, axe, rod, net, saw };
HITCHLESS_ENUM(Tool, hoe, axe, rod, net, saw)
enum class Fewer { hoe, axe };
HITCHLESS_ENUM(Fewer, hoe, axe)
enum class Forgiving { hoe = 4, scrap = 5 };
HITCHLESS_ENUM(Forgiving, hoe, scrap)
HITCHLESS_ENUM_FALLBACK(Forgiving, scrap)

template <class Enum>
Enum of(int number) {
  return static_cast<Enum>(number);
}

TEST(Enums, EveryValueReadsBackWhetherOrNotItHasAName) {
  std::vector<std::pair<Ailment, Tool>> all;
  for (int number = -128; number < 128; ++number)
    all.emplace_back(of<Ailment>(number), of<Tool>(number));
  const auto loaded = test::reload(holding(all, {64}), decltype(all)());
  EXPECT_TRUE(loaded.accepted) << loaded.report;
  EXPECT_TRUE(loaded.value == all);
}

TEST(Enums, TheirSpellingsAreThoseOfTheFormat) {
  EXPECT_EQ(load_as<std::string>(of<Ailment>(5)).value, "burnt|cursed");
  EXPECT_EQ(load_as<std::string>(of<Ailment>(25)).value, "burnt|#24");
  EXPECT_EQ(load_as<std::string>(of<Tool>(5)).value, "#5=axe|saw");
  EXPECT_EQ(load_as<std::string>(of<Tool>(9)).value, "#9=axe|#8");
  EXPECT_EQ(load_as<std::string>(of<Tool>(8)).value, "#8");
  EXPECT_EQ(load_as<std::string>(of<Tool>(-3)).value, "#-3");
  EXPECT_EQ(load_as<Ailment>("5").value, of<Ailment>(5)) << "as format 1 has it";
}

TEST(Enums, FlagsSurviveRenumbering) {
  EXPECT_EQ(load_as<Renumbered>(of<Ailment>(1 + 4 - 128)).value, of<Renumbered>(2 + 8 + 256));
  EXPECT_EQ(load_as<Renumbered>(1 + 4).value, of<Renumbered>(2 + 8)) << "from before the names";
}

enum class Access { none, read, write, both, run };
HITCHLESS_ENUM(Access, none, read, write, both, run)
enum class Spread { none = 0, read = 8, write = 16, both = 24, run = 32 };
HITCHLESS_ENUM(Spread, none, read, write, both, run)
enum class Swapped { none, write, read, both, run };
HITCHLESS_ENUM(Swapped, none, write, read, both, run)

TEST(Enums, FlagsThatLookLikeACountSurviveRenumberingOrFailTheRead) {
  const auto spread = load_as<Spread>(of<Access>(1 + 4));
  EXPECT_TRUE(spread.accepted);
  EXPECT_EQ(spread.value, of<Spread>(8 + 32));
  EXPECT_FALSE(load_as<Spread>(of<Access>(1 + 8)).accepted) << "a flag has taken the nameless bit";
  EXPECT_FALSE(load_as<Swapped>(of<Access>(1 + 4)).accepted);
  EXPECT_EQ(load_as<Swapped>(of<Access>(1 + 2 + 4)).value, of<Swapped>(7));
}

TEST(Enums, ARemovedFlagFailsTheReadAndTheOthersLoad) {
  const auto loaded = load_as<Renumbered>(of<Ailment>(3));
  EXPECT_FALSE(loaded.accepted);
  EXPECT_EQ(loaded.value, Renumbered::burnt);
}

TEST(Enums, WhatHadNoNameDoesNotTurnIntoAnEnumeratorUnasked) {
  EXPECT_FALSE(load_as<Renumbered>(of<Ailment>(8)).accepted);
  EXPECT_EQ(load_as<Renumbered>(of<Ailment>(16)).value, Renumbered::wet);
  EXPECT_EQ(load_as<Renumbered>(of<Ailment>(32)).value, of<Renumbered>(32));
  EXPECT_FALSE(load_as<Tool>(of<Fewer>(4)).accepted);
}

TEST(Enums, ARemovedEnumeratorFailsTheReadUnlessThereIsAFallback) {
  const Document bag = holding(std::vector{Tool::hoe, Tool::net});
  std::vector<Fewer> fewer;
  const auto read = bag.root().try_read("v", fewer);
  ASSERT_FALSE(read);
  EXPECT_EQ(read.error().message(), "v/1: nothing is named \"net\"");

  const auto loaded = test::reload(bag, std::vector<Forgiving>());
  EXPECT_TRUE(loaded.accepted);
  EXPECT_EQ(loaded.value, (std::vector{Forgiving::hoe, Forgiving::scrap}));
  EXPECT_EQ(loaded.report, "unknown name: v/1 (net)\n");
}

}  // namespace hitchless::enums_test
