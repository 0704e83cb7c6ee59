#include <hitchless/core/game_types.hpp>
#include <hitchless/explore.hpp>

#include <gtest/gtest.h>

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/reload.hpp"

namespace hitchless::test::path_test {

struct Unit {
  int hp = 0;
  std::optional<std::pair<int, int>> goal;
};
constexpr auto hitchless_describe(TypeTag<Unit> /*tag*/) {
  return describe<Unit>("Unit", field("hp", &Unit::hp).id(7), field("goal", &Unit::goal));
}

/// The number at the path, or the error's message.
std::string at(const Document& document, std::string_view path) {
  const auto value = find_value(document.root(), path);
  return value ? std::to_string(value->get(-1)) : std::string(value.error().message());
}

/// The step to each element of "v", which must lead back to it.
std::vector<std::string> steps_of(const Document& document) {
  const Value list = document.root().value("v");
  const bool is_map = StoredType(list).collection() == Collection::map;
  std::vector<std::string> steps;
  for (std::size_t i = 0; i < list.size(); ++i) {
    const std::string& step = steps.emplace_back(element_step(list, i));
    const Value found = *find_value(document.root(), "v/" + step);
    const Value meant = is_map && step[0] != '[' ? list[i].scope().value(Key::number(1)) : list[i];
    EXPECT_EQ(place_of(found).at.offset, place_of(meant).at.offset) << step;
  }
  return steps;
}

using Steps = std::vector<std::string>;

TEST(Path, LeadsThroughScopesStructsListsAndOptionals) {
  const Document document = written([](Writer& out) {
    out.write("units", std::vector<Unit>{{5, {}}, {6, {{8, 9}}}});
    out.write("player.health", 3);
    out.write(Key::from(""), 4);
    out.scope(Key::number(UINT64_MAX), [](Writer& object) { object.write("a/b", 2); });
  });
  for (const char* path : {"units/1/hp", "/units//1/#7/", "units/[1]/hp#7", "units[1].hp"})
    EXPECT_EQ(at(document, path), "6") << path;
  EXPECT_EQ(at(document, "units/1/goal/1"), "9");
  EXPECT_EQ(at(document, "player.health"), "3");
  EXPECT_EQ(at(document, "@e3c0e64adf21fb84"), "3");
  EXPECT_EQ(at(document, "%"), "4");
  EXPECT_EQ(at(document, "#18446744073709551615/a%2fb"), "2");
  EXPECT_EQ(at(document, "18446744073709551615/a%2Fb"), "2");
  EXPECT_EQ(find_value(document.root(), "")->size(), 4U);

  EXPECT_EQ(at(document, "units/2/hp"), "units/2: there is no element 2 among 2");
  EXPECT_EQ(at(document, "units/0/mp"), "units/0/mp: there is no key \"mp\" in this Unit");
  EXPECT_EQ(at(document, "units/0/goal/0"),
            "units/0/goal/0: there is no key \"0\" in this empty optional");
  EXPECT_EQ(find_value(document.root(), "units.").error().code(), ErrorCode::not_found);
  EXPECT_EQ(find_value(document.root(), "100%").error().code(), ErrorCode::invalid_argument);
}

TEST(Path, AnyTextIsTheKeyOfAMap) {
  const Document document = holding(std::map<std::string, int>{
      {"", 0}, {"#1", 1}, {"1", 2}, {"[0]", 3}, {"a/b,c%", 4}, {"wolf", 5}, {"é\n\xff", 6}});
  EXPECT_EQ(steps_of(document),
            (Steps{"%", "%231", "1", "%5b0]", "a%2fb%2cc%25", "wolf", "é%0a%ff"}));
  EXPECT_EQ(at(document, "v/1"), "2");
  EXPECT_EQ(at(document, "v/[1]/#1"), "1");
  EXPECT_EQ(at(document, "v/5"),
            "v/5: there is no key \"5\" among 7; an index is written in brackets here");
  EXPECT_EQ(at(document, "v/bear"), "v/bear: there is no key \"bear\" among 7");
}

TEST(Path, NumbersAndStructsAreKeysToo) {
  const Document numbers = holding(std::map<int, int>{{-3, 1}, {0, 2}, {7, 3}});
  EXPECT_EQ(steps_of(numbers), (Steps{"#-3", "#0", "#7"}));
  EXPECT_EQ(at(numbers, "v/0"), "2");
  EXPECT_EQ(at(numbers, "v/-3"), "1");
  EXPECT_EQ(at(numbers, "v/1"),
            "v/1: there is no key \"1\" among 3; an index is written in brackets here");

  using Cell = std::pair<int, std::string>;
  EXPECT_EQ(steps_of(holding(std::set<Cell>{{-4, "a,b"}, {3, ""}})), (Steps{"-4,a%2cb", "3,%"}));
  EXPECT_EQ(steps_of(holding(std::set<float>{0.5F, 2})), (Steps{"[0]", "[1]"}));
  const Document guid = holding(Guid{0x0011223344556677, 0x8899aabbccddeeff});
  EXPECT_EQ(map_step(guid.root().value("v")), "00112233-4455-6677-8899-aabbccddeeff");
}

TEST(Path, AListOfPairsIsIndexedAndAlsoFindsKeys) {
  const Document pairs = holding(std::vector<std::pair<int, int>>{{1, 10}, {0, 20}});
  EXPECT_EQ(steps_of(pairs), (Steps{"0", "1"}));
  EXPECT_EQ(at(pairs, "v/0/1"), "10");
  EXPECT_EQ(at(pairs, "v/#0"), "20");
  const Document named = holding(std::vector<std::pair<std::string, int>>{{"a", 10}, {"0", 20}});
  EXPECT_EQ(at(named, "v/0"), "20");
  EXPECT_EQ(at(named, "v/1/1"), "20") << "digits that are no key are an index";
}

TEST(Path, AChangeTakesAValueThatIsThereBeforeItAddsAKey) {
  const Document before = holding(std::map<std::string, Unit>{{"mira", {5, {}}}});
  const Document after = written([&](Writer& out) {
    write_changed(out, before.root(), "v.mira.hp", [](ValueWriter& hp) { hp.number(6); });
  });
  EXPECT_EQ(at(after, "v/mira/hp"), "6");
  EXPECT_EQ(after.root().value("v").size(), 1U);
}

TEST(Path, KeysAreSpelledAndParsedAlike) {
  const std::initializer_list<std::pair<Key, std::string>> cases{
      {Key::from("hp"), "hp"},
      {Key::from(""), "%"},
      {Key::from("a:b@c"), "a%3ab%40c"},
      {Key::number(7), "#7"},
      {Key::from_hash(1), "@0000000000000001"},
      {Key::from_hash(Key("local_transform").value()), "local_transform"}};
  for (const auto& [key, step] : cases) {
    EXPECT_EQ(key_step(key), step);
    EXPECT_EQ(*parse_key(step), key);
  }
  for (const std::string bad : {"\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"})
    EXPECT_EQ(key_step(Key::from(bad)).size(), 3 * bad.size()) << "invalid UTF-8 is escaped";
}

TEST(StoredTypeView, ShowsAllThatADefinitionSays) {
  const Document document = written([](Writer& out) {
    out.write("units", std::vector<Unit>(2));
    out.write("wait", std::chrono::milliseconds(90));
    out.write("tag", std::array<char, 3>{});
  });
  const Reader root = document.root();
  const StoredType unit = StoredType(root.value("units")).element();
  EXPECT_EQ(unit, StoredType(root.value("units")[1]));
  EXPECT_EQ(unit.name(), "Unit");
  ASSERT_EQ(unit.field_count(), 2U);
  EXPECT_EQ(unit.field(0).key, Key::number(7));
  EXPECT_EQ(unit.field(0).name, "hp");
  EXPECT_EQ(unit.field(1).type.element().role(), Role::tuple);
  EXPECT_EQ(unit.field(2).type.element().kind(), Kind::missing);
  EXPECT_FALSE(unit.history().data_version);

  EXPECT_EQ(StoredType(root.value("wait")).period().denominator, 1000U);
  EXPECT_EQ(ticks_of(root.value("wait")).get(0), 90);
  EXPECT_EQ(StoredType(root.value("tag")).length(), 3U);
  EXPECT_TRUE(StoredType(root.value("tag")).element().is_char());

  EXPECT_EQ(decoded_size(root.value("units")), 4U + (2 * 5));
  EXPECT_EQ(decoded_size(as_value(root)), document.size());
  EXPECT_EQ(decoded_size(root.value("nothing")), 0U);
}

}  // namespace hitchless::test::path_test
