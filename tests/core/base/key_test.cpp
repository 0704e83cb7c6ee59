#include <gtest/gtest.h>

#include <hitchless/core/error.hpp>
#include <hitchless/core/key.hpp>

#include <string>

namespace hitchless::key_test {

static_assert(Key("player.health").value() == 0xe3c0e64adf21fb84ULL);

TEST(Key, TheCompileTimeHashIsTheLibrarysAtEveryLength) {
  for (std::string name; name.size() < 200; name += static_cast<char>((name.size() * 37) + 1)) {
    EXPECT_EQ(detail::Xxh64::of(name), Key::from(name).value()) << name.size();
  }
  EXPECT_TRUE(Key("Zoë") == Key::from("Zoë"));
}

TEST(Key, ANumberIsNotTheHashWithTheSameBits) {
  EXPECT_FALSE(Key::number(Key("a").value()) == Key("a"));
  EXPECT_TRUE(Key::from_hash(Key("a").value()) == Key("a"));
}

TEST(Key, KeepsItsNameAfterTheStringIsGone) {
  const Key key = Key::from(std::string("a_name_too_long_for_a_short_string"));
  EXPECT_EQ(key.name(), "a_name_too_long_for_a_short_string");
}

TEST(Key, KeepsANameOfAnyLengthThroughCopies) {
  for (const std::size_t size : {46U, 47U, 300U, 70'000U}) {
    Key kept = "other";
    {
      const Key first = Key::from(std::string(size, 'x'));
      kept = Key(first);
    }
    EXPECT_EQ(kept.name(), std::string(size, 'x'));
  }
}

TEST(ErrorMessage, JoinsTextAndNumbersAndTakesContext) {
  const Error error(ErrorCode::io, {"block ", -3, " of ", UINT64_MAX});
  EXPECT_EQ(error.within({"slot '", std::string("a"), "'"}).message(),
            "slot 'a': block -3 of 18446744073709551615");
}

TEST(ErrorMessage, AnOverlongOneKeepsSubjectCauseAndWholeCharacters) {
  std::string path;
  for (int i = 0; i < 400; ++i) path += "存";
  const Error error(ErrorCode::io, {"open ", path, ": disk full"});
  const std::string_view message = error.message();
  EXPECT_LE(message.size(), 500U);
  EXPECT_TRUE(message.starts_with("open 存"));
  EXPECT_TRUE(message.ends_with("存: disk full"));
  EXPECT_NE(message.find("存...存"), std::string_view::npos);
}

}  // namespace hitchless::key_test
