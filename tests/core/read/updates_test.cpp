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
              "converted: v.speed (i32 as f32)\n"
              "refused: v.ammo (i32 as u8)\n"
              "refused: v.level (string as i32)\n"
              "defaulted: v.d\n"
              "never read: v.b\n");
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

struct Wallet {
  int money = 0;
  bool had_money = false;
};
// Listed out of order on purpose.
constexpr auto hitchless_describe(TypeTag<Wallet>) {
  return describe<Wallet>("Wallet", field("money", &Wallet::money),
                          migrate(5, [](const Reader&, Wallet& wallet) { wallet.money += 1; }),
                          migrate(2, [](const Reader& in, Wallet& wallet) {
                            wallet.money = (wallet.money * 100) + in.get("cents", 0);
                          }));
}

struct Watched : Wallet {};
constexpr auto hitchless_describe(TypeTag<Watched>) {
  return describe<Watched>("Watched", base<Wallet>(),
                           after_load([](const Reader& in, Watched& one) {
                             one.had_money = in.contains("money") && one.money == 301;
                           }));
}

TEST(Migrations, RunInOrderFromTheSectionsVersionEvenWhereTheShapeIsUnchanged) {
  for (const auto& [version, money] :
       {std::pair(0U, 301), {1, 301}, {2, 4}, {4, 4}, {5, 3}, {9, 3}}) {
    const Document document = test::written(
        [](Writer& out) {
          out.write("one", Wallet{3});
          out.write("many", std::vector<std::optional<Wallet>>{Wallet{3}});
          out.write("bulk", std::vector<Wallet>(2, {3}));
          out.write("fixed", std::array<Wallet, 1>{{{3}}});
        },
        {.encoder = {.data_version = version}});
    const Reader in = document.root();
    EXPECT_EQ(in.get("one", Wallet{}).money, money);
    EXPECT_EQ(in.get("many", std::vector<std::optional<Wallet>>()).at(0)->money, money);
    EXPECT_EQ(in.get("bulk", std::vector<Wallet>()).at(1).money, money);
    EXPECT_EQ(in.get("fixed", std::array<Wallet, 1>())[0].money, money);
  }
}

TEST(Migrations, ReadRemovedFieldsWhichThenCountAsRead) {
  const Document document = test::written([](Writer& out) {
    out.scope("v", [](Writer& wallet) {
      wallet.write("money", 3);
      wallet.write("cents", 50);
    });
  });
  const auto loaded = reload(document, Wallet{}, {.strict = true});
  EXPECT_TRUE(loaded.accepted) << loaded.report;
  EXPECT_EQ(loaded.value.money, 351);
}

TEST(Migrations, AfterLoadRunsLastAndSeesWhichFieldsWerePresent) {
  EXPECT_TRUE(load_as<Watched>(Wallet{3}).value.had_money);
  EXPECT_FALSE(load_as(Old{}, Watched{{3}}).value.had_money);
}

}  // namespace hitchless::updates_test
