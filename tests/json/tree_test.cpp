#include <gtest/gtest.h>

#include "json/json_text.hpp"

namespace hitchless::test::tree_test {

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

TEST(Json, HalfASurrogatePairIsRefused) {
  for (const std::string half : {R"(\udc00)", R"(\ud800)", R"(\ud800\u0041)"}) {
    for (const std::string& text : {"[\"" + half + "\"]", "{\"" + half + "\": 1}"}) {
      EXPECT_TRUE(problem_with(text).ends_with("is half of a surrogate pair")) << text;
    }
  }
  EXPECT_EQ(values_of(*packed(R"({"a": "\ud83c\udfae"})")), R"({"a":"🎮"})");
}

TEST(Json, AnyExponentIsReadAndTextThatLooksLikeOneStaysText) {
  EXPECT_EQ(values_of(*packed(R"({"a": [0e400, 1e-400, 1E+2, 0.01e310], "\"e1\\": "\u00e9e7"})")),
            R"({"a:f64[]":[0.0,0.0,100.0,1e+308],"\"e1\\":"ée7"})");
  EXPECT_EQ(problem_with("[1e400]"),
            "line 1, column 2: expected a number that fits f64, found 1e400");
}

}  // namespace hitchless::test::tree_test
