// Scopes that repeat their keys: what they cost, and that they mean what plain scopes do.
#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/core/load_report.hpp>

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "support/allocation_counter.hpp"
#include "support/raw_section.hpp"
#include "support/section.hpp"

namespace hitchless::rows_test {

using test::encode;
using test::parse;
using test::RawSection;
using test::written;

constexpr test::SectionSettings plain{.encoder = {.use_tables = false}};

struct Guard {
  std::int32_t hp = 0;
  std::string name;
  bool operator==(const Guard&) const = default;
};
constexpr auto hitchless_describe(TypeTag<Guard> /*type*/) {
  return describe<Guard>("Guard", field("hp", &Guard::hp), field("name", &Guard::name),
                         migrate(2, [](const Reader& /*in*/, Guard& guard) { guard.hp *= 10; }));
}

/// Writes `count` numbered scopes under "all", each by `body(Writer&, int)`.
template <class Body>
auto scopes(int count, Body body) {
  return [=](Writer& out) {
    out.scope("all", [&](Writer& all) {
      for (int i = 0; i < count; ++i)
        all.scope(Key::number(std::uint64_t(i)), [&](Writer& one) { body(one, i); });
    });
  };
}

void write_guard(Writer& out, int i) {
  out.write("hp", i);
  out.write("name", "guard");
}

std::size_t rows_in(const Document& document) {
  std::size_t rows = 0;
  for (const Member& member : document.root().scope("all")) {
    if (table_of(place_of(member.value)) != nullptr) ++rows;
  }
  return rows;
}

TEST(Rows, ARowTakesTwoBytesBesidesItsOwnKeyAndItsValues) {
  const std::size_t fewer = encode(scopes(100, write_guard))->size();
  EXPECT_EQ(encode(scopes(101, write_guard))->size() - fewer, 10U + 2 + 4 + 9);
  EXPECT_EQ(rows_in(written(scopes(100, write_guard))), 90U);
}

TEST(Rows, ShapesThatAlternateOrChangeHalfwayEachGetATable) {
  const Document document = written(scopes(400, [](Writer& out, int i) {
    if (i % 2 == 0) out.write("target", i);
    if (i < 200) out.write("hp", i);
    if (i >= 200) out.write("hp", 0.5F);
  }));
  EXPECT_EQ(detail::type_count(document), 4U);
  EXPECT_EQ(rows_in(document), 400U - 8 - (4 * 2));
}

TEST(Rows, NamesAreRecordedAndTheirCollisionsStillShow) {
  const auto write = scopes(40, [](Writer& out, int i) {
    out.write(Key(detail::KeyView{detail::id_of("gold"), i == 30 ? "silver" : "gold"}), i);
  });
  const Document document = written(write, {.encoder = {.record_names = true}});
  EXPECT_GE(rows_in(document), 28U);
  LoadReport report;
  static_cast<void>(document.root({.report = &report}));
  EXPECT_EQ(report.count(FindingKind::hash_collision), 1U);
  EXPECT_EQ((*document.root().scope("all").scope(Key::number(20)).begin()).name, "gold");
}

TEST(Rows, ScopesThatNeverRepeatAreStoredAsWithoutTables) {
  const auto write = scopes(3000, [](Writer& out, int i) {
    out.write("hp", i);
    out.write(Key::number(std::uint64_t(i)), "only here");
  });
  EXPECT_EQ(*encode(write), *encode(write, plain));
}

TEST(Rows, TablesLeaveTheGameAllItsTypes) {
  const test::SectionSettings settings{.encoder = {.limits = {.max_decoded_size = 1 << 20}}};
  const auto rows =
      scopes(1500, [](Writer& out, int i) { out.write(Key::number(std::uint64_t(i / 4)), i); });
  std::vector<detail::Type> types(2048,
                                  {.kind = Kind::optional, .element = detail::type_of<bool>()});
  const auto write = [&](Writer& out) {
    rows(out);
    for (const detail::Type& type : types) {
      encoder_of(out).put_entry_header({}, type);
      encoder_of(out).put_number(0, 1);
    }
  };
  EXPECT_EQ(detail::type_count(written(write, settings)), 2048 + detail::wire::free_tables);
}

TEST(Rows, StructsLoadFromThemWithTheMigrationsThatAreDue) {
  for (const std::uint32_t version : {1U, 2U}) {
    const Document document =
        written(scopes(30, write_guard), {.encoder = {.data_version = version}});
    const auto guards = document.root().get("all", std::vector<Guard>());
    ASSERT_EQ(guards.size(), 30U);
    EXPECT_EQ(guards[25], (Guard{version == 1 ? 250 : 25, "guard"}));

    // A copy keeps the version that it was written at.
    const auto copy = [&](Writer& out) { out.write("all", document.root().value("all")); };
    const Document later = written(copy, {.encoder = {.data_version = 3}});
    EXPECT_EQ(rows_in(later), 20U);
    EXPECT_EQ(later.root().get("all", std::vector<Guard>()), guards);
    EXPECT_EQ(later.root().scope("all").scope(Key::number(25)).data_version(), version);
  }
}

TEST(Rows, ReportsAndErrorsReadAsForPlainScopes) {
  const auto write = scopes(60, [](Writer& out, int i) {
    if (i >= 30) out.write("hp", "many");
    if (i % 3 == 0) out.write("name", "guard");
    out.scope("extra", [](Writer& extra) { extra.write("hp", 1.5); });
    if (i == 50) out.write("extra", 2);
  });
  const auto findings = [](const Document& document) {
    LoadReport report;
    const Reader in = document.root({.report = &report});
    std::vector<Guard> guards;
    const auto result = in.try_read("all", guards);
    std::string text(result.error().message());
    static_cast<void>(in.scope("all").scope(Key::number(58)).get("extra", Guard{}));
    for (const Finding& finding : report.findings()) text += '\n' + finding.example;
    return text + report.text();
  };
  const Document document = written(write);
  EXPECT_GT(rows_in(document), 35U);
  EXPECT_EQ(findings(document), findings(written(write, plain)));
}

TEST(Rows, RangesAndLongValuesEndARowWithoutHarm) {
  const std::vector<std::int32_t> numbers(5000, 7);
  const Document document = written(scopes(60, [&](Writer& out, int i) {
    out.write("hp", i);
    if (i % 10 == 5) detail::write_part<std::int32_t>(out, "list", 2, 0, numbers.data(), 2);
    if (i % 10 == 7) out.write("list", numbers);
    out.write("name", "guard");
  }));
  EXPECT_GT(rows_in(document), 35U);
  for (std::uint64_t i = 0; i < 60; ++i) {
    const Reader one = document.root().scope("all").scope(Key::number(i));
    EXPECT_EQ(one.get("hp", std::uint64_t{99}), i);
    EXPECT_EQ(one.get("name", ""), "guard");
    EXPECT_EQ(one.value("list").size(), i % 10 == 5 ? 2U : i % 10 == 7 ? 5000U : 0U);
  }
}

TEST(Rows, LimitsHoldInsideThem) {
  const auto write = scopes(
      40, [](Writer& out, int i) { out.write("list", std::vector<bool>(i == 39 ? 21 : 20)); });
  EXPECT_EQ(encode(write, {.encoder = {.limits = {.max_elements = 20}}}).error().code(),
            ErrorCode::limit_exceeded);
  EXPECT_EQ(rows_in(written(write, {.encoder = {.limits = {.max_depth = 2, .max_elements = 21}}})),
            30U);

  RawSection raw;
  const auto table = raw.table({RawSection::u8});
  raw.entry(RawSection::scope).put(table, 2).put(7, 1);
  EXPECT_TRUE(parse(raw.bytes, {.encoder = {.limits = {.max_depth = 1}}}));
  EXPECT_EQ(parse(raw.bytes, {.encoder = {.limits = {.max_depth = 0}}}).error().code(),
            ErrorCode::limit_exceeded);
}

TEST(Rows, AnEncoderThatFailedInARowStartsAfreshAndAllocatesNothing) {
  test::CollectedBuffers buffers(4096);
  buffers.bytes.reserve(1 << 16);
  detail::Encoder encoder(nullptr);
  ASSERT_TRUE(encoder.reserve(4) && encoder.reserve_tables());
  Writer out(encoder);
  const auto expected = *encode(scopes(60, write_guard));

  const test::AllocationCounter allocations;
  encoder.start(buffers, {});
  scopes(60, [](Writer& one, int i) {
    one.scope("inner", [&](Writer& inner) {
      write_guard(inner, i);
      if (i == 55) inner.fail({ErrorCode::cancelled, "enough"});
      write_guard(inner, i);
    });
  })(out);
  EXPECT_EQ(encoder.finish().error().code(), ErrorCode::cancelled);

  buffers.bytes.clear();
  encoder.start(buffers, {});
  scopes(60, write_guard)(out);
  EXPECT_TRUE(encoder.finish());
  EXPECT_EQ(allocations.count(), 0U);
  EXPECT_EQ(buffers.bytes, expected);
}

#if HITCHLESS_HAS_EXCEPTIONS
TEST(Rows, AnExceptionInARowFailsTheSection) {
  const auto rows = scopes(60, [](Writer& out, int i) {
    write_guard(out, i);
    if (i == 55) throw std::runtime_error("no");
  });
  const auto bytes = encode([&](Writer& out) { EXPECT_THROW(rows(out), std::runtime_error); });
  EXPECT_EQ(bytes.error().code(), ErrorCode::cancelled);
}
#endif

TEST(Rows, TheParserRefusesATableInAnyOtherPlace) {
  const auto problem = [](const RawSection& raw) {
    const auto document = parse(raw.bytes);
    return document ? "" : std::string(document.error().message());
  };
  RawSection start;
  const auto table = start.table({RawSection::u8, RawSection::string});
  const auto after = [&] { return start; };
  EXPECT_EQ(problem(after().entry(RawSection::scope).put(table, 2).put(0, 5)), "");
  EXPECT_TRUE(problem(after().entry(RawSection::scope).put(table, 2).put(0x100, 5))
                  .ends_with("past the end of its section"));
  EXPECT_TRUE(problem(after().entry(table).put(0, 5)).ends_with("not the whole of its scope"));
  EXPECT_TRUE(problem(after().entry(RawSection::scope).entry(table).put(0, 5).end())
                  .ends_with("not the whole of its scope"));

  RawSection held = start;
  held.holder(Kind::array, table);
  EXPECT_TRUE(problem(held).ends_with("holds a table"));
  for (const std::size_t keys : {0U, 129U}) {
    RawSection raw;
    raw.table(std::vector(keys, RawSection::u8));
    EXPECT_TRUE(problem(raw).ends_with("has a wrong number of fields"));
  }
}

TEST(Rows, AChainOfRowsGetsFewNodes) {
  RawSection raw;
  const auto link = raw.table({RawSection::scope});
  raw.entry(raw.holder(Kind::array, RawSection::scope)).put(100, 4);
  for (int i = 0; i < 100; ++i) {
    for (int depth = 0; depth < 400; ++depth) raw.put(link, 2);
    raw.end();
  }
  const Document document = *parse(raw.bytes);
  const Reader root = document.root();
  EXPECT_LE(place_of(root).index->nodes.size() * sizeof(detail::Node), 2 * raw.bytes.size());
  Value value = root.value(Key::number(0))[99];
  int depth = 0;
  for (; value.size() != 0; ++depth) value = value.scope().value(Key::number(0));
  EXPECT_EQ(depth, 400);
}

TEST(Rows, NumberKeysThatCountUpAreFoundFromAnyStart) {
  for (const std::uint64_t first : {std::uint64_t{0}, std::uint64_t{7}, UINT64_MAX - 1}) {
    const Document document = written([&](Writer& out) {
      for (std::uint64_t i = 0; i < 4; ++i) out.write(Key::number(first + i), i);
    });
    const Reader in = document.root();
    EXPECT_EQ(in.get(Key::number(first + 3), 0), 3);
    EXPECT_FALSE(in.contains(Key::number(first - 1)) || in.contains(Key::number(first + 4)) ||
                 in.contains(Key::from_hash(first)) ||
                 in.contains(Key::number(first + (1ULL << 32))));
    EXPECT_EQ(Value(place_of(in)).get(std::vector<int>()).size(), first == 0 ? 4U : 0U);
  }
}

}  // namespace hitchless::rows_test
