// Differences go by meaning, and are few where little has changed.
#include <hitchless/core/fields.hpp>
#include <hitchless/core/path.hpp>

#include <map>
#include <numeric>
#include <set>

#include "compare/alignment.hpp"
#include "core/compare/comparing.hpp"
#include "reference_fields.hpp"

namespace hitchless::test::differences_test {
namespace {

using Numbers = std::vector<int>;
using Quests = std::map<std::string, int>;
using Pairs = std::vector<std::pair<std::string, int>>;

TEST(Differences, NameTheValueAndBothTexts) {
  const auto before = reference::make_world(20);
  auto after = before;
  after[17].position.y = 0.1F;
  after[17].alive = false;
  after[18].name = "a \"b\"\n";
  const Save save = state_of(after);
  const auto found = *differences(state_of(before), save, {.most = 2});
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].path, "v/17/position/y");
  EXPECT_EQ(found[0].after, "0.1");
  EXPECT_EQ(std::stof(found[0].before), before[17].position.y);
  EXPECT_EQ(find_value(save.root(), found[0].path)->get(0.F), 0.1F);
  EXPECT_EQ(to_string(found[1]), "~ v/17/alive: true -> false");
  EXPECT_EQ(changes(before, after).back(),
            "~ v/18/name: \"" + before[18].name + R"(" -> "a \"b\"\u000a")");
}

TEST(Differences, NameSectionsAndHashedKeys) {
  const auto save_with = [](int day, const Key& section) {
    return *snapshot([&](Capture& capture) {
      capture.section("town", [&](Writer& out) { out.write("day", day); });
      capture.section(section, [](Writer& out) { out.write("day", 0); });
    });
  };
  const auto name_of = [](const Key& key) { return key == Key("day") ? "day" : "town"; };
  Lines lines;
  for (const Difference& difference : *differences(
           save_with(1, Key::number(1)), save_with(2, Key::number(2)), {.name_of = name_of})) {
    lines.push_back(to_string(difference));
  }
  EXPECT_EQ(lines, (Lines{"- section #1: {day: 0}", "~ section town: day: 1 -> 2",
                          "+ section #2: {day: 0}"}));
}

TEST(Differences, ShowLongTextsAndBlobsWhereTheyPart) {
  const std::string start(100, 'a');
  EXPECT_EQ(changes(start + "é", start + "è"),
            Lines{"~ v: ...\"aaaaaaaaaaaé\" -> ...\"aaaaaaaaaaaè\""});
  std::vector<std::byte> blob(40);
  blob.back() = std::byte{0xAB};
  EXPECT_EQ(changes(std::vector<std::byte>(40), blob),
            Lines{"~ v: (40 bytes, from 39: 00) -> (40 bytes, from 39: ab)"});
}

TEST(Differences, TakeMapsByKeyAndSetsByElement) {
  EXPECT_EQ(changes(Quests{{"bear", 1}, {"well", 2}, {"wolf", 3}},
                    {{"ant", 0}, {"well", 2}, {"wolf", 4}}),
            (Lines{"- v/bear: 1", "~ v/wolf: 3 -> 4", "+ v/ant: 0"}));
  EXPECT_EQ(changes(std::set{1, 2, 3}, {0, 1, 2}), (Lines{"- v/#3: 3", "+ v/#0: 0"}));
}

TEST(Differences, TakeAListOfPairsByKeyAsFormat1NeedsIt) {
  EXPECT_EQ(changes(Pairs{{"a", 1}, {"b", 2}, {"c", 3}}, {{"c", 3}, {"a", 1}, {"b", 5}}),
            (Lines{"~ v/b: 2 -> 5", "~ v/c: at index 2 -> earlier in the order, at index 0"}));
  EXPECT_EQ(changes(Pairs{{"b", 2}, {"a", 1}}, Quests{{"a", 1}, {"b", 3}}),
            (Lines{"~ v: type list -> map", "~ v/b: 2 -> 3"}));
  EXPECT_EQ(changes(Pairs{{"a", 1}, {"a", 2}}, {{"a", 1}, {"a", 3}}), Lines{"~ v/[1]/#1: 2 -> 3"});
}

TEST(Differences, NameAChangeOfTypeOnce) {
  EXPECT_EQ(changes(Numbers{1, 2}, std::vector<std::optional<int>>{1, 3}),
            (Lines{"~ v/0: type i32 -> optional", "~ v/1: 2 -> 3"}));
  EXPECT_EQ(changes(1.5F, 1.5), Lines{"~ v: type f32 -> f64"});
}

TEST(Differences, GiveAnInsertionOrRemovalOneLine) {
  EXPECT_EQ(changes(Numbers{1, 2, 3, 4, 5, 6}, {2, 3, 4, 9, 5, 6}),
            (Lines{"- v/0: 1", "+ v/3: 9"}));
  EXPECT_EQ(changes(Numbers{1, 2, 3, 4}, {1}), Lines{"- v/1: 2 and the next 2"});
  EXPECT_EQ(changes(Numbers{0, 0, 1, 0}, {0, 1, 0, 0}), (Lines{"~ v/1: 0 -> 1", "~ v/2: 1 -> 0"}));

  const auto before = reference::make_world(2000);
  auto after = before;
  after.erase(after.begin() + 700);
  const Lines lines = changes(before, after);
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_TRUE(lines[0].starts_with("- v/700: {id: " + std::to_string(before[700].id))) << lines[0];
}

TEST(Differences, FollowAnIdWhenEveryElementHasChanged) {
  std::vector<reference::Item> before;
  std::vector<reference::Item> after;
  for (std::uint32_t id = 0; id < 30; ++id) {
    before.push_back({id * 7, 1});
    if (id != 4 && id != 20) after.push_back({id * 7, 2});
  }
  after.push_back({999, 2});
  Lines lines = changes(before, after);
  EXPECT_EQ(std::erase_if(lines, [](const auto& line) { return line.ends_with("count: 1 -> 2"); }),
            28U);
  EXPECT_EQ(lines, (Lines{"- v/4: {id: 28, count: 1}", "- v/20: {id: 140, count: 1}",
                          "+ v/28: {id: 999, count: 2}"}));
}

TEST(Differences, TakeObjectsByIdInAnyOrder) {
  const auto scene_of = [](const Numbers& ids) {
    return *snapshot([&](Capture& capture) {
      for (const int id : ids) {
        capture.root().scope(Key::number(static_cast<std::uint64_t>(id)),
                             [&](Writer& out) { out.write(Key::number(0), id); });
      }
    });
  };
  Numbers ids(300);
  std::iota(ids.begin(), ids.end(), 0);
  EXPECT_EQ(lines_between(scene_of(ids), scene_of(Numbers(ids.rbegin() + 1, ids.rend()))),
            Lines{"- #299: {#0: 299}"});
}

/// Scopes, lists, maps and sets of small numbers, so that two of them are often equal.
void write_random(Writer& out, reference::Random& shape, reference::Random& noise, int depth) {
  const auto number = [&] { return static_cast<int>(shape.below(3) + (noise.below(12) / 11)); };
  for (int entries = 1 + number(); entries > 0; --entries) {
    const Key key = Key::number(static_cast<std::uint64_t>(number()));
    Numbers list(shape.below(4));
    for (int& element : list) element = number();
    if (noise.below(8) == 0) std::reverse(list.begin(), list.end());
    Pairs pairs;
    for (const int element : list) pairs.emplace_back(std::to_string(element), 1);
    switch (shape.below(7) + (noise.below(16) / 15)) {
      case 0:
        out.write(key, list);
        break;
      case 1:
        out.write(key, std::set(list.begin(), list.end()));
        break;
      case 2:
        out.write(key, Quests(pairs.begin(), pairs.end()));
        break;
      case 3:
        out.write(key, pairs);
        break;
      case 4:
        out.write(key, std::vector<std::optional<int>>(list.begin(), list.end()));
        break;
      default:
        out.scope(key, [&](Writer& inner) {
          if (depth != 0) write_random(inner, shape, noise, depth - 1);
        });
    }
  }
}

TEST(Differences, AreNoneExactlyWhenTheHashesAreEqual) {
  int equal = 0;
  constexpr int rounds = 600;
  reference::Random noise(1);
  for (std::uint64_t seed = 0; seed < rounds; ++seed) {
    const auto write = [&](Writer& out) {
      reference::Random shape(seed);
      write_random(out, shape, noise, 2);
    };
    const Save first = state_written_by(write);
    equal += lines_between(first, state_written_by(write)).empty() ? 1 : 0;
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
  EXPECT_GT(equal, rounds / 10);
  EXPECT_LT(equal, rounds * 9 / 10);
}

using Words = std::vector<std::uint64_t>;

/// Checks that the gaps turn one list into the other.
std::size_t edits_between(const Words& a, const Words& b) {
  Words made;
  std::size_t edits = 0;
  std::uint32_t next = 0;
  const auto at = [](const Words& words, std::uint32_t index) {
    return words.begin() + static_cast<std::ptrdiff_t>(index);
  };
  for (const detail::comparing::Gap& gap : detail::comparing::gaps_between(a, b)) {
    made.insert(made.end(), at(a, next), at(a, gap.a));
    made.insert(made.end(), at(b, gap.b), at(b, gap.b_end));
    next = gap.a_end;
    edits += std::max(gap.a_size(), gap.b_size());
  }
  made.insert(made.end(), at(a, next), a.end());
  EXPECT_EQ(made, b);
  return edits;
}

TEST(Alignment, TakesNoMoreEditsThanWereMade) {
  reference::Random random(2);
  for (int round = 0; round < 300; ++round) {
    // The first has too many for the search, so it takes anchors.
    const std::size_t edits = round == 0 ? 1500 : random.below(6);
    const std::size_t variety = round % 2 == 0 ? 1'000'000'000 : 3;
    Words a(round == 0 ? 6000 : 6 + random.below(40));
    for (std::uint64_t& word : a) word = random.below(variety);
    Words b = a;
    for (std::size_t edit = 0; edit < edits; ++edit) {
      auto at = b.begin() + static_cast<std::ptrdiff_t>(random.below(b.size()));
      const std::uint32_t kind = random.below(3);
      if (kind != 0) at = b.erase(at);
      if (kind != 1) b.insert(at, random.below(variety));
    }
    ASSERT_LE(edits_between(a, b), edits) << "round " << round;
  }
}

}  // namespace
}  // namespace hitchless::test::differences_test
