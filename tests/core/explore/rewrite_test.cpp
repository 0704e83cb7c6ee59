#include <hitchless/explore.hpp>
#include <hitchless/pointers.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "support/reload.hpp"

namespace hitchless::test::rewrite_test {

struct Hero {
  std::uint8_t level = 1;
  std::optional<int> target = 4;
  std::vector<int> bag = std::vector<int>(100, 5);
  std::map<std::string, int> quests{{"bear", 1}, {"wolf", 2}};
  std::set<int> seen{3, 7};
  bool operator==(const Hero&) const = default;
};
constexpr auto hitchless_describe(TypeTag<Hero> /*tag*/) {
  return describe<Hero>("Hero", field("level", &Hero::level), field("target", &Hero::target),
                        field("bag", &Hero::bag), field("quests", &Hero::quests),
                        field("seen", &Hero::seen),
                        migrate(2, [](const Reader&, Hero& hero) { hero.level = 99; }));
}

/// Without a number it removes the value.
Result<Document> edited(const Document& document, std::string_view path,
                        std::optional<int> number = {}) {
  const auto section = encode(
      [&](Writer& out) {
        if (!number) {
          write_without(out, document.root(), path);
          return;
        }
        write_changed(out, document.root(), path,
                      [&](ValueWriter& value) { value.number(*number); });
      },
      {.buffer_size = 64});
  if (!section) return section.error();
  return parse(*section);
}

TEST(Rewrite, OneValueChangesAndAllElseStays) {
  const Document before = holding(Hero{});
  struct Case {
    std::string_view path;
    std::optional<int> number;
    std::function<void(Hero&)> change;
  };
  for (const Case& one : std::initializer_list<Case>{
           {"v/level", 8, [](Hero& hero) { hero.level = 8; }},
           {"v/bag/70", 8, [](Hero& hero) { hero.bag[70] = 8; }},
           {"v/quests/wolf", 8, [](Hero& hero) { hero.quests["wolf"] = 8; }},
           {"v/quests/0", 8, [](Hero& hero) { hero.quests["0"] = 8; }},
           {"v/bag/99", {}, [](Hero& hero) { hero.bag.pop_back(); }},
           {"v/quests/bear", {}, [](Hero& hero) { hero.quests.erase("bear"); }},
           {"v/quests/[1]", {}, [](Hero& hero) { hero.quests.erase("wolf"); }},
           {"v/seen/7", {}, [](Hero& hero) { hero.seen.erase(7); }},
           {"v/target", {}, [](Hero& hero) { hero.target.reset(); }}}) {
    Hero expected;
    one.change(expected);
    const Document after = *edited(before, one.path, one.number);
    const auto loaded = reload(after, Hero{});
    EXPECT_EQ(loaded.value, expected) << one.path;
    EXPECT_EQ(loaded.report, "") << one.path;
    EXPECT_EQ(after.size(), holding(expected).size()) << one.path;
  }
}

TEST(Rewrite, WhatCannotBeDoneIsRefusedWithItsCause) {
  const Document before = holding(Hero{});
  const auto problem = [&](std::string_view path, std::optional<int> number = {}) {
    const auto after = edited(before, path, number);
    return after ? "none" : std::string(after.error().message());
  };
  EXPECT_EQ(problem("v/level", 256), "v/level: cannot write this i32 as u8");
  EXPECT_EQ(problem("gold", 1), "gold: there is no key \"gold\" in this scope");
  EXPECT_EQ(problem("v/bag/100", 1), "v/bag/100: there is no element 100 among 100");
  EXPECT_EQ(problem(""), "the path is empty, and so names no value");
  EXPECT_TRUE(problem("v/level").ends_with("it can only be changed"));
  EXPECT_TRUE(problem("v/quests/[0]/#0", 1).starts_with("v/quests/[0]/#0: the key of a map"));
  EXPECT_TRUE(problem("v/seen/7", 3).starts_with("v/seen/7: an element of a set"));
  EXPECT_TRUE(problem("v/quests/0").ends_with("an index is written in brackets here"));
  EXPECT_TRUE(problem("v/seen/0").ends_with("an index is written in brackets here"));
}

TEST(Rewrite, RowsNamesAndTheMarkOfLooseTypesAreKept) {
  const Document before = written(
      [](Writer& out) {
        mark_loosely_typed(out);
        for (int id = 0; id < 50; ++id) {
          out.scope(Key::number(static_cast<std::uint64_t>(id)), [&](Writer& object) {
            object.write("hp", id);
            object.write("mp", 0);
          });
        }
      },
      {.encoder = {.record_names = true}});
  const Document after = *edited(before, "#40/hp", 7);
  EXPECT_EQ(after.size(), before.size());
  EXPECT_TRUE(is_loosely_typed(after.root()));
  for (const Member& object : after.root()) {
    const Member hp = *object.value.scope().begin();
    EXPECT_EQ(hp.name, "hp");
    EXPECT_EQ(hp.value.get(std::uint64_t{99}), object.key.value() == 40 ? 7 : object.key.value());
  }
  const Document fewer = *edited(*edited(before, "#40/hp"), "41");
  EXPECT_EQ(fewer.root().size(), 49U);
  EXPECT_EQ(fewer.root().scope(Key::number(40)).size(), 1U);
}

struct Gem {
  int worth = 0;
};
HITCHLESS_FIELDS(Gem, worth)

struct Link {
  int number = 0;
  std::shared_ptr<Link> next;
  std::weak_ptr<Link> previous;
  Gem* admired = nullptr;
  std::unique_ptr<Gem> owned;
};
HITCHLESS_FIELDS(Link, number, next, previous, admired, owned)

TEST(Rewrite, AnObjectChangesForAllThatPointToIt) {
  const auto first = std::make_shared<Link>();
  first->next = std::make_shared<Link>();
  first->next->previous = first;
  first->next->owned = std::make_unique<Gem>();
  first->admired = first->next->owned.get();
  Document document = holding(first);
  document = *edited(document, "v/next/previous/number", 1);
  document = *edited(document, "v/next/*/number", 2);
  document = *edited(document, "v/admired/worth", 3);

  const auto loaded = reload(document, std::shared_ptr<Link>());
  ASSERT_TRUE(loaded.accepted) << loaded.report;
  const Link& link = *loaded.value;
  EXPECT_EQ(link.number, 1);
  EXPECT_EQ(link.next->number, 2);
  EXPECT_EQ(link.next->previous.lock(), loaded.value);
  EXPECT_EQ(link.admired, link.next->owned.get());
  EXPECT_EQ(link.next->owned->worth, 3);

  const Document cut = *edited(document, "v/next/previous");
  EXPECT_EQ(find_value(cut.root(), "v/next/previous")->identity(), 0U);
  EXPECT_EQ(find_value(cut.root(), "v/next/owned/worth")->get(0), 3);
}

}  // namespace hitchless::test::rewrite_test
