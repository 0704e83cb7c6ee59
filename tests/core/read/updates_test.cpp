// Structs that change between versions, on every path that can hold one.
#include <hitchless/core/detail/write/write_part.hpp>

#include <gtest/gtest.h>

#include <map>

#include "support/reload.hpp"

namespace hitchless::updates_test {

using test::holding;
using test::load_as;
using test::reload;

struct Old {
  int a = 1;
  int b = 2;
  int c = 3;
  int hp = 50;
  int speed = 42;
  int ammo = 300;
  std::string level = "7";
  std::optional<int> pet = 8;
  int mount = 9;
};
HITCHLESS_FIELDS(Old, a, b, c, hp, speed, ammo, level, pet, mount)

struct New {
  int c = 0;
  int a = 0;
  int d = -4;
  int health = 0;
  float speed = 0;
  std::uint8_t ammo = 11;
  int level = -1;
  int pet = 0;
  std::optional<int> mount;
  bool operator==(const New&) const = default;
};
constexpr auto hitchless_describe(TypeTag<New>) {
  return describe<New>("New", field("c", &New::c), field("a", &New::a), field("d", &New::d),
                       field("health", &New::health).formerly("hp").formerly("life"),
                       field("speed", &New::speed), field("ammo", &New::ammo),
                       field("level", &New::level), field("pet", &New::pet),
                       field("mount", &New::mount));
}

const New updated{3, 1, -4, 50, 42, 11, -1, 8, 9};

template <class W>
void write_by_keys(W& out) {
  const Old old;
  detail::description_of<Old>.fields.apply([&](const auto&... field) {
    (out.write(Key::from(field.name), field.access.get(old)), ...);
  });
}

New read_by_keys(const Reader& in) {
  New loaded;
  detail::description_of<New>.fields.apply([&](const auto&... field) {
    (in.read(Key::from(field.name), field.access.get(loaded)), ...);
  });
  if (!in.contains("health")) in.read("hp", loaded.health);
  return loaded;
}

template <class W>
class Updates : public testing::Test {};
using EitherWriter = testing::Types<test::FastWriter, test::SafeWriter>;
TYPED_TEST_SUITE(Updates, EitherWriter, );

TYPED_TEST(Updates, AddedRemovedReorderedRenamedAndRetypedFieldsLoadByEitherWay) {
  const Document described = holding<TypeParam>(Old{});
  const Document keyed =
      test::written<TypeParam>([](TypeParam& out) { out.scope("v", write_by_keys<TypeParam>); },
                               {.encoder = {.record_names = true}});
  for (const Document* document : {&described, &keyed}) {
    EXPECT_EQ(read_by_keys(document->root().scope("v")), updated);
    EXPECT_EQ(document->root().get("v", New{}), updated);
    EXPECT_EQ(reload(*document, New{}).report,
              "converted: v/speed (i32 as f32)\n"
              "refused: v/ammo (i32 as u8)\n"
              "refused: v/level (string as i32)\n"
              "defaulted: v/d\n"
              "never read: v/b\n");
  }
}

TYPED_TEST(Updates, EveryElementOfAVectorOrMapLoadsAfterItsStructChanged) {
  const std::vector<New> all(100, updated);
  const Document document = test::written<TypeParam>(
      [](TypeParam& out) {
        const std::vector<Old> units(100);
        out.write("vector", units);
        out.write("map", std::map<int, Old>{{-1, {}}, {5, {}}});
        detail::write_part<Old>(out, "range", 100, 30, units.data(), 70);
        detail::write_part<Old>(out, "range", 100, 0, units.data(), 30);
        out.scope("scope", [](TypeParam& list) {
          for (std::uint64_t i = 0; i < 100; ++i)
            list.scope(Key::number(i), write_by_keys<TypeParam>);
        });
      },
      {256});
  const Reader in = document.root();
  EXPECT_EQ(in.get("vector", std::vector<New>()), all);
  EXPECT_EQ(in.get("range", std::vector<New>()), all);
  EXPECT_EQ(in.get("scope", std::vector<New>()), all);
  EXPECT_EQ(in.get("map", std::map<int, New>()), (std::map<int, New>{{-1, updated}, {5, updated}}));
}

TYPED_TEST(Updates, TheNewestNameWinsWhereASaveHasSeveral) {
  const auto health_from = [](std::initializer_list<std::pair<std::string_view, int>> entries) {
    const Document document = test::written<TypeParam>([&](TypeParam& out) {
      out.scope("v", [&](TypeParam& unit) {
        for (const auto& [key, value] : entries) unit.write(Key::from(key), value);
      });
    });
    return document.root().get("v", New{}).health;
  };
  EXPECT_EQ(health_from({{"health", 1}, {"hp", 2}}), 1);
  EXPECT_EQ(health_from({{"hp", 2}, {"health", 1}}), 1);
  EXPECT_EQ(health_from({{"hp", 2}, {"life", 3}}), 2);
  EXPECT_EQ(health_from({{"life", 3}}), 3);
}

TEST(LiveObjects, MissingAndRefusedFieldsAreKeptOrResetAsTheCallerChooses) {
  New live;
  live.d = 77;
  live.ammo = 78;
  const Document document = holding(Old{});
  const New kept = reload(document, live).value;
  EXPECT_EQ(kept.d, 77);
  EXPECT_EQ(kept.ammo, 78);
  EXPECT_EQ(reload(document, live, {.missing = Missing::reset}).value, updated);
}

struct Stat {
  int now = 0;
};
HITCHLESS_FIELDS(Stat, now)
struct OldHero {
  Stat hp{40};
  std::array<Stat, 1> skills{{{5}}};
  std::optional<Stat> mana = Stat{6};
  std::variant<int, Stat> shield = Stat{7};
  Stat luck{8};
};
HITCHLESS_FIELDS(OldHero, hp, skills, mana, shield, luck)

struct Gauge {
  int now = 0;
  int most = 0;
  bool operator==(const Gauge&) const = default;
};
constexpr auto hitchless_describe(TypeTag<Gauge>) {
  return describe<Gauge>("Stat", field("now", &Gauge::now), field("most", &Gauge::most));
}
struct Hero {
  Gauge hp{100, 101};
  std::array<Gauge, 2> skills{{{1, 2}, {3, 4}}};
  std::optional<Gauge> mana = Gauge{9, 10};
  std::variant<int, Gauge> shield = Gauge{11, 12};
  Gauge luck{13, 14};
  bool operator==(const Hero&) const = default;
};
constexpr auto hitchless_describe(TypeTag<Hero>) {
  return describe<Hero>("Hero", field("hp", &Hero::hp), field("skills", &Hero::skills),
                        field("mana", &Hero::mana), field("shield", &Hero::shield),
                        property(
                            "luck", [](const Hero& hero) { return hero.luck; },
                            [](Hero& hero, Gauge luck) { hero.luck = luck; }));
}

TEST(LiveObjects, AResetTakesTheDefaultsThatTheEnclosingStructGives) {
  const Hero live{{-1, -1}, {{{-1, -1}, {-1, -1}}}, {}, -1, {-1, -1}};
  const Hero expected{{40, 101}, {{{5, 2}, {3, 4}}}, Gauge{6, 10}, Gauge{7, 12}, {8, 14}};
  EXPECT_TRUE(reload(holding(OldHero{}), live, {.missing = Missing::reset}).value == expected);
}

struct Clamped {
  int ceiling = 10;
  int ammo = 0;
};
constexpr auto hitchless_describe(TypeTag<Clamped>) {
  return describe<Clamped>(
      "Clamped", field("ceiling", &Clamped::ceiling).formerly("mount"),
      property(
          "ammo", [](const Clamped& one) { return one.ammo; },
          [](Clamped& one, int ammo) { one.ammo = std::min(ammo, one.ceiling); }));
}

TEST(LiveObjects, SettersRunInTheOrderOfTheDescription) {
  Old old;
  old.mount = 500;
  EXPECT_EQ(load_as<Clamped>(old).value.ammo, 300);
  const Document list = holding(std::vector{old, old});
  EXPECT_EQ(list.root().get("v", std::vector<Clamped>()).at(1).ammo, 300);

  // A field that is reset has its turn too.
  const Document only_ammo =
      test::written([](Writer& out) { out.scope("v", [](Writer& one) { one.write("ammo", 8); }); });
  EXPECT_EQ(reload(only_ammo, Clamped{2, 0}, {.missing = Missing::reset}).value.ammo, 8);
}

}  // namespace hitchless::updates_test
