// The writer thread, and games that save from threads of their own.
#include <atomic>
#include <thread>

#include "support/sanitizers.hpp"
#include "support/store_helpers.hpp"

#ifdef __linux__
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace hitchless::test::store_threads_test {
namespace {

using namespace std::chrono_literals;
using Operation = FaultyStorage::Operation;

template <class Work>
void on_four_threads(Work work) {
  std::array<std::thread, 4> threads;
  for (std::size_t i = 0; i < threads.size(); ++i) threads[i] = std::thread(work, i);
  for (std::thread& thread : threads) thread.join();
}

TEST(StoreThreads, SaveReturnsWhileStorageIsBlocked) {
  const StoreDisk disk;
  disk.faults->block();
  SaveStore store = *SaveStore::open_async(disk.faults, small_store());
  EXPECT_TRUE(disk.faults->wait_until_holding());
  SaveTicket last;
  for (int i = 1; i <= 20; ++i) last = save_number(store, "a", i, 5'000);
  const Ticket<Save> loading = store.load_async("a");
  EXPECT_FALSE(store.opened().ready() || last.ready() || loading.ready());
  EXPECT_TRUE(failed(store.flush(5ms), ErrorCode::timed_out));
  disk.faults->release();
  EXPECT_TRUE(succeeded(store.flush()));
  EXPECT_TRUE(last.ready());
  EXPECT_EQ(number_in(loading.wait()), 20);
}

TEST(StoreThreads, AHundredSavesFromSeveralThreadsEachEndAndTheLastWins) {
  for (const WorkMode mode : {WorkMode::background, WorkMode::straight_through, WorkMode::pumped}) {
    for (const WhenFull when_full : {WhenFull::grow, WhenFull::block}) {
      const StoreDisk disk;
      StoreOptions options = small_store(mode);
      options.pool.when_full = when_full;
      SaveStore store = disk.open(options);
      std::array<int, 100> results{};
      on_four_threads([&](std::size_t thread) {
        for (std::size_t i = thread * 25; i < (thread + 1) * 25; ++i) {
          const std::string slot = i % 25 % 2 == 0 ? "shared" : std::to_string(thread);
          save_number(store, slot, static_cast<int>(i), 2'500)
              .on_done([&, i](const Result<void>& saved) { results[i] += saved ? 1 : 100; });
        }
      });
      ASSERT_TRUE(succeeded(store.flush()));
      store.run_callbacks();
      for (const int result : results) EXPECT_EQ(result, 1);
      for (int i = 0; i < 4; ++i) EXPECT_EQ(number_in(store.load(std::to_string(i))), i * 25 + 23);
      EXPECT_EQ(number_in(store.load("shared")) % 25, 24);
    }
  }
}

TEST(StoreThreads, OrderHoldsFromOneThreadToTheNext) {
  const StoreDisk disk;
  SaveStore store = disk.open();
  disk.faults->block();
  for (int i = 1; i <= 10; ++i) std::thread([&] { save_number(store, "a", i, 2'000); }).join();
  disk.faults->release();
  EXPECT_EQ(number_in(store.load("a")), 10);
  EXPECT_EQ(number_in(store.load("a", {.from = LoadFrom::backup_only})), 9);
}

TEST(StoreThreads, SectionsAndTheThumbnailComeFromOtherThreads) {
  const StoreDisk disk;
  StoreOptions options = small_store();
  options.thumbnail_timeout = 1h;
  SaveStore store = disk.open(options);
  const std::string text = noise(3'000);
  OpenSave save = store.begin_save("a", {.thumbnail_later = true});
  on_four_threads([&](std::size_t thread) {
    for (std::size_t i = thread; i < 40; i += 4) {
      save.capture.section(Key::number(i), [&](Writer& out) { out.write("text", text); });
    }
  });
  save.capture.finish();
  std::atomic<int> accepted{0};
  on_four_threads(
      [&](std::size_t) { accepted += save.ticket.set_thumbnail(text_bytes(text)) ? 1 : 0; });
  EXPECT_EQ(accepted, 1);
  const Save loaded = *store.load("a");
  EXPECT_EQ(loaded.thumbnail().size(), text.size());
  for (std::size_t i = 0; i < 40; ++i) {
    EXPECT_TRUE(loaded.section(Key::number(i))->get("text", "") == text);
  }
}

TEST(StoreThreads, TheStartHookRunsOnTheWriterAtBackgroundPriority) {
  struct Hooks final : StoreHooks {
    void thread_started() noexcept override {
      writer = std::this_thread::get_id();
#ifdef __linux__
      EXPECT_EQ(sched_getscheduler(0), SCHED_BATCH);
#endif
    }
    void begin_zone(const char* name) noexcept override {
      if (std::string_view(name) == "hitchless sync") syncer = std::this_thread::get_id();
    }
    std::thread::id writer;
    std::thread::id syncer;
  } hooks;
  StoreOptions options = small_store();
  options.hooks = &hooks;
  SaveStore store = StoreDisk().open(options);
  save_number(store, "a", 1);
  ASSERT_TRUE(succeeded(store.flush(1h)));
  EXPECT_NE(hooks.writer, std::thread::id());
  EXPECT_NE(hooks.writer, std::this_thread::get_id());
  EXPECT_EQ(hooks.syncer, hooks.writer);
}

#if defined(__linux__) && !HITCHLESS_TEST_SANITIZED
/// The exit status of a child process that runs `body`, which must not take ten seconds.
template <class Body>
int status_of_child(Body body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    _exit(body());
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST(StoreThreads, AnOrdinaryUserCanGiveTheWriterItsPriorityBack) {
  struct Hooks final : StoreHooks {
    void thread_started() noexcept override {
      const sched_param parameters{};
      raised = sched_setscheduler(0, SCHED_OTHER, &parameters) == 0 &&
               getpriority(PRIO_PROCESS, 0) == nice_value;
    }
    int nice_value = getpriority(PRIO_PROCESS, 0);
    bool raised = false;
  };
  EXPECT_EQ(status_of_child([] {
              constexpr uid_t nobody = 65534;
              if (geteuid() == 0 && setuid(nobody) != 0) return 2;
              Hooks hooks;
              StoreOptions options = small_store();
              options.hooks = &hooks;
              static_cast<void>(StoreDisk().open(options));
              return hooks.raised ? 0 : 1;
            }),
            0);
}

TEST(StoreThreads, AForkedChildNeitherHangsNorFinishesItsParentsSaves) {
  for (const WorkMode mode : {WorkMode::background, WorkMode::pumped}) {
    const StoreDisk disk;
    std::optional<SaveStore> store = disk.open(small_store(mode));
    const SaveTicket ticket = save_number(*store, "a", 1, 0, {.thumbnail_later = true});
    EXPECT_EQ(status_of_child([&] {
                if (mode == WorkMode::background && !failed(store->flush(), ErrorCode::unsupported))
                  return 2;
                store.reset();
                return disk.faults->operations(Operation::commit) == 0 ? 0 : 1;
              }),
              0);
    EXPECT_TRUE(succeeded(ticket.wait()));
  }
}
#else
TEST(StoreThreads, InAChildProcess) { GTEST_SKIP() << "needs fork on Linux, without a sanitizer"; }
#endif

TEST(StoreThreads, AThreadMayWaitForACaptureThatItHandedToAnother) {
  SaveStore store = StoreDisk().open();
  OpenSave save = store.begin_save("a");
  std::thread job([&] {
    std::this_thread::sleep_for(20ms);
    save.capture.root().write("number", 1);
    save.capture.finish();
  });
  EXPECT_TRUE(succeeded(save.ticket.wait()));
  job.join();
}

TEST(StoreThreads, TwoStoresThatQuickSaveAtOneMomentKeepBothSaves) {
  const StoreDisk disk;
  SaveStore slow = disk.open();
  SaveStore quick = *SaveStore::open(disk.files, small_store());
  disk.faults->block(Operation::commit);
  const SaveTicket first = save_number(slow, Slot::quick(), 1);
  ASSERT_TRUE(disk.faults->wait_until_holding());
  EXPECT_TRUE(succeeded(save_number(quick, Slot::quick(), 2).wait()));
  disk.faults->release();
  EXPECT_TRUE(succeeded(first.wait()));
  EXPECT_EQ(numbers_in(disk.files), "2 1");
}

TEST(StoreThreads, AJobSystemCanDoTheWork) {
  struct Hooks final : StoreHooks {
    void work_waiting() noexcept override { ++jobs; }
    std::atomic<int> jobs{0};
  } hooks;
  StoreOptions options = small_store(WorkMode::pumped);
  options.hooks = &hooks;
  SaveStore store = StoreDisk().open(options);
  std::atomic<bool> quit{false};
  std::thread worker([&] {
    for (; !quit; std::this_thread::yield()) {
      if (hooks.jobs.exchange(0) != 0 && store.pump(100us)) ++hooks.jobs;
    }
  });
  for (int i = 0; i < 20; ++i) {
    const SaveTicket ticket = save_number(store, "a", i, 5'000);
    while (!ticket.ready()) std::this_thread::yield();
  }
  quit = true;
  worker.join();
  EXPECT_EQ(number_in(store.load("a")), 19);
}

}  // namespace
}  // namespace hitchless::test::store_threads_test
