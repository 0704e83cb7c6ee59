// Power cuts, kills, a full disk and failed calls at every point of saving, rotating and
// reclaiming.
#include <hitchless/io/file_storage.hpp>

#include "support/chunks.hpp"
#include "support/simulated_disk.hpp"

namespace hitchless::test::pack_faults_test {
namespace {

using Operation = FaultyStorage::Operation;
using Files = std::map<std::string, SaveBytes>;

constexpr std::size_t padding = 1'000;
/// After these, the next two saves join packs, rotate, and delete packs.
constexpr int rounds_before = 9;
constexpr int rounds_swept = 2;

Chunks changes_of(int round) {
  if (round <= rounds_before) return {{root_chunk, round}, {round, round}};
  return {
      {root_chunk, round}, {round, round}, {round - 5, round}, {round - rounds_before, removed}};
}

Chunks world_after(int rounds) {
  Chunks world;
  for (int round = 1; round <= rounds; ++round) world = with(world, changes_of(round));
  return world;
}

class PackFaults : public testing::Test {
 protected:
  PackFaults() {
    options.keep_automatic = 1;
    options.clock = &clock;
    const StoreDisk disk;
    EXPECT_EQ(play(disk.files, 1, rounds_before), rounds_before);
    const std::vector<std::string> names = *disk.files->list();
    for (const std::string& name : names) files[name] = *disk.files->contents(name);
  }

  /// Gives the last round that was reported durable.
  int play(const std::shared_ptr<Storage>& storage, int first, int last) {
    log.lines.clear();
    Result<SaveStore> store = SaveStore::open(storage, options);
    if (!store || (first != 1 && !store->load_latest())) return first - 1;
    int durable = first - 1;
    for (int round = first; round <= last; ++round) {
      if (change_chunks(*store, Slot::automatic(), changes_of(round), padding).wait())
        durable = round;
    }
    return durable;
  }
  int play_swept(const std::shared_ptr<Storage>& storage) {
    return play(storage, rounds_before + 1, rounds_before + rounds_swept);
  }

  void fill(Storage& storage) const {
    ASSERT_TRUE(succeeded(storage.mount()));
    for (const auto& [name, bytes] : files) {
      const auto file = storage.begin();
      ASSERT_TRUE((*file)->append(bytes) && (*file)->commit(name, {}));
    }
  }

  /// "Continue" gives one whole round, none earlier than `durable`, and needs no stand-in for that.
  int expect_whole(const std::shared_ptr<Storage>& storage, int durable) {
    SaveStore store = *SaveStore::open(storage, options);
    const Result<Save> save = store.load_latest();
    Chunks found = chunks_in(save);
    EXPECT_TRUE(save && !save->recovery());
    EXPECT_GE(found[root_chunk], durable);
    EXPECT_EQ(found, world_after(found[root_chunk]));
    return found[root_chunk];
  }

  KeptLog log;
  SetClock clock;
  StoreOptions options = world_store(&log);
  Files files;
};

TEST_F(PackFaults, TheSweptSavesMergeRotateAndDelete) {
  const StoreDisk disk;
  fill(*disk.files);
  play_swept(disk.faults);
  EXPECT_GT(disk.faults->operations(Operation::commit), 2U * rounds_swept);
  EXPECT_GT(disk.faults->operations(Operation::remove), 2U * rounds_swept);
}

TEST_F(PackFaults, APowerCutAtAnyChangeToTheDiskLeavesAWholeSave) {
  for (std::uint32_t cut = 0, was_cut = 1; was_cut != 0 && !HasFailure(); ++cut) {
    const auto disk = std::make_shared<SimulatedDisk>();
    fill(*file_storage("/saves", disk));
    std::uint32_t changes = 0;
    disk->fault = [&](std::string_view call, const std::string&) -> Result<void> {
      const bool is_change = call.starts_with("sync") || call == "rename" || call == "remove";
      if (is_change && changes++ == cut) disk->cut_power_after(0);
      return {};
    };
    const int durable = play_swept(file_storage("/saves", disk));
    disk->fault = nullptr;
    was_cut = disk->lost_power() ? 1 : 0;
    disk->restart(cut);
    SCOPED_TRACE(cut);
    expect_whole(file_storage("/saves", disk), durable);
    EXPECT_TRUE(was_cut != 0 || durable == rounds_before + rounds_swept);
  }
}

TEST_F(PackFaults, AKillAtAnyPointLeavesAWholeSaveAndNoPackForLong) {
  for (std::uint32_t kill = 0, was_killed = 1; was_killed != 0 && !HasFailure(); kill += 5) {
    const StoreDisk disk;
    fill(*disk.files);
    disk.faults->cut_power_after(kill);
    const int durable = play_swept(disk.faults);
    was_killed = disk.faults->lost_power() ? 1 : 0;
    SCOPED_TRACE(kill);
    const int next = expect_whole(disk.files, durable) + 1;
    EXPECT_EQ(play(disk.files, next, next), next);
    EXPECT_EQ(unused_packs_in(*disk.files), std::set<std::string>());
  }
}

TEST_F(PackFaults, ADiskThatFillsAtAnyPointLosesNoChange) {
  for (std::uint64_t room = 0, was_full = 1; was_full != 0 && !HasFailure(); room += 500) {
    const StoreDisk disk;
    fill(*disk.files);
    log.lines.clear();
    SaveStore store = disk.open(options);
    ASSERT_TRUE(succeeded(store.load_latest()));
    disk.faults->full_after(room);
    int durable = rounds_before;
    for (int round = rounds_before + 1; round <= rounds_before + rounds_swept; ++round) {
      const Result<void> saved =
          change_chunks(store, Slot::automatic(), changes_of(round), padding).wait();
      EXPECT_TRUE(saved || failed(saved, ErrorCode::storage_full));
      if (saved) durable = round;
    }
    was_full = log.lines.find("full") != std::string::npos ? 1 : 0;
    SCOPED_TRACE(room);
    expect_whole(disk.files, durable);
    disk.faults->heal();
    EXPECT_TRUE(succeeded(change_chunks(store, Slot::automatic(), {}).wait()));
    expect_whole(disk.files, rounds_before + rounds_swept);
  }
}

TEST_F(PackFaults, AnAllocatorThatFailsAtAnyPointLosesNothingAndLeaksNothing) {
  for (std::size_t refused = 1, has_more = 1; has_more != 0 && !HasFailure(); refused += 11) {
    const StoreDisk disk;
    fill(*disk.files);
    MeteredAllocator allocator;
    allocator.refused_request = refused;
    options.allocator = &allocator;
    const int durable = play_swept(disk.files);
    options.allocator = nullptr;
    has_more = allocator.requests >= refused ? 1 : 0;
    SCOPED_TRACE(refused);
    EXPECT_EQ(allocator.held, 0U);
    expect_whole(disk.files, durable);
  }
}

}  // namespace
}  // namespace hitchless::test::pack_faults_test
