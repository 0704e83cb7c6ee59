// What the state hash depends on, and what it does not.
#include <hitchless/core/detail/write/write_part.hpp>
#include <hitchless/core/fields.hpp>
#include <hitchless/io/sodium_cipher.hpp>

#include <chrono>
#include <limits>
#include <map>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "core/compare/comparing.hpp"
#include "reference_fields.hpp"
#include "support/allocation_counter.hpp"
#include "support/chunk_reading.hpp"

namespace hitchless::test::state_hash_test {
namespace {

using std::chrono::nanoseconds;
using std::chrono::seconds;
using Wide = std::vector<std::int64_t>;
using Frames = std::chrono::duration<int, std::ratio<1, 60>>;

/// Whatever differs between platforms, in the platform's own types.
void write_golden_state(Capture& capture) {
  Writer& out = capture.root();
  out.write("long", -7L);
  out.write("sizes", std::vector<std::size_t>{1, 70000, 3});
  out.write("longs", std::vector<long>{-129, 5});
  out.write("char", static_cast<char>(0xE9));
  out.write("chars", std::set<char>{'a', static_cast<char>(0xE9)});
  out.write("wide", std::wstring(L"é\U0001F600"));
  out.write("nan", std::numeric_limits<float>::quiet_NaN());
  out.write("reals", std::vector{-0.0, 1.5, std::numeric_limits<double>::signaling_NaN()});
  out.write("time", std::chrono::system_clock::time_point(seconds(1'700'000'000)));
  out.write("never", std::chrono::minutes::max());
  out.write("frames", Frames(90));
  out.write("flags", std::vector{true, false});
  out.write("blob", std::vector{std::byte{1}, std::byte{255}});
  out.write("maybe", std::vector<std::optional<int>>{std::nullopt, 4});
  out.write("quests", std::unordered_map<std::string, int>{{"wolf", 2}, {"well", 0}, {"", -1}});
  capture.section(Key::number(0), [](Writer& section) {
    for (std::uint32_t id = 0; id < 40; ++id) {
      section.scope(Key::number(id),
                    [&](Writer& row) { row.write("item", reference::Item{id, id * id}); });
    }
  });
  capture.section("empty", [](Writer& /*section*/) {});
}

// Peers of different builds compare this number. It must never change.
constexpr std::uint64_t golden_hash = 0x2786DE56EED97E78;

TEST(StateHash, IsTheSameOnEveryPlatform) {
  const Save save = *snapshot(write_golden_state);
  EXPECT_EQ(*save.state_hash(), golden_hash);
}

TEST(StateHash, DoesNotDependOnHowTheSaveIsStored) {
  std::vector<StreamOptions> ways{{}, {.compress = false}, {.regroup = false}, {.buffer_size = 64}};
#if HITCHLESS_HAS_SODIUM
  ways.push_back({.cipher = *sodium_cipher(std::array<std::byte, 32>{})});
#endif
  for (std::uint32_t i = 0; i < ways.size(); ++i) {
    std::stringstream file;
    const SaveOptions options{.title = "any", .data_version = i, .record_names = i % 2 == 0};
    ASSERT_TRUE(save_to(file, options, ways[i], [&](Capture& capture) {
      capture.game_metadata([&](Writer& out) { out.write("way", i); });
      write_golden_state(capture);
    }));
    const Save save = *load_from(file, {.cipher = ways[i].cipher});
    EXPECT_EQ(*save.state_hash(), golden_hash) << i;
  }
}

TEST(StateHash, CountsIntegersByValueInBlocksOfAnyWidth) {
  for (const std::int64_t extreme : {0, 127, 128, 255, 256, 32767, -1, -128, -129, -32768}) {
    std::vector<std::int16_t> narrow(2100, 3);
    narrow[1024] = static_cast<std::int16_t>(extreme);
    Wide wide(narrow.begin(), narrow.end());
    EXPECT_TRUE(same_state(narrow, wide)) << extreme;
    for (const int bit : {7, 8, 15, 16, 31, 32, 63}) {
      wide[1024] = extreme ^ static_cast<std::int64_t>(std::uint64_t{1} << bit);
      EXPECT_NE(*state_of(narrow).state_hash(), *state_of(wide).state_hash()) << extreme << bit;
    }
  }
  EXPECT_TRUE(same_state(std::vector<std::uint32_t>{0xFFFFFFFF}, Wide{0xFFFFFFFF}));
  EXPECT_FALSE(same_state(std::vector<std::uint32_t>{0xFFFFFFFF}, Wide{-1}));
  EXPECT_TRUE(same_state(std::int8_t{-3}, std::int64_t{-3}));
  EXPECT_TRUE(same_state(static_cast<char>(200), std::uint8_t{200}));
}

TEST(StateHash, HasOneNanAndTwoZeros) {
  const auto nan = [](std::uint32_t bits) { return detail::bit_cast<float>(bits); };
  EXPECT_TRUE(same_state(nan(0x7FC00000), nan(0xFFC00123)));
  EXPECT_TRUE(same_state(std::vector{1.F, nan(0x7FC00000)}, std::vector{1.F, nan(0xFFC00123)}));
  EXPECT_FALSE(same_state(nan(0x7FC00000), std::numeric_limits<float>::infinity()));
  EXPECT_EQ(changes(0.F, -0.F), Lines{"~ v: 0.0 -> -0.0"});
}

TEST(StateHash, CountsDurationsByTheirLength) {
  EXPECT_TRUE(same_state(seconds(-2), nanoseconds(-2'000'000'000)));
  EXPECT_TRUE(same_state(seconds::max(), nanoseconds::max()));
  EXPECT_FALSE(same_state(seconds::min(), seconds(0)));
  EXPECT_EQ(changes(seconds(2), nanoseconds(2)), Lines{"~ v: 2 s -> 2 ns"});
  EXPECT_EQ(changes(Frames(2), Frames(3)), Lines{"~ v: 2 x 1/60 s -> 3 x 1/60 s"});
}

TEST(StateHash, CountsOrderOnlyWhereTheContainerKeepsIt) {
  std::unordered_map<std::string, int> forwards;
  std::unordered_map<std::string, int> backwards(1000);
  for (int i = 0; i < 50; ++i) {
    forwards[std::to_string(i)] = i;
    backwards[std::to_string(49 - i)] = 49 - i;
  }
  ASSERT_FALSE(std::equal(forwards.begin(), forwards.end(), backwards.begin()));
  EXPECT_TRUE(same_state(forwards, backwards));
  std::swap(backwards["1"], backwards["2"]);
  EXPECT_FALSE(same_state(forwards, backwards));
  EXPECT_FALSE(same_state(Wide{1, 2}, Wide{2, 1}));
  EXPECT_FALSE(same_state(std::multimap<int, int>{{1, 1}, {1, 2}}, {{1, 2}, {1, 1}}));
  EXPECT_FALSE(same_state(std::unordered_multiset{1, 1, 2}, std::unordered_multiset{1, 2, 2}));
}

TEST(StateHash, JoinsThePartsOfARange) {
  const auto world = reference::make_world(9);
  Wide numbers(2500);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<std::int64_t>(i * i);
  const Save whole = state_written_by([&](Writer& out) {
    out.write("numbers", numbers);
    out.write("world", world);
  });
  const Save in_parts = state_written_by([&](Writer& out) {
    detail::write_part<reference::Entity>(out, "world", 9, 4, &world[4], 5);
    detail::write_part<std::int64_t>(out, "numbers", 2500, 2300, &numbers[2300], 200);
    detail::write_part<std::int64_t>(out, "numbers", 2500, 0, numbers.data(), 3);
    detail::write_part<reference::Entity>(out, "world", 9, 0, world.data(), 4);
    detail::write_part<std::int64_t>(out, "numbers", 2500, 3, &numbers[3], 2297);
  });
  EXPECT_EQ(lines_between(whole, in_parts), Lines{});
}

TEST(StateHash, TakesAScopeForAStructAndOnlyTheLastOfTwoEntries) {
  const Save by_hand = state_written_by([](Writer& out) {
    out.scope("v", [](Writer& item) {
      item.write("id", 9);
      item.write("count", 2);
      item.write("id", 1);
    });
  });
  EXPECT_EQ(lines_between(by_hand, state_of(reference::Item{1, 2})), Lines{});
  EXPECT_FALSE(same_state(reference::Item{1, 2}, reference::Item{2, 1}));
}

TEST(StateHash, KnowsWhichSectionHoldsWhat) {
  const auto holding = [](const Chunks& chunks) {
    return *snapshot([&](Capture& capture) { write_chunks(capture, chunks, 0); });
  };
  EXPECT_EQ(lines_between(holding({{0, 1}, {1, 2}}), holding({{0, 2}, {1, 1}})).size(), 2U);
  EXPECT_EQ(lines_between(holding({{0, 1}}), holding({{1, 1}})).size(), 2U);
}

TEST(StateHash, AllocatesNothingOnceTheSectionsAreDecoded) {
  const Save save = *snapshot(write_golden_state);
  ASSERT_TRUE(save.state_hash());
  const AllocationCounter allocations;
  EXPECT_EQ(*save.state_hash(), golden_hash);
  EXPECT_EQ(allocations.count(), 0U);
}

class StateHashOfWorld : public ChunkWorld {};

TEST_F(StateHashOfWorld, IsThatOfAWholeFileUntilASectionIsLost) {
  change("a", chunks_of(40));
  const std::string pack = change("a", chunks_of(5, 2));
  const Save whole = *snapshot([](Capture& capture) {
    write_chunks(capture, {{39, 1}});
    write_chunks(capture, with(with(chunks_of(40), chunks_of(5, 2)), {{39, removed}}));
  });
  EXPECT_EQ(lines_between(*store->load("a"), whole), Lines{});

  std::vector<std::byte> bytes = *disk.files->contents(pack);
  bytes.at(bytes.size() / 2) ^= std::byte{1};
  disk.files->put(pack, bytes);
  reopen();
  const Save damaged = *store->load("a", {.from = LoadFrom::save_only});
  EXPECT_TRUE(failed(damaged.state_hash(), ErrorCode::damaged, pack));
  EXPECT_TRUE(failed(differences(whole, damaged), ErrorCode::damaged, pack));
}

}  // namespace
}  // namespace hitchless::test::state_hash_test
