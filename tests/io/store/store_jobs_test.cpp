// Work that overlaps: blocks on the game's jobs, the old file's verification, and draining.
#include <algorithm>
#include <sstream>

#include "support/job_systems.hpp"
#include "support/store_helpers.hpp"

namespace hitchless::test::store_jobs_test {
namespace {

using Operation = FaultyStorage::Operation;

/// Turns a block of one byte repeated into that byte.
struct RunCodec final : Codec {
  [[nodiscard]] std::uint8_t id() const override { return first_user_id; }
  Result<std::size_t> compress(std::span<const std::byte> in,
                               std::span<std::byte> out) const override {
    if (std::count(in.begin(), in.end(), in[0]) != std::ssize(in)) return std::size_t{0};
    if (in[0] == std::byte{'!'}) return Error(ErrorCode::io, "the codec refuses");
    out[0] = in[0];
    return std::size_t{1};
  }
  Result<void> decompress(std::span<const std::byte> in, std::span<std::byte> out) const override {
    std::fill(out.begin(), out.end(), in[0]);
    return {};
  }
};

StoreOptions with_jobs(JobSystem& jobs, WorkMode mode = WorkMode::pumped) {
  StoreOptions options = small_store(mode);
  options.pool.size = 512 << 10;
  options.codec = std::make_shared<RunCodec>();
  options.jobs = &jobs;
  return options;
}

/// Pumps single steps until `is_met`, which must come before the work runs out.
template <std::predicate Condition>
void step_until(SaveStore& store, Condition is_met) {
  while (!is_met()) ASSERT_TRUE(store.pump({}) || is_met());
}

TEST(StoreJobs, AStreamHasTheSameBytesWheneverTheJobsRun) {
  const std::string text = noise(20'000) + std::string(30'000, 'a') + noise(9'000);
  const Section level =
      *capture_section("level", {}, [&](Writer& out) { out.write("text", text); });
  const auto write = [&](Capture& capture) {
    capture.root().write("text", text);
    for (std::uint32_t i = 0; i < 150; ++i) {
      capture.section(Key::number(i), [&](Writer& out) { out.write("text", noise(i * 3)); });
      if (i == 70) capture.carry(level);
    }
    capture.game_metadata([](Writer& out) { out.write("gold", 5); });
    capture.root().write("more", text);
  };
  const auto file_of = [&](JobSystem* jobs, const Save* again) {
    std::ostringstream file;
    OstreamSink sink(file);
    const StreamOptions options{
        .codec = std::make_shared<RunCodec>(), .buffer_size = 1024, .jobs = jobs};
    const Metadata same;
    EXPECT_TRUE(succeeded(
        again != nullptr
            ? save_to(sink, *again, options)
            : detail::write_save(sink, {}, options, detail::CaptureCallback(&write), &same)));
    return file.str();
  };
  const std::string alone = file_of(nullptr, nullptr);
  const Save loaded = *load_from(text_bytes(alone), {.codec = std::make_shared<RunCodec>()});
  for (const TestJobs::When when : TestJobs::every_way()) {
    TestJobs jobs(when);
    EXPECT_TRUE(file_of(&jobs, nullptr) == alone);
    EXPECT_GE(jobs.offered(), 2U);
    EXPECT_TRUE(file_of(&jobs, &loaded) == file_of(nullptr, &loaded));
  }
}

TEST(StoreJobs, EveryModeSavesAndLoadsWheneverTheJobsRunEvenAfterTheStore) {
  for (const TestJobs::When when : TestJobs::every_way()) {
    for (const WorkMode mode :
         {WorkMode::background, WorkMode::straight_through, WorkMode::pumped}) {
      TestJobs jobs(when);
      SaveStore store = StoreDisk().open(with_jobs(jobs, mode));
      for (int number = 1; number <= 2; ++number) save_number(store, "a", number, 150'000);
      EXPECT_EQ(number_in(store.load("a")), 2);
      EXPECT_EQ(number_in(store.load("a", {.from = LoadFrom::backup_only})), 1);
      EXPECT_TRUE(mode != WorkMode::pumped || jobs.offered() != 0);
    }
  }
}

TEST(StoreJobs, AFailureInABatchFailsOnlyThatSave) {
  for (const TestJobs::When when : TestJobs::every_way()) {
    TestJobs jobs(when);
    const StoreDisk disk;
    SaveStore store = disk.open(with_jobs(jobs));
    ASSERT_TRUE(succeeded(save_number(store, "a", 1, 400'000).wait()));
    const std::string text = noise(140'000) + std::string(4'000, '!');
    const auto write = [&](Writer& out) { out.write("text", text); };
    EXPECT_TRUE(failed(store.save("a", write).wait(), ErrorCode::io, "the codec refuses"));
    std::ostringstream file;
    EXPECT_TRUE(failed(
        save_to(file, {},
                {.codec = std::make_shared<RunCodec>(), .buffer_size = 1024, .jobs = &jobs}, write),
        ErrorCode::io, "the codec refuses"));
    disk.faults->full_after(50'000);
    EXPECT_TRUE(failed(save_number(store, "a", 2, 300'000).wait(), ErrorCode::storage_full));
    EXPECT_EQ(number_in(store.load("a")), 1);
    EXPECT_EQ(disk.file_names(), "a.sav");
  }
}

TEST(StoreJobs, TheOldFileIsVerifiedOnceAndBeforeTheNewOneIsWritten) {
  constexpr std::size_t size = 300'000;
  TestJobs jobs(TestJobs::When::never);
  const StoreDisk disk;
  SaveStore store = disk.open(with_jobs(jobs));
  ASSERT_TRUE(succeeded(save_number(store, "a", 1, size).wait()));
  const std::uint64_t read = disk.faults->bytes_read();
  const std::uint64_t written = disk.faults->bytes_written();
  const SaveTicket ticket = save_number(store, "a", 2, size);
  step_until(store, [&] { return disk.faults->bytes_read() - read >= size; });
  EXPECT_LT(disk.faults->bytes_written() - written, size);
  EXPECT_TRUE(succeeded(ticket.wait()));
  EXPECT_LT(disk.faults->bytes_read() - read, size * 3 / 2);
}

TEST(StoreJobs, ADamagedOldFileNeverPushesOutTheBackup) {
  for (const bool arrives_late : {false, true}) {
    TestJobs jobs(TestJobs::When::at_once);
    const StoreDisk elsewhere;
    SaveStore other = elsewhere.open();
    ASSERT_TRUE(succeeded(save_number(other, "a", 9).wait()));
    elsewhere.damage_body("a.sav");

    const StoreDisk disk;
    SaveStore store = disk.open(with_jobs(jobs));
    for (int number = 1; number <= 2; ++number) {
      ASSERT_TRUE(succeeded(save_number(store, "a", number, 5'000).wait()));
    }
    if (!arrives_late) disk.damage_body("a.sav");
    const std::uint64_t read = disk.faults->bytes_read();
    const SaveTicket ticket = save_number(store, "a", 3, 200'000);
    if (arrives_late) {
      step_until(store, [&] { return disk.faults->bytes_read() - read >= 5'000; });
      disk.files->put("a.sav", *elsewhere.files->contents("a.sav"));
    }
    EXPECT_TRUE(succeeded(ticket.wait()));
    EXPECT_EQ(number_in(store.load("a", {.from = LoadFrom::backup_only})), 1);
  }
}

TEST(StoreJobs, ASaveDrainsWhileALoadRunsAndStillComesAfterIt) {
  const StoreDisk disk;
  SaveStore store = disk.open(small_store(WorkMode::pumped));
  const SaveTicket first = save_number(store, "a", 1, 100'000);
  ASSERT_TRUE(succeeded(save_number(store, "b", 2).wait()));
  const Ticket<Save> loading = store.load_async("a");
  const std::uint64_t written = disk.faults->bytes_written();
  const SaveTicket saving = save_number(store, "a", 3, 12'000);
  step_until(store, [&] { return disk.faults->bytes_written() - written >= 12'000; });
  // The pool has room for a second one only because the first has left it.
  const SaveTicket second = save_number(store, "c", 4, 12'000);
  EXPECT_FALSE(loading.ready() || saving.ready());
  EXPECT_EQ(number_in(loading.wait()), 1);
  EXPECT_TRUE(succeeded(second.wait()));
  EXPECT_EQ(second.stats().pool_growth, 0U);
  const Result<Save> saved = store.load("a");
  EXPECT_EQ(number_in(saved), 3);
  EXPECT_EQ(saved->metadata().parent, first.id());
}

TEST(StoreJobs, ASaveThatFailsWhileItDrainsLeavesTheLoadAlone) {
  const StoreDisk disk;
  SaveStore store = disk.open(small_store(WorkMode::pumped));
  ASSERT_TRUE(succeeded(save_number(store, "a", 1, 100'000).wait()));
  const Ticket<Save> loading = store.load_async("a");
  const std::uint64_t appends = disk.faults->operations(Operation::append);
  disk.faults->fail(Operation::append, 1);
  const SaveTicket saving = save_number(store, "a", 2, 12'000);
  EXPECT_EQ(number_in(loading.wait()), 1);
  EXPECT_GT(disk.faults->operations(Operation::append), appends);
  EXPECT_TRUE(failed(saving.wait(), ErrorCode::io));
  EXPECT_EQ(number_in(store.load("a")), 1);
}

}  // namespace
}  // namespace hitchless::test::store_jobs_test
