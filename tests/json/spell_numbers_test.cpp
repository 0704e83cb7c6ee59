#include <hitchless/io/streams.hpp>

#include <gtest/gtest.h>

#include <clocale>
#include <limits>
#include <locale>

#include "json/json_text.hpp"

namespace hitchless::test::spell_numbers_test {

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

}  // namespace hitchless::test::spell_numbers_test
