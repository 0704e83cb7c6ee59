// The parser's index: that it finds every value, and what it and the types may cost.
#include <hitchless/core/load_report.hpp>
#include <hitchless/io/message.hpp>
#include <hitchless/io/save_files.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "read/document_data.hpp"
#include "support/raw_section.hpp"
#include "support/save_bytes.hpp"
#include "support/section.hpp"

namespace hitchless::test::index_test {
namespace {

using detail::Place;
using Id = RawSection::Id;

Place root_of(const Document& document) {
  const Reader root = document.root();
  return place_of(root);
}

Place member(const Place& owner, std::uint64_t key) {
  return find_member(owner, {key, true}).place;
}

/// Random types and values, and the offset at which each value starts, in the order of the bytes.
class RandomSection {
 public:
  explicit RandomSection(unsigned seed) : random_(seed) {
    for (int i = 0; i < 12; ++i) define();
    for (std::uint64_t key = 0; key < 4; ++key) {
      const Id type = any_type();
      raw.entry(type, key);
      value(type, 0);
    }
  }

  RawSection raw;
  std::vector<std::size_t> starts;

 private:
  struct Shape {
    Kind kind = Kind::missing;
    /// Of an array or optional, its element.
    std::vector<Id> members;
    std::size_t least_values = 1;
  };

  std::uint32_t below(std::size_t count) { return static_cast<std::uint32_t>(random_() % count); }
  Shape& shape(Id type) { return shapes_[type - detail::wire::first_defined_type]; }
  Id any_type() {
    constexpr std::array builtins{RawSection::u8, RawSection::string, RawSection::scope};
    const std::size_t pick = below(builtins.size() + shapes_.size());
    return pick < builtins.size() ? builtins[pick]
                                  : static_cast<Id>(raw.next_id() - 1 - (pick - builtins.size()));
  }

  /// Few or many, and small enough together.
  void pick_members(Shape& made) {
    const std::uint32_t count = below(3) == 0 ? 60 + below(40) : 1 + below(3);
    const bool is_flat = below(2) == 0;
    while (made.members.size() < count) {
      Id type = any_type();
      if (is_flat) type = below(5) == 0 ? RawSection::string : RawSection::u8;
      const std::size_t values = type > RawSection::scope ? shape(type).least_values : 1;
      if (values * count > 300) continue;
      const std::size_t copies = made.kind == Kind::record ? 1 : count;
      made.members.insert(made.members.end(), copies, type);
      made.least_values += values * copies;
    }
  }

  void define() {
    constexpr std::array kinds{Kind::array, Kind::optional, Kind::record, Kind::fixed_array};
    Shape made{kinds[below(kinds.size())], {}};
    if (made.kind == Kind::array || made.kind == Kind::optional) {
      made.members = {below(3) == 0 ? raw.next_id() : any_type()};
    } else {
      pick_members(made);
    }
    if (made.kind == Kind::record) {
      raw.record(made.members);
    } else {
      raw.holder(made.kind, made.members[0], static_cast<std::uint32_t>(made.members.size()));
    }
    shapes_.push_back(std::move(made));
  }

  void value(Id type, int depth) {
    starts.push_back(raw.bytes.size());
    const bool grows = depth < 40 && starts.size() < 1500;
    if (type == RawSection::u8) {
      raw.put(below(256), 1);
    } else if (type == RawSection::string) {
      const std::uint32_t size = below(8);
      raw.put(size, 4).put(0, size);
    } else if (type == RawSection::scope) {
      for (std::uint64_t key = 0; grows && below(2) == 0; ++key) {
        const Id inner = any_type();
        raw.entry(inner, key);
        value(inner, depth + 1);
      }
      raw.end();
    } else if (const Shape& made = shape(type);
               made.kind == Kind::array || made.kind == Kind::optional) {
      std::uint32_t count = grows ? below(below(8) == 0 ? 40 : 12) : 0;
      if (made.kind == Kind::optional || below(2) == 0) count = std::min(count, 1U);
      raw.put(count, made.kind == Kind::array ? 4 : 1);
      for (; count != 0; --count) value(made.members[0], depth + 1);
    } else {
      for (const Id inner : made.members) value(inner, depth + 1);
    }
  }

  std::mt19937 random_;
  std::vector<Shape> shapes_;
};

/// Lists where each value inside `owner` starts. Looking one up must give what walking to it does.
void list_starts(const Place& owner, std::vector<std::size_t>& starts) {
  std::uint32_t count = 0;
  const auto visit = [&](const Place& walked, const Place& found) {
    ASSERT_TRUE(found.type == walked.type && found.at.offset == walked.at.offset &&
                found.at.node == walked.at.node);
    starts.push_back(walked.at.offset);
    list_starts(walked, starts);
    ++count;
  };
  for (detail::MemberWalk walk(owner); walk.next();) visit(walk.place(), member(owner, count));
  for (detail::ElementWalk walk(owner); walk.next();)
    visit(walk.place(), find_element(owner, count));
  ASSERT_EQ(size_of(owner), count);
}

TEST(Index, FindsEveryValueOfRandomSections) {
  std::size_t values = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    const RandomSection section(seed);
    const auto document = parse(section.raw.bytes);
    ASSERT_EQ(outcome(document), "ok") << seed;
    std::vector<std::size_t> starts;
    list_starts(root_of(*document), starts);
    ASSERT_EQ(starts, section.starts) << seed;
    values += starts.size();
  }
  EXPECT_GT(values, 20'000U);
}

// A count that is spoiled after parsing would send a lookup astray, if the lookup read it.
TEST(Index, ALookupInAWideValueReadsNoDistantMember) {
  constexpr std::uint32_t width = 1000;
  for (const Kind kind : {Kind::record, Kind::fixed_array}) {
    RawSection raw;
    raw.entry(kind == Kind::record ? raw.record(std::vector(width, RawSection::string))
                                   : raw.holder(kind, RawSection::string, width));
    const std::size_t start = raw.bytes.size();
    for (std::uint32_t i = 0; i < width; ++i) raw.put(0, 4);

    detail::Bytes bytes;
    ASSERT_TRUE(bytes.append(raw.bytes));
    const auto kept = bytes.span();
    const Document document = *detail::parse_document(std::move(bytes), 0, {});
    const Place wide = member(root_of(document), 0);
    for (std::uint32_t i = 0; i < width; ++i) {
      if (i >= 16) kept[start + (std::size_t{4} * (i - 16))] = std::byte{1};
      const Place found = kind == Kind::record ? member(wide, i) : find_element(wide, i);
      ASSERT_EQ(found.at.offset, start + (std::size_t{4} * i));
    }
  }
}

TEST(Index, ARecordIsLaidOutFromItsFieldsStepsWithoutOpeningThem) {
  const std::array<detail::Step, 2> steps{{{9, 4, 1, true}, {3, 0, 0, false}}};
  const detail::Type inner{.kind = Kind::record, .steps = steps};
  const std::array<detail::Field, 2> fields{{{{}, {}, &inner}, {{}, {}, &inner}}};
  detail::FlatLayout layout;
  ASSERT_TRUE(layout.describe({.kind = Kind::record, .fields = fields}));
  std::vector<std::uint32_t> fixed;
  for (const detail::Step& step : layout.steps()) fixed.push_back(step.fixed);
  EXPECT_EQ(fixed, (std::vector<std::uint32_t>{9, 12, 3}));
}

TEST(Index, TypesThatAreVastWhenWrittenOutAreLaidOutInAnyOrder) {
  RawSection raw;
  constexpr Id wrappers = 500;
  const auto middle = static_cast<Id>(raw.next_id() + wrappers);
  const Id outer = raw.next_id();
  for (Id i = 0; i < wrappers; ++i) raw.record({middle});
  raw.record(std::vector(64, static_cast<Id>(middle + 1)));
  std::vector fields(5000, RawSection::u8);
  fields.back() = RawSection::string;
  raw.record(fields);
  raw.entry(outer);
  raw.bytes.resize(raw.bytes.size() + (std::size_t{64} * 5003));

  const Document document = *parse(raw.bytes);
  const Place value = member(root_of(document), 0);
  EXPECT_EQ(value.type->steps.size(), 64U);
  EXPECT_EQ(member(member(member(value, 0), 63), 4999).at.offset, raw.bytes.size() - 4);
}

/// Gives the same addresses each time it is rewound, as a platform without random addresses would.
struct Arena final : Allocator {
  void* allocate(std::size_t size) noexcept override {
    const std::size_t start = std::exchange(used, used + 1 + (size / sizeof(std::max_align_t)));
    return used <= memory.size() ? &memory[start] : nullptr;
  }
  void deallocate(void* /*memory*/, std::size_t /*size*/) noexcept override {}

  std::vector<std::max_align_t> memory = std::vector<std::max_align_t>(40'000);
  std::size_t used = 0;
};

TEST(Index, KeysThatWereChosenToCollideAreSpreadAllTheSame) {
  Arena arena;
  const auto parsed = [&](const std::vector<std::uint64_t>& keys) {
    RawSection raw;
    const Id range = raw.holder(static_cast<Kind>(detail::wire::range_kind), RawSection::u8);
    for (const std::uint32_t first : {1U, 0U})
      raw.entry(range, 0).put(2, 4).put(first, 4).put(1, 4).put(0, 1);
    raw.entry(RawSection::u8, keys.back()).put(0, 1);
    for (const std::uint64_t key : keys) raw.entry(RawSection::u8, key).put(1, 1);
    arena.used = 0;
    detail::Bytes bytes(&arena);
    EXPECT_TRUE(bytes.append(raw.bytes));
    return *detail::parse_document(std::move(bytes), 0, {});
  };
  const auto data_of = [](const Document& document) -> const detail::DocumentData& {
    return detail::DocumentData::of(*root_of(document).index);
  };
  std::vector<std::uint64_t> keys(2000, 1);
  const std::uint64_t seed = data_of(parsed(keys)).table_seed;
  std::uint64_t candidate = 0;
  for (std::uint64_t& key : keys) {
    while (detail::scatter(++candidate, seed) > UINT32_MAX / 32) {
    }
    key = candidate;
  }

  const Document document = parsed(keys);
  const detail::DocumentData& data = data_of(document);
  ASSERT_EQ(data.table_seed, seed);
  const detail::Node& root = data.node_list[0];
  std::uint64_t passed = 0;
  for (const std::uint64_t key : keys) {
    static_cast<void>(data.slot_of(root, data.seed_of(root), {key, true}, passed));
    ASSERT_EQ(document.root().get(Key::number(key), 0), 1);
  }
  EXPECT_LT(passed, 5 * keys.size());
  EXPECT_EQ(document.root().size(), keys.size() + 1);
  EXPECT_EQ(document.root().value(Key::number(0)).size(), 2U);
}

struct Cost {
  /// Besides the section itself, in multiples of it.
  double kept = 0;
  double peak = 0;
};

Cost cost_of(const RawSection& raw) {
  MeteredAllocator memory;
  detail::Bytes bytes(&memory);
  EXPECT_TRUE(bytes.append(raw.bytes));
  const auto document = detail::parse_document(std::move(bytes), 0, {});
  EXPECT_EQ(outcome(document), "ok");
  const auto size = static_cast<double>(raw.bytes.size());
  return {(static_cast<double>(memory.held) / size) - 1,
          (static_cast<double>(memory.peak) / size) - 1};
}

/// About 100 KB of copies of the element that `put` writes.
RawSection list_of(RawSection raw, Id element, const std::function<void(RawSection&)>& put) {
  RawSection one;
  put(one);
  const std::size_t count = 100'000 / one.bytes.size();
  raw.entry(raw.holder(Kind::array, element)).put(count, 4);
  for (std::size_t i = 0; i < count; ++i) put(raw);
  return raw;
}

TEST(Index, EmptyAndTinyValuesTakeLittleMoreThanTheirBytes) {
  RawSection types;
  const Id link = types.holder(Kind::optional, types.next_id());
  const Id list = types.holder(Kind::array, types.next_id());
  const std::array sections{list_of(types, link, [](RawSection& raw) { raw.put(0, 1); }),
                            list_of(types, link, [](RawSection& raw) { raw.put(1, 2); }),
                            list_of(types, list, [](RawSection& raw) { raw.put(0, 4); }),
                            list_of(types, RawSection::scope, [](RawSection& raw) { raw.end(); }),
                            list_of(types, link,
                                    [](RawSection& raw) {
                                      for (int i = 0; i < 200; ++i) raw.put(1, 1);
                                      raw.put(0, 1);
                                    }),
                            list_of(types, list, [](RawSection& raw) {
                              for (int i = 0; i < 200; ++i) raw.put(1, 4);
                              raw.put(0, 4);
                            })};
  for (const RawSection& raw : sections) {
    const Cost cost = cost_of(raw);
    EXPECT_LT(cost.kept, 2.25) << &raw - sections.data();
    EXPECT_LT(cost.peak, 2.75) << &raw - sections.data();
  }
}

TEST(Index, TheDensestSectionsStayWithinTheStatedBound) {
  RawSection types;
  const Id maybe = types.holder(Kind::optional, RawSection::scope);
  const Id range = types.holder(static_cast<Kind>(detail::wire::range_kind), RawSection::u8);
  const auto one_entry = [](RawSection& raw) { raw.entry(RawSection::u8).put(0, 1).end(); };
  std::vector sections{
      list_of(types, RawSection::scope, one_entry),
      list_of(types, maybe, [&](RawSection& raw) { one_entry(raw.put(1, 1)); }),
      list_of(types, RawSection::scope,
              [&](RawSection& raw) { one_entry(raw.entry(RawSection::u8).put(0, 1)); }),
      list_of(types, RawSection::scope,
              [&](RawSection& raw) { raw.entry(range).put(0, 8).put(0, 4).end(); })};
  const auto add = [&](const std::function<void(RawSection&, std::uint32_t)>& put) {
    sections.push_back(types);
    for (std::uint32_t i = 0; i < 4100; ++i) put(sections.back(), i);
  };
  add([](RawSection& raw, std::uint32_t i) { raw.entry(RawSection::u8, i).put(0, 1); });
  add([](RawSection& raw, std::uint32_t i) {
    raw.put(detail::wire::name_tag, 2).put(i, 8).put(0, 2);
  });
  add([&](RawSection& raw, std::uint32_t i) {
    raw.entry(range).put(4100, 4).put(i, 4).put(1, 4).put(0, 1);
  });
  sections.emplace_back().record(std::vector(8000, RawSection::u8));
  for (const RawSection& raw : sections) {
    const Cost cost = cost_of(raw);
    EXPECT_LT(cost.kept, 6) << &raw - sections.data();
    EXPECT_LT(cost.peak, 7) << &raw - sections.data();
  }
}

/// Types of the most steps that one can have.
RawSection costly_types(std::size_t count) {
  RawSection raw;
  std::vector fields(64, RawSection::string);
  fields.push_back(RawSection::u8);
  const Id inner = raw.record(fields);
  while (raw.defined < count) raw.record({inner});
  return raw;
}

TEST(Index, TypesAreLimitedByTheMemoryThatTheGameAllows) {
  const auto decoded = [](std::size_t count, std::uint64_t limit) {
    std::vector body = costly_types(count).bytes;
    body.insert(body.begin(), {std::byte{1}, std::byte{0}});
    MeteredAllocator memory;
    const std::string result = outcome(decode_message(body, {.max_decoded_size = limit}, &memory));
    EXPECT_LT(memory.peak,
              (6 * body.size()) + (1536 * detail::max_types({.max_decoded_size = limit})));
    return result;
  };
  EXPECT_EQ(decoded(2048, 100'000), "ok");
  EXPECT_TRUE(decoded(4096, 100'000).ends_with("the 2048 types that max_decoded_size allows"));
  EXPECT_EQ(decoded(4096, 4 << 20), "ok");
}

/// Entries whose types come to `count` in all.
Document with_types(std::size_t count) {
  RawSection raw;
  while (raw.defined < count)
    raw.entry(raw.holder(Kind::optional, RawSection::u8), raw.defined).put(0, 1);
  return *parse(raw.bytes);
}

void copy_entries(const Document& from, Writer& out) {
  for (const Member& entry : from.root()) out.write(entry.key, entry.value);
}

TEST(Index, WhatHasTooManyTypesToLoadIsNotSaved) {
  const Limits limits{.max_decoded_size = 100'000};
  for (const std::size_t count : {2048U, 2049U}) {
    const Document source = with_types(count);
    const auto write = [&](Writer& out) { copy_entries(source, out); };
    const Section section = *capture_section("level", {}, write);
    VectorSink written;
    VectorSink carried;
    EXPECT_EQ(static_cast<bool>(save_to(written, {}, {.limits = limits}, write)), count == 2048);
    EXPECT_EQ(static_cast<bool>(save_to(carried, {}, {.limits = limits},
                                        [&](Capture& capture) { capture.carry(section); })),
              count == 2048);
    EXPECT_EQ(static_cast<bool>(load_from(written.bytes, {.limits = limits})), count == 2048);
  }
}

TEST(Index, ManySectionsOfManyTypesLoadWithoutHoldingThemAll) {
  const Document source = with_types(700);
  const Limits limits{.max_decoded_size = 400'000};
  const SaveBytes file = saved_bytes({}, {.compress = false, .limits = limits}, [&](Capture& save) {
    for (std::uint64_t i = 0; i < 30; ++i) {
      save.section(Key::number(i), [&](Writer& out) { copy_entries(source, out); });
    }
  });
  MeteredAllocator memory;
  const Save save = *load_from(file, {.limits = limits, .allocator = &memory});
  EXPECT_LT(memory.peak, 6 * limits.max_decoded_size);
  EXPECT_EQ(save.section(Key::number(29))->size(), 700U);

  MeteredAllocator rescue;
  SpanSource bytes(file);
  EXPECT_TRUE(salvage(bytes, LoadOptions{.limits = limits, .allocator = &rescue}));
  EXPECT_LT(rescue.peak, 3 * limits.max_decoded_size);
}

TEST(Index, ReservedTypesAreANewerFormat) {
  RawSection by_kind;
  by_kind.holder(static_cast<Kind>(29), RawSection::u8);
  RawSection by_element;
  by_element.holder(Kind::array, 18);
  for (const RawSection& raw : {by_kind, by_element, RawSection().entry(31)}) {
    EXPECT_TRUE(outcome(parse(raw.bytes)).starts_with("newer_format"));
  }
}

TEST(Index, AHistoryStandsBeforeARecordOrAScope) {
  const auto with_history = [](std::uint32_t version, std::uint16_t steps, Kind kind) {
    RawSection raw;
    const Id id = raw.define(static_cast<Kind>(detail::wire::history_kind));
    raw.put(version, 4).put(steps, 2);
    for (std::uint16_t i = 0; i < steps; ++i) raw.put(7, 4).put(9, 4);
    raw.put(static_cast<std::uint8_t>(kind), 1).entry(id).entry(RawSection::u8, 5).put(1, 1).end();
    return parse(raw.bytes);
  };
  const Document document = *with_history(3, 1, Kind::scope);
  const Place scope = member(root_of(document), 0);
  EXPECT_EQ(scope.type->written_at, 3U);
  ASSERT_EQ(scope.type->migrations.size(), 1U);
  EXPECT_EQ(scope.type->migrations[0], (detail::Migration{7, 9}));
  EXPECT_EQ(member(scope, 5).kind(), Kind::u8);
  EXPECT_TRUE(outcome(with_history(UINT32_MAX, 0, Kind::scope)).ends_with("has an empty history"));
  EXPECT_TRUE(outcome(with_history(3, 1, Kind::array)).ends_with("is of no known kind"));
}

}  // namespace
}  // namespace hitchless::test::index_test
