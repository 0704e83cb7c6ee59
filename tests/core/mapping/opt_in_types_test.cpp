// The types of <hitchless/standard_types.hpp>. Fixed values hold under every standard library.
#include <hitchless/standard_types.hpp>

#include <gtest/gtest.h>

#include <hitchless/core/detail/base/hash.hpp>

#include "support/allocation_counter.hpp"
#include "support/reload.hpp"

namespace hitchless::opt_in_types_test {

using std::filesystem::path;
using test::holding;
using test::load_as;
using Numbers = std::vector<int>;

TEST(OptInTypes, PathIsUtf8WithSlashes) {
  const path mod = path(u8"mods") / u8"\u00e5ker" / u8"\U0001F409.pak";
  EXPECT_EQ(load_as<std::string>(mod).value, "mods/\xC3\xA5ker/\xF0\x9F\x90\x89.pak");
  EXPECT_EQ(load_as<path>(mod).value, mod);
  EXPECT_EQ(load_as<path>(path(), mod).value, path());
}

TEST(OptInTypes, WindowsPathKeepsHalfAPairAndRefusesOtherBytes) {
  const std::u16string name = u"C:\\\u00e5\u20ac\U0001F409/" + std::u16string(1, 0xD800);
  const std::string text = detail::narrow_path<char16_t>(name);
  EXPECT_EQ(text, "C:/\xC3\xA5\xE2\x82\xAC\xF0\x9F\x90\x89/\xED\xA0\x80");
  std::u16string wide;
  EXPECT_TRUE(detail::widen_path(text, wide));
  EXPECT_TRUE(wide == u"C:/" + name.substr(3));
  for (const char* bad : {"\xE5ker", "\x80", "\xC3", "\xC0\xAF", "\xF4\x90\x80\x80", "\xFF"})
    EXPECT_FALSE(detail::widen_path(bad, wide)) << bad;
}

TEST(OptInTypes, ListsLoadAsVectorsAndBack) {
  const Numbers numbers{3, 1, 2};
  const auto stack = load_as<std::stack<int>>(numbers).value;
  const auto queue = load_as<std::queue<int>>(stack).value;
  const auto forward = load_as<std::forward_list<int>>(queue, {9, 9, 9, 9}).value;
  const auto values = load_as<std::valarray<int>>(forward).value;
  EXPECT_EQ(stack.top(), 2);
  EXPECT_EQ(queue.front(), 3);
  EXPECT_EQ(load_as<Numbers>(values).value, numbers);
  EXPECT_EQ(load_as<std::valarray<int>>(std::valarray<int>(), values).value.size(), 0U);

  const auto refused = load_as<std::stack<int>>(std::string("text"), stack);
  EXPECT_FALSE(refused.accepted);
  EXPECT_EQ(refused.value, stack);
}

struct ByTens {
  bool operator()(int a, int b) const { return sign * (a / 10) < sign * (b / 10); }
  int sign = 1;
};
using Events = std::priority_queue<int, Numbers, ByTens>;

Numbers drained(Events events) {
  Numbers order;
  for (; !events.empty(); events.pop()) order.push_back(events.top());
  return order;
}

TEST(OptInTypes, PriorityQueueKeepsTheOrderOfEqualElements) {
  Events events;
  for (int i = 0; i < 40; ++i) events.push(i * 17 % 40);
  events.pop();
  EXPECT_EQ(drained(load_as<Events>(events).value), drained(events));
}

TEST(OptInTypes, PriorityQueueKeepsItsOwnOrderForAnyList) {
  const Events lowest_first(ByTens{-1});
  EXPECT_EQ(drained(load_as(Numbers{20, 40, 10, 30}, lowest_first).value),
            (Numbers{10, 20, 30, 40}));
}

TEST(OptInTypes, AtomicIsItsValueAndComplexItsParts) {
  const std::atomic<int> score = 7;
  std::atomic<std::int64_t> loaded = 0;
  const Document document = holding(score);
  EXPECT_TRUE(document.root().read("v", loaded));
  EXPECT_EQ(loaded, 7);

  const Document complex = holding(std::complex<float>(1.5F, -2));
  EXPECT_EQ(complex.root().scope("v").get("imag", 0.0F), -2);
  EXPECT_EQ(complex.root().get("v", std::complex<double>()), std::complex<double>(1.5, -2));
}

template <class Engine>
std::vector<std::byte> bytes_of(const Engine& engine) {
  return *test::encode([&](Writer& out) { out.write("v", engine); });
}

/// The standard gives the 10,000th number of each engine. Gives a checksum of the saves on the way.
template <class Engine>
std::uint64_t reload_on_the_way_to(std::uint64_t expected) {
  Engine engine;
  Engine never_loaded;
  std::uint64_t digest = 0;
  for (const unsigned step : {0U, 1U, 10U, 12U, 289U, 311U, 1U, 1U, 9374U}) {
    engine.discard(step);
    never_loaded.discard(step);
    const auto bytes = bytes_of(engine);
    EXPECT_EQ(bytes, bytes_of(never_loaded));
    digest = detail::checksum(bytes, digest);
    engine.seed(77);
    const Document document = *test::parse(bytes);
    EXPECT_TRUE(document.root().read("v", engine));
  }
  EXPECT_EQ(engine(), expected);
  return digest;
}

TEST(OptInTypes, EnginesGoOnAsTheStandardSaysFromFixedBytes) {
  EXPECT_EQ(reload_on_the_way_to<std::minstd_rand>(399268537), 12370401530394990653U);
  EXPECT_EQ(reload_on_the_way_to<std::mt19937>(4123659995), 16713968614326659160U);
  EXPECT_EQ(reload_on_the_way_to<std::mt19937_64>(9981545732273789042U), 1872244503576285551U);
  EXPECT_EQ(reload_on_the_way_to<std::ranlux24>(9901578), 16526443995148973950U);
  EXPECT_EQ(reload_on_the_way_to<std::ranlux48>(249142670248501), 15773539910334687197U);
  EXPECT_EQ(reload_on_the_way_to<std::knuth_b>(1112339016), 7739407429784037481U);
}

TEST(OptInTypes, TwisterIsStoredAsTheStandardsStateAndLoadsEqual) {
  std::mt19937 dice(5);
  const Document seeded = holding(dice);
  EXPECT_EQ(seeded.root().scope("v").value("state")[0].get(0U), 5U);
  EXPECT_EQ(seeded.root().scope("v").value("state")[1].get(0U), (1812433253U * 5) + 1);
  for (const unsigned step : {0U, 1U, 622U, 1U, 1U, 700U}) {
    dice.discard(step);
    EXPECT_TRUE(load_as<std::mt19937>(dice).value == dice) << step;
  }
}

TEST(OptInTypes, IndependentBitsAreTheirBase) {
  using Bits = std::independent_bits_engine<std::minstd_rand, 64, std::uint64_t>;
  Bits bits(9);
  bits();
  EXPECT_EQ(bytes_of(bits), bytes_of(bits.base()));
  Bits loaded = load_as<Bits>(bits).value;
  EXPECT_EQ(loaded(), bits());
}

TEST(OptInTypes, ImpossibleStatesAreRefused) {
  EXPECT_FALSE(load_as<std::minstd_rand>(0U).accepted);
  EXPECT_FALSE(load_as<std::minstd_rand>(2147483647U).accepted);
  EXPECT_FALSE(load_as<std::mt19937>(std::mt19937_64()).accepted);
  EXPECT_FALSE(load_as<std::mt19937>(std::ranlux24()).accepted);
  const Document past_the_table = test::written([](Writer& out) {
    out.scope("v", [](Writer& engine) {
      engine.write("base", 1U);
      engine.write("table", Numbers(256, 1));
      engine.write("last", UINT32_MAX);
    });
  });
  const auto refused = test::reload(past_the_table, std::knuth_b(3));
  EXPECT_FALSE(refused.accepted);
  EXPECT_TRUE(refused.value == std::knuth_b(3));
}

TEST(OptInTypes, EnginesIgnoreTheGlobalLocaleAndSaveWithoutAllocating) {
  struct Thousands : std::numpunct<char> {
    std::string do_grouping() const override { return "\3"; }
  };
  const std::mt19937 dice(5);
  const auto plain = bytes_of(dice);
  const std::locale before = std::locale::global({std::locale::classic(), new Thousands});
  EXPECT_EQ(bytes_of(dice), plain);
  EXPECT_TRUE(load_as<std::mt19937>(dice).value == dice);
  std::locale::global(before);

  test::written(
      [&](Writer& out) {
        out.write("first", dice);
        const test::AllocationCounter allocations;
        out.write("v", dice);
        EXPECT_EQ(allocations.count(), 0U);
      },
      {.buffer_size = 65536});
}

}  // namespace hitchless::opt_in_types_test
