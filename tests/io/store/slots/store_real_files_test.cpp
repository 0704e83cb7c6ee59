// A store on real files, in child processes that are killed or whose system calls fail.
#include <hitchless/io/file_storage.hpp>

#include "support/store_helpers.hpp"

#if defined(_WIN32) || defined(__EMSCRIPTEN__)

TEST(StoreOnRealFiles, SurvivesKillsAndFailedSystemCalls) {
  GTEST_SKIP() << "needs POSIX processes and signals";
}

#else

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <random>

#include "support/system_call_filter.hpp"
#include "support/temp_folder.hpp"

namespace hitchless::test::store_real_files_test {
namespace {

class StoreOnRealFiles : public testing::Test {
 protected:
  /// The parent has no thread, so that it can fork.
  [[nodiscard]] SaveStore open(WorkMode mode = WorkMode::straight_through) const {
    StoreOptions options = small_store(mode);
    options.keep_automatic = 2;
    return *SaveStore::open(folder.path(), options);
  }

  void SetUp() override {
    SaveStore store = open();
    ASSERT_TRUE(succeeded(save_number(store, "a", 0).wait()));
  }

  /// Starts a child that ends with the status that `work` returns.
  template <class Work>
  static pid_t start_child(Work work) {
    const pid_t child = fork();
    if (child == 0) _exit(work());
    return child;
  }

  /// -1 if it was killed.
  static int status_of(pid_t child) {
    int status = 0;
    EXPECT_EQ(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  /// 0 if overwriting the slot fails with an error that mentions `cause`.
  [[nodiscard]] int overwrite_fails_with(std::string_view cause) const {
    SaveStore store = open(WorkMode::background);
    const Result<void> saved = save_number(store, "a", 1, 20'000).wait();
    return !saved && saved.error().message().find(cause) != std::string_view::npos ? 0 : 1;
  }

  [[nodiscard]] std::ptrdiff_t temp_files() const {
    using Entries = std::filesystem::directory_iterator;
    return std::count_if(Entries(folder.path()), Entries(),
                         [](const auto& file) { return file.path().extension() == ".tmp"; });
  }

  [[nodiscard]] bool holds_newer_games(int number) const {
    const std::string numbers = ' ' + numbers_in(file_storage(folder.path()), {.set_aside = true});
    return (numbers + ' ').find(' ' + std::to_string(number) + ' ') != std::string::npos;
  }

  void expect_nothing_lost() const {
    EXPECT_EQ(temp_files(), 0);
    EXPECT_EQ(number_in(open().load("a", {.from = LoadFrom::save_only})), 0);
  }

  TempFolder folder;
};

TEST_F(StoreOnRealFiles, HundredsOfKillsLoseNothingThatWasReportedDurable) {
  std::mt19937 random(1);
  int stored = 0;
  int kills_that_left_a_temp_file = 0;
  for (int round = 0; round < 200; ++round) {
    std::array<int, 2> reports{};
    ASSERT_EQ(pipe(reports.data()), 0);
    const pid_t child = start_child([&] {
      SaveStore store = open(WorkMode::background);
      static_cast<void>(store.load_latest());
      // It reports each durable number, and first the one it found.
      for (int number = stored; write(reports[1], &number, sizeof number) > 0;) {
        save_number(store, Slot::automatic(), ++number);
        if (!save_number(store, "a", number, 8'000).wait()) break;
        if (number % 4 != 0) continue;
        // The next save sets this newer game's aside.
        SaveStore newer = open();
        save_number(newer, "b", number, 0, {.data_version = 2});
        if (!save_number(store, "b", number).wait()) break;
      }
      return 1;
    });
    ASSERT_GT(child, 0);
    close(reports[1]);
    const int first = stored;
    int durable = stored;
    const auto read_report = [&] { return read(reports[0], &durable, sizeof durable) > 0; };
    // Timing one round of saves lets the kill fall anywhere in the next, on any disk.
    read_report();
    const auto start = std::chrono::steady_clock::now();
    read_report();
    const auto period = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
    usleep(static_cast<useconds_t>(random() % static_cast<std::uint64_t>(period + 1)));
    kill(child, SIGKILL);
    ASSERT_EQ(status_of(child), -1);
    while (read_report()) continue;
    close(reports[0]);

    kills_that_left_a_temp_file += temp_files() != 0 ? 1 : 0;
    SaveStore store = open();
    ASSERT_EQ(temp_files(), 0);
    stored = number_in(store.load("a", {.from = LoadFrom::save_only}));
    ASSERT_TRUE(stored == durable || stored == durable + 1) << stored << " after " << durable;
    ASSERT_GE(number_in(store.load_latest({.kind = SaveKind::automatic})), durable);
    ASSERT_EQ(listing(store).find('!'), std::string::npos);
    ASSERT_TRUE(durable == first || durable % 4 != 0 || holds_newer_games(durable));
    const SlotList set_aside = *store.list({.set_aside = true});
    for (const SlotInfo& file : set_aside)
      ASSERT_TRUE(succeeded(store.remove_set_aside(file.name)));
  }
  EXPECT_GT(kills_that_left_a_temp_file, 0);
}

TEST_F(StoreOnRealFiles, AFailedWriteIsReportedAndLosesNothing) {
  const pid_t child = start_child([&] {
    const rlimit limit{5'000, 5'000};
    std::signal(SIGXFSZ, SIG_IGN);
    return setrlimit(RLIMIT_FSIZE, &limit) == 0 ? overwrite_fails_with("cannot write") : 2;
  });
  EXPECT_EQ(status_of(child), 0);
  expect_nothing_lost();
}

TEST_F(StoreOnRealFiles, AFailedFsyncIsReportedAndLosesNothing) {
#if HITCHLESS_TEST_FILTERS_SYSTEM_CALLS
  constexpr int no_filter = 2;
  const int status = status_of(start_child([&] {
    const bool failing =
        filter_system_calls({SYS_fsync, SYS_fdatasync}, SECCOMP_RET_ERRNO | EIO, SECCOMP_RET_ALLOW);
    return failing ? overwrite_fails_with("cannot sync") : no_filter;
  }));
  if (status == no_filter) GTEST_SKIP() << "the kernel has no seccomp to make fsync fail";
  EXPECT_EQ(status, 0);
  expect_nothing_lost();
#else
  GTEST_SKIP() << "needs Linux's seccomp to make fsync fail";
#endif
}

}  // namespace
}  // namespace hitchless::test::store_real_files_test

#endif
