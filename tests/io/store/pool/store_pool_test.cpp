// The pool and its policies, statistics, and the seams for engines.
#include "support/allocation_counter.hpp"
#include "support/save_bytes.hpp"
#include "support/store_helpers.hpp"

namespace hitchless::test::store_pool_test {
namespace {

using namespace std::chrono_literals;

/// Pumped, so that nothing leaves the pool's queue until the test says so.
class StorePool : public testing::Test {
 protected:
  SaveStore open(WhenFull when_full = WhenFull::grow) {
    options.pool.when_full = when_full;
    return disk.open(options);
  }

  StoreDisk disk;
  StoreOptions options = small_store(WorkMode::pumped);
};

struct RecordingHooks final : StoreHooks {
  void log(LogLevel level, std::string_view message) noexcept override {
    lines.append(std::to_string(static_cast<int>(level))).append(" ").append(message) += '\n';
  }
  void begin_zone(const char* name) noexcept override {
    open_zones.emplace_back(name);
    zones.append(name) += '\n';
  }
  void end_zone(const char* name) noexcept override {
    EXPECT_EQ(open_zones.back(), name);
    open_zones.pop_back();
  }
  void work_waiting() noexcept override { ++announcements; }

  std::string lines;
  std::string zones;
  std::vector<std::string> open_zones;
  int announcements = 0;
};

TEST_F(StorePool, GrowsCountsItAndGivesTheMemoryBack) {
  MeteredAllocator allocator;
  options.allocator = &allocator;
  SaveStore store = open();
  ASSERT_TRUE(succeeded(save_number(store, "a", 0).wait()));
  const std::size_t at_rest = allocator.held;
  for (int round = 1; round <= 2; ++round) {
    const SaveTicket ticket = save_number(store, "a", round, 200'000);
    EXPECT_GT(allocator.held, at_rest + 180'000);
    ASSERT_TRUE(succeeded(ticket.wait()));
    EXPECT_EQ(ticket.stats().buffers_used, 196U);
    EXPECT_EQ(ticket.stats().pool_growth, 180U);
    EXPECT_LT(allocator.held, at_rest + 60'000);
  }
}

TEST_F(StorePool, WaitsForTheWriterAtItsCap) {
  options.pool.max_size = 24 << 10;
  for (const WorkMode mode : {WorkMode::pumped, WorkMode::background}) {
    options.mode = mode;
    SaveStore store = open();
    const SaveTicket ticket = save_number(store, "a", 1, 100'000);
    EXPECT_TRUE(succeeded(ticket.wait()));
    EXPECT_LE(ticket.stats().pool_growth, 8U);
    EXPECT_EQ(number_in(store.load("a")), 1);
  }
}

TEST_F(StorePool, GrowsPastItsCapWhereItCannotWait) {
  options.pool.max_size = options.pool.size;
  disk.faults->settle_after(1'000);
  disk.faults->set_can_wait(false);
  SaveStore store = *SaveStore::open_async(disk.faults, options);
  const SaveTicket ticket = save_number(store, "a", 1, 30'000);
  while (store.pump()) continue;
  EXPECT_TRUE(succeeded(ticket.wait()));
}

TEST_F(StorePool, MorePendingSavesAndOpenSectionsThanItHoldsAllSucceed) {
  options.pool.max_size = 128 << 10;
  SaveStore store = open();
  for (int i = 0; i < 40; ++i) save_number(store, std::to_string(i), i);
  store.save("wide", [](Capture& capture) {
    std::vector<SectionWriter> sections;
    for (std::uint64_t id = 0; id < 200; ++id) {
      sections.push_back(capture.begin_section(Key::number(id)));
      sections.back().writer().write("id", id);
    }
    for (SectionWriter& section : sections) section.finish();
  });
  EXPECT_TRUE(succeeded(store.flush()));
  EXPECT_EQ((*store.list()).size(), 41U);
}

TEST_F(StorePool, SmallSectionsAndSavesShareBuffers) {
  options.pool.size = 64 << 10;
  options.pool.buffer_size = 16 << 10;
  SaveStore store = open(WhenFull::fail);
  const auto numbers_of = [](std::uint64_t id) {
    return std::vector<std::uint16_t>(id % 10 == 0 ? 70 : 1, static_cast<std::uint16_t>(id));
  };
  for (const char* slot : {"a", "b"}) {
    store.save(slot, [&](Capture& capture) {
      for (std::uint64_t id = 0; id < 250; ++id)
        capture.section(Key::number(id), [&](Writer& out) { out.write("n", numbers_of(id)); });
    });
  }
  ASSERT_TRUE(succeeded(store.flush()));
  const Save save = *store.load("a");
  for (std::uint64_t id = 0; id < 250; ++id)
    EXPECT_EQ(save.section(Key::number(id))->get("n", std::vector<std::uint16_t>()),
              numbers_of(id));
}

TEST_F(StorePool, NeverGrowsIfToldToFail) {
  SaveStore store = open(WhenFull::fail);
  EXPECT_TRUE(failed(save_number(store, "a", 1, 17'000).wait(), ErrorCode::pool_exhausted));
  for (int i = 1; i <= 4; ++i) save_number(store, "a", i);
  EXPECT_TRUE(failed(save_number(store, "a", 5).wait(), ErrorCode::pool_exhausted, "pending"));
  EXPECT_EQ(number_in(store.load("a")), 4);

  OpenSave wide = store.begin_save("a");
  std::vector<SectionWriter> sections;
  sections.reserve(4);
  for (std::uint64_t id = 0; id < 4; ++id) {
    sections.push_back(wide.capture.begin_section(Key::number(id)));
  }
  for (SectionWriter& section : sections) section.finish();
  wide.capture.finish();
  EXPECT_TRUE(failed(wide.ticket.wait(), ErrorCode::pool_exhausted, "open sections"));
}

TEST_F(StorePool, BlocksRatherThanGrow) {
  for (const WorkMode mode : {WorkMode::pumped, WorkMode::background}) {
    options.mode = mode;
    SaveStore store = open(WhenFull::block);
    std::vector<SaveTicket> tickets;
    tickets.reserve(10);
    for (int i = 0; i < 10; ++i) tickets.push_back(save_number(store, "a", i, i < 2 ? 50'000 : 1));
    for (const SaveTicket& ticket : tickets) {
      EXPECT_TRUE(succeeded(ticket.wait()));
      EXPECT_EQ(ticket.stats().pool_growth, 0U);
    }
  }
}

TEST_F(StorePool, DoesNotBlockOnBuffersThatOnlyTheCallerHolds) {
  options.pool.size = options.pool.buffer_size;
  SaveStore store = open(WhenFull::block);
  const SaveTicket ticket = store.save("a", [](Capture& capture) {
    capture.root().write("number", 1);
    capture.section("s", [](Writer& out) { out.write("number", 2); });
  });
  EXPECT_TRUE(succeeded(ticket.wait()));
  EXPECT_EQ(ticket.stats().pool_growth, 1U);
}

TEST_F(StorePool, SavesWithinItAllocateNothingThoughTheirTicketsAreKept) {
  const std::string text = noise(2'000);
  std::array<SaveTicket, 48> kept;
  SaveStore store = open();
  for (std::size_t first = 0; first < kept.size(); first += 4) {
    std::uint64_t allocations = 0;
    {
      const AllocationCounter counter;
      for (std::size_t i = first; i < first + 4; ++i) {
        kept[i] = store.save(Slot::quick(), {.title = "a title that is no short string"},
                             [&](Writer& out) { out.write("text", text); });
        kept[i].on_done([&](const Result<void>&) {});
      }
      allocations = counter.count();
    }
    EXPECT_EQ(allocations, 0U);
    ASSERT_TRUE(succeeded(kept[first + 3].wait()));
  }
}

TEST_F(StorePool, StraightThroughMemoryDoesNotGrowWithTheSave) {
  MeteredAllocator allocator;
  SaveStore store =
      disk.open({.mode = WorkMode::straight_through, .compress = false, .allocator = &allocator});
  const std::string text = noise(100'000);
  for (int overwrites = 0; overwrites < 2; ++overwrites) {
    const SaveTicket ticket = store.save("a", [&](Writer& out) {
      for (std::uint64_t i = 0; i < 30; ++i) out.write(Key::number(i), text);
    });
    EXPECT_TRUE(ticket.ready());
    EXPECT_TRUE(succeeded(ticket.wait()));
  }
  EXPECT_GT(allocator.peak, 64U << 10);
  EXPECT_LE(allocator.peak, 256U << 10);
}

TEST_F(StorePool, StatisticsAccountForTheSave) {
  struct TickingClock final : Clock {
    std::chrono::nanoseconds steady() const noexcept override { return ticks += 1ms; }
    mutable std::chrono::nanoseconds ticks{};
  } clock;
  options.clock = &clock;
  options.codec = std::make_shared<RunLengthCodec>();
  SaveStore store = open();
  const SaveTicket ticket = store.save("a", [&](Writer& out) {
    out.write("text", std::string(10'000, 'x'));
    clock.ticks += 10s;
  });
  EXPECT_EQ(ticket.stats().raw_bytes, 0U);
  clock.ticks += 100s;
  ASSERT_TRUE(succeeded(ticket.wait()));
  const SaveStats stats = ticket.stats();
  EXPECT_EQ(stats.caller_time / 1s, 10);
  EXPECT_EQ(stats.queue_wait / 1s, 110);
  EXPECT_EQ(stats.time_to_durable / 1s, 110);
  for (const auto time : {stats.compress_time, stats.write_time, stats.sync_time}) {
    EXPECT_TRUE(time >= 1ms && time < 1s);
  }
  EXPECT_EQ(stats.raw_bytes / 100, 100U);
  EXPECT_EQ(stats.stored_bytes, disk.files->contents("a.sav")->size());
  EXPECT_LT(stats.stored_bytes, 3'000U);

  EXPECT_EQ(number_in(store.load("a")), -2);
  EXPECT_TRUE(failed(disk.open().load("a"), ErrorCode::unsupported));
}

TEST_F(StorePool, HooksHearOfWorkZonesAndTrouble) {
  RecordingHooks hooks;
  options.hooks = &hooks;
  options.codec = std::make_shared<RunLengthCodec>();
  SaveStore store = open();
  store.pump();
  hooks.announcements = 0;
  save_number(store, "a", 1, 20'000);
  save_number(store, "a", 2);
  EXPECT_EQ(hooks.announcements, 1);
  EXPECT_FALSE(store.pump());
  disk.damage_body("a.sav");
  EXPECT_EQ(number_in(store.load("a")), 1);
  EXPECT_EQ(hooks.announcements, 2);
  disk.faults->full_after(0);
  save_number(store, "b", 3);
  store.pump();

  EXPECT_TRUE(hooks.open_zones.empty());
  for (const char* zone : {"capture", "compress", "write", "verify", "sync", "loading"}) {
    EXPECT_NE(hooks.zones.find(zone), std::string::npos) << zone;
  }
  for (const char* line : {"1 the pool grew", "1 loaded 'a.sav.bak'", "2 saving slot 'b'"}) {
    EXPECT_NE(hooks.lines.find(line), std::string::npos) << hooks.lines;
  }
}

/// Uses every operation, and checks that each either succeeds or runs out of memory. The slot "a"
/// holds 1 before. Returns what it must hold afterwards.
template <class Arm>
int exercise(const StoreDisk& disk, const StoreOptions& options, Arm arm) {
  const std::string text = noise(3'000, 2);
  std::array<std::optional<ErrorCode>, 9> failures;
  {
    [[maybe_unused]] const auto armed = arm();
    auto store = SaveStore::open(disk.files, options);
    failures.fill(failure_of(store));
    if (store) {
      const auto write = [&](Capture& capture) {
        capture.root().write("number", 2);
        capture.root().write("padding", text);
        capture.section("s", [](Writer& out) { out.write("inner", 1); });
      };
      failures = {failure_of(store->save("a", {.thumbnail = text_bytes("t")}, write).wait()),
                  failure_of(store->save(Slot::quick(), write).wait()),
                  failure_of(store->load("a")),
                  failure_of(store->load_latest()),
                  failure_of(store->list()),
                  failure_of(store->exists("a")),
                  failure_of(store->copy("a", "copy")),
                  failure_of(store->rename("b", "moved")),
                  failure_of(store->remove("c"))};
    }
  }
  for (const auto& failure : failures) {
    EXPECT_EQ(failure.value_or(ErrorCode::out_of_memory), ErrorCode::out_of_memory);
  }
  return failures[0] ? 1 : 2;
}

/// Refuses each allocation of `exercise` in turn, and returns how many there were.
template <class Refuse>
std::size_t refuse_each_allocation(StoreOptions& options, Refuse refuse) {
  options.pool = {.size = 2 << 10, .buffer_size = 1 << 10, .pending_saves = 1, .open_sections = 1};
  options.pool.carried_sections = options.pool.types_per_section = 1;
  options.compress = false;
  options.keep_quick = 1;
  const StoreDisk original;
  SaveStore setup = original.open(small_store(WorkMode::straight_through));
  for (const Slot& slot : {Slot("a"), Slot("b"), Slot("c"), Slot::quick()})
    save_number(setup, slot, 1);
  const std::vector<std::string> names = *original.files->list();
  for (std::size_t spared = 0; !testing::Test::HasFailure(); ++spared) {
    const StoreDisk disk;
    for (const std::string& name : names) disk.files->put(name, *original.files->contents(name));
    const std::optional<int> expected = refuse(disk, spared);
    if (!expected) return spared;
    SaveStore after = disk.open(small_store(WorkMode::straight_through));
    EXPECT_EQ(number_in(after.load("a", {.from = LoadFrom::save_only})), *expected) << spared;
    EXPECT_EQ(disk.file_names().find("aside"), std::string::npos) << spared;
  }
  return 0;
}

TEST_F(StorePool, AnAllocatorThatFailsAtAnyPointGivesAnErrorAndLeaksNothing) {
  const auto refuse = [&](const StoreDisk& files, std::size_t spared) -> std::optional<int> {
    MeteredAllocator allocator;
    allocator.refused_request = spared + 1;
    options.allocator = &allocator;
    const int expected = exercise(files, options, [] { return 0; });
    EXPECT_EQ(allocator.held, 0U) << spared;
    return allocator.requests > spared ? std::optional(expected) : std::nullopt;
  };
  EXPECT_GT(refuse_each_allocation(options, refuse), 50U);
}

TEST_F(StorePool, AHeapThatFailsAtAnyPointGivesAnError) {
  if (HITCHLESS_HAS_EXCEPTIONS == 0 || !AllocationCounter::can_refuse()) {
    GTEST_SKIP() << "needs exceptions, and a heap that is not a sanitizer's";
  }
  class Refusal {
   public:
    Refusal(std::size_t spared, bool& refused) : refused_(&refused) {
      counter_.refuse_after(spared);
    }
    ~Refusal() { *refused_ = counter_.has_refused(); }

   private:
    AllocationCounter counter_;
    bool* refused_;
  };
  const auto refuse = [&](const StoreDisk& files, std::size_t spared) -> std::optional<int> {
    bool refused = false;
    const int expected = exercise(files, options, [&] { return Refusal(spared, refused); });
    return refused ? std::optional(expected) : std::nullopt;
  };
  EXPECT_GT(refuse_each_allocation(options, refuse), 100U);
}

}  // namespace
}  // namespace hitchless::test::store_pool_test
