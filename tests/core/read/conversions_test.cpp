// Values whose type changes between versions.
#include <hitchless/core/game_types.hpp>

#include <gtest/gtest.h>

#include <bitset>
#include <chrono>
#include <list>
#include <map>
#include <set>
#include <variant>

#include "support/reload.hpp"

namespace hitchless::conversions_test {

using namespace std::chrono_literals;
using test::load_as;

/// What `from` loads as, or nothing if it is refused.
template <class To, class From>
std::optional<To> as(const From& from) {
  const Document document = test::holding(from);
  To to{};
  return document.root().read("v", to) ? std::optional<To>(std::in_place, to) : std::nullopt;
}

template <class T>
struct Box {
  T content{};
};
template <class T>
constexpr auto hitchless_describe(TypeTag<Box<T>>) {
  return describe<Box<T>>("Box", field("content", &Box<T>::content));
}

/// As a single key, as a struct's field, and as an element.
template <class To, class From>
bool becomes_on_every_path(const From& from, const To& to) {
  const auto boxed = as<Box<To>>(Box<From>{from});
  return as<To>(from) == to && boxed && boxed->content == to &&
         as<std::vector<To>>(std::vector<From>(70, from)) == std::vector<To>(70, to);
}

TEST(Conversions, NumbersConvertOnlyWhenTheValueFits) {
  EXPECT_TRUE(becomes_on_every_path(42, 42.0F));
  EXPECT_TRUE(becomes_on_every_path(0.1, 0.1F));
  EXPECT_EQ(as<std::int8_t>(-128), -128);
  EXPECT_EQ(as<int>(-3.0), -3);
  EXPECT_EQ(as<bool>(1), true);
  EXPECT_FALSE(as<std::int8_t>(128));
  EXPECT_FALSE(as<std::uint64_t>(-1));
  EXPECT_FALSE(as<int>(UINT64_MAX));
  EXPECT_FALSE(as<int>(2.5));
  EXPECT_FALSE(as<int>(std::numeric_limits<double>::quiet_NaN()));
  EXPECT_FALSE(as<float>(1e300));
  EXPECT_FALSE(as<float>(16'777'217));
  EXPECT_FALSE(as<bool>(2));
}

TEST(Conversions, ARefusedElementKeepsItsPlaceAndAWhollyRefusedListStaysAsItWas) {
  using Bytes = std::vector<std::uint8_t>;
  const auto partly = load_as<Bytes>(std::vector{1, 300, 3});
  EXPECT_FALSE(partly.accepted);
  EXPECT_EQ(partly.value, (Bytes{1, 0, 3}));
  const auto refused = load_as(std::vector{300}, Bytes{9});
  EXPECT_FALSE(refused.accepted);
  EXPECT_EQ(refused.value, Bytes{9});
}

TEST(Conversions, ValuesBecomeOptionalAndBack) {
  EXPECT_TRUE(becomes_on_every_path(42, std::optional(42.0F)));
  EXPECT_TRUE(becomes_on_every_path(std::optional(42.0F), 42));
  const auto empty = load_as(std::optional<float>(), 5);
  EXPECT_EQ(empty.value, 5);
  EXPECT_EQ(empty.report, "defaulted: v (an empty optional)\n");
  EXPECT_EQ(as<std::vector<int>>(std::vector<std::optional<float>>(2)), std::vector<int>(2));
}

TEST(Conversions, OneContainerKindLoadsAsAnother) {
  EXPECT_TRUE(becomes_on_every_path(std::set{2, 1}, std::list<float>{1, 2}));
  EXPECT_EQ(as<std::set<int>>(std::array{2, 1}), (std::set{1, 2}));
  EXPECT_EQ((as<std::array<int, 3>>(std::vector{1, 2})), (std::array{1, 2, 0}));
  EXPECT_FALSE((as<std::array<int, 3>>(std::vector{1, 2, 3, 4})));
  using Pairs = std::vector<std::pair<int, int>>;
  using Map = std::map<int, int>;
  EXPECT_EQ(as<Map>(Pairs{{2, 3}, {1, 4}}), (Map{{1, 4}, {2, 3}}));
  EXPECT_EQ(as<Pairs>(Map{{1, 4}}), (Pairs{{1, 4}}));
  EXPECT_EQ(load_as(Pairs{{1, 4}}, Map{{8, 8}}).value, (Map{{1, 4}}));
  EXPECT_EQ(load_as(std::vector{1}, Map{{8, 8}}).report,
            "refused: v/0 (i32 as record)\nrefused: v (array as array)\n");
  EXPECT_EQ(as<std::vector<std::uint8_t>>(std::vector{std::byte{7}}), std::vector<std::uint8_t>{7});
}

TEST(Conversions, AScopeOfKeysLoadsAsAMap) {
  const Document document = test::written(
      [](Writer& out) { out.scope("v", [](Writer& quests) { quests.write("key", 3); }); },
      {.encoder = {.record_names = true}});
  using Quests = std::map<std::string, int>;
  EXPECT_EQ(document.root().get("v", Quests()), (Quests{{"key", 3}}));
}

TEST(Conversions, BitsetsGrowAndShrinkUnlessASetBitWouldBeLost) {
  EXPECT_EQ(as<std::bitset<9>>(std::bitset<3>(5)), std::bitset<9>(5));
  EXPECT_EQ(as<std::bitset<3>>(std::bitset<9>(5)), std::bitset<3>(5));
  EXPECT_FALSE(as<std::bitset<3>>(std::bitset<9>(8)));
  EXPECT_EQ(as<std::vector<bool>>(std::bitset<3>(1)), (std::vector{true, false, false}));
}

TEST(Conversions, DurationsChangeTheirUnitWhenTheValueFits) {
  using std::chrono::duration;
  using std::chrono::milliseconds;
  using std::chrono::seconds;
  EXPECT_TRUE(becomes_on_every_path(-2s, -2000ms));
  EXPECT_EQ(as<seconds>(3000ms), 3s);
  EXPECT_EQ(as<duration<float>>(1500ms), duration<float>(1.5F));
  EXPECT_EQ(as<milliseconds>(duration<float>(0.1F)), 100ms);
  EXPECT_EQ(as<milliseconds>(duration<int, std::ratio<1, 60>>(3)), 50ms);
  EXPECT_FALSE(as<seconds>(1500ms));
  EXPECT_FALSE(as<seconds>(duration<float>(0.1F)));
  EXPECT_FALSE(as<milliseconds>(seconds::max() - 1s));
  EXPECT_FALSE(as<duration<std::uint8_t>>(-2s));
  EXPECT_FALSE(as<seconds>(3)) << "a number has no unit";
  EXPECT_EQ(load_as<milliseconds>(-2s).report, "converted: v (duration as duration)\n");
}

TEST(Conversions, TimePointsRoundToACoarserClock) {
  using Fine = std::chrono::time_point<std::chrono::system_clock, std::chrono::nanoseconds>;
  using Coarse = std::chrono::time_point<std::chrono::system_clock, std::chrono::microseconds>;
  EXPECT_EQ(as<Coarse>(Fine(1'700'000'000'123'456'789ns)), Coarse(1'700'000'000'123'456us));
}

enum class Narrow : std::uint8_t { sword, bow, staff = 200 };
enum class Wide : std::int32_t { sword, bow, staff = 200, cannon = 1000 };
enum class Named : std::uint8_t { sword, bow, staff = 200 };
HITCHLESS_ENUM(Named, sword, bow, staff)
enum class Shuffled : std::int16_t { longbow = -1, wand, sword };
constexpr auto hitchless_enum(TypeTag<Shuffled>) {
  return describe_enum(
      "Named", enumerator("longbow", Shuffled::longbow).formerly("bow").formerly(1),
      enumerator("wand", Shuffled::wand), enumerator("sword", Shuffled::sword).formerly(0));
}

TEST(Conversions, AWidenedEnumKeepsItsEnumerator) {
  EXPECT_TRUE(becomes_on_every_path(Narrow::staff, Wide::staff));
  EXPECT_FALSE(as<Narrow>(Wide::cannon));
}

TEST(Conversions, EnumsByNameSurviveRenumberingAndRenaming) {
  EXPECT_EQ(as<std::string>(Named::staff), "staff");
  EXPECT_EQ(as<std::string>(Shuffled::longbow), "longbow");
  EXPECT_TRUE(becomes_on_every_path(Named::bow, Shuffled::longbow));
  EXPECT_EQ(as<Shuffled>(Named::sword), Shuffled::sword);
  const auto gone = load_as(Named::staff, Shuffled::wand);
  EXPECT_EQ(gone.value, Shuffled::wand);
  EXPECT_TRUE(gone.report.starts_with("unknown name: v (staff)\n")) << gone.report;
  EXPECT_FALSE(as<Named>(static_cast<Shuffled>(-300)));
}

TEST(Conversions, EnumsByNameLoadFromTheNumbersTheyWere) {
  EXPECT_EQ(as<Named>(Narrow::staff), Named::staff);
  EXPECT_EQ(as<Shuffled>(Narrow::sword), Shuffled::sword);
  EXPECT_EQ(as<Shuffled>(Narrow::bow), Shuffled::longbow);
  EXPECT_FALSE(as<Named>(Wide::cannon));
}

struct Walk {
  int steps = 0;
  bool operator==(const Walk&) const = default;
};
HITCHLESS_FIELDS(Walk, steps)
struct Dash {
  int steps = 0;
  bool operator==(const Dash&) const = default;
};
HITCHLESS_FIELDS(Dash, steps)
struct Stroll {
  int steps = 0;
  bool operator==(const Stroll&) const = default;
};
HITCHLESS_FIELDS(Stroll, steps)
HITCHLESS_NAME(Stroll, "Stroll", "Walk")

using Before = std::variant<Walk, Dash, std::int16_t, std::vector<int>, Vec3f, Narrow>;
using After = std::variant<std::monostate, float, Vec3d, std::list<float>, std::int64_t, Stroll>;

TEST(Conversions, AlternativesAreFoundByNameInAnyOrder) {
  EXPECT_TRUE(becomes_on_every_path(Before(Dash{3}), std::variant<Dash, Walk>(Dash{3})));
  EXPECT_EQ(as<After>(Before(Walk{4})), After(Stroll{4}));
  EXPECT_EQ(load_as(After(), After(1.0F)).value, After());
}

TEST(Conversions, AWidenedAlternativeIsFoundByItsType) {
  EXPECT_EQ(as<After>(Before(std::int16_t{5})), After(std::int64_t{5}));
  EXPECT_EQ(as<After>(Before(std::vector{1})), After(std::list<float>{1}));
  EXPECT_EQ(as<After>(Before(Vec3f{1, 2, 3})), After(Vec3d{1, 2, 3}));
  EXPECT_EQ((as<std::variant<std::string, Named>>(Before(Narrow::bow))),
            (std::variant<std::string, Named>(Named::bow)));
}

TEST(Conversions, ARemovedAlternativeIsRefusedRatherThanMistakenForAnother) {
  const auto loaded = load_as(Before(Dash{3}), After(1.0F));
  EXPECT_EQ(loaded.value, After(1.0F));
  EXPECT_TRUE(loaded.report.starts_with("unknown name: v (Dash)\n")) << loaded.report;
  EXPECT_FALSE(as<Before>(After()));
}

TEST(Conversions, APlainValueBecomesAVariant) {
  EXPECT_EQ(as<After>(3), After(std::int64_t{3}));
  EXPECT_EQ(as<Before>(Dash{3}), Before(Dash{3}));
  EXPECT_EQ(as<After>(std::optional<float>()), After());
}

}  // namespace hitchless::conversions_test
