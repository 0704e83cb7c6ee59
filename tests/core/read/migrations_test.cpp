// A migration runs once, on data from before it, with or without a data version.
#include <hitchless/core/data_version.hpp>

#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::migrations_test {

using test::holding;
using test::load_as;

/// One struct as each build has it. A step multiplies by its version, so the result tells which
/// ran.
template <std::uint32_t... Steps>
struct Wallet {
  int money = 1;
};
template <std::uint32_t... Steps>
constexpr auto hitchless_describe(TypeTag<Wallet<Steps...>>) {
  using Self = Wallet<Steps...>;
  return describe<Self>(
      "Wallet", field("money", &Self::money),
      migrate(Steps, [](const Reader&, auto& wallet) { wallet.money *= Steps; })...);
}

test::SectionSettings at_version(std::uint32_t version) {
  return {.encoder = {.data_version = version}};
}

/// What the money becomes on each path that can hold a struct, all of which must agree.
template <class To, class From>
int money_after(const From& saved, std::uint32_t version = 0) {
  const Document document = test::written(
      [&](Writer& out) {
        out.write("one", saved);
        out.write("bulk", std::vector<From>(2, saved));
        out.write("deep", std::map<int, std::array<std::optional<From>, 1>>{{0, {saved}}});
      },
      at_version(version));
  const Reader in = document.root();
  const int money = in.get("one", To{}).money;
  EXPECT_EQ(in.get("bulk", std::vector<To>()).at(1).money, money);
  EXPECT_EQ(in.get("deep", std::map<int, std::array<std::optional<To>, 1>>()).at(0)[0]->money,
            money);
  return money;
}

TEST(Migrations, RunOnlyOnDataFromABuildThatLackedThem) {
  EXPECT_EQ((money_after<Wallet<2, 5>>(Wallet<>{})), 10);
  EXPECT_EQ((money_after<Wallet<2, 5>>(Wallet<2>{})), 5);
  EXPECT_EQ((money_after<Wallet<2, 5>>(Wallet<2, 5>{})), 1);
  EXPECT_EQ((money_after<Wallet<2, 5>>(Wallet<5>{})), 1) << "the writer had retired step 2";
}

Document by_keys_at(std::uint32_t version) {
  return test::written(
      [](Writer& out) { out.scope("v", [](Writer& wallet) { wallet.write("money", 1); }); },
      at_version(version));
}

TEST(Migrations, DataThatRecordsNoStepsGoesByItsVersion) {
  for (const auto& [version, money] : {std::pair(1U, 10), {2, 5}, {4, 5}, {5, 1}, {9, 1}})
    EXPECT_EQ((test::reload(by_keys_at(version), Wallet<2, 5>{}).value.money), money) << version;
}

TEST(Migrations, AStepThatTheVersionCoversAndTheWriterLackedFailsTheRead) {
  const Document document = holding(Wallet<>{}, at_version(10));
  for (const std::uint32_t game : {0U, 10U, 11U}) {
    set_data_version(game);
    Wallet<2> wallet;
    const auto read = document.root().try_read("v", wallet);
    ASSERT_FALSE(read) << game;
    EXPECT_EQ(read.error().message(),
              "v: saved by a build without migration 2, which may be due. "
              "Number it above the save's data version and other steps");
    EXPECT_EQ(wallet.money, 1) << game;
    EXPECT_EQ((money_after<Wallet<11>>(Wallet<>{}, 10)), 11) << game;
    EXPECT_EQ((money_after<Wallet<2, 5>>(Wallet<2, 5>{}, 10)), 1) << game;
  }
  set_data_version(9);
  EXPECT_EQ((money_after<Wallet<2, 5>>(Wallet<>{}, 10)), 1) << "a later build has retired them";
  set_data_version(0);
}

struct Twin {
  int money = 1;
};
HITCHLESS_FIELDS(Twin, money)

TEST(Migrations, AStructOfAnotherNameGoesByItsVersion) {
  EXPECT_EQ(money_after<Wallet<2>>(Twin{7}, 2), 7);
  EXPECT_EQ(money_after<Wallet<3>>(Twin{7}, 2), 21);
}

template <class Base, std::uint32_t... Steps>
struct Purse : Base {};
template <class Base, std::uint32_t... Steps>
constexpr auto hitchless_describe(TypeTag<Purse<Base, Steps...>>) {
  return describe<Purse<Base, Steps...>>(
      "Purse", base<Base>(),
      migrate(Steps, [](const Reader&, auto& purse) { purse.money += 100; })...);
}

TEST(Migrations, ABaseMayGainAStepOfAnyNumberAndAStepMayMove) {
  using Before = Purse<Wallet<>, 3>;
  EXPECT_EQ((money_after<Purse<Wallet<2>, 3>>(Before{})), 2);
  EXPECT_EQ((money_after<Purse<Wallet<3>, 3>>(Before{})), 3);
  EXPECT_EQ((money_after<Purse<Wallet<3>>>(Before{})), 1) << "moved to the base";
  EXPECT_EQ((money_after<Wallet<3>>(Before{})), 1) << "renamed";
}

struct Pouch : Wallet<3> {};
constexpr auto hitchless_describe(TypeTag<Pouch>) {
  return describe<Pouch>("Pouch", base<Wallet<3>>(),
                         migrate(3, [](const Reader&, Pouch& pouch) { pouch.money += 100; }));
}

TEST(Migrations, ARenamedClassKeepsItsStepWhileItsBaseGainsOneOfThatNumber) {
  EXPECT_EQ((money_after<Pouch>(Purse<Wallet<>, 3>{})), 3);
}

struct Peek : Wallet<3> {};
HITCHLESS_FIELDS(Peek, money)
HITCHLESS_WITHOUT_BASE(Peek, Wallet<3>)

TEST(Migrations, AClassMayDoWithoutTheStepsOfItsBase) { EXPECT_EQ(money_after<Peek>(Twin{}), 1); }

TEST(Migrations, RunInTheOrderOfTheirVersions) {
  EXPECT_EQ((money_after<Purse<Wallet<5>, 2>>(Wallet<>{})), 505);
}

TEST(Migrations, AnOlderBuildIsToldThatTheDataMayMeanSomethingElse) {
  const Document newer = holding(std::vector<Wallet<2, 5>>(2, {7}));
  std::vector<Wallet<2>> older;
  const auto read = newer.root().try_read("v", older);
  ASSERT_FALSE(read);
  EXPECT_EQ(read.error().message(), "v/0: saved after migration 5, which this build does not have");
  EXPECT_EQ(older.at(1).money, 7);

  set_data_version(5);
  EXPECT_TRUE(load_as<Wallet<>>(Wallet<2, 5>{}).accepted) << "steps that the game has retired";
  for (const std::uint32_t version : {5U, 6U})
    EXPECT_FALSE(test::reload(holding(Wallet<2>{}, at_version(version)), Wallet<>{}).accepted);
  set_data_version(0);
  EXPECT_FALSE((load_as<Purse<Wallet<>, 3>>(Purse<Wallet<2>, 3>{}).accepted)) << "a base's step";
}

Document copied(const Document& from, std::uint32_t version) {
  return test::written([&](Writer& out) { out.write("v", from.root().value("v")); },
                       at_version(version));
}

TEST(Migrations, ACopiedValueStaysAsOldAsItWas) {
  using Today = std::vector<Wallet<2, 5>>;
  const auto money_in = [](const Document& document) {
    return document.root().get("v", Today()).at(0).money;
  };
  const Document without_steps = holding(std::vector<Wallet<>>(1), at_version(1));
  EXPECT_EQ(money_in(copied(without_steps, 5)), 10);
  EXPECT_EQ(money_in(copied(copied(without_steps, 5), 0)), 10);
  EXPECT_EQ(money_in(copied(holding(std::vector<Wallet<2>>(1)), 5)), 5);
  EXPECT_EQ(money_in(copied(holding(Today(1)), 1)), 1);

  const Document carried = copied(by_keys_at(2), 5);
  EXPECT_EQ(carried.root().data_version(), 5U);
  EXPECT_EQ(carried.root().scope("v").data_version(), 2U);
  EXPECT_EQ((carried.root().get("v", Wallet<2, 5>{}).money), 5);
}

TEST(Migrations, AStructOfFormat1GoesByItsVersionAlsoOnceItIsCopied) {
  detail::Type unrecorded = *detail::type_of<Wallet<>>();
  unrecorded.lists_migrations = false;
  const Document source = holding(Wallet<>{}, at_version(2));
  detail::Place place = place_of(source.root().value("v"));
  place.type = &unrecorded;
  const Document old =
      test::written([&](Writer& out) { out.write("v", Value(place)); }, at_version(2));
  for (const Document& document : {old, copied(old, 2), copied(old, 5)})
    EXPECT_EQ((test::reload(document, Wallet<2, 5>{}).value.money), 5);
}

struct Tag {
  int runs = 0;
};
constexpr auto hitchless_describe(TypeTag<Tag>) {
  return describe<Tag>("Tag", migrate(1, [](const Reader&, Tag& tag) { ++tag.runs; }));
}

TEST(Migrations, AStructWithoutFieldsRemembersItsStepsToo) {
  EXPECT_EQ(load_as<Tag>(Wallet<>{}).value.runs, 1);
  EXPECT_EQ(load_as<Tag>(Tag{}).value.runs, 0);
}

struct Worded {
  std::string money = "four";
  int cents = 50;
};
HITCHLESS_FIELDS(Worded, money, cents)

struct Counted {
  int money = 0;
  bool had_cents = false;
};
constexpr auto hitchless_describe(TypeTag<Counted>) {
  return describe<Counted>("Counted", field("money", &Counted::money),
                           after_load([](const Reader& in, Counted& one) {
                             one.had_cents = in.contains("cents") && one.money == 450;
                           }),
                           migrate(2, [](const Reader& in, Counted& one) {
                             const auto letters = static_cast<int>(in.get("money", "").size());
                             one.money = (100 * letters) + in.get("cents", 0);
                           }));
}

TEST(Migrations, AStepThatReadsARefusedFieldHasMendedIt) {
  const auto loaded = load_as<std::vector<Counted>>(std::vector<Worded>(40));
  EXPECT_TRUE(loaded.accepted);
  EXPECT_EQ(loaded.value.at(39).money, 450);
  EXPECT_EQ(loaded.report.find("never read"), std::string::npos);
}

TEST(Migrations, AfterLoadRunsLastAndSeesWhichFieldsWerePresent) {
  EXPECT_TRUE(load_as<Counted>(Worded{}).value.had_cents);
  EXPECT_FALSE(load_as(Counted{450}, Counted{0, true}).value.had_cents);
}

}  // namespace hitchless::migrations_test
