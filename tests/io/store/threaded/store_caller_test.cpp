// What a save within the pool does not do on the caller's thread, from the first save on.
#include <atomic>
#include <mutex>
#include <thread>

#include "support/allocation_counter.hpp"
#include "support/sanitizers.hpp"
#include "support/store_helpers.hpp"
#include "support/system_call_filter.hpp"
#include "support/temp_folder.hpp"

#if HITCHLESS_TEST_FILTERS_SYSTEM_CALLS && !HITCHLESS_TEST_SANITIZED
#define HITCHLESS_TEST_WATCHES_THE_CALLER 1

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>

namespace hitchless::test::store_caller_test {
namespace {

thread_local int mutex_locks = 0;
thread_local std::atomic<int> system_calls{0};

}  // namespace
}  // namespace hitchless::test::store_caller_test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  // Not a guarded static: libc++ guards those with this very function.
  static constinit std::atomic<void*> real{nullptr};
  if (real == nullptr) real = dlsym(RTLD_NEXT, "pthread_mutex_lock");
  ++hitchless::test::store_caller_test::mutex_locks;
  return reinterpret_cast<int (*)(pthread_mutex_t*)>(real.load())(mutex);
}
#else
#define HITCHLESS_TEST_WATCHES_THE_CALLER 0
#endif

namespace hitchless::test::store_caller_test {
namespace {

struct Crate {
  std::uint64_t id = 0;
  std::string name = "a name that is no short string";
  std::vector<float> weights = {1, 2, 3};
};
HITCHLESS_FIELDS(Crate, id, name, weights)

/// A store with the default pool, on real files, that has not saved yet.
class StoreCaller : public testing::Test {
 protected:
  void SetUp() override {
    SaveStore elsewhere = StoreDisk().open();
    elsewhere.save("level", [](Capture& capture) { capture.section("carried", [](Writer&) {}); });
    level = *elsewhere.load("level");
  }

  /// As many saves as may be pending, with all that a game does around them.
  void save_and_poll() {
    for (SaveTicket& ticket : tickets) {
      const SaveOptions options{.title = world[0].name, .thumbnail = text_bytes(image)};
      ticket = store.save(Slot::automatic(), options, [&](Capture& capture) {
        capture.root().write("world", world);
        capture.section("more", [&](Writer& out) { out.write(Key::from(world[0].name), 1); });
        capture.game_metadata([](Writer& out) { out.write("gold", 5); });
        capture.carry(level->sections()[0]);
      });
      static_cast<void>(ticket.ready() || ticket.progress() > 0);
    }
  }

  void expect_all_saved() {
    for (const SaveTicket& ticket : tickets) {
      EXPECT_TRUE(succeeded(ticket.wait()));
      EXPECT_GE(ticket.stats().buffers_used, 5U);
    }
  }

  TempFolder folder;
  SaveStore store = *SaveStore::open(folder.path());
  std::vector<Crate> world{8'000};
  std::string image = noise(5'000);
  std::optional<Save> level;
  std::array<SaveTicket, PoolOptions().pending_saves> tickets;
};

TEST_F(StoreCaller, AllocatesNothing) {
  for (int round = 0; round < 6; ++round) {
    std::uint64_t allocations = 0;
    std::thread([&] {
      const AllocationCounter counter;
      save_and_poll();
      allocations = counter.count();
    }).join();
    EXPECT_EQ(allocations, 0U) << "in round " << round;
    expect_all_saved();
  }
}

TEST_F(StoreCaller, TakesNoLockAndMakesNoSystemCallButToWakeTheWriter) {
#if HITCHLESS_TEST_WATCHES_THE_CALLER
  const auto handler = std::signal(SIGSYS, [](int) { ++system_calls; });
  bool is_filtered = false;
  std::array<int, 4> counts{};
  std::thread([&] {
    // Besides the wake-up and the clock: what the handler, and the end of a thread, need.
    is_filtered = filter_system_calls({SYS_futex, SYS_clock_gettime, SYS_rt_sigreturn, SYS_exit,
                                       SYS_rt_sigprocmask, SYS_madvise, SYS_munmap},
                                      SECCOMP_RET_ALLOW, SECCOMP_RET_TRAP);
    mutex_locks = 0;
    save_and_poll();
    counts = {mutex_locks, system_calls};
    // One of each, to show that they would have been seen.
    std::mutex mutex;
    const std::lock_guard lock(mutex);
    fsync(-1);
    counts[2] = mutex_locks;
    counts[3] = system_calls;
  }).join();
  std::signal(SIGSYS, handler);
  if (!is_filtered) GTEST_SKIP() << "the kernel has no seccomp to count system calls";
  EXPECT_EQ(counts, (std::array{0, 0, 1, 1}));
  expect_all_saved();
#else
  GTEST_SKIP() << "needs Linux's seccomp, and a C library that no sanitizer stands in for";
#endif
}

}  // namespace
}  // namespace hitchless::test::store_caller_test
