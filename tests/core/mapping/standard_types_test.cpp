// Every supported standard type, alone and nested, through both writers.
#include <gtest/gtest.h>

#include <bitset>
#include <chrono>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "support/reload.hpp"

namespace hitchless::standard_types_test {

using namespace std::chrono_literals;
using test::holding;
using test::load_as;

enum class Season : std::int8_t { winter = -1, summer = 5 };
HITCHLESS_ENUM(Season, winter, summer)

struct Idle {
  bool operator==(const Idle&) const = default;
};
HITCHLESS_NO_FIELDS(Idle)

struct Branch {
  std::variant<std::monostate, Idle, std::int32_t, std::string, std::vector<Branch>> content;
  bool operator==(const Branch&) const = default;
};
HITCHLESS_FIELDS(Branch, content)

struct Everything {
  std::u8string text;
  std::wstring wide;
  std::vector<bool> flags;
  std::vector<std::byte> blob;
  std::array<std::string, 2> names;
  std::array<int, 0> nothing{};
  std::int16_t grid[2][2]{};
  char label[8]{};
  std::deque<float> queue;
  std::list<std::optional<std::string>> notes;
  std::multiset<int> rolls;
  std::map<std::pair<int, int>, std::vector<Season>> cells;
  std::tuple<bool, std::string, std::tuple<>> tuple;
  std::optional<std::optional<int>> twice;
  std::bitset<70> bits;
  std::chrono::milliseconds played{};
  std::chrono::system_clock::time_point when;
  Branch tree;
  bool operator==(const Everything&) const = default;
};
HITCHLESS_FIELDS(Everything, text, wide, flags, blob, names, nothing, grid, label, queue, notes,
                 rolls, cells, tuple, twice, bits, played, when, tree)

Everything filled() {
  return {u8"Zoë",
          L"wide",
          {true, false, true},
          {std::byte{0}, std::byte{255}},
          {"a", ""},
          {},
          {{1, -2}, {3, 4}},
          "door",
          {0.5F, 2},
          {"note", std::nullopt},
          {6, 1, 6},
          {{{-1, 2}, {Season::summer, Season::winter, static_cast<Season>(-7)}}, {{0, 0}, {}}},
          {true, "t", {}},
          std::optional<std::optional<int>>(std::in_place),
          std::bitset<70>(5).set(69),
          -1500ms,
          std::chrono::system_clock::time_point(1'700'000'000s),
          {std::vector<Branch>{{}, {Idle{}}, {7}, {"leaf"}}}};
}

template <class W, class T>
std::vector<std::byte> bytes_of(const T& value, std::size_t buffer_size = 4096) {
  return *test::encode<W>([&](W& out) { out.write("v", value); }, {buffer_size});
}

TEST(StandardTypes, RoundTripIntoEmptyAndLiveObjects) {
  const auto loaded = load_as<Everything>(filled());
  EXPECT_EQ(loaded.report, "");
  EXPECT_TRUE(loaded.value == filled());
  EXPECT_TRUE(load_as(Everything{}, filled()).value == Everything{});
}

TEST(StandardTypes, SaveLoadSaveGivesTheSameBytesInBothWritersAndAnyBuffer) {
  const auto first = bytes_of<test::FastWriter>(filled());
  const Document document = *test::parse(first);
  const Everything loaded = document.root().get("v", Everything{});
  for (const std::size_t buffer_size : {64U, 67U, 4096U}) {
    EXPECT_EQ(bytes_of<test::FastWriter>(loaded, buffer_size), first);
    EXPECT_EQ(bytes_of<test::SafeWriter>(loaded, buffer_size), first);
  }
}

TEST(StandardTypes, UnorderedContainersKeepTheirRealKeys) {
  const std::unordered_map<std::string, std::unordered_set<int>> owners{{"a", {1, 2}}, {"", {}}};
  EXPECT_EQ(load_as(owners, decltype(owners){{"old", {9}}}).value, owners);
}

TEST(StandardTypes, ViewsSaveAndSpansLoadInPlace) {
  const std::array numbers{1, 2, 3};
  EXPECT_EQ(load_as<std::vector<int>>(std::span(numbers)).value, (std::vector{1, 2, 3}));
  std::array<int, 3> room{};
  EXPECT_TRUE(load_as(numbers, std::span<int>(room)).accepted);
  EXPECT_EQ(room, numbers);
  EXPECT_FALSE(load_as(numbers, std::span<int>(room).first(2)).accepted);
  const Document document = holding(std::string_view("a\0b", 3));
  EXPECT_EQ(document.root().get("v", std::string_view()), std::string_view("a\0b", 3));
}

struct Link {
  int value = 0;
  std::unique_ptr<Link> next;
};
HITCHLESS_FIELDS(Link, value, next)

TEST(StandardTypes, UniquePointersOwnTheirValues) {
  const Link chain{1, std::make_unique<Link>(Link{2, nullptr})};
  const Link loaded = load_as<Link>(chain).value;
  ASSERT_NE(loaded.next, nullptr);
  EXPECT_EQ(loaded.next->value, 2);
  EXPECT_EQ(loaded.next->next, nullptr);
  EXPECT_EQ(load_as(Link{}, std::make_unique<Link>(Link{3, std::make_unique<Link>()})).value->next,
            nullptr);
}

TEST(StandardTypes, AlternativesAreStoredUnderNamesOfTheFormat) {
  using detail::alternative_name;
  EXPECT_EQ(alternative_name<std::uint16_t>, "u16");
  EXPECT_EQ(alternative_name<Season>, "Season");
  EXPECT_EQ(alternative_name<std::list<std::optional<Branch>>>, "array<optional<Branch>>");
  EXPECT_EQ((alternative_name<std::map<std::string, double>>), "array<tuple<string,f64>>");
  EXPECT_EQ(alternative_name<std::chrono::hours>, "duration");
  const Document document = holding(Branch{7}.content);
  EXPECT_EQ(document.root().scope("v").get("i32", 0), 7);
}

struct Padded {
  std::uint8_t tiny;
  std::uint64_t large;
  bool flag;
  char name[13];
  std::optional<std::uint32_t> maybe;
};
HITCHLESS_FIELDS(Padded, tiny, large, flag, name, maybe)

// As large as its listed fields and its unlisted one, with no padding to give that away.
struct Partial {
  std::uint16_t listed;
  std::uint16_t unlisted;
};
HITCHLESS_FIELDS(Partial, listed)

template <class W>
std::vector<std::byte> bytes_over(std::uint8_t garbage) {
  struct {
    std::array<Padded, 70> padded;
    std::array<Partial, 70> partial;
    std::array<std::pair<bool, double>, 70> pairs;
  } all;
  std::memset(static_cast<void*>(&all), garbage, sizeof all);
  for (Padded& one : all.padded) {
    one.tiny = 1;
    one.large = 2;
    one.flag = true;
    one.name[0] = 0;
    new (&one.maybe) std::optional<std::uint32_t>;
  }
  for (Partial& one : all.partial) one.listed = 3;
  for (auto& one : all.pairs) one = {false, 4};

  test::CollectedBuffers buffers(256);
  for (std::byte& stale : (*buffers.acquire())->bytes) stale = std::byte{garbage};
  detail::Encoder encoder(nullptr);
  EXPECT_TRUE(encoder.reserve(4));
  encoder.start(buffers, {});
  W(encoder).write("v", std::tie(all.padded, all.partial, all.pairs));
  EXPECT_TRUE(encoder.finish());
  return buffers.bytes;
}

TEST(StandardTypes, NoPaddingOrUninitialisedByteReachesTheOutput) {
  const auto clean = bytes_over<test::SafeWriter>(0);
  EXPECT_GT(clean.size(), 70U * 26);
  EXPECT_EQ(bytes_over<test::FastWriter>(0xAB), clean);
  EXPECT_EQ(bytes_over<test::SafeWriter>(0xAB), clean);
}

}  // namespace hitchless::standard_types_test
