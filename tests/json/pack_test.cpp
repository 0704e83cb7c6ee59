#include <hitchless/core/data_version.hpp>
#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <map>

#include "json/json_text.hpp"

namespace hitchless::test::pack_test {

struct Item {
  std::string name;
  std::uint16_t count = 1;
  bool operator==(const Item&) const = default;
};
HITCHLESS_FIELDS(Item, name, count)

struct Player {
  float health = 0;
  std::vector<Item> items;
  std::optional<std::uint64_t> target;
  std::map<std::string, int> scores;
  std::pair<int, std::string> rank;
  bool operator==(const Player&) const = default;
};
HITCHLESS_FIELDS(Player, health, items, target, scores, rank)

const Player zoe{72.5F, {{"rope", 2}}, std::nullopt, {{"a:b#c", 3}}, {4, "gold"}};

TEST(Json, AnEditedDumpLoadsInTheGame) {
  std::string text = dumped(*snapshot([](Writer& out) { out.write("player", zoe); }));
  const std::string_view rope = R"({"name": "rope", "count": 2})";
  ASSERT_NE(text.find(rope), std::string::npos) << text;
  text.replace(text.find(rope), rope.size(), R"({"count": 9, "name": "net"}, ["axe", 1e1])");
  Player expected = zoe;
  expected.items = {{"net", 9}, {"axe", 10}};
  const Save edited = *packed(text);
  EXPECT_EQ(edited.root().get("player", Player{}), expected);
}

TEST(Json, OneValueIsWrittenAsTheTypeThatIsWanted) {
  const Save save = *packed(dumped(*snapshot([](Writer& out) { out.write("player", zoe); })));
  const auto changed = [&](std::string_view path, std::string_view text) {
    return snapshot([&](Writer& out) {
      write_changed(out, save.root(), path, [&](ValueWriter& value) {
        json::write(value, std::as_bytes(std::span(text)));
      });
    });
  };
  Player expected = zoe;
  expected.scores = {{"wolf", 1}};
  const Save after = *changed("player/scores", R"({"wolf": 1})");
  EXPECT_EQ(after.root().get("player", Player{}), expected);
  EXPECT_EQ(json::type_text(*find_value(after.root(), "player/scores")), "tuple[map]");
  const auto refused = changed("player/items/0/count", " -1");
  EXPECT_EQ(refused.error().message(),
            "line 1, column 2: expected a number that fits u16, found -1");
}

TEST(Json, ImpossibleTypesAreRefusedWhereTheyStand) {
  const auto problem = [](const std::string& types) {
    return problem_with(R"({"$hitchless": 1, "root": {"types": )" + types + "}}");
  };
  EXPECT_EQ(problem(R"({"A": {"fields": {"a": "A[2][]", "b": "B"}}, "B": "A?"})"), "none");
  EXPECT_TRUE(problem(R"({"A": {"fields": {"a": "A[2]"}}})").ends_with("or in itself"));
  EXPECT_TRUE(problem(R"({"A": "u8[map]"})").ends_with("records with the keys 0 and 1"));
  EXPECT_TRUE(problem(R"x({"A": "string(1/1s)"})x").ends_with("a duration counts in numbers"));
}

TEST(Json, ScenesAndTheLibrarysOwnKeysAreDumpedByName) {
  const std::string text = dumped(*snapshot([&](Capture& capture) {
    capture.section("scene-index", [&](Writer& out) {
      out.write("departures", std::uint64_t{2});
      out.scope("names", [](Writer& names) { names.write("shield", "shield"); });
      out.scope("scenes", [](Writer& scenes) {
        scenes.scope(Key::number(0), [](Writer& scene) { scene.write("name", "cave"); });
      });
    });
    for (const Key& id : {Key("scene/cave"), Key("scene-arrival/1")}) {
      capture.section(id, [](Writer& out) {
        out.scope("components", [](Writer& components) { components.write("shield", 1); });
      });
    }
  }));
  EXPECT_EQ(text.find('@'), std::string::npos) << text;
}

TEST(Json, PlainJsonLoadsIntoDescribedStructs) {
  const Save save = *packed(R"({"player": {"health": 72.5, "items": [{"name": "rope", "count": 2}],
      "target": null, "scores": {"a:b#c": 3}, "rank": [4, "gold"], "unknown": [[], {}]}})");
  Player player{.items = {}, .target = 5, .scores = {}, .rank = {}};
  ASSERT_TRUE(save.root().read("player", player));
  EXPECT_EQ(player, zoe);
}

TEST(Json, PlainArraysTakeOneTypeThatHoldsEveryElement) {
  const std::initializer_list<std::pair<std::string, std::string>> cases{
      {"[1, -2]", R"({"v:i32[]":[1,-2]})"},
      {"[1, 2.5]", R"({"v:f64[]":[1.0,2.5]})"},
      {"[-1, 4294967296]", R"({"v:i64[]":[-1,4294967296]})"},
      {"[18446744073709551615]", R"({"v:u64[]":["18446744073709551615"]})"},
      {"[null, true]", R"({"v:bool?[]":[null,true]})"},
      {"[[], [0.5]]", R"({"v:f64[][]":[[],[0.5]]})"},
      {"[[1, true]]", R"({"v:scope[]":[{"#0":1,"#1":true}]})"},
      {"[9007199254740993, 0.5]", R"({"v":{"#0:i64":"9007199254740993","#1:f64":0.5}})"},
      {"[NaN, -Infinity]", R"({"v:f64[]":["NaN","-Infinity"]})"}};
  for (const auto& [plain, stored] : cases) {
    EXPECT_EQ(values_of(*packed("{\"v\": " + plain + '}')), stored);
  }
}

TEST(Json, ThePlaythroughDataVersionAndLineageTravelWithADump) {
  const Save save = *packed(R"({"$hitchless": 1, "metadata":
      {"playthrough": "Zoë", "data_version": 7, "lineage": "00ff"}})");
  const Save again = *packed(dumped(save));
  EXPECT_EQ(again.metadata().playthrough, "Zoë");
  EXPECT_EQ(again.metadata().data_version, 7U);
  EXPECT_EQ(again.metadata().lineage, (std::vector{std::byte{0}, std::byte{0xFF}}));
}

TEST(Json, OldDataDoesNotTakeTheVersionOfTheGameThatPacksIt) {
  set_data_version(5);
  const Save plain = *packed(R"({"gold": 1})");
  const Save dump = *packed(R"({"$hitchless": 1, "game_metadata": {}, "sections": {"cave": {}}})");
  set_data_version(0);
  EXPECT_EQ(plain.root().data_version(), 0U);
  EXPECT_EQ(plain.metadata().data_version, 0U);
  EXPECT_EQ(dump.root().data_version(), 0U);
  EXPECT_EQ(dump.game_metadata().data_version(), 0U);
  EXPECT_EQ(dump.section("cave")->data_version(), 0U);
}

struct Purse {
  int copper = 0;
};
constexpr auto hitchless_describe(TypeTag<Purse> /*tag*/) {
  return describe<Purse>("Purse", field("copper", &Purse::copper),
                         migrate(2, [](const Reader&, Purse& purse) { purse.copper *= 100; }));
}

TEST(Json, AMigrationThatASaveHasHadDoesNotRunAfterPacking) {
  const Save save = *snapshot([](Writer& out) { out.write("purse", Purse{7}); });
  std::string text = dumped(save);
  const Save same = *packed(text);
  EXPECT_EQ(same.root().get("purse", Purse{}).copper, 7);
  const std::size_t history = text.find("\"migrations\": [[2, ");
  ASSERT_NE(history, std::string::npos) << text;
  text.erase(history, text.find("\"fields\"", history) - history);
  const Save without_history = *packed(text);
  EXPECT_EQ(without_history.root().get("purse", Purse{}).copper, 700);
}

struct OldPurse {
  int copper = 0;
};
constexpr auto hitchless_describe(TypeTag<OldPurse> /*tag*/) {
  return describe<OldPurse>("Purse", field("copper", &OldPurse::copper));
}

TEST(Json, AStructThatHadNoMigrationsStillSaysSoAfterPacking) {
  const Save save =
      *snapshot({.data_version = 10}, [](Writer& out) { out.write("purse", OldPurse{7}); });
  const Save same = *packed(dumped(save));
  Purse purse;
  EXPECT_FALSE(same.root().read("purse", purse)) << "the version covers a step that never ran";
}

TEST(Json, ARangeWrittenInPartsComesBackInOrder) {
  const std::array numbers{1, 2, 3};
  const Save save = *snapshot([&](Writer& out) {
    detail::write_part<int>(out, Key::number(0), 3, 2, &numbers[2], 1);
    detail::write_part<int>(out, Key::number(0), 3, 0, numbers.data(), 2);
  });
  EXPECT_EQ(values_of(*packed(dumped(save))), R"({"#0:i32[]":[1,2,3]})");
}

TEST(Json, AnEditThatDoesNotFitItsTypeIsRefusedWhereItStands) {
  const std::initializer_list<std::pair<std::string, std::string>> cases{
      {R"({"a:u8": 256})", "column 10: expected a number that fits u8, found 256"},
      {R"({"a:i8": 1.5})", "column 10: expected a number that fits i8, found 1.5"},
      {R"({"a:f32": 1e39})", "column 11: expected a number that fits f32, found 1e39"},
      {R"({"a:u8[2]": [1]})", "column 13: expected an array of 2, found an array of 1"},
      {R"({"a:blob": "abc"})", "column 12: expected a string of hex digits"},
      {R"({"a:P": {}})", "column 9: struct P lacks its field \"x\""},
      {R"({"a:P": {"y": 1}})", "column 10: struct P has no field \"y\""},
      {R"({"a:P": {"x": 1, "x": 2}})", "column 18: expected each field once"},
      {R"({"a:Q": 1})", "column 2: there is no type \"Q\""},
      {R"({"a:u8[0]": 1})", "column 2: type \"u8[0]\""},
      {R"({"@12": 1})", "column 2: key \"@12\": @ needs 16 hex digits"}};
  for (const auto& [values, start] : cases) {
    EXPECT_EQ(problem_with_values(values).substr(0, start.size() + 8), "line 2, " + start);
  }
  EXPECT_EQ(packed(R"({"$hitchless": 2})").error().code(), ErrorCode::newer_format);
}

}  // namespace hitchless::test::pack_test
