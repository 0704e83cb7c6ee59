#include <gtest/gtest.h>

#include "json/json_text.hpp"

namespace hitchless::test::tree_test {

TEST(Json, MalformedTextGetsItsLineColumnAndCause) {
  EXPECT_EQ(problem_with(""), "line 1, column 1: the text ends early");
  EXPECT_EQ(problem_with("{\r\n\"é\" 1}"),
            "line 2, column 5: Missing a colon after a name of object member.");
  EXPECT_EQ(problem_with("{} {}"), "line 1, column 4: more text follows the JSON value");
  EXPECT_EQ(problem_with({"{}\0{}", 5}), "line 1, column 4: more text follows the JSON value");
  EXPECT_EQ(problem_with("[\"Zo\xEB\"]"),
            "line 1, column 5: a string is not valid Unicode; save the file as UTF-8");
  EXPECT_EQ(problem_with("[1] /* open"), "line 1, column 12: the text ends early");
  EXPECT_EQ(problem_with("[1,,]"), "line 1, column 4: Invalid value.");
  EXPECT_EQ(problem_with("/* é */ [ // x\n /**/ 1e400]"),
            "line 2, column 7: expected a number that fits f64, found 1e400");
}

TEST(Json, CommentsTrailingCommasAndAFinalNulChangeNothing) {
  const std::string clean = values_of(*packed(R"({"a": [1, 25], "b//": {"c": "/* e1 */"}})"));
  const std::string edited =
      "// \"mine\r{/*,*/\"a\" /***/ : /* 1e9 \" */ [1, // \\\n 25,], \"b//\": {\"c\": \"/* e1 "
      "*/\",}, // }\r\n} //";
  EXPECT_EQ(values_of(*packed(edited)), clean);
  EXPECT_EQ(values_of(*packed(edited + '\0')), clean);
  std::string utf16;
  for (const char c : edited + '\0') utf16 += {c, '\0'};
  EXPECT_EQ(values_of(*packed(utf16)), clean);
  EXPECT_EQ(values_of(*packed(R"({"a": [/* " */ 1e2,]})")), R"({"a:f64[]":[100.0]})");
}

TEST(Json, ALoneValueIsStoredUnderTheKeyValue) {
  EXPECT_EQ(values_of(*packed("7")), R"({"value":7})");
  EXPECT_EQ(values_of(*packed(R"( "easy" // mode)")), R"({"value":"easy"})");
  EXPECT_EQ(values_of(*packed("null")), R"({"value:i32?":null})");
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
