#include <hitchless/io/range_capture.hpp>
#include <hitchless/meter.hpp>
#include <hitchless/trace.hpp>

#include "support/allocation_counter.hpp"
#include "support/store_helpers.hpp"
#include "support/temp_folder.hpp"

namespace hitchless::test::meter {

class Meter : public testing::Test {
 protected:
  void write(Writer& out) const { out.write("heights", heights); }

  TempFolder folder;
  MeterOptions options{.fps = 5000, .saves = 2, .folder = folder.path(), .store = small_store()};
  std::vector<int> heights = std::vector<int>(2000, 7);
};

std::size_t count_in(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

TEST_F(Meter, RunsTheGamesOwnCodeAndLeavesNothingBehind) {
  std::size_t updates = 0;
  std::vector<int> saved;
  std::vector<int> loaded;
  options.before_save = [&] { saved.push_back(heights[0]); };
  options.after_save = [&](const Save& save) {
    loaded.push_back(save.root().get("heights", std::vector<int>()).at(0));
    return Result<void>();
  };
  const auto report = HitchMeter(options).run([&](Writer& out) { write(out); },
                                              [&] { heights[0] = static_cast<int>(++updates); });
  ASSERT_TRUE(report) << report.error().message();
  saved.pop_back();  // The profiled one.
  EXPECT_EQ(loaded, saved);
  EXPECT_EQ(report->working_frames, 2U);
  EXPECT_LT(report->frames.size(), updates);
  EXPECT_GT(report->file_bytes, 0U);
  EXPECT_GE(report->peak_memory_bytes, 8000U);
  EXPECT_EQ(count_in(report->text(), "root: heights  i32[]"), 1U) << report->text();
  EXPECT_TRUE(std::filesystem::is_empty(native_path(folder.path())));
}

TEST_F(Meter, CountsEachFrameOfABudgetedCaptureAndOfAPump) {
  RangeCapture<std::vector<int>> capture(heights);
  int steps = 0;
  options.saves = 1;
  options.step = [&] { return ++steps % 4 == 0 && capture.step(std::chrono::hours(1)); };
  const auto begin = [&](Capture& save) { capture.begin(save.begin_section("map"), "heights"); };
  EXPECT_EQ(HitchMeter(options).run(begin, [] {})->working_frames, 4U);

  options.store.mode = WorkMode::pumped;
  options.pump_budget = {};
  EXPECT_GT(HitchMeter(options).run(begin, [] {})->working_frames, 8U);
}

TEST_F(Meter, SaysWhatWentWrong) {
  const auto code_of = [&](auto save) {
    return HitchMeter(options).run(save, [] {}).error().code();
  };
  EXPECT_EQ(code_of([](Writer& out) { out.fail({ErrorCode::unsupported, "no"}); }),
            ErrorCode::unsupported);

  RangeCapture<std::vector<int>> never_stepped(heights);
  const auto report = HitchMeter(options).run(
      [&](Capture& save) { never_stepped.begin(save.begin_section("map"), "heights"); }, [] {});
  EXPECT_EQ(count_in(report.error().message(), "MeterOptions::step"), 1U);

  options.fps = 0;
  EXPECT_EQ(code_of([](Writer& /*out*/) {}), ErrorCode::invalid_argument);
}

TEST_F(Meter, AChargeInsideAnotherCountsOnce) {
  HitchMeter meter(options);
  const auto report = meter.run(
      [&](Writer& out) { meter.charge([&] { meter.charge([&] { write(out); }); }); }, [] {});
  ASSERT_TRUE(report);
  for (const HitchReport::Frame& frame : report->frames) EXPECT_LE(frame.saving, frame.total);
}

TEST(MeterReport, KeepsANameAsText) {
  const std::array runs{HitchReport{.name = "<a>\"&\n", .frames = {{1, 2}}}};
  EXPECT_EQ(count_in(hitch_json(runs), R"("mode": "<a>\"& ")"), 1U);
  EXPECT_EQ(count_in(hitch_plot(runs, "<b>"), "<a>") + count_in(hitch_plot(runs, "<b>"), "<b>"),
            0U);
}

TEST_F(Meter, ATraceShowsTheGameTheQueueAndTheWriter) {
  Trace trace;
  options.store.hooks = &trace;
  ASSERT_TRUE(HitchMeter(options).run([&](Writer& out) { write(out); }, [] {}));
  const std::string json = trace.json();
  EXPECT_EQ(count_in(json, R"("hitchless capture")"), 3U);
  EXPECT_EQ(count_in(json, R"("hitchless sync")"), 3U);
  EXPECT_GE(count_in(json, R"("waiting for the writer")"), 3U);
  EXPECT_EQ(count_in(json, R"("waiting for the writer")"), count_in(json, R"("bytes": 0})"));
  EXPECT_EQ(count_in(json, R"({"name": "game thread"})"), 1U);
  EXPECT_EQ(count_in(json, R"({"name": "writer"})"), HITCHLESS_BACKEND_SAFE ? 0U : 1U);
}

TEST(TraceRing, CopiesANameAndCutsItBetweenCharacters) {
  Trace trace(4);
  const std::string kept(41, 'a');
  std::string name = kept + "é and more";
  trace.begin_zone(name.c_str());
  name.assign(name.size(), 'b');
  EXPECT_EQ(count_in(trace.json(), '"' + kept + '"'), 1U);
}

TEST(TraceRing, KeepsTheLatestEventsWithoutAllocating) {
  Trace trace(5);
  trace.begin_zone("first use");
  const AllocationCounter allocations;
  for (const char* name : {"old", "cut", "new"}) {
    trace.begin_zone(name);
    trace.end_zone(name);
  }
  trace.end_zone("first use");
  trace.begin_zone("open");
  EXPECT_EQ(allocations.count(), 0U);
  const std::string json = trace.json();
  EXPECT_EQ(count_in(json, R"("ph": "X")"), 2U);
  EXPECT_EQ(count_in(json, R"("new")") + count_in(json, R"("open")"), 2U);
}

}  // namespace hitchless::test::meter
