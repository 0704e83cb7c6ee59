// Classes as games really have them: bit-fields, virtual bases, private members and constructors,
// hundreds of fields, and descriptions that are kept in a source file.
#include <hitchless/core/complete.hpp>
#include <hitchless/core/declare.hpp>
#include <hitchless/core/type_registry.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "support/reload.hpp"

namespace hitchless::classes_test {
struct Bag;
struct Tuned;
}  // namespace hitchless::classes_test

HITCHLESS_DECLARE(hitchless::classes_test::Bag)
HITCHLESS_DECLARE(hitchless::classes_test::Tuned)

namespace hitchless::classes_test {

using test::holding;
using test::load_as;
using test::reload;

enum class Side : std::uint8_t { north, east, south, west, up };

struct Tile {
  unsigned kind : 6 = 1;
  int slope : 3 = -1;
  bool seen : 1 = false;
  Side side : 3 = Side::north;
  float height = 0;
  bool operator==(const Tile&) const = default;
};
HITCHLESS_FIELDS(Tile, kind, slope, seen, side, height)
HITCHLESS_COMPLETE(Tile);

struct WideTile {
  unsigned kind = 0;
  int slope = 0;
  std::uint8_t side = 0;
};
HITCHLESS_FIELDS(WideTile, kind, slope, side)

TEST(BitFields, ComeBackAloneAndInLists) {
  const Tile tile{63, -4, true, Side::up, 2.5F};
  EXPECT_EQ(load_as(tile, Tile()).value, tile);
  const std::vector<Tile> tiles{tile, Tile(), Tile{0, 3, false, Side::west, 1}};
  std::vector<Tile> loaded;
  const Document document = holding(tiles);
  EXPECT_TRUE(document.root().read("v", loaded));
  EXPECT_EQ(loaded, tiles);
  EXPECT_EQ(load_as<WideTile>(tile).value.slope, -4);
}

TEST(BitFields, RefuseAValueThatDoesNotFit) {
  const Tile before{5, 2, true, Side::east, 0};
  for (const WideTile& wide :
       {WideTile{64, 2, 1}, WideTile{5, 4, 1}, WideTile{5, -5, 1}, WideTile{5, 2, 8}}) {
    const auto loaded = load_as(wide, before);
    EXPECT_FALSE(loaded.accepted);
    EXPECT_EQ(loaded.value, before);
  }
  std::vector<Tile> tiles;
  const Document document = holding(std::vector<WideTile>{{7, 0, 0}, {64, 1, 0}});
  const Result<void> read = document.root().try_read("v", tiles);
  ASSERT_FALSE(read);
  EXPECT_NE(read.error().message().find("kind"), std::string_view::npos);
  EXPECT_EQ(tiles, (std::vector<Tile>{Tile{7, 0}, Tile{1, 1}}));
}

class Lamp {
 public:
  [[nodiscard]] unsigned level() const { return level_; }

 private:
  friend constexpr auto hitchless_describe(TypeTag<Lamp> /*type*/) {
    return describe<Lamp>("Lamp", field("level", HITCHLESS_BITS(Lamp, level_)).formerly("kind"));
  }
  unsigned level_ : 4 = 3;
};

TEST(BitFields, TakeFormerNamesAndDefaultsInTheLongForm) {
  const Lamp lamp = load_as<Lamp>(WideTile{9, 0, 0}).value;
  EXPECT_EQ(lamp.level(), 9U);
  EXPECT_EQ(reload(holding(WideTile{16, 0, 0}), lamp, {.missing = Missing::reset}).value.level(),
            3U);
}

struct Thing {
  int id = 0;
  int loads = 0;
};
constexpr auto hitchless_describe(TypeTag<Thing> /*type*/) {
  return describe<Thing>("Thing", field("id", &Thing::id),
                         after_load([](const Reader& /*in*/, Thing& thing) { ++thing.loads; }));
}
struct Walker : virtual Thing {
  int legs = 0;
};
constexpr auto hitchless_describe(TypeTag<Walker> /*type*/) {
  return describe<Walker>("Walker", base<Thing>(), field("legs", &Walker::legs));
}
struct Swimmer : virtual Thing {
  int fins = 0;
};
constexpr auto hitchless_describe(TypeTag<Swimmer> /*type*/) {
  return describe<Swimmer>("Swimmer", base<Thing>(), field("fins", &Swimmer::fins));
}
struct Newt : Walker, Swimmer {};
constexpr auto hitchless_describe(TypeTag<Newt> /*type*/) {
  return describe<Newt>("Newt", base<Walker>(), base<Swimmer>());
}

TEST(VirtualBases, AreStoredAndHookedOnce) {
  Newt newt;
  newt.id = 7;
  newt.legs = 4;
  newt.fins = 1;
  const Document document = holding(newt);
  EXPECT_EQ(document.root().scope("v").size(), 3U);
  Newt loaded;
  ASSERT_TRUE(document.root().read("v", loaded));
  EXPECT_EQ((std::array{loaded.id, loaded.legs, loaded.fins, loaded.loads}),
            (std::array{7, 4, 1, 1}));

  // The virtual base lies elsewhere in a Newt than in a Swimmer alone.
  Swimmer& part = loaded;
  part.id = 0;
  ASSERT_TRUE(document.root().read("v", part));
  EXPECT_EQ(loaded.id, 7);
}

class Unit {
 public:
  Unit(int kind, std::string name) : kind_(kind), name_(std::move(name)) {}
  bool operator==(const Unit&) const = default;
  bool operator<(const Unit& other) const { return kind_ < other.kind_; }

 private:
  Unit() = default;
  friend Unit hitchless_construct(TypeTag<Unit> /*type*/) { return {}; }
  friend HITCHLESS_FIELDS(Unit, kind_, name_, rank_)

      int kind_ = -1;
  std::string name_;
  unsigned rank_ : 2 = 2;
};

/// It has no default constructor at all, and a fixed size.
struct Coin {
  explicit Coin(int its_worth) : worth(its_worth) {}
  int worth;
  bool operator==(const Coin&) const = default;
};
HITCHLESS_FIELDS(Coin, worth)
inline Coin hitchless_construct(TypeTag<Coin> /*type*/) { return Coin(-1); }

struct Army {
  std::vector<Unit> list;
  std::vector<Coin> coins;
  std::deque<std::pair<int, Coin>> pairs;
  std::map<Unit, Coin> by_unit;
  std::set<Unit> set;
  std::optional<Unit> leader;
  std::variant<int, Unit> choice;
  bool operator==(const Army&) const = default;
};
HITCHLESS_FIELDS(Army, list, coins, pairs, by_unit, set, leader, choice)

TEST(Constructors, NeedNotBePublicOrDefault) {
  const Unit unit(3, "archer");
  const Army army{{unit, unit}, {Coin(5)}, {{1, Coin(6)}}, {{unit, Coin(7)}}, {unit}, unit, unit};
  Army loaded;
  const Document document = holding(army);
  EXPECT_TRUE(document.root().read("v", loaded));
  EXPECT_EQ(loaded, army);
  EXPECT_EQ(load_as<Army>(army).value, army);
  EXPECT_EQ(*load_as<std::unique_ptr<Unit>>(unit).value, unit);
}

TEST(Constructors, GiveTheDefaultsOfAReset) {
  EXPECT_EQ(reload(holding(WideTile{}), Coin(8), {.missing = Missing::reset}).value, Coin(-1));
}

struct Effect {
  virtual ~Effect() = default;
};
inline std::string_view hitchless_type_name(const Effect& /*effect*/) { return "Burn"; }
struct Burn : Effect {
  explicit Burn(int its_heat) : heat(its_heat) {}
  int heat;
};
HITCHLESS_FIELDS(Burn, heat)
inline Burn hitchless_construct(TypeTag<Burn> /*type*/) { return Burn(0); }

TEST(Constructors, ServeTheTypeRegistry) {
  TypeRegistry types;
  ASSERT_TRUE((types.add<Burn, Effect>("Burn")));
  Context context;
  context.add(types);
  const std::unique_ptr<Effect> effect = std::make_unique<Burn>(40);
  const auto loaded = reload(holding(effect, {.encoder = {.context = &context}}),
                             std::unique_ptr<Effect>(), {.context = &context});
  ASSERT_TRUE(loaded.accepted);
  EXPECT_EQ(static_cast<const Burn&>(*loaded.value).heat, 40);
}

#define CLASSES_TEST_4(n) n##0, n##1, n##2, n##3
#define CLASSES_TEST_16(n) \
  CLASSES_TEST_4(n##0), CLASSES_TEST_4(n##1), CLASSES_TEST_4(n##2), CLASSES_TEST_4(n##3)
#define CLASSES_TEST_64(n) \
  CLASSES_TEST_16(n##0), CLASSES_TEST_16(n##1), CLASSES_TEST_16(n##2), CLASSES_TEST_16(n##3)
#define CLASSES_TEST_255                                                            \
  CLASSES_TEST_64(a), CLASSES_TEST_64(b), CLASSES_TEST_64(c), CLASSES_TEST_16(d),   \
      CLASSES_TEST_16(e), CLASSES_TEST_16(f), CLASSES_TEST_4(g), CLASSES_TEST_4(h), \
      CLASSES_TEST_4(i), kind, slope, side

struct Huge {
  int CLASSES_TEST_255;
  std::string last;
  bool operator==(const Huge&) const = default;
};
HITCHLESS_FIELDS(Huge, CLASSES_TEST_255, last)  // NOLINT(readability-function-size)

TEST(ManyFields, GoInTheShortMacro) {
  Huge huge{};
  huge.a000 = 1;
  huge.c333 = 2;
  huge.slope = 3;
  huge.last = "end";
  const Document document = holding(huge);
  EXPECT_EQ(document.root().scope("v").size(), 256U);
  EXPECT_EQ(document.root().scope("v").get("c333", 0), 2);
  EXPECT_EQ(reload(document, Huge{}).value, huge);
  EXPECT_EQ(load_as(WideTile{0, 9, 0}, huge).value.slope, 9);
}

// What a file that has only the declaration can do: `Bag` is incomplete here.
inline Document with_bag(const Bag& bag) { return holding(bag); }
inline bool read_bag(const Document& document, Bag& bag) { return document.root().read("v", bag); }

struct Bag {
  int coins = 0;
  std::vector<Bag> inside;
  bool operator==(const Bag&) const = default;
};
HITCHLESS_FIELDS(Bag, coins, inside)

struct Tuned {
  int kind = 0;
  int doubled = 0;
};
constexpr auto hitchless_describe(TypeTag<Tuned> /*type*/) {
  return describe<Tuned>(
      "Tuned", field("kind", &Tuned::kind),
      after_load([](const Reader& /*in*/, Tuned& one) { one.doubled = 2 * one.kind; }));
}

/// The same as `Bag`, described in the usual way.
namespace usual {
struct Bag {
  int coins = 0;
  std::vector<Bag> inside;
};
HITCHLESS_FIELDS(Bag, coins, inside)
}  // namespace usual

TEST(DeclaredDescriptions, StoreWhatTheUsualOnesDo) {
  const Bag bag{1, {{2, {}}, {3, {{4, {}}}}}};
  Bag loaded{9, {{9, {}}}};
  EXPECT_TRUE(read_bag(with_bag(bag), loaded));
  EXPECT_EQ(loaded, bag);
  const auto twin = load_as<usual::Bag>(bag).value;
  EXPECT_EQ(*test::encode([&](Writer& out) { out.write("v", bag); }),
            *test::encode([&](Writer& out) { out.write("v", twin); }));
  EXPECT_EQ(load_as<Bag>(twin).value, bag);
}

TEST(DeclaredDescriptions, RunTheirHooksInsideLists) {
  std::vector<Tuned> loaded;
  const Document document = holding(std::vector<Tuned>(300, {4, 0}));
  EXPECT_TRUE(document.root().read("v", loaded));
  ASSERT_EQ(loaded.size(), 300U);
  EXPECT_EQ(loaded.back().doubled, 8);
}

}  // namespace hitchless::classes_test

HITCHLESS_DEFINE(hitchless::classes_test::Bag)
HITCHLESS_DEFINE(hitchless::classes_test::Tuned)
