// Which thread does a store's work, and when. Nothing here depends on how threads are scheduled.
#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "support/store_helpers.hpp"
#include "support/temp_folder.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace hitchless::test::store_helping_test {
namespace {

using namespace std::chrono_literals;
using Operation = FaultyStorage::Operation;
using Threads = std::set<std::thread::id>;

/// Stores nothing smaller, and notes who called it.
class WatchedCodec final : public Codec {
 public:
  [[nodiscard]] std::uint8_t id() const override { return first_user_id; }
  Result<std::size_t> compress(std::span<const std::byte>, std::span<std::byte>) const override {
    std::unique_lock lock(mutex_);
    callers.insert(std::this_thread::get_id());
    arrived_.notify_all();
    EXPECT_TRUE(arrived_.wait_for(lock, 30s, [&] { return callers.size() >= callers_to_meet; }));
    return std::size_t{0};
  }
  Result<void> decompress(std::span<const std::byte>, std::span<std::byte>) const override {
    return Error(ErrorCode::damaged, "it compressed nothing");
  }

  /// No call returns before this many threads have made one.
  std::size_t callers_to_meet = 1;
  mutable Threads callers;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable arrived_;
};

/// A game's own storage, which says nothing of threads.
class GameStorage final : public Storage {
 public:
  explicit GameStorage(std::shared_ptr<Storage> inner) : inner_(std::move(inner)) {}

  Result<void> mount() override { return inner().mount(); }
  Result<std::vector<std::string>> list() override { return inner().list(); }
  Result<std::unique_ptr<Source>> open(std::string_view name) override {
    return inner().open(name);
  }
  Result<std::unique_ptr<Transaction>> begin() override { return inner().begin(); }
  Result<void> rename(std::string_view from, std::string_view to) override {
    return inner().rename(from, to);
  }
  Result<void> remove(std::string_view name) override { return inner().remove(name); }

  Threads callers;

 private:
  Storage& inner() {
    callers.insert(std::this_thread::get_id());
    return *inner_;
  }

  std::shared_ptr<Storage> inner_;
};

/// It is also the store's hooks, and its clock, which stands still.
class StoreHelping : public testing::Test, public StoreHooks, public Clock {
 protected:
  SaveStore open(const std::shared_ptr<Storage>& storage, WhenFull when_full = WhenFull::grow) {
    StoreOptions options = small_store();
    options.pool.when_full = when_full;
    options.codec = codec;
    options.clock = this;
    options.hooks = this;
    return *SaveStore::open(storage, options);
  }

  /// Waits for a save whose first step at the storage lasts until the wait has begun.
  void save_and_wait(SaveStore& store) {
    disk.faults->block(Operation::begin);
    const SaveTicket ticket = save_number(store, "a", 1, 8'000);
    ASSERT_TRUE(disk.faults->wait_until_holding());
    releases_storage = true;
    ASSERT_TRUE(succeeded(store.flush(timeout)));
    EXPECT_TRUE(ticket.ready());
  }

  std::chrono::nanoseconds steady() const noexcept override {
    if (std::this_thread::get_id() == game && releases_storage) disk.faults->release();
    return std::chrono::nanoseconds(time);
  }
  void thread_started() noexcept override {
    own = std::this_thread::get_id();
#ifdef __linux__
    const sched_param parameters{};
    EXPECT_TRUE(!is_starved || sched_setscheduler(0, SCHED_IDLE, &parameters) == 0);
#endif
  }
  void begin_zone(const char* name) noexcept override {
    zones[name].insert(std::this_thread::get_id());
  }

  StoreDisk disk;
  std::shared_ptr<WatchedCodec> codec = std::make_shared<WatchedCodec>();
  std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max();
  bool releases_storage = false;
  std::atomic<std::int64_t> time{0};
  bool is_starved = false;
  std::thread::id game = std::this_thread::get_id();
  std::thread::id own;
  std::map<std::string, Threads> zones;
};

TEST_F(StoreHelping, AWaiterTakesOverAndTheStoresThreadHelpsIt) {
  codec->callers_to_meet = 2;
  SaveStore store = open(disk.faults);
  save_and_wait(store);
  EXPECT_EQ(zones["hitchless write"], Threads{game});
  EXPECT_EQ(zones["hitchless sync"], Threads{game});
  EXPECT_EQ(codec->callers, (Threads{game, own}));
  EXPECT_EQ(number_in(store.load("a")), 1);
}

TEST_F(StoreHelping, AThreadThatCannotBeRaisedGetsNoBlockToHoldUp) {
#ifdef __linux__
  is_starved = true;
  SaveStore store = open(disk.faults);
  save_and_wait(store);
  EXPECT_EQ(codec->callers, Threads{game});
  EXPECT_EQ(zones["hitchless sync"], Threads{game});
#else
  GTEST_SKIP() << "only Linux cannot lend a priority";
#endif
}

TEST_F(StoreHelping, AGamesOwnStorageStaysOnTheStoresThreadWhileAWaiterEncodes) {
  codec->callers_to_meet = 2;
  const auto storage = std::make_shared<GameStorage>(disk.faults);
  SaveStore store = open(storage);
  save_and_wait(store);
  EXPECT_EQ(number_in(store.load("a")), 1);
  EXPECT_EQ(storage->callers, Threads{own});
  EXPECT_EQ(zones["hitchless write"], Threads{own});
  EXPECT_EQ(codec->callers, (Threads{game, own}));
}

TEST_F(StoreHelping, AWaitWithATimeoutDoesNoWork) {
  SaveStore store = open(disk.faults);
  timeout = 1h;
  save_and_wait(store);
  EXPECT_EQ(zones["hitchless sync"], Threads{own});
  EXPECT_EQ(codec->callers, Threads{own});
}

TEST_F(StoreHelping, TheStoresThreadGoesOnWhereAWaiterLeftOff) {
  SaveStore store = open(disk.faults);
  for (int round = 0; round < 20; ++round) {
    const SaveTicket first = save_number(store, "a", round, 3'000);
    save_number(store, "b", round, 3'000);
    ASSERT_TRUE(succeeded(first.wait()));
    ASSERT_TRUE(succeeded(store.flush(1h)));
  }
}

TEST_F(StoreHelping, TheDroppedBackupIsClosedBeforeTheNextOperation) {
#ifdef __linux__
  const auto open_files = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const TempFolder folder;
  SaveStore store = *SaveStore::open(folder.path(), small_store());
  const auto before = open_files();
  for (int i = 1; i <= 3; ++i) ASSERT_TRUE(succeeded(save_number(store, "a", i).wait()));
  EXPECT_EQ(number_in(store.load("a", {.from = LoadFrom::backup_only})), 2);
  EXPECT_EQ(open_files(), before);
#else
  GTEST_SKIP() << "it reads Linux's /proc";
#endif
}

TEST_F(StoreHelping, ACaptureThatFitsThePoolIsLeftAloneUntilItEnds) {
  SaveStore store = open(disk.faults);
  const SaveTicket ticket = store.save("a", [&](Writer& out) {
    out.write("padding", noise(8'000));
    // Even a thread that is awake, and has passed the save by on its way to this.
    static_cast<void>(store.exists_async("b"));
    EXPECT_TRUE(failed(store.flush(1h), ErrorCode::would_block));
    EXPECT_EQ(disk.faults->operations(Operation::begin), 0U);
  });
  EXPECT_TRUE(succeeded(ticket.wait()));
}

TEST_F(StoreHelping, TheWriterStartsOnACaptureThatNeedsIt) {
  struct Case {
    std::size_t size;
    std::chrono::nanoseconds pause;
    WhenFull when_full;
  };
  for (const Case& each : {Case{15'000, 0ms, WhenFull::grow}, Case{3'000, 16ms, WhenFull::grow},
                           Case{3'000, 0ms, WhenFull::fail}}) {
    SaveStore store = open(disk.faults, each.when_full);
    disk.faults->block(Operation::append);
    const SaveTicket ticket = store.save("a", [&](Writer& out) {
      time += each.pause.count();
      out.write("padding", noise(each.size));
      EXPECT_TRUE(disk.faults->wait_until_holding());
      disk.faults->release();
    });
    EXPECT_TRUE(succeeded(ticket.wait()));
    EXPECT_EQ(ticket.stats().pool_growth, 0U);
  }
}

TEST_F(StoreHelping, ACaptureLargerThanThePoolDrainsItselfAndOtherOpenOnes) {
  for (const bool is_games_own : {false, true}) {
    const std::shared_ptr<Storage> plain = disk.faults;
    SaveStore store =
        open(is_games_own ? std::make_shared<GameStorage>(plain) : plain, WhenFull::block);
    OpenSave idle = store.begin_save("idle");
    idle.capture.root().write("padding", noise(10'000));
    const SaveTicket large = save_number(store, "a", 7, 200'000);
    EXPECT_TRUE(succeeded(large.wait()));
    EXPECT_EQ(large.stats().pool_growth, 0U);
    idle.capture.finish();
    EXPECT_EQ(number_in(store.load("a")), 7);
  }
}

}  // namespace
}  // namespace hitchless::test::store_helping_test
