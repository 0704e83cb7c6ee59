#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <clocale>
#include <limits>
#include <locale>
#include <map>

#include "json/json_text.hpp"

namespace hitchless::test::json_test {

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

std::string values_of(const Save& save) {
  std::string text = dumped(Value(place_of(save.root())));
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

std::string problem_with(std::string_view text) {
  const auto save = packed(text);
  return save ? "none" : std::string(save.error().message());
}

std::string problem_with_values(const std::string& values) {
  return problem_with(
      R"({"$hitchless": 1, "root": {"types": {"P": {"fields": {"x": "u8"}}}, "values":)"
      "\n" +
      values + "}}");
}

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

void expect_exact_numbers() {
  using Double = std::numeric_limits<double>;
  const Save save = *snapshot({.record_names = true}, [](Writer& out) {
    out.write("d", std::array{-0.0, Double::denorm_min(), Double::max(), -Double::infinity(),
                              1234.5, detail::bit_cast<double>(0xFFF8'0000'0000'0123ULL)});
    out.write("f", std::array{0.1F, std::numeric_limits<float>::denorm_min(),
                              std::numeric_limits<float>::quiet_NaN()});
    out.write("i", std::numeric_limits<std::int64_t>::min());
  });
  const std::string expected =
      R"x({"d:f64[6]":[-0.0,5e-324,1.7976931348623157e+308,"-Infinity",1234.5,)x"
      R"x("NaN(0xfff8000000000123)"],"f:f32[3]":[0.1,1e-45,"NaN"],)x"
      R"x("i:i64":"-9223372036854775808"})x";
  EXPECT_EQ(values_of(save), expected);
  EXPECT_EQ(values_of(*packed(dumped(save))), expected);
}

TEST(Json, NanInfinitiesNegativeZeroDenormalsAndExtremesAreExact) { expect_exact_numbers(); }

TEST(Json, ARealIsRoundedOnceToItsOwnType) {
  // By way of a double, the first would become the float next to it.
  const Save save = *packed(
      R"({"$hitchless": 1, "root": {"values": {"f:f32[]": [7.038531e-26, 1e-50, -1e-400]}}})");
  EXPECT_EQ(values_of(save), R"({"f:f32[]":[7.038531e-26,0.0,-0.0]})");
  for (const std::string text : {"", "-", ".", "1e", "1e+", "0x1p3", "1,5", " 1", "1-2"}) {
    EXPECT_NE(problem_with_values(R"({"a:f64": ")" + text + "\"}"), "none") << text;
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

TEST(Json, ADecimalCommaLocaleChangesNothing) {
  struct Comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\3"; }
  };
  if (std::setlocale(LC_NUMERIC, "de_DE") == nullptr) GTEST_SKIP() << "there is no de_DE locale";
  std::locale::global(std::locale(std::locale::classic(), new Comma));
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  expect_exact_numbers();
  std::locale::global(std::locale::classic());
}

TEST(Json, ARangeWrittenInPartsComesBackInOrder) {
  const std::array numbers{1, 2, 3};
  const Save save = *snapshot([&](Writer& out) {
    detail::write_part<int>(out, Key::number(0), 3, 2, &numbers[2], 1);
    detail::write_part<int>(out, Key::number(0), 3, 0, numbers.data(), 2);
  });
  EXPECT_EQ(values_of(*packed(dumped(save))), R"({"#0:i32[]":[1,2,3]})");
}

TEST(Json, MalformedTextGetsItsLineColumnAndCause) {
  EXPECT_EQ(problem_with(""), "line 1, column 1: the text ends early");
  EXPECT_EQ(problem_with("{\r\n\"é\" 1}"),
            "line 2, column 5: Missing a colon after a name of object member.");
  EXPECT_EQ(problem_with("{} {}"), "line 1, column 4: more text follows the JSON value");
  EXPECT_EQ(problem_with({"{}\0{}", 5}), "line 1, column 3: more text follows the JSON value");
  EXPECT_EQ(problem_with("[\"Zo\xEB\"]"),
            "line 1, column 5: a string is not valid Unicode; save the file as UTF-8");
  EXPECT_EQ(problem_with("[1, // one\n2]"), "line 1, column 5: JSON allows no comments");
  EXPECT_EQ(problem_with("7"), "line 1, column 1: expected an object, found 7");
}

TEST(Json, NestingIsAllowedUpToTheLimitAndNoFurther) {
  const auto nested = [](std::size_t depth) {
    std::string text;
    for (std::size_t i = 0; i < depth; ++i) text += "{\"a\":\n";
    return text + "{}" + std::string(depth, '}');
  };
  const std::string deepest = dumped(*packed(nested(512)));
  EXPECT_EQ(dumped(*packed(deepest)), deepest);
  for (const std::size_t depth : {513U, 100000U}) {
    EXPECT_EQ(problem_with(nested(depth)),
              "line 514, column 1: values are nested deeper than max_depth (512)");
  }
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

}  // namespace hitchless::test::json_test
