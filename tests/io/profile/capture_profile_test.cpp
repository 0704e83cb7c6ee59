#include <hitchless/io/capture_profile.hpp>

#include <variant>

#include "support/store_helpers.hpp"

namespace hitchless::test::profile {

using namespace std::chrono_literals;

/// Moves only when the game's code works.
struct WorkClock final : Clock {
  [[nodiscard]] std::chrono::nanoseconds steady() const noexcept override {
    ++reads;
    return time;
  }

  std::chrono::nanoseconds time = 1s;
  mutable int reads = 0;
};

struct Route {
  WorkClock* clock = nullptr;
};

}  // namespace hitchless::test::profile

template <>
struct hitchless::Formatter<hitchless::test::profile::Route> {
  static void write(Writer& out, const test::profile::Route& route) {
    out.write("from", 1);
    route.clock->time += std::chrono::microseconds(1);
    out.write("steps", 2);
  }
  static void read(const Reader& /*in*/, test::profile::Route& /*route*/) {}
};

namespace hitchless::test::profile {

class Profile : public testing::Test {
 protected:
  static CaptureProfile::Cost find(const std::vector<CaptureProfile::Cost>& costs,
                                   std::string_view name) {
    for (const CaptureProfile::Cost& cost : costs) {
      if (cost.name == name) return cost;
    }
    ADD_FAILURE() << "no " << name;
    return {};
  }
  CaptureProfile::Cost key(std::string_view name) const { return find(profile.keys(), name); }

  int work(std::chrono::nanoseconds time) {
    clock.time += time;
    return 0;
  }

  void write_crowd(Writer& out) {
    for (std::uint64_t id = 0; id < 6100; ++id) {
      out.scope(Key::number(id), [&](Writer& person) {
        person.write("age", work(id == 4711 ? 5ms : 1us));
        person.write("name", std::string(12, 'x'));
      });
    }
    out.write("after", work(2ms));
  }

  WorkClock clock;
  CaptureProfile profile{&clock};
  SaveOptions options{.profile = &profile};
};

TEST_F(Profile, GivesAKeyTheTimeThatItsValueTookToCompute) {
  const auto save = snapshot(options, [&](Capture& capture) {
    capture.root().write("day", work(1ms));
    capture.section("level", [&](Writer& out) {
      out.write("tiles", std::vector<std::uint8_t>(5000));
      out.scope("ai", [&](Writer& ai) { ai.write("paths", work(9ms)); });
      out.write("weather", 1);
    });
    capture.root().write("night", work(2ms));
  });
  ASSERT_TRUE(save);
  EXPECT_EQ(profile.sections().at(0).name, "level");
  EXPECT_EQ(profile.sections().at(0).time, 9ms);
  EXPECT_EQ(profile.sections().at(0).bytes, save->find_section("level")->size());
  EXPECT_EQ(find(profile.sections(), "root").time, 3ms);
  EXPECT_EQ(key("root: night").time, 2ms);
  EXPECT_EQ(key("level: ai").time, 9ms);
  EXPECT_EQ(key("level: ai/paths").time, 9ms);
  EXPECT_EQ(key("level: weather").time, 0ms);
  EXPECT_EQ(key("level: weather").bytes, 14U);
  EXPECT_NEAR(static_cast<double>(find(profile.types(), "u8[]").bytes), 5000, 30);
  EXPECT_EQ(find(profile.types(), "i32").time, 12ms);
  EXPECT_EQ(find(profile.types(), "scope").time, 0ms);
}

TEST_F(Profile, FoldsNumberedKeysAndNamesTheSlowest) {
  ASSERT_TRUE(snapshot(options, [&](Writer& out) { write_crowd(out); }));
  const CaptureProfile::Cost people = key("root: *");
  EXPECT_EQ(people.count, 6100U);
  EXPECT_EQ(people.time, 6099us + 5ms);
  EXPECT_EQ(people.slowest, "#4711");
  EXPECT_EQ(people.slowest_time, 5ms);
  EXPECT_FALSE(people.is_estimate);
  EXPECT_TRUE(key("root: */age").is_estimate);
  EXPECT_EQ(key("root: */age").time, people.time);
  EXPECT_NEAR(static_cast<double>(key("root: */name").bytes), 6100 * 16, 6100);
  EXPECT_EQ(key("root: after").time, 2ms);
  EXPECT_LT(clock.reads, 7000) << "about one for each scope, and none for most keys in them";
}

TEST_F(Profile, CountsSampledKeysWhateverTheSizesOfTheirOwners) {
  ASSERT_TRUE(snapshot(options, [&](Writer& out) {
    for (std::uint64_t id = 0; id < 1000; ++id) {
      out.scope(Key::number(id), [&](Writer& crate) {
        if (id == 0) crate.write("first", true);
        crate.write("junk", std::vector<int>(id == 777 ? 20'000 : 0));
      });
    }
  }));
  EXPECT_EQ(key("root: */junk").count, 1000U);
  EXPECT_EQ(key("root: */first").count, 1U);
}

TEST_F(Profile, SamplesTheElementsOfALongList) {
  const std::vector<Route> routes(50'000, Route{&clock});
  const std::vector<std::variant<int, std::string>> mixed{1, "two", 3};
  ASSERT_TRUE(snapshot(options, [&](Writer& out) {
    out.write("routes", routes);
    out.write("mixed", mixed);
    out.write("after", work(2ms));
  }));
  EXPECT_EQ(key("root: routes").time, 50ms);
  EXPECT_EQ(key("root: routes/steps").time, 50ms);
  EXPECT_NEAR(static_cast<double>(key("root: routes/steps").count), 50'000, 2500);
  EXPECT_EQ(key("root: mixed").time, 0ms);
  EXPECT_EQ(key("root: after").time, 2ms);
  EXPECT_LT(clock.reads, 5000);
}

TEST_F(Profile, LeavesTheBytesAsTheyAre) {
  const auto bytes_of = [&](const SaveOptions& given) {
    const auto save = snapshot(given, [&](Writer& out) { write_crowd(out); });
    const Document root = save->root_document();
    const auto bytes = place_of(root.root()).index->bytes.span();
    return std::vector(bytes.begin(), bytes.end());
  };
  EXPECT_EQ(bytes_of(options), bytes_of({}));
}

TEST_F(Profile, LeavesOutTheFramesBetweenTheStepsOfACapture) {
  auto store = SaveStore::open(std::make_shared<MemoryStorage>(), small_store());
  for (int round = 0; round < 2; ++round) {
    OpenSave save = store->begin_save("slot", options);
    SectionWriter section = save.capture.begin_section(Key::number(3));
    save.capture.finish();
    for (int frame = 0; frame < 3; ++frame) {
      work(16ms);
      section.writer().write("route", Route{&clock});
    }
    work(16ms);
    section.finish();
    ASSERT_TRUE(save.ticket.wait());
    EXPECT_EQ(find(profile.sections(), "#3").time, 3us);
  }
}

TEST_F(Profile, HoldsABoundedNumberOfNames) {
  ASSERT_TRUE(snapshot(options, [&](Writer& out) {
    for (int i = 0; i < 3000; ++i)
      out.write(Key::from("flag" + std::to_string(i)), work(i == 2999 ? 1ms : 0ms));
  }));
  EXPECT_EQ(profile.keys().size(), 1024U);
  EXPECT_EQ(profile.keys().at(0).slowest, "flag2999");
}

}  // namespace hitchless::test::profile
