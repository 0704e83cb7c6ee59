#include <hitchless/core/detail/write/write_part.hpp>

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "support/allocation_counter.hpp"
#include "support/reload.hpp"

namespace hitchless::load_report_test {

using test::load_as;
using test::written;

struct OldUnit {
  std::string name;
  int hp = 1;
  int mana = 0;
};
HITCHLESS_FIELDS(OldUnit, name, hp, mana)

struct Unit {
  std::string name;
  std::uint8_t hp = 0;
  int armor = 0;
};
HITCHLESS_FIELDS(Unit, name, hp, armor)

TEST(Report, IsEmptyWhenEverythingIsReadAsWritten) {
  LoadReport report;
  const Document document = test::holding(std::vector<OldUnit>(3));
  EXPECT_EQ(document.root({.report = &report}).get("v", std::vector<OldUnit>()).size(), 3U);
  EXPECT_TRUE(report.empty());
  EXPECT_TRUE(report.check());
}

TEST(Report, ManyAlikeAreOneLineWithAnExample) {
  std::vector<OldUnit> units(5000);
  units[37].hp = units[4000].hp = 300;
  EXPECT_EQ(load_as<std::vector<Unit>>(units).report,
            "converted: v/*/hp (i32 as u8), 4998 times, first at v/0/hp\n"
            "defaulted: v/*/armor, 5000 times, first at v/0/armor\n"
            "refused: v/*/hp (i32 as u8), 2 times, first at v/37/hp\n"
            "never read: v/*/mana, 5000 times, first at v/0/mana\n");
}

TEST(Report, NumericKeysAndTheKeysOfHugeScopesCollapse) {
  const auto quest = [](int i) { return Key::from("quest_" + std::to_string(i)); };
  const Document document = written([&](Writer& out) {
    out.scope("ids", [](Writer& ids) {
      for (const std::uint64_t id : {7U, 9U}) ids.write(Key::number(id), true);
    });
    out.scope("quests", [&](Writer& quests) {
      for (int i = 0; i < 1000; ++i) quests.write(quest(i), i);
    });
  });
  LoadReport report;
  const Reader in = document.root({.report = &report});
  EXPECT_TRUE(in.scope("ids"));
  const Reader quests = in.scope("quests");
  for (int i = 0; i < 1500; ++i) EXPECT_EQ(quests.get(quest(i), -1.0), i < 1000 ? i : -1);
  EXPECT_EQ(report.text(),
            "converted: quests/* (i32 as f64), 1000 times, first at quests/quest_0\n"
            "defaulted: quests/*, 500 times, first at quests/quest_1000\n"
            "never read: ids/#*, 2 times, first at ids/#7\n");
}

TEST(Report, EndlessMissingKeysMakeABoundedReport) {
  const Document document = written([](Writer&) {});
  LoadReport report;
  const Reader in = document.root({.report = &report});
  for (int i = 0; i < 2000; ++i) EXPECT_FALSE(in.value(Key::from(std::to_string(i))));
  EXPECT_EQ(report.findings().size(), 257U);
  EXPECT_EQ(report.count(FindingKind::defaulted), 2000U);
}

TEST(Report, FindsElementsOfRangesThatArrivedOutOfOrder) {
  std::vector<OldUnit> units(80);
  units[59].hp = -1;
  const Document document = written([&](Writer& out) {
    detail::write_part<OldUnit>(out, "v", 80, 40, &units[40], 40);
    detail::write_part<OldUnit>(out, "v", 80, 0, units.data(), 40);
  });
  EXPECT_NE(test::reload(document, std::vector<Unit>()).report.find("refused: v/59/hp"),
            std::string::npos);
}

TEST(Report, NamesPlacesInFixedArraysTuplesAndMaps) {
  std::array<OldUnit, 40> party;
  party[33].hp = -1;
  EXPECT_NE(load_as<std::vector<Unit>>(party).report.find("refused: v/33/hp"), std::string::npos);
  EXPECT_EQ((load_as<std::pair<int, int>>(std::array{1}).report), "defaulted: v/1\n");
  EXPECT_EQ((load_as<std::map<int, bool>>(std::map<int, int>{{5, 1}, {6, 2}}).report),
            "converted: v/#5 (i32 as bool)\nrefused: v/#6 (i32 as bool)\n");
}

TEST(Report, NamesDuplicatesAndOutlivesItsSave) {
  LoadReport report;
  {
    const Document document = written([](Writer& out) {
      out.write("gold", 1);
      out.write("gold", 2);
      out.write("unused", 3);
    });
    EXPECT_EQ(document.root({.report = &report}).get("gold", 0), 2);
  }
  const auto findings = report.findings();
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].kind, FindingKind::duplicated);
  EXPECT_EQ(findings[0].path, "gold");
  EXPECT_EQ(findings[1].kind, FindingKind::never_read);
  EXPECT_EQ(findings[1].path.size(), 17U) << "the save has no name for it, so @ and its hash";
  EXPECT_EQ(load_as<std::set<int>>(std::vector{1, 2, 1}).report,
            "duplicated: v/2 (the first element was kept)\n");
}

TEST(Report, RecordedNamesShowUnreadKeysAndCollisions) {
  const detail::KeyId shared = detail::id_of("gold");
  const Document document = written(
      [&](Writer& out) {
        out.write("gold", 1);
        out.scope("line\nbreak", [&](Writer& inner) {
          encoder_of(inner).put_entry_header({shared, "silver"}, *detail::type_of<bool>());
          encoder_of(inner).put_number(1, 1);
        });
      },
      {.encoder = {.record_names = true}});
  LoadReport report;
  EXPECT_EQ(document.root({.report = &report}).get("gold", 0), 1);
  EXPECT_EQ(report.text(), "hash collision: silver (same key as gold)\nnever read: line%0abreak\n");
}

TEST(Report, StrictReadsFailOnAnyFinding) {
  const Document document = test::holding(OldUnit{});
  EXPECT_TRUE(test::reload(document, OldUnit{}, {.strict = true}).accepted);
  EXPECT_TRUE(test::reload(document, Unit{}).accepted);
  EXPECT_FALSE(test::reload(document, Unit{}, {.strict = true}).accepted);
  EXPECT_FALSE(
      test::reload(test::holding(std::tuple(1, 2, 3)), std::pair(0, 0), {.strict = true}).accepted);

  LoadReport report;
  EXPECT_EQ(document.root({.report = &report}).get("day", 4), 4);
  const Error error = report.check().error();
  EXPECT_EQ(error.code(), ErrorCode::mismatch);
  EXPECT_TRUE(error.message().starts_with("defaulted: day; never read: "));
  report.clear();
  EXPECT_TRUE(report.empty());
}

TEST(Report, PeekingAtAStructBeforeReadingItLeavesNothingUnread) {
  const Document document = test::holding(OldUnit{});
  LoadReport report;
  const Reader in = document.root({.report = &report});
  EXPECT_EQ(in.scope("v").get("hp", 0), 1);
  EXPECT_EQ(report.count(FindingKind::never_read), 2U);
  EXPECT_EQ(in.get("v", OldUnit{}).hp, 1);
  EXPECT_EQ(report.text(), "");
}

TEST(Report, TakesFindingsOfTheGamesOwn) {
  const Document document = test::holding(std::vector{1, 2});
  LoadReport report;
  const Reader in = document.root({.report = &report});
  for (const Value id : in.value("v").elements()) in.report()->add(FindingKind::other, id, "odd");
  report.add(FindingKind::broken_reference, "objects/#*", "target", "objects/#4");
  report.add(FindingKind::broken_reference, "objects/#*", "target", "objects/#5");
  EXPECT_EQ(report.text(),
            "other: v/* (odd), 2 times, first at v/0\n"
            "broken reference: objects/#* (target), 2 times, first at objects/#4\n");
}

TEST(Report, RunningOutOfMemoryIsAFindingAndTheLoadGoesOn) {
  if (!HITCHLESS_HAS_EXCEPTIONS || !test::AllocationCounter::can_refuse())
    GTEST_SKIP() << "this build cannot refuse an allocation";
  const Document document = test::holding(OldUnit{"", 5, 0});
  bool refused = true;
  for (std::uint64_t spared = 0; refused; ++spared) {
    LoadReport report;
    Unit unit;
    {
      test::AllocationCounter counter;
      counter.refuse_after(spared);
      document.root({.report = &report}).read("v", unit);
      refused = counter.has_refused();
    }
    EXPECT_EQ(unit.hp, 5);
    EXPECT_EQ(report.count(FindingKind::out_of_memory), refused ? 1U : 0U);
  }
}

TEST(LoadReport, StaysSmallWhereLongNamesLieDeep) {
  const Key name = Key::from(std::string(60'000, 'n'));
  const auto nest = [&](const auto& self, Writer& out, int depth) -> void {
    out.write("unread", 1);
    if (depth != 0) out.scope(name, [&](Writer& inner) { self(self, inner, depth - 1); });
  };
  const Document document = test::written([&](Writer& out) { nest(nest, out, 200); },
                                          {.encoder = {.record_names = true}});
  LoadReport report;
  for (Reader in = document.root({.report = &report}); in.contains(name);) in = in.scope(name);
  std::size_t text = 0;
  std::uint64_t count = 0;
  for (const Finding& finding : report.findings()) {
    text += finding.path.size() + finding.example.size();
    count += finding.count;
  }
  EXPECT_EQ(count, 201U);
  EXPECT_LT(text, std::size_t{10} << 20);
}

}  // namespace hitchless::load_report_test
