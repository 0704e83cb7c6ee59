// No failure goes unheard, and nothing hangs or spins.
#include "support/event_loop_storage.hpp"
#include "support/store_helpers.hpp"

namespace hitchless::test::store_failures_test {
namespace {

using namespace std::chrono_literals;

class StoreFailures : public testing::TestWithParam<WorkMode> {
 protected:
  StoreOptions with_log() {
    StoreOptions options = small_store(GetParam());
    options.hooks = &log;
    return options;
  }

  StoreDisk disk;
  KeptLog log;
  SaveStore store = disk.open(with_log());
};

INSTANTIATE_TEST_SUITE_P(Modes, StoreFailures,
                         testing::Values(WorkMode::background, WorkMode::straight_through,
                                         WorkMode::pumped));

TEST_P(StoreFailures, FlushGivesAFailureThatNobodyLookedAtOnce) {
  disk.faults->full_after(0);
  const SaveTicket kept = save_number(store, "a", 1);
  kept.on_done([](const Result<void>&) {});
  EXPECT_TRUE(failed(store.flush(), ErrorCode::storage_full, "saving slot 'a'"));
  EXPECT_TRUE(succeeded(store.flush()));

  for (int i = 0; i < 300; ++i) save_number(store, Slot::automatic(), i);
  EXPECT_TRUE(failed(store.flush(), ErrorCode::storage_full, "300 saves failed"));
}

TEST_P(StoreFailures, FlushDoesNotRepeatWhatTheGameKnows) {
  store.save("cancelled", [](Capture& capture) { capture.cancel(); });
  disk.faults->full_after(0);
  save_number(store, "called back", 1).on_done([](const Result<void>&) {});
  EXPECT_FALSE(save_number(store, "waited for", 2).wait());
  EXPECT_EQ(store.run_callbacks(), 1U);
  EXPECT_TRUE(succeeded(store.flush()));
}

TEST_P(StoreFailures, FlushFailsForACaptureThatIsOpenOrWasForgotten) {
  {
    const OpenSave forgotten = store.begin_save("a");
    EXPECT_TRUE(failed(store.flush(), ErrorCode::would_block, "still open"));
  }
  EXPECT_TRUE(failed(store.flush(), ErrorCode::cancelled, "the capture was left unfinished"));
  store.save("b", [](Capture& capture) { static_cast<void>(capture.begin_section("s")); });
  EXPECT_TRUE(failed(store.flush(), ErrorCode::cancelled, "a section was left unfinished"));
}

TEST_P(StoreFailures, ASaveThatTheStoresEndCutsShortIsLoggedAsAnError) {
  const OpenSave open = disk.open(with_log()).begin_save("a");
  EXPECT_EQ(log.lines, "2 saving slot 'a': the store closed during the capture\n");
}

TEST_P(StoreFailures, ADestroyedStoreFinishesFromTheEventLoop) {
  const auto browser = std::make_shared<EventLoopStorage>();
  SaveTicket last;
  {
    const auto gone_with_the_store = std::make_unique<SetClock>();
    StoreOptions options = with_log();
    options.clock = gone_with_the_store.get();
    options.keep_automatic = 1;
    SaveStore closing = *SaveStore::open_async(browser, options);
    for (int i = 1; i <= 3; ++i) save_number(closing, Slot::automatic(), i, 2'000);
    last = save_number(closing, "a", 4, 0, {.thumbnail_later = true});
  }
  EXPECT_TRUE(failed(last.wait(), ErrorCode::would_block));
  while (browser->turn()) continue;
  EXPECT_TRUE(succeeded(last.wait()));
  EXPECT_EQ(*browser->files.list(), (std::vector<std::string>{"a.sav", "auto-000003.sav"}));
  EXPECT_EQ(browser.use_count(), 1);
}

TEST(StoreLog, FailuresGoToStandardErrorUnlessTheGameTakesThem) {
#ifdef __EMSCRIPTEN__
  GTEST_SKIP() << "GoogleTest cannot capture standard error under Emscripten";
#endif
  struct OnlyZones final : StoreHooks {
    void begin_zone(const char* /*name*/) noexcept override {}
  } only_zones;
  KeptLog own;
  for (StoreHooks* hooks : std::array<StoreHooks*, 3>{nullptr, &only_zones, &own}) {
    const StoreDisk disk;
    StoreOptions options = small_store();
    options.hooks = hooks;
    disk.faults->full_after(0);
    testing::internal::CaptureStderr();
    {
      SaveStore store = disk.open(options);
      save_number(store, "a", 1);
    }
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_EQ(printed.starts_with("hitchless: saving slot 'a'"), hooks != &own) << printed;
  }
}

TEST(StoreWaiting, ForOnesOwnOpenCaptureReturnsAndTheSaveGoesOn) {
  SaveStore store = StoreDisk().open();
  std::optional<SectionWriter> section;
  const SaveTicket ticket =
      store.save("a", [&](Capture& capture) { section = capture.begin_section("army"); });
  EXPECT_TRUE(failed(ticket.wait(), ErrorCode::would_block, "still open"));
  section->finish();
  EXPECT_TRUE(succeeded(ticket.wait()));
}

TEST(StoreWaiting, AJobSystemRestsUntilTheThumbnailComesOrIsGivenUp) {
  struct Jobs final : StoreHooks {
    void work_waiting() noexcept override { ++queued; }
    int queued = 0;
  } jobs;
  struct Frames final : Clock {
    std::chrono::nanoseconds steady() const noexcept override { return time; }
    std::chrono::nanoseconds time{};
  } frames;
  StoreOptions options = small_store(WorkMode::pumped);
  options.hooks = &jobs;
  options.clock = &frames;
  SaveStore store = StoreDisk().open(options);
  const auto run_jobs = [&] {
    for (int runs = 0; jobs.queued != 0; --jobs.queued) {
      ASSERT_LT(++runs, 5);
      jobs.queued += store.pump(2ms) ? 1 : 0;
    }
  };
  const SaveTicket first = save_number(store, "a", 1, 0, {.thumbnail_later = true});
  const SaveTicket second = save_number(store, "b", 2, 0, {.thumbnail_later = true});
  run_jobs();
  EXPECT_TRUE(succeeded(first.set_thumbnail(text_bytes("image"))));
  run_jobs();
  EXPECT_TRUE(first.ready());
  EXPECT_FALSE(second.ready());
  EXPECT_EQ(jobs.queued, 0);

  frames.time += 3s;
  store.run_callbacks();
  run_jobs();
  EXPECT_TRUE(second.ready());
}

}  // namespace
}  // namespace hitchless::test::store_failures_test
