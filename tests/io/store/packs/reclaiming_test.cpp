// What incremental saves cost, and which packs stay: beside other stores, damage and file sync.
#include <random>

#include "support/chunks.hpp"

namespace hitchless::test::reclaiming_test {
namespace {

using namespace std::chrono_literals;
using Operation = FaultyStorage::Operation;

class Reclaiming : public testing::Test {
 protected:
  Reclaiming() {
    options.clock = &clock;
    reopen();
    save_chunks(*store, Slot::automatic(), world);
  }

  void reopen() {
    store.reset();
    store = disk.open(options);
    static_cast<void>(store->load_latest());
  }

  /// Each round gives `count` chunks a new value.
  void play(int rounds, int count, const Slot& slot = Slot::automatic()) {
    while (rounds-- != 0) {
      Chunks changes;
      ++value;
      while (std::ssize(changes) < count) changes[static_cast<int>(random() % size)] = value;
      world = with(world, changes);
      ASSERT_TRUE(succeeded(change_chunks(*store, slot, changes).wait()));
    }
  }

  /// Gives the name of the pack that has them.
  std::string change_in_own_pack(const Chunks& changes, const Slot& slot = Slot::automatic()) {
    const std::set<std::string> before = packs_in(*disk.files);
    world = with(world, changes);
    EXPECT_TRUE(succeeded(change_chunks(*store, slot, changes, 2'000).wait()));
    for (const std::string& pack : packs_in(*disk.files)) {
      if (!before.contains(pack)) return pack;
    }
    return "none";
  }

  [[nodiscard]] Chunks in(std::string_view slot = {}) const { return chunks_in(disk.files, slot); }

  std::uint32_t size = 40;
  Chunks world = chunks_of(40);
  int value = 1;
  std::mt19937 random{1};
  StoreDisk disk;
  KeptLog log;
  SetClock clock;
  StoreOptions options = world_store(&log);
  std::optional<SaveStore> store;
};

TEST_F(Reclaiming, ASaveCostsWhatChangedAndTheFolderStaysSmall) {
  constexpr std::uint64_t stored_chunk = chunk_size + 120;
  constexpr int rounds = 120;
  size = 500;
  world = chunks_of(500);
  save_chunks(*store, Slot::automatic(), world);
  const std::uint64_t written = disk.faults->bytes_written();
  const std::uint64_t commits = disk.faults->operations(Operation::commit);
  for (int round = 0; round < rounds; round += 10) {
    play(10, 7);
    EXPECT_LE(disk.files->list()->size(), 32U);
    EXPECT_LE(size_of_files(*disk.files), size * stored_chunk * 5 / 2);
  }
  EXPECT_LE((disk.faults->bytes_written() - written) / rounds, (5 * 7 * stored_chunk) + 4'096);
  // A manifest for each, a pack for every other one, and now and then a roster pack or a cleaning.
  EXPECT_LE(disk.faults->operations(Operation::commit) - commits, rounds * 7U / 4);
  store.reset();
  EXPECT_EQ(in(), world);
  EXPECT_EQ(unused_packs_in(*disk.files).size(), 0U);
}

TEST_F(Reclaiming, SmallPacksAreNotJoinedWithFullOnes) {
  save_chunks(*store, Slot::automatic(), chunks_of(1), 2'200'000);
  const std::uint64_t written = disk.faults->bytes_written();
  for (int id = 100; id < 112; ++id) change_chunks(*store, Slot::automatic(), {{id, 2}}, 3'000);
  EXPECT_LT(disk.faults->bytes_written() - written, 12U * 5 * 3'000);
}

TEST_F(Reclaiming, ASmallSaveIsDurableAfterOneCommit) {
  options.mode = WorkMode::pumped;
  reopen();
  for (int round = 2; round < 8; ++round) {
    const std::uint64_t commits = disk.faults->operations(Operation::commit);
    const std::uint64_t removals = disk.faults->operations(Operation::remove);
    ASSERT_TRUE(succeeded(change_chunks(*store, Slot::automatic(), {{round, 2}}).wait()));
    EXPECT_EQ(disk.faults->operations(Operation::remove), removals);
    EXPECT_EQ(disk.faults->operations(Operation::commit) - commits, 1U);
    const SlotList slots = *store->list();
    EXPECT_LE(slots.size(), 3U);
    ASSERT_TRUE(succeeded(store->flush()));
  }
}

TEST_F(Reclaiming, AGameThatSavesOnceInEachSessionReclaimsToo) {
  for (int session = 0; session < 30; ++session) {
    play(1, 6);
    reopen();
    ASSERT_EQ(unused_packs_in(*disk.files).size(), 0U);
  }
  EXPECT_LE(packs_in(*disk.files).size(), 16U);
  EXPECT_EQ(in(), world);
}

TEST_F(Reclaiming, RemovedSectionsStayRemovedAndGiveBackTheirRoom) {
  for (int id = 39; id >= 4; --id) {
    world.erase(id);
    change_chunks(*store, Slot::automatic(), {{id, removed}}, 0);
  }
  size = 4;
  play(20, 1);
  EXPECT_EQ(in(), world);
  play(4, 4);
  EXPECT_LT(size_of_files(*disk.files), 40 * chunk_size);
}

TEST_F(Reclaiming, CopiesBackupsAndSetAsideFilesShareTheirPacksAndKeepThem) {
  play(1, 1, "a");
  const Chunks kept = world;
  ASSERT_TRUE(succeeded(store->copy("a", "copy")));
  disk.files->put("a.sav.1.aside", *disk.files->contents("a.sav"));
  disk.files->put("by hand", *disk.files->contents("a.sav"));
  EXPECT_EQ(packs_in(*disk.files).size(), 1U);
  const std::string pack = *packs_in(*disk.files).begin();
  play(1, 40, "a");
  play(4, 40);
  for (const char* user : {"a.sav.bak", "copy.sav", "a.sav.1.aside", "by hand"}) {
    EXPECT_TRUE(packs_in(*disk.files).contains(pack)) << user;
    ASSERT_TRUE(succeeded(disk.files->rename(user, "last.sav")));
    EXPECT_EQ(in("last"), kept);
    ASSERT_TRUE(succeeded(store->remove("last")));
  }
  EXPECT_FALSE(packs_in(*disk.files).contains(pack));
}

TEST_F(Reclaiming, AStoreOfOrdinarySavesDeletesThePacksOfWhatItReplaces) {
  ASSERT_TRUE(succeeded(store->rename("auto-000001", "a")));
  options.incremental = false;
  reopen();
  save_chunks(*store, "a", {{1, 1}});
  EXPECT_EQ(packs_in(*disk.files).size(), 1U);
  save_chunks(*store, "a", {{1, 2}});
  EXPECT_EQ(disk.file_names(), "a.sav a.sav.bak");
}

TEST_F(Reclaiming, AnotherStoreGoesOnReadingAndSavingWhatThisOneHasDeleted) {
  SaveStore other = disk.open(options);
  const Result<Save> held = other.load_latest();
  const std::string pack = *packs_in(*disk.files).begin();
  play(4, 40);
  ASSERT_FALSE(packs_in(*disk.files).contains(pack));
  EXPECT_EQ(chunks_in(held), chunks_of(40));
  EXPECT_TRUE(succeeded(change_chunks(other, "other", {{1, 99}}).wait()));
  play(1, 40);
  EXPECT_EQ(in("other"), with(chunks_of(40), {{1, 99}}));
}

TEST_F(Reclaiming, NoOrderOfASweepAndAnotherStoresSaveLosesAPack) {
  store.reset();
  options.mode = WorkMode::pumped;
  const auto step = [](SaveStore& each, int steps) {
    while (steps-- != 0 && each.pump(0ns)) continue;
    return steps < 0;
  };
  // Each pair of points: the sweep runs to one, the save to the other, the sweep to its end.
  bool sweep_has_more = true;
  for (int sweep_steps = 0; sweep_has_more; ++sweep_steps) {
    bool save_has_more = true;
    for (int save_steps = 0; save_has_more; save_steps += 3) {
      const auto files = std::make_shared<MemoryStorage>();
      files->put("auto-000001.sav", *disk.files->contents("auto-000001.sav"));
      for (const std::string& name : packs_in(*disk.files))
        files->put(name, *disk.files->contents(name));
      SaveStore sweeper = *SaveStore::open(files, options);
      SaveStore saver = *SaveStore::open(files, options);
      ASSERT_TRUE(succeeded(saver.load_latest()));
      ASSERT_TRUE(succeeded(sweeper.remove("auto-000001")));
      const SaveTicket ticket = change_chunks(saver, "a", {{1, 2}});
      sweep_has_more = step(sweeper, sweep_steps);
      save_has_more = step(saver, save_steps) && !ticket.ready();
      sweeper.pump();
      ASSERT_TRUE(succeeded(ticket.wait()));
      ASSERT_TRUE(succeeded(files->open(*packs_in(*disk.files).begin())))
          << sweep_steps << ' ' << save_steps;
    }
  }
}

TEST_F(Reclaiming, AnUnreadableManifestKeepsOnlyThePacksThatAreOlderThanIt) {
  const SaveBytes good = *disk.files->contents("auto-000001.sav");
  SaveBytes newer = good;
  make_newer_format(newer);
  disk.files->put("newer.sav", newer);
  for (int session = 0; session < 3; ++session) {
    reopen();
    play(4, 40);
    clock.time += 1000h;
  }
  EXPECT_EQ(packs_in(*disk.files).size(), 4U);
  disk.files->put("newer.sav", good);
  EXPECT_EQ(in("newer"), chunks_of(40));
}

TEST_F(Reclaiming, APackWithoutAManifestIsKeptForAWeek) {
  store.reset();
  ASSERT_TRUE(succeeded(disk.files->remove("auto-000001.sav")));
  for (int day = 0; day < 9; day += 2, clock.time += 48h) {
    reopen();
    save_chunks(*store, "a", {{1, day}});
    EXPECT_EQ(unused_packs_in(*disk.files).size(), day < 7 ? 1U : 0U) << day;
  }
}

TEST_F(Reclaiming, AHalfDeliveredFolderLoadsItsLastWholeSaveAndLosesNothing) {
  std::map<std::string, SaveBytes> at_first;
  const std::vector<std::string> names = *disk.files->list();
  for (const std::string& name : names) at_first[name] = *disk.files->contents(name);
  const Chunks first = world;
  change_in_own_pack({{1, 2}}, "b");
  change_in_own_pack({{2, 3}}, "b");
  store.reset();
  std::vector<std::string> news = *disk.files->list();
  std::erase_if(news,
                [&](const auto& name) { return at_first.contains(name) || name == "b.sav.bak"; });
  ASSERT_EQ(news.size(), 3U);

  // One bit for each new file says whether it has come. The last says that the others have begun.
  for (unsigned come = 1; come < 15; ++come) {
    if (come == 7) continue;
    const StoreDisk other;
    for (const auto& [name, bytes] : at_first) other.files->put(name, bytes);
    for (unsigned i = 0; i < 3; ++i) {
      SaveBytes bytes = *disk.files->contents(news[i]);
      if ((come >> i & 1U) == 0) bytes.resize(bytes.size() / 2);
      if ((come >> i & 1U) != 0 || come >= 8) other.files->put(news[i], bytes);
    }
    for (int session = 0; session < 2; ++session) {
      SaveStore playing = other.open(options);
      const Result<Save> save = playing.load_latest();
      ASSERT_TRUE(session != 0 || chunks_in(save) == first) << come;
      for (int round = 0; round < 3; ++round)
        change_chunks(playing, Slot::automatic(), chunks_of(40, 10 + (3 * session) + round), 30);
    }
    EXPECT_FALSE(other.files->contents("auto-000001.sav"));
    for (const std::string& name : news) other.files->put(name, *disk.files->contents(name));
    EXPECT_EQ(chunks_in(other.files, "b"), world) << come;
  }
}

TEST_F(Reclaiming, AMissingPackCostsItsSectionsAndNeitherLaterSavesNorTheLastGoodCopy) {
  // So many that the manifests leave the rosters to a pack.
  Chunks many;
  for (int id = 100; id < 700; ++id) many[id] = 2;
  const std::string pack = change_in_own_pack({{1, 2}, {2, 2}, {3, removed}});
  world = with(world, many);
  const SaveTicket last = change_chunks(*store, Slot::automatic(), many, 0);
  store.reset();
  const SaveBytes bytes = *disk.files->contents(pack);
  ASSERT_TRUE(succeeded(disk.files->remove(pack)));
  reopen();
  const Chunks costs{{1, unreadable}, {2, unreadable}};
  EXPECT_EQ(chunks_in(store->load(last.slot(), {.from = LoadFrom::save_only})), with(world, costs));

  for (int round = 3; round < 15; ++round) change_in_own_pack({{2, round}, {10 + round, round}});
  EXPECT_EQ(in(), with(world, {{1, unreadable}}));
  EXPECT_EQ(in("auto-000001"), chunks_of(40));
  disk.files->put(pack, bytes);
  EXPECT_EQ(in(), world);
}

TEST_F(Reclaiming, ADamagedSectionOutlastsMergesUntilTheGameWritesItAgain) {
  disk.damage_body(change_in_own_pack({{1, 2}, {2, 2}}));
  reopen();
  for (int round = 3; round < 15; ++round) change_in_own_pack({{10 + round, 3}, {25 + round, 3}});
  EXPECT_NE(log.lines.find("section #1 in pack"), std::string::npos);
  EXPECT_EQ(in(), with(world, {{1, unreadable}}));
  EXPECT_EQ(in("auto-000001"), chunks_of(40));

  // The same content as before, which is not taken to be stored already.
  change_in_own_pack({{1, 2}});
  EXPECT_EQ(in(), world);
  play(3, 1);
  EXPECT_FALSE(disk.files->contents("auto-000001.sav"));
}

TEST_F(Reclaiming, ADamagedPackDoesNotPushOutTheBackupThatDoesWithoutIt) {
  play(1, 1, "a");
  const Chunks good = world;
  disk.damage_body(change_in_own_pack({{1, 7}}, "a"));
  change_in_own_pack({{2, 7}}, "a");
  const SlotList set_aside = *store->list({.set_aside = true});
  ASSERT_EQ(set_aside.size(), 1U);
  ASSERT_TRUE(succeeded(store->restore(set_aside[0].name, "good")));
  EXPECT_EQ(in("good"), good);
}

TEST_F(Reclaiming, ADamagedSectionThatIsCarriedFromAnEarlierSaveStaysLost) {
  disk.damage_body(*packs_in(*disk.files).begin());
  const Save earlier = *store->load_latest();
  play(1, 40);
  const auto carry = [&](Capture& capture) { capture.carry(earlier); };
  EXPECT_TRUE(succeeded(store->save("a", carry).wait()));
  EXPECT_EQ(in(), with(chunks_of(40), {{0, unreadable}}));
}

}  // namespace
}  // namespace hitchless::test::reclaiming_test
