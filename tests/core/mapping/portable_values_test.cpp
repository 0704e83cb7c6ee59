// Values whose C++ types differ from platform to platform, or whose scale differs from type to
// type.
#include <hitchless/core/game_types.hpp>

#include <gtest/gtest.h>

#include "support/reload.hpp"

namespace hitchless::portable_values_test {

using test::load_as;

TEST(PlainChar, IsSignedAsANumberAndKeepsItsBitsAsAByte) {
  const auto minus_two = static_cast<char>(-2);
  EXPECT_EQ(load_as<int>(minus_two).value, -2);
  EXPECT_EQ(load_as<signed char>(minus_two).value, -2);
  EXPECT_EQ(load_as<std::uint8_t>(minus_two).value, 254);
  EXPECT_EQ(load_as<char>(std::uint8_t{254}).value, minus_two) << "as format 1 has it";
  EXPECT_EQ(load_as<char>(-2).value, minus_two);
  EXPECT_FALSE(load_as<char>(254).accepted);
  EXPECT_FALSE(load_as<std::uint8_t>(std::int8_t{-2}).accepted);
  EXPECT_EQ(load_as<std::vector<char>>(std::vector<std::uint8_t>{254}).value.at(0), minus_two);
  EXPECT_EQ(detail::alternative_name<char>, "u8");
}

struct Sign {
  char rows[2][3] = {};
  wchar_t wide[3] = {};
};
HITCHLESS_FIELDS(Sign, rows, wide)

TEST(CharArrays, LoadWhenTheyAreFull) {
  const Sign sign{{{'a', 'b', 'c'}, "d"}, {L'x', 0, L'z'}};
  const auto loaded = load_as(sign, Sign{{"zz", "zz"}, L"zz"});
  EXPECT_TRUE(loaded.accepted);
  EXPECT_EQ(std::string_view(loaded.value.rows[0], 3), "abc");
  EXPECT_EQ(std::string_view(loaded.value.rows[1], 3), std::string_view("d\0\0", 3));
  EXPECT_TRUE(std::wstring_view(loaded.value.wide, 3) == std::wstring_view(sign.wide, 3));
}

TEST(WideText, IsStoredByCodePointsWhateverTheWidthOfItsCharacters) {
  const std::wstring text = L"é\U0001F409!";
  const std::vector<std::uint32_t> points{0xE9, 0x1F409, '!'};
  EXPECT_EQ(load_as<std::vector<std::uint32_t>>(text).value, points);
  EXPECT_TRUE(load_as<std::wstring>(points).value == text);
  const std::vector<std::uint32_t> format_1_on_windows{0xE9, 0xD83D, 0xDC09, '!'};
  EXPECT_TRUE(load_as<std::wstring>(format_1_on_windows).value == text);
  EXPECT_EQ(load_as<wchar_t>(std::uint32_t{0x1F409}).accepted, sizeof(wchar_t) == 4);
}

TEST(WideText, SixteenBitCharactersAreJoinedAndSplit) {
  std::u16string text = u"é\U0001F409";
  text += char16_t{0xD800};
  std::vector<std::uint32_t> points;
  std::u16string again;
  detail::for_each_code_point(std::u16string_view(text), [&](std::uint32_t point) {
    points.push_back(point);
    EXPECT_TRUE(detail::append_code_point(again, point));
  });
  EXPECT_EQ(points, (std::vector<std::uint32_t>{0xE9, 0x1F409, 0xD800}));
  EXPECT_TRUE(again == text);
  EXPECT_FALSE(detail::append_code_point(again, 0x110000));
}

TEST(Clocks, TheirTicksRoundAndTheirExtremesStayExtremes) {
  using std::chrono::nanoseconds;
  using Coarse = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  using CoarsePoint = std::chrono::sys_time<Coarse>;
  using FinePoint = std::chrono::sys_time<nanoseconds>;
  EXPECT_EQ(load_as<Coarse>(nanoseconds(1234)).value.count(), 12);
  EXPECT_EQ(load_as<std::chrono::microseconds>(Coarse(25)).value.count(), 2);
  EXPECT_FALSE(load_as<std::chrono::milliseconds>(nanoseconds(1234)).accepted);
  EXPECT_TRUE(load_as<FinePoint>(CoarsePoint::max()).value == FinePoint::max());
  EXPECT_TRUE(load_as<CoarsePoint>(FinePoint::min()).value == CoarsePoint::min());
  EXPECT_TRUE(load_as<Coarse>(nanoseconds::max()).value == Coarse::max());
}

struct ByteColor {
  std::uint8_t r = 0, g = 0, b = 0, a = 255;
  bool operator==(const ByteColor&) const = default;
};
HITCHLESS_COLOR(ByteColor, r, g, b, a)

TEST(Colors, BytesAndFloatsConvertByScale) {
  const ByteColor bytes{255, 51, 0, 255};
  const Colorf floats{1, 0.2F, 0, 1};
  EXPECT_TRUE(load_as<Colorf>(bytes).value == floats);
  EXPECT_TRUE(load_as<ByteColor>(floats).value == bytes);
  EXPECT_TRUE(load_as<Colorf>(std::array<std::uint8_t, 3>{255, 51, 0}).value == floats);
  const Document many = test::holding(std::vector(3, bytes));
  EXPECT_TRUE(many.root().get("v", std::vector<Colorf>()) == std::vector(3, floats));
  EXPECT_FALSE(load_as<ByteColor>(Colorf{2, 0, 0, 1}).accepted);
}

TEST(RecordedNames, OfAnyLengthLoadAsTheKeysOfAMap) {
  const auto write_under = [](const std::string& name) {
    return test::encode(
        [&](Writer& out) {
          out.scope("v", [&](Writer& table) { table.write(Key::from(name), 1); });
        },
        {.encoder = {.record_names = true}});
  };
  using Table = std::map<std::string, int>;
  const std::string longest(65'535, 'n');
  EXPECT_TRUE(test::reload(*test::parse(*write_under(longest)), Table()).value ==
              (Table{{longest, 1}}));
  EXPECT_EQ(write_under(longest + "n").error().code(), ErrorCode::limit_exceeded);
}

}  // namespace hitchless::portable_values_test
