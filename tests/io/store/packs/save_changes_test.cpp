// What `save_changes` builds on, and what becomes of changes whose save goes wrong.
#include <hitchless/io/sodium_cipher.hpp>

#include "support/allocation_counter.hpp"
#include "support/chunks.hpp"
#include "support/event_loop_storage.hpp"
#include "support/golden_save.hpp"

namespace hitchless::test::save_changes_test {
namespace {

using Operation = FaultyStorage::Operation;

class SaveChanges : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(succeeded(save_chunks(store, "first", world).wait())); }

  void reopen() { store = disk.open(options); }
  Result<void> change(const Slot& slot, const Chunks& changes) {
    return change_chunks(store, slot, changes).wait();
  }
  [[nodiscard]] Chunks in(std::string_view slot = {}) const { return chunks_in(disk.files, slot); }

  const Chunks world = with(chunks_of(80), {{root_chunk, 1}});
  StoreDisk disk;
  KeptLog log;
  StoreOptions options = world_store(&log);
  SaveStore store = disk.open(options);
};

TEST_F(SaveChanges, ReplacesAddsAndRemovesSectionsAndKeepsTheRest) {
  const Chunks changes{{3, 2}, {500, 2}, {4, removed}, {501, removed}};
  const std::array thumbnail{std::byte{7}};
  store.save_changes("a", {.thumbnail = thumbnail}, [&](Capture& capture) {
    write_chunks(capture, changes);
    capture.game_metadata([](Writer& out) { out.write("chapter", 9); });
  });
  EXPECT_EQ(in("a"), with(world, changes));
  EXPECT_EQ(in("first"), world);
  const Save with_thumbnail = *store.load("a");
  EXPECT_EQ(with_thumbnail.thumbnail().size(), 1U);

  store.save_changes("b", [](Writer& root) { root.write("value", 5); });
  const Save save = *store.load("b");
  EXPECT_EQ(chunks_in(save), with(with(world, changes), {{root_chunk, 5}}));
  EXPECT_EQ(save.game_metadata().get("chapter", 0), 9);
}

TEST_F(SaveChanges, AWholeSaveStoresNoUnchangedSectionAgainAndDropsWhatItLacks) {
  reopen();
  ASSERT_TRUE(succeeded(store.load("first")));
  const Chunks next = with(world, {{3, 2}, {4, removed}, {root_chunk, removed}});
  const std::uint64_t before = disk.faults->bytes_written();
  const SaveTicket ticket = save_chunks(store, "a", next);
  EXPECT_EQ(in("a"), next);
  EXPECT_EQ(ticket.stats().stored_bytes, disk.faults->bytes_written() - before);
  EXPECT_LT(ticket.stats().stored_bytes, 6 * chunk_size);
}

TEST_F(SaveChanges, SectionsCarriedFromAPackAreNeitherReadNorWritten) {
  const Save save = *store.load("first");
  const std::uint64_t before = disk.faults->bytes_read() + disk.faults->bytes_written();
  store.save("a", [&](Capture& capture) { capture.carry(save); });
  EXPECT_LT(disk.faults->bytes_read() + disk.faults->bytes_written() - before, 20 * chunk_size);
  EXPECT_EQ(in("a"), world);
}

TEST_F(SaveChanges, SectionsCarriedFromAnEarlierSaveOrAnotherFolderAreCopied) {
  const Save earlier = *store.load("first");
  save_chunks(store, "first", chunks_of(80, 2));
  ASSERT_TRUE(succeeded(store.remove("first")));
  const StoreDisk elsewhere;
  SaveStore other = elsewhere.open(options);
  for (SaveStore* each : {&store, &other})
    each->save("a", [&](Capture& capture) { capture.carry(earlier); });
  EXPECT_EQ(in("a"), world);
  EXPECT_EQ(chunks_in(elsewhere.files, "a"), world);
}

TEST_F(SaveChanges, NeedsASaveToChangeUnlessTheFolderHasNone) {
  reopen();
  EXPECT_TRUE(failed(change("first", {{1, 2}}), ErrorCode::invalid_argument, "forget_parent"));
  EXPECT_TRUE(failed(store.load("missing"), ErrorCode::not_found));
  EXPECT_TRUE(failed(change("first", {{2, 2}}), ErrorCode::invalid_argument, "forget_parent"));
  EXPECT_EQ(in(), world);

  store.forget_parent();
  EXPECT_TRUE(succeeded(change("new", {{3, 2}})));
  EXPECT_EQ(in("new"), (Chunks{{3, 2}}));

  const StoreDisk empty;
  SaveStore fresh = empty.open(options);
  change_chunks(fresh, "a", {{1, 1}});
  EXPECT_EQ(chunks_in(empty.files), (Chunks{{1, 1}}));
}

TEST_F(SaveChanges, RefusesToChangeTheSaveOfAnotherPlaythrough) {
  const auto change_as = [&](std::string_view name, const Chunks& changes) {
    const auto write = [&](Capture& capture) { write_chunks(capture, changes); };
    return store.save_changes("a", {.playthrough = name}, write).wait();
  };
  EXPECT_TRUE(succeeded(change_as("ann", {{1, 2}})));
  EXPECT_TRUE(failed(change_as("bob", {{2, 2}}), ErrorCode::invalid_argument, "'ann'"));
  EXPECT_TRUE(succeeded(change_as("ann", {{3, 2}})));
  EXPECT_EQ(in(), with(world, {{1, 2}, {3, 2}}));
}

TEST_F(SaveChanges, GoesOnFromAnEarlierSaveThatWasLoaded) {
  change_chunks(store, "a", {{1, 2}});
  ASSERT_TRUE(succeeded(store.load("first")));
  change_chunks(store, "b", {{2, 3}});
  EXPECT_EQ(in("a"), with(world, {{1, 2}}));
  EXPECT_EQ(in("b"), with(world, {{2, 3}}));
}

TEST_F(SaveChanges, BuildsOnAnOrdinarySaveThatWasWrittenOrLoadedAndRenamed) {
  options.incremental = false;
  reopen();
  const Chunks ordinary = with(chunks_of(9, 4), {{root_chunk, 4}});
  save_chunks(store, "first", ordinary);
  EXPECT_TRUE(succeeded(change("a", {{1, 5}})));
  EXPECT_EQ(in("a"), with(ordinary, {{1, 5}}));
  EXPECT_EQ(chunks_in(load_from(*disk.files->contents("first.sav"))), ordinary);

  ASSERT_TRUE(succeeded(store.load("first")));
  ASSERT_TRUE(succeeded(store.rename("first", "moved")));
  EXPECT_TRUE(succeeded(change("moved", {{2, 5}})));
  EXPECT_EQ(in("moved"), with(ordinary, {{2, 5}}));

  save_chunks(store, "gone", ordinary);
  ASSERT_TRUE(succeeded(store.remove("gone")));
  EXPECT_TRUE(failed(change("a", {{2, 6}}), ErrorCode::io, "save everything"));
}

TEST_F(SaveChanges, AWholeSaveWithoutSectionsNeverPassesForTheWorld) {
  for (const bool incremental : {true, false}) {
    options.incremental = incremental;
    reopen();
    ASSERT_TRUE(succeeded(store.load("first")));
    ASSERT_TRUE(succeeded(change("w", {{1, 2}})));
    for (int round = 0; round < 2; ++round) {
      ASSERT_TRUE(succeeded(save_chunks(store, "settings", {{root_chunk, 7}}).wait()));
      EXPECT_TRUE(failed(change("w", {{2, 2}}), ErrorCode::invalid_argument, "'settings'"));
      EXPECT_TRUE(failed(change("w", {{3, 2}}), ErrorCode::invalid_argument, "of slot 'w'"));
      EXPECT_TRUE(failed(store.load_section(chunk_key(4)), ErrorCode::invalid_argument, "load"));
    }
    EXPECT_EQ(chunks_in(store.load("w")), with(world, {{1, 2}}));
    EXPECT_TRUE(succeeded(change("w", {{5, 2}})));
    EXPECT_EQ(in("w"), with(world, {{1, 2}, {5, 2}}));
  }
}

TEST_F(SaveChanges, AWorldThatSavesWithoutSectionsPushOutIsSetAside) {
  options.keep_automatic = 2;
  for (const Slot& slot : {Slot("w"), Slot::automatic()}) {
    for (const bool incremental : {true, false}) {
      options.incremental = incremental;
      const StoreDisk own;
      SaveStore game = own.open(options);
      ASSERT_TRUE(succeeded(change_chunks(game, slot, chunks_of(200)).wait()));
      for (int round = 0; round < 4; ++round) save_chunks(game, slot, {{root_chunk, round}});
      for (int round = 0; round < 4; ++round) save_chunks(game, slot, {{1, round}});
      std::vector<std::string> aside = *own.files->list();
      std::erase_if(aside, [](const std::string& name) { return !name.ends_with(".aside"); });
      ASSERT_EQ(aside.size(), 1U);
      ASSERT_TRUE(succeeded(game.restore(aside[0], "back")));
      EXPECT_EQ(chunks_in(own.files, "back"), chunks_of(200));
    }
  }
}

TEST_F(SaveChanges, BuildsOnAnOrdinarySaveThatACopyHasMadeTheBackup) {
  options.incremental = false;
  reopen();
  save_chunks(store, "other", chunks_of(2, 9));
  save_chunks(store, "w", chunks_of(4, 2));
  ASSERT_TRUE(succeeded(store.copy("other", "w", IfExists::replace)));
  const Result<Document> section = store.load_section(chunk_key(1));
  ASSERT_TRUE(succeeded(section));
  EXPECT_EQ(section->root().get("value", 0), 2);
  EXPECT_TRUE(succeeded(change("a", {{1, 3}})));
  EXPECT_EQ(in("a"), with(chunks_of(4, 2), {{1, 3}}));
}

TEST_F(SaveChanges, ASaveWithSectionsOrANewGameEndsTheDoubt) {
  save_chunks(store, "settings", {{root_chunk, 7}});
  save_chunks(store, "a", chunks_of(2));
  EXPECT_TRUE(succeeded(change("a", {{2, 1}})));
  EXPECT_EQ(in("a"), chunks_of(3));

  store.forget_parent();
  save_chunks(store, "b", {{root_chunk, 7}});
  EXPECT_TRUE(succeeded(change("b", {{1, 1}})));
  EXPECT_EQ(in("b"), (Chunks{{root_chunk, 7}, {1, 1}}));
}

TEST_F(SaveChanges, ChangesMadeBeforeTheGameHasALoadStayOutOfTheLoadedWorld) {
  for (const WorkMode mode : {WorkMode::pumped, WorkMode::straight_through}) {
    options.mode = mode;
    reopen();
    ASSERT_TRUE(succeeded(save_chunks(store, "played", chunks_of(5, 2)).wait()));
    const Ticket<Save> loading = store.load_async("first");
    const SaveTicket early = change_chunks(store, "a", {{1, 3}, {root_chunk, 3}});
    ASSERT_TRUE(succeeded(loading.wait()));
    EXPECT_TRUE(failed(early.wait(), ErrorCode::invalid_argument, "two worlds"));
    EXPECT_TRUE(succeeded(change("a", {{2, 4}})));
    EXPECT_EQ(in("a"), with(world, {{2, 4}}));
  }
}

TEST_F(SaveChanges, ALoadThatFailsStopsNoChanges) {
  static_cast<void>(store.load_async("missing"));
  EXPECT_TRUE(succeeded(change("a", {{1, 2}})));
  EXPECT_EQ(in("a"), with(world, {{1, 2}}));
}

TEST_F(SaveChanges, AWholeSaveMadeDuringALoadDoesNotPassForTheLoadedWorld) {
  const Ticket<Save> loading = store.load_async("first");
  save_chunks(store, "a", chunks_of(5, 2));
  EXPECT_TRUE(succeeded(change("a", {{1, 3}})));
  ASSERT_TRUE(succeeded(loading.wait()));
  EXPECT_TRUE(failed(change("a", {{2, 4}}), ErrorCode::invalid_argument, "load again"));
  EXPECT_TRUE(failed(store.load_section(chunk_key(9)), ErrorCode::invalid_argument, "load again"));
  EXPECT_EQ(in("a"), with(chunks_of(5, 2), {{1, 3}}));
}

TEST_F(SaveChanges, BuildsOnASaveOfFormat1) {
  disk.files->put("old.sav", golden_save("plain"));
  const Save old = *store.load("old");
  EXPECT_TRUE(succeeded(change("old", {{900, 2}})));
  const Save save = *store.load("old", {.from = LoadFrom::save_only});
  EXPECT_EQ(save.sections().size(), old.sections().size() + 1);
  EXPECT_EQ(save.root().get("i16", 0), -0x0102);
  EXPECT_EQ(save.find_section("army")->data_version(), 4U);
  EXPECT_TRUE(save.section("army")->contains("units"));
}

TEST_F(SaveChanges, ChangesThatTheStorageRefusedGoIntoTheNextSave) {
  // Large enough to need a pack while it is still being taken in.
  constexpr std::size_t large = 800'000;
  disk.faults->full_after(0);
  const Chunks first{{1, 2}, {2, 2}, {3, 2}, {4, 2}, {5, removed}, {root_chunk, 2}};
  EXPECT_TRUE(failed(change_chunks(store, "a", first, large).wait(), ErrorCode::storage_full));
  EXPECT_TRUE(failed(change("a", {{1, 3}}), ErrorCode::storage_full));
  EXPECT_TRUE(failed(change("", {{6, 3}}), ErrorCode::invalid_argument));
  disk.faults->heal();
  EXPECT_TRUE(succeeded(change("a", {{2, 4}})));
  EXPECT_EQ(in(), with(with(world, first), {{1, 3}, {6, 3}, {2, 4}}));
}

TEST_F(SaveChanges, ACancelledSaveChangesNothing) {
  store.save_changes("a", [](Capture& capture) {
    write_chunks(capture, {{1, 2}, {2, removed}});
    capture.cancel();
  });
  EXPECT_TRUE(succeeded(change("a", {{3, 2}})));
  EXPECT_EQ(in(), with(world, {{3, 2}}));
}

TEST_F(SaveChanges, AfterAFailedCaptureNoSaveLeavesItsSectionsOutInSilence) {
  const SaveTicket twice = store.save_changes("a", [](Capture& capture) {
    write_chunks(capture, {{1, 2}, {2, 2}});
    write_chunks(capture, {{2, removed}, {3, 2}});
  });
  EXPECT_TRUE(failed(twice.wait(), ErrorCode::already_exists, "section #2"));
  EXPECT_TRUE(failed(change("a", {{2, 3}, {9, 3}}), ErrorCode::invalid_argument, "section #1"));
  EXPECT_TRUE(succeeded(change("a", {{1, 4}, {3, 4}})));
  EXPECT_EQ(in(), with(world, {{1, 4}, {2, 3}, {3, 4}, {9, 3}}));
}

TEST_F(SaveChanges, AfterAFailedOrdinarySaveItTakesAWholeSaveOrALoad) {
  options.incremental = false;
  reopen();
  ASSERT_TRUE(succeeded(store.load("first")));
  disk.faults->fail(Operation::commit, 1);
  EXPECT_FALSE(save_chunks(store, "a", chunks_of(3, 2)).wait());
  EXPECT_TRUE(failed(change("a", {{1, 3}}), ErrorCode::invalid_argument, "save everything"));
  save_chunks(store, "a", chunks_of(3, 4));
  EXPECT_TRUE(succeeded(change("a", {{2, 5}})));
  EXPECT_EQ(in(), (Chunks{{0, 4}, {1, 4}, {2, 5}}));
}

TEST_F(SaveChanges, OnlyItCanRemoveASection) {
  EXPECT_TRUE(failed(save_chunks(store, "a", {{1, removed}}).wait(), ErrorCode::invalid_argument,
                     "only save_changes"));
}

TEST_F(SaveChanges, ASupersededSaveLeavesItsChangesToTheLaterOnes) {
  const SaveTicket waiting =
      store.save_changes("a", {.thumbnail_later = true},
                         [](Capture& capture) { write_chunks(capture, {{1, 2}, {2, 2}}); });
  EXPECT_TRUE(succeeded(change("a", {{2, 3}})));
  EXPECT_TRUE(succeeded(waiting.wait()));
  EXPECT_TRUE(waiting.superseded());
  EXPECT_EQ(in(), with(world, {{1, 2}, {2, 3}}));
}

TEST_F(SaveChanges, ASaveThatALaterOnePassesEndsUpWithTheChangesOfBoth) {
  for (const Slot& slot : {Slot("a"), Slot::automatic()}) {
    ASSERT_TRUE(succeeded(store.load("first")));
    std::optional<SectionWriter> open;
    const SaveTicket slow = store.save_changes(slot, [&](Capture& capture) {
      write_chunks(capture, {{1, 2}, {2, 2}});
      open = capture.begin_section(chunk_key(3));
    });
    EXPECT_TRUE(succeeded(change(slot, {{2, 3}})));
    EXPECT_EQ(in(), with(world, {{2, 3}}));
    open->writer().write("value", 2);
    open->finish();
    EXPECT_TRUE(succeeded(slow.wait()));
    EXPECT_EQ(in(), with(world, {{1, 2}, {2, 3}, {3, 2}}));
    EXPECT_TRUE(succeeded(change(slot, {{4, 4}})));
    EXPECT_EQ(in(), with(world, {{1, 2}, {2, 3}, {3, 2}, {4, 4}}));
  }
}

TEST_F(SaveChanges, ManyMayBePendingInEveryModeOnStorageThatFinishesLater) {
  disk.faults->settle_after(1);
  for (const WorkMode mode : {WorkMode::background, WorkMode::pumped, WorkMode::straight_through}) {
    options.mode = mode;
    options.compress = true;
    reopen();
    ASSERT_TRUE(succeeded(store.load_async("first").wait()));
    Chunks expected = world;
    for (int round = 2; round < 9; ++round) {
      const Chunks changes{{round, round}, {round + 1, round}, {40 + round, removed}};
      change_chunks(store, Slot::quick(), changes);
      expected = with(expected, changes);
    }
    EXPECT_TRUE(succeeded(store.flush()));
    EXPECT_EQ(in(), expected);
  }
}

TEST_F(SaveChanges, AStoreThatClosesInABrowserFinishesFromTheEventLoop) {
  const auto browser = std::make_shared<EventLoopStorage>();
  {
    SaveStore closing = *SaveStore::open_async(browser, options);
    save_chunks(closing, "a", world);
    change_chunks(closing, "a", {{1, 2}});
  }
  while (browser->turn()) continue;
  EXPECT_EQ(chunks_in({browser, &browser->files}), with(world, {{1, 2}}));
}

TEST_F(SaveChanges, AWarmCaptureAllocatesNothing) {
  options.mode = WorkMode::pumped;
  reopen();
  const Save save = *store.load("first");
  const AllocationCounter counter;
  const SaveTicket ticket = store.save_changes(Slot::automatic(), [&](Capture& capture) {
    capture.section(chunk_key(1), [](Writer& out) { out.write("value", 2); });
    capture.remove(chunk_key(2));
  });
  EXPECT_EQ(counter.count(), 0U);
  EXPECT_TRUE(succeeded(ticket.wait()));
}

TEST_F(SaveChanges, LimitsOfSizeApplyToEachSectionAndNotToTheWorld) {
  options.limits = {.max_file_size = 5'000, .max_decoded_size = 2'000, .max_sections = 81};
  reopen();
  ASSERT_TRUE(succeeded(store.load("first")));
  EXPECT_TRUE(succeeded(change("a", chunks_of(81, 2))));
  EXPECT_EQ(chunks_in(store.load("a")), with(world, chunks_of(81, 2)));
  EXPECT_TRUE(failed(change("a", {{81, 2}}), ErrorCode::limit_exceeded, "max_sections"));
  EXPECT_TRUE(failed(change_chunks(store, "a", {{1, 3}}, 3'000).wait(), ErrorCode::limit_exceeded,
                     "max_decoded_size"));
  EXPECT_TRUE(succeeded(change("a", {{1, 3}, {81, removed}})));
}

class EncryptedChanges : public SaveChanges {
 protected:
  void SetUp() override {
    if (HITCHLESS_HAS_SODIUM == 0) GTEST_SKIP() << "needs libsodium";
    SaveChanges::SetUp();
    options.accept_unencrypted = true;
    use_key(1);
    ASSERT_TRUE(succeeded(store.load("first")));
    ASSERT_TRUE(succeeded(change("a", {{1, 2}})));
    options.accept_unencrypted = false;
    reopen();
  }

  void use_key(std::uint8_t first) {
    options.cipher = *sodium_cipher(std::array<std::byte, 32>{std::byte{first}});
    reopen();
  }
};

TEST_F(EncryptedChanges, TakingUpEncryptionLeavesNothingInTheClear) {
  ASSERT_TRUE(succeeded(store.remove("first")));
  EXPECT_EQ(chunks_in(store.load("a")), with(world, {{1, 2}}));
  for (const std::string& pack : packs_in(*disk.files))
    EXPECT_NE(header_of(*disk.files->contents(pack)).cipher(), 0) << pack;
  EXPECT_LT(save_chunks(store, "b", world).stats().stored_bytes, 6 * chunk_size);
}

TEST_F(EncryptedChanges, NoPackOrBlockCanStandInForAnother) {
  ASSERT_TRUE(succeeded(store.remove("first")));
  const std::string earlier = *packs_in(*disk.files).begin();
  const SaveBytes replayed = *disk.files->contents(earlier);
  store.forget_parent();
  save_chunks(store, "b", chunks_of(80, 3));
  ASSERT_TRUE(succeeded(store.remove("a")));
  const std::string name = *packs_in(*disk.files).begin();
  SaveBytes pack = *disk.files->contents(name);

  // Chunk 0 comes first in both.
  const auto end = static_cast<std::ptrdiff_t>(blocks_in(pack).at(0).end());
  std::copy(replayed.begin() + 40, replayed.begin() + end, pack.begin() + 40);
  disk.files->put(name, pack);
  EXPECT_EQ(chunks_in(store.load("b")), with(chunks_of(80, 3), {{0, unreadable}}));
  disk.files->put(name, replayed);
  EXPECT_EQ(chunks_in(store.load("b")), chunks_of(80, unreadable));
}

TEST_F(EncryptedChanges, AStoreWithAnotherKeyKeepsTheirPacksAndReclaimsItsOwn) {
  SetClock clock;
  options.clock = &clock;
  for (int session = 0; session < 4; ++session) {
    use_key(2);
    save_chunks(store, "other", chunks_of(80, 5 + session));
    clock.time += std::chrono::hours(10'000);
  }
  options.clock = nullptr;
  use_key(1);
  EXPECT_EQ(chunks_in(store.load("a")), with(world, {{1, 2}}));
  // Those of "first", "a", "other" and its backup.
  EXPECT_EQ(packs_in(*disk.files).size(), 4U);
}

}  // namespace
}  // namespace hitchless::test::save_changes_test
