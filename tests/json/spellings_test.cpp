#include <hitchless/core/game_types.hpp>
#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <bitset>
#include <chrono>
#include <map>
#include <variant>
#include <vector>

#include "json/json_text.hpp"

namespace hitchless::test::spellings_test {

using namespace std::chrono_literals;

struct Cell {
  int x = 0;
  std::string tag;
  bool operator==(const Cell&) const = default;
};
constexpr auto hitchless_describe(TypeTag<Cell> /*tag*/) {
  return describe<Cell>("Cell", field("x", &Cell::x).id(4), field("tag", &Cell::tag));
}

struct Door {
  int x = 0;
  bool open = false;
  bool operator==(const Door&) const = default;
};
HITCHLESS_FIELDS(Door, x, open)

enum class Harm : std::uint8_t { fire = 1, poison = 2, frost = 4 };
HITCHLESS_ENUM(Harm, fire, poison, frost)

/// What the JSON value loads as. The same stored value in a game's own save must be refused.
template <class T>
std::optional<T> loaded(std::string_view text, bool is_strict_elsewhere = true) {
  const Save save = *packed("{\"v\": " + std::string(text) + '}');
  const Save own = *snapshot({.record_names = true},
                             [&](Writer& out) { out.write("v", save.root().value("v")); });
  T value{};
  EXPECT_FALSE(is_strict_elsewhere && own.root().read("v", value)) << text;
  value = {};
  const Save again = *packed(dumped(save));
  return again.root().read("v", value) ? std::optional(value) : std::nullopt;
}

TEST(JsonSpellings, NumbersAndCharacters) {
  EXPECT_EQ(loaded<float>("123456789"), 123456789.0F);
  EXPECT_EQ(loaded<float>(R"("-2.5")"), -2.5F);
  EXPECT_EQ(loaded<std::uint64_t>(R"("18446744073709551615")"), UINT64_MAX);
  EXPECT_EQ(loaded<char>(R"("5")"), '5');
  EXPECT_EQ(loaded<char32_t>(R"("🎮")"), U'🎮');
  EXPECT_EQ(loaded<std::wstring>(R"("é🎮")"), L"é🎮");
  EXPECT_TRUE(loaded<std::u16string>(R"("é🎮")") == u"é🎮");
  for (const char* text : {R"("@")", R"("256")", R"("")", R"("1 ")", "1.5", "-1"})
    EXPECT_FALSE(loaded<std::uint8_t>(text)) << text;
  EXPECT_FALSE(loaded<char>(R"("é")"));
  EXPECT_FALSE(loaded<std::vector<std::uint32_t>>(R"("123")"));
}

TEST(JsonSpellings, DurationsAndDates) {
  using Seconds = std::chrono::sys_seconds;
  EXPECT_EQ(loaded<std::chrono::seconds>("90"), 90s);
  EXPECT_FALSE(loaded<std::chrono::seconds>("1.5"));
  EXPECT_EQ(loaded<Seconds>("86400"), Seconds(24h));
  EXPECT_EQ(loaded<Seconds>(R"("1970-01-02")"), Seconds(24h));
  EXPECT_EQ(loaded<Timestamp>(R"("1970-01-01T02:00:01.25+01:30")"), Timestamp(30min + 1250ms));
  EXPECT_FALSE(loaded<Timestamp>("1700000000")) << "its unit is anybody's guess";
  for (const char* text :
       {R"("1970-02-30")", R"("1970-01-01T00:00:00")", R"("1970-01-01T24:00:00Z")"})
    EXPECT_FALSE(loaded<Seconds>(text)) << text;
}

TEST(JsonSpellings, StructsFromListsAndText) {
  EXPECT_EQ(loaded<Door>("[3, 1]"), (Door{3, true}));
  EXPECT_FALSE(loaded<Door>("[3, 1, 2]"));
  EXPECT_FALSE(loaded<Door>("[3, true, 2]", false));
  EXPECT_EQ(loaded<Cell>(R"([3, "a"])", false), (Cell{3, "a"}));
  EXPECT_EQ(loaded<Cell>(R"({"x": 3})", false), (Cell{3, ""})) << "a numbered field, by its name";

  const Guid id{0x0011223344556677, 0x8899aabbccddeeff};
  EXPECT_EQ(loaded<Guid>(R"("{00112233-4455-6677-8899-AABBCCDDEEFF}")"), id);
  std::string many = "[";
  for (int i = 0; i < 20; ++i) many += R"("00112233445566778899aabbccddeeff",)";
  EXPECT_EQ(loaded<std::vector<Guid>>(many + ']'), std::vector(20, id));
  EXPECT_FALSE(loaded<Guid>(R"("00112233-4455-6677-8899-aabbccddeefg")"));
  EXPECT_EQ(loaded<Colorf>(R"("#ff00ff")"), (Colorf{1, 0, 1, 1}));
  EXPECT_FALSE(loaded<Colorf>(R"("#80ff00ff")"));
}

TEST(JsonSpellings, BitsAndFlags) {
  using Bits = std::bitset<4>;
  EXPECT_EQ(loaded<Bits>(R"("0110")"), Bits(6));
  EXPECT_EQ(loaded<Bits>("13"), Bits(13));
  for (const char* text : {"16", "-1", R"("012")", R"("10000")"})
    EXPECT_FALSE(loaded<Bits>(text)) << text;
  EXPECT_EQ(loaded<Harm>(R"(["fire", "frost"])"), Harm{5});
  EXPECT_EQ(loaded<Harm>("[]"), Harm{});
  EXPECT_FALSE(loaded<Harm>(R"(["fire", "acid"])"));
}

TEST(JsonSpellings, KeysOfMaps) {
  using Chests = std::map<int, int>;
  EXPECT_EQ(loaded<Chests>(R"({"1": 5, "-3": 7})"), (Chests{{1, 5}, {-3, 7}}));
  EXPECT_EQ(loaded<Chests>(R"([{"key": 1, "value": 5}])"), (Chests{{1, 5}}));
  for (const char* text : {R"({"one": 5})", R"({"1": 5, "01": 6})", R"({"4294967296": 5})"})
    EXPECT_FALSE(loaded<Chests>(text)) << text;
  using Harms = std::map<Harm, int>;
  EXPECT_EQ(loaded<Harms>(R"({"frost": 2})"), (Harms{{Harm::frost, 2}}));
  EXPECT_FALSE(loaded<Harms>(R"({"fire|acid": 2})"));
}

TEST(JsonSpellings, AVariantTakesTheAlternativeThatSuitsBest) {
  using Thing = std::variant<int, Cell, Door>;
  EXPECT_EQ(loaded<Thing>(R"({"x": 4, "open": true, "note": 1})"), Thing(Door{4, true}));
  EXPECT_EQ(loaded<Thing>(R"({"tag": "a"})"), Thing(Cell{0, "a"}));
  EXPECT_EQ(loaded<Thing>(R"({"Door": {"x": 4}})", false), Thing(Door{4, false}));
  EXPECT_EQ(loaded<Thing>("7", false), Thing(7));
  EXPECT_FALSE(loaded<Thing>(R"({"x": 4})")) << "either struct could be meant";
  EXPECT_FALSE(loaded<Thing>(R"({"Window": {"x": 4}})"));
}

}  // namespace hitchless::test::spellings_test
