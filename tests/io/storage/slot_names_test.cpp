#include <gtest/gtest.h>

#include <array>
#include <random>

#include "storage/slot_names.hpp"

namespace hitchless::test::slot_names_test {

using detail::file_stem_of;
using detail::slot_of;

// The stems are the names of players' files, so they never change.
TEST(SlotNames, OnlyWhatSomePlatformForbidsIsEscaped) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"slot1", "slot1"},     {"My Save", "My Save"},     {"存档一", "存档一"},
      {"🎮 v1.2", "🎮 v1.2"}, {"a:b?", "a%3Ab%3F"},       {"../x", "%2E.%2Fx"},
      {"a\\b", "a%5Cb"},      {"100%", "100%25"},         {"end.", "end%2E"},
      {"end ", "end%20"},     {"a\n\x7F", "a%0A%7F"},     {"\xC2\x9B", "%C2%9B"},
      {"CON", "%43ON"},       {"nul .txt", "%6Eul .txt"}, {"Com1", "%43om1"},
      {"LPT²", "%4CPT²"},     {"CONSOLE", "CONSOLE"},     {"COM10", "COM10"}};
  for (const auto& [slot, stem] : cases) {
    EXPECT_EQ(*file_stem_of(slot), stem);
    EXPECT_EQ(slot_of(stem), slot);
  }
}

TEST(SlotNames, EmptyMalformedAndOverlongNamesAreRefused) {
  EXPECT_TRUE(file_stem_of(std::string(200, 'x')));
  const std::vector<std::string> names = {"",
                                          "\xFF",
                                          "\x80",
                                          "a\xE5\xAD",
                                          "\xC0\xAF",
                                          "\xED\xA0\x80",
                                          "\xF4\x90\x80\x80",
                                          std::string(201, 'x'),
                                          std::string(67, '?')};
  for (const std::string& name : names) {
    const auto stem = file_stem_of(name);
    ASSERT_FALSE(stem) << name;
    EXPECT_EQ(stem.error().code(), ErrorCode::invalid_argument);
  }
}

TEST(SlotNames, OnlyCanonicalStemsAreSlots) {
  for (const char* stem : {"", "%41", "a%3a", "%", "a%3", "%ZZ", "%FF", "CON", ".hidden", "a?"}) {
    EXPECT_FALSE(slot_of(stem)) << stem;
  }
}

TEST(SlotNames, RandomNamesRoundTrip) {
  constexpr std::array<std::string_view, 10> pieces = {".",   " ", "%",  "2E", "/",
                                                       "aux", "é", "档", ":",  {"\0", 1}};
  std::mt19937 random(5);
  for (int round = 0; round < 2000; ++round) {
    std::string slot;
    for (auto left = 1 + random() % 5; left > 0; --left) slot += pieces[random() % pieces.size()];
    const std::string stem = *file_stem_of(slot);
    ASSERT_EQ(slot_of(stem), slot);
    ASSERT_EQ(stem.find_first_of(std::string_view("/:\0", 3)), std::string::npos);
    ASSERT_FALSE(stem.starts_with('.') || stem.ends_with('.') || stem.ends_with(' ')) << stem;
  }
}

}  // namespace hitchless::test::slot_names_test
