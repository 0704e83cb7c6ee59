// Slots: metadata, rotation, backups, recovery, and managing them.
#include <hitchless/io/sodium_cipher.hpp>

#include <filesystem>
#include <set>

#include "support/save_bytes.hpp"
#include "support/store_helpers.hpp"
#include "support/temp_folder.hpp"

namespace hitchless::test::store_slots_test {
namespace {

using namespace std::chrono_literals;
using Operation = FaultyStorage::Operation;

class Slots : public testing::Test {
 protected:
  void save(const Slot& slot, int number, const SaveOptions& save_options = {}) {
    ASSERT_TRUE(succeeded(save_number(store, slot, number, 100, save_options).wait()));
  }
  int backup_of(std::string_view slot) {
    return number_in(store.load(slot, {.from = LoadFrom::backup_only}));
  }
  void reopen() { store = disk.open(options); }

  void make_newer_format(std::string_view name) const {
    std::vector<std::byte> bytes = *disk.files->contents(name);
    test::make_newer_format(bytes);
    disk.files->put(name, bytes);
  }

  SetClock clock;
  StoreDisk disk;
  StoreOptions options = small_store();
  SaveStore store = disk.open(options);
};

TEST_F(Slots, ASlotKeepsItsOwnCopyOfItsName) {
  std::string name(200, 'a');
  const Slot slot = name;
  name.assign(200, 'b');
  save(slot, 7);
  EXPECT_EQ(number_in(store.load(std::string(200, 'a'))), 7);
}

TEST_F(Slots, ANameIsRefusedRatherThanCutShort) {
  for (const std::size_t letters : {101U, 128U, 5000U}) {
    std::string name;
    for (std::size_t i = 0; i < letters; ++i) name += "ë";
    const Result<void> saved = save_number(store, name, 1, 100, {}).wait();
    ASSERT_FALSE(saved);
    EXPECT_NE(saved.error().message().find("too long"), std::string_view::npos);
  }
  const SlotList slots = *store.list();
  EXPECT_TRUE(slots.empty());
}

TEST_F(Slots, AListingHasTheMetadata) {
  options.clock = &clock;
  reopen();
  const SaveOptions described{.title = "Zoë",
                              .game_version = "1.2",
                              .scene_name = "cave",
                              .play_time = 90s,
                              .data_version = 4,
                              .thumbnail = text_bytes("image"),
                              .playthrough = "rogue"};
  const SaveTicket ticket = store.save(Slot::quick(), described, [](Capture& capture) {
    capture.game_metadata([](Writer& out) { out.write("gold", 40); });
  });
  ASSERT_TRUE(succeeded(ticket.wait()));
  clock.time += 5s;
  const SlotList slots = *store.list({.thumbnails = true});
  ASSERT_EQ(slots.size(), 1U);
  EXPECT_EQ(listing(store), "quick-000001-X");
  EXPECT_EQ(ticket.slot(), slots[0].name);
  const SaveInfo& info = *slots[0].save;
  EXPECT_TRUE(info.metadata() == (Metadata{ticket.id(),
                                           {},
                                           1,
                                           SaveKind::quick,
                                           Timestamp(1000h),
                                           90s,
                                           "Zoë",
                                           "1.2",
                                           "cave",
                                           "rogue",
                                           4,
                                           info.metadata().lineage}));
  EXPECT_EQ(info.game_metadata().get("gold", 0), 40);
  EXPECT_EQ(info.thumbnail().size(), 5U);
  const SlotList without_thumbnails = *store.list();
  EXPECT_TRUE(without_thumbnails[0].save->thumbnail().empty());
  EXPECT_EQ((*store.load_latest()).time_since_saved(), 5s);
  clock.time -= 1h;
  EXPECT_EQ((*store.load_latest()).time_since_saved(), 0s);
}

TEST_F(Slots, ASaveDescendsFromTheLastOneLoadedOrWritten) {
  const auto metadata = [&](std::string_view slot) {
    const Save loaded = *disk.open().load(slot);
    return loaded.metadata();
  };
  save("a", 1);
  save("b", 2);
  ASSERT_TRUE(succeeded(store.load("a")));
  save("c", 3);
  save("d", 4, {.parent = metadata("b").id});
  store.forget_parent();
  save("e", 5);
  EXPECT_FALSE(metadata("a").parent);
  EXPECT_EQ(metadata("b").parent, metadata("a").id);
  EXPECT_EQ(metadata("c").parent, metadata("a").id);
  EXPECT_EQ(metadata("d").parent, metadata("b").id);
  EXPECT_FALSE(metadata("e").parent);
}

TEST_F(Slots, LatestIsRightAcrossRestartsAndAClockSetBack) {
  options.clock = &clock;
  options.keep_automatic = 2;
  options.keep_quick = 1;
  for (int i = 1; i <= 3; ++i) {
    reopen();
    EXPECT_EQ(number_in(store.load_latest()), i == 1 ? -1 : i - 1);
    clock.time -= 1h;
    save(Slot::quick(), 10 * i);
    save(Slot::automatic(), i);
  }
  EXPECT_EQ(listing(store), "auto-000006-X quick-000005-X auto-000004-X");
  const Result<Save> latest = store.load_latest();
  EXPECT_EQ(number_in(latest), 3);
  EXPECT_TRUE(latest->slot().starts_with("auto-000006"));
  EXPECT_TRUE(latest->conflicts().empty());
  EXPECT_FALSE(latest->recovery());
  EXPECT_EQ(number_in(store.load_latest({.kind = SaveKind::quick})), 30);
  EXPECT_TRUE(failed(store.load_latest({.kind = SaveKind::manual}), ErrorCode::not_found));
}

TEST_F(Slots, ShuffledFileTimesChangeNothing) {
  const TempFolder folder;
  store = *SaveStore::open(folder.path(), options);
  for (int i = 1; i <= 3; ++i) save(Slot::automatic(), i);
  const auto oldest = native_path(folder.path("auto-000001.sav"));
  std::filesystem::last_write_time(oldest, std::filesystem::last_write_time(oldest) + 24h);
  store = *SaveStore::open(folder.path(), options);
  EXPECT_EQ(number_in(store.load_latest()), 3);
  save(Slot::automatic(), 4);
  EXPECT_EQ(listing(store), "auto-000004-X auto-000003 auto-000002");
}

TEST_F(Slots, TwoStoresOnOneFolderShareTheOrder) {
  for (int i = 0; i < 20; ++i) save(std::to_string(i), i);
  SaveStore other = disk.open();
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 3; ++i) ASSERT_TRUE(succeeded(save_number(other, "theirs", i).wait()));
    save("ours", 100 + round);
    EXPECT_EQ(number_in(other.load_latest()), 100 + round);
  }
}

TEST_F(Slots, PruningSparesWhatTheStoreDidNotNameOrCannotRead) {
  for (int i = 1; i <= 3; ++i) save(Slot::automatic(), i);
  make_newer_format("auto-000001.sav");
  ASSERT_TRUE(succeeded(store.rename("auto-000002", "kept")));
  ASSERT_TRUE(succeeded(store.copy("auto-000003", "auto-000002")));
  save("auto-000005", 4);
  options.keep_automatic = 1;
  reopen();
  ASSERT_TRUE(succeeded(store.load_latest()));
  save(Slot::automatic(), 5);
  EXPECT_EQ(listing(store), "auto-000005-X auto-000005 auto-000002 kept auto-000001!");
}

TEST_F(Slots, AFullDiskChangesAndPrunesNothing) {
  for (int i = 1; i <= 3; ++i) save(Slot::automatic(), i);
  const std::string before = all_files(*disk.files);
  disk.faults->full_after(100);
  for (int i = 0; i < 5; ++i) {
    EXPECT_TRUE(failed(save_number(store, Slot::automatic(), 9, 3'000).wait(),
                       ErrorCode::storage_full, "autosave"));
  }
  EXPECT_TRUE(all_files(*disk.files) == before);
}

TEST_F(Slots, AFailureToPruneDoesNotFailTheSave) {
  disk.faults->fail(Operation::remove, 1);
  for (int i = 1; i <= 4; ++i) save(Slot::quick(), i);
  EXPECT_EQ((*store.list()).size(), 4U);
  save(Slot::quick(), 5);
  EXPECT_EQ(listing(store), "quick-000005 quick-000004 quick-000003");
}

TEST_F(Slots, AFileOfZerosIsRefusedAndTheBackupIsOffered) {
  save("a", 1);
  save("a", 2);
  disk.files->put("a.sav", std::vector<std::byte>(disk.files->contents("a.sav")->size()));
  EXPECT_TRUE(failed(store.load("a", {.from = LoadFrom::save_only}), ErrorCode::damaged, "backup"));
  const SlotList slots = *store.list();
  EXPECT_TRUE(slots[0].problem && slots[0].backup);
  for (const Result<Save>& loaded : {store.load("a"), store.load_latest()}) {
    ASSERT_EQ(number_in(loaded), 1);
    ASSERT_TRUE(loaded->recovery());
    EXPECT_EQ(loaded->recovery()->stand_in, Recovery::StandIn::backup);
    EXPECT_EQ(loaded->recovery()->cause.code(), ErrorCode::damaged);
  }
  disk.damage_body("a.sav.bak");
  EXPECT_TRUE(failed(store.load("a"), ErrorCode::damaged, "backup failed too"));
  EXPECT_TRUE(failed(store.load_latest(), ErrorCode::damaged, "none loads"));
}

TEST_F(Slots, ListingFlagsBadFilesAndContinueTakesTheNewestGoodOne) {
  for (const char* slot : {"older", "good", "short", "hollow"}) save(slot, slot[0]);
  const std::vector<std::byte> whole = *disk.files->contents("short.sav");
  disk.files->put("short.sav", std::span(whole).first(whole.size() / 2));
  disk.files->put("empty.sav", {});
  disk.files->put("foreign.sav", text_bytes(noise(500)));
  disk.files->put("notes.txt", text_bytes("not ours"));
  disk.damage_body("hollow.sav");
  EXPECT_EQ(listing(store), "hollow good older empty! foreign! short!");
  const Result<Save> latest = store.load_latest();
  ASSERT_EQ(number_in(latest), 'g');
  ASSERT_TRUE(latest->recovery());
  EXPECT_EQ(latest->recovery()->stand_in, Recovery::StandIn::older_save);
  EXPECT_EQ(latest->recovery()->failed_slot, "hollow");
  EXPECT_TRUE(failed(store.load("foreign"), ErrorCode::not_a_save));
  EXPECT_TRUE(failed(store.load("short"), ErrorCode::truncated));
}

TEST_F(Slots, ADamagedSaveIsSetAsideAndNeverBecomesTheBackup) {
  save("a", 1);
  save("a", 2);
  for (int i = 3; i <= 4; ++i) {
    disk.damage_body("a.sav");
    save("a", i);
  }
  EXPECT_EQ(disk.file_names(), "a.sav a.sav.X.aside a.sav.X.aside a.sav.bak");
  EXPECT_EQ(backup_of("a"), 1);
  EXPECT_EQ(listing(store), "a");
}

TEST_F(Slots, ANewerFormatHasItsOwnErrorAndIsNeverDeleted) {
  save("a", 1);
  save("a", 2);
  make_newer_format("a.sav");
  const std::string newer = file_text(*disk.files, "a.sav");
  EXPECT_TRUE(failed(store.load("a"), ErrorCode::newer_format));
  make_newer_format("a.sav.bak");
  const std::string newer_backup = file_text(*disk.files, "a.sav.bak");
  for (int i = 3; i <= 5; ++i) save("a", i);
  std::set<std::string> set_aside;
  const SlotList files = *store.list({.set_aside = true});
  for (const SlotInfo& file : files) set_aside.insert(file_text(*disk.files, file.name));
  EXPECT_TRUE(set_aside == (std::set{newer, newer_backup}));
}

TEST_F(Slots, BackupsCanBeTurnedOff) {
  options.keep_backups = false;
  reopen();
  save("a", 1);
  save("a", 2);
  EXPECT_EQ(disk.file_names(), "a.sav");
}

TEST_F(Slots, EncryptionCoversMetadataAndAnotherKeysSaveIsSetAside) {
  if (HITCHLESS_HAS_SODIUM == 0) GTEST_SKIP() << "built without libsodium";
  const auto use_key = [&](std::byte first) {
    options.cipher = *sodium_cipher(std::array<std::byte, 32>{first});
    reopen();
  };
  save("plain", 7);
  use_key(std::byte{1});
  save("a", 1, {.title = "secret title"});
  EXPECT_EQ(number_in(store.load("a")), 1);
  EXPECT_EQ(file_text(*disk.files, "a.sav").find("secret"), std::string::npos);
  EXPECT_EQ(listing(store), "a plain!");

  options.accept_unencrypted = true;
  use_key(std::byte{2});
  EXPECT_EQ(listing(store), "plain a!");
  EXPECT_TRUE(failed(store.load("a"), ErrorCode::wrong_key));
  save("a", 2);
  EXPECT_EQ(disk.file_names(), "a.sav a.sav.X.aside plain.sav");
}

TEST_F(Slots, TheWriterRefusesWhatTheReaderWould) {
  ASSERT_TRUE(succeeded(save_number(store, "large", 1, 9'000).wait()));
  options.limits.max_file_size = 5'000;
  reopen();
  EXPECT_TRUE(failed(store.load("large"), ErrorCode::limit_exceeded, "max_file_size"));
  EXPECT_TRUE(failed(save_number(store, "b", 2, 9'000).wait(), ErrorCode::limit_exceeded));
  EXPECT_EQ(disk.file_names(), "large.sav");
}

TEST_F(Slots, RemovingCopyingAndRenamingTakeTheBackupAlong) {
  save("a", 1);
  save("a", 2);
  ASSERT_TRUE(succeeded(store.copy("a", "b")));
  ASSERT_TRUE(succeeded(store.rename("b", "c")));
  ASSERT_TRUE(succeeded(store.remove("a")));
  EXPECT_EQ(disk.file_names(), "c.sav c.sav.bak");
  EXPECT_EQ(number_in(store.load("c")), 2);
  EXPECT_EQ(backup_of("c"), 1);
  EXPECT_TRUE(*store.exists("c"));
  EXPECT_FALSE(*store.exists("a"));
  EXPECT_TRUE(failed(store.remove("a"), ErrorCode::not_found, "slot 'a'"));
  EXPECT_TRUE(failed(store.rename("a", "d"), ErrorCode::not_found));
  EXPECT_TRUE(failed(store.rename("c", "c", IfExists::replace), ErrorCode::invalid_argument));
  disk.damage_body("c.sav");
  EXPECT_TRUE(failed(store.copy("c", "d"), ErrorCode::damaged));
}

TEST_F(Slots, AReplacedSlotKeepsItsSaveAsTheBackup) {
  for (const char* slot : {"a", "a", "b", "c"}) save(slot, slot[0], {.data_version = 3});
  reopen();
  EXPECT_TRUE(failed(store.copy("a", "b"), ErrorCode::already_exists, "'b'"));
  EXPECT_TRUE(failed(store.rename("a", "c"), ErrorCode::already_exists, "'c'"));
  ASSERT_TRUE(succeeded(store.copy("a", "b", IfExists::replace)));
  ASSERT_TRUE(succeeded(store.rename("a", "c", IfExists::replace)));
  EXPECT_EQ(disk.file_names(), "b.sav b.sav.bak c.sav c.sav.bak");
  for (const char* slot : {"b", "c"}) {
    EXPECT_EQ(number_in(store.load(slot)), 'a');
    EXPECT_EQ(backup_of(slot), slot[0]);
  }
}

TEST_F(Slots, RenamingASlotThatLoadsFromItsBackupKeepsWhatItLoads) {
  save("target", 7);
  save("a", 1);
  save("a", 2);
  disk.damage_body("a.sav");
  ASSERT_TRUE(succeeded(store.rename("a", "target", IfExists::replace)));
  EXPECT_EQ(disk.file_names(), "target.sav target.sav.X.aside target.sav.bak");
  EXPECT_EQ(number_in(store.load("target", {.from = LoadFrom::save_only})), 1);
  EXPECT_EQ(backup_of("target"), 7);
}

TEST_F(Slots, RenamingASaveThatThisBuildCannotLoadKeepsItsBackup) {
  save("target", 7);
  save("a", 1);
  save("a", 2);
  make_newer_format("a.sav");
  ASSERT_TRUE(succeeded(store.rename("a", "target", IfExists::replace)));
  EXPECT_TRUE(failed(store.load("target"), ErrorCode::newer_format));
  EXPECT_EQ(numbers_in(disk.files, {.set_aside = true}), "1");
}

TEST_F(Slots, FilesThatWereSetAsideAreListedRestoredAndRemoved) {
  save("a", 1, {.title = "from the beta", .data_version = 9});
  reopen();
  save("a", 2);
  disk.damage_body("a.sav");
  save("a", 3);
  const SlotList files = *store.list({.set_aside = true});
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(files[1].save->metadata().title, "from the beta");
  EXPECT_EQ(files[1].save->slot(), "a");

  EXPECT_TRUE(failed(store.restore(files[1].name, "a"), ErrorCode::already_exists));
  ASSERT_TRUE(succeeded(store.restore(files[1].name, "a", IfExists::replace)));
  EXPECT_EQ(number_in(store.load("a")), 1);
  EXPECT_EQ(backup_of("a"), 3);
  ASSERT_TRUE(succeeded(store.remove_set_aside(files[0].name)));
  EXPECT_TRUE(failed(store.remove_set_aside(files[0].name), ErrorCode::not_found));
  for (const char* name : {"a.sav", "a", "../a.sav.1.aside", "a.sav..aside"})
    EXPECT_TRUE(failed(store.remove_set_aside(name), ErrorCode::invalid_argument)) << name;
  EXPECT_EQ(disk.file_names(), "a.sav a.sav.bak");
}

TEST_F(Slots, AnOperationOnOneCostsTheSameAmongManyAsAmongFew) {
  // Counts each listed name as a call.
  struct Counting final : Storage {
    Result<void> mount() override { return {}; }
    Result<std::vector<std::string>> list() override {
      calls += (*files.list()).size();
      return files.list();
    }
    Result<std::unique_ptr<Source>> open(std::string_view name) override {
      ++calls;
      return files.open(name);
    }
    Result<std::unique_ptr<Transaction>> begin() override { return files.begin(); }
    Result<void> rename(std::string_view from, std::string_view to) override {
      return files.rename(from, to);
    }
    Result<void> remove(std::string_view name) override { return files.remove(name); }

    MemoryStorage files;
    std::size_t calls = 0;
  };
  save("seed", 1);
  const auto cost_among = [&](int count) {
    const auto storage = std::make_shared<Counting>();
    for (int i = 0; i < count; ++i)
      storage->files.put(std::to_string(i) + ".sav", *disk.files->contents("seed.sav"));
    store = *SaveStore::open(storage, small_store(WorkMode::straight_through));
    storage->calls = 0;
    for (int round = 0; round < 20; ++round) {
      save("7", round);
      save(Slot::automatic(), round);
      EXPECT_TRUE(store.load("7") && *store.exists("8") && store.copy("7", "x") &&
                  store.rename("x", "y") && store.remove("y"));
    }
    return storage->calls;
  };
  EXPECT_LE(cost_among(1'000), cost_among(50) * 5 / 4);
}

TEST_F(Slots, NamesInAnyScriptRoundTripAndStayInTheFolder) {
  const TempFolder outer;
  store = *SaveStore::open(outer.path("Сохранения"), options);
  int number = 0;
  for (const char* name : {"存档一", "a:b?", "CON", "../x", "..", "x.sav", "100%", "end. "}) {
    save(name, ++number);
    EXPECT_EQ(number_in(store.load(name)), number);
    const SlotList slots = *store.list();
    EXPECT_EQ(slots[0].name, name);
  }
  for (const std::string& name : {std::string(), std::string(2'000, 'x'), std::string("\xFF")}) {
    EXPECT_TRUE(
        failed(save_number(store, name, 0).wait(), ErrorCode::invalid_argument, "the name"));
    EXPECT_TRUE(failed(store.load(name), ErrorCode::invalid_argument));
  }
  using Entries = std::filesystem::directory_iterator;
  EXPECT_EQ(std::distance(Entries(native_path(outer.path())), Entries()), 1);
}

TEST_F(Slots, ListingAThousandLargeSavesReadsAsMuchAsAThousandTinyOnes) {
  options.clock = &clock;
  options.pool.buffer_size = 64 << 10;
  const auto bytes_to_list = [&](std::size_t size) {
    disk = {};
    reopen();
    EXPECT_TRUE(succeeded(save_number(store, "0", 1, size).wait()));
    const std::string file = file_text(*disk.files, "0.sav");
    for (int i = 1; i < 1000; ++i) disk.files->put(std::to_string(i) + ".sav", text_bytes(file));
    const std::uint64_t before = disk.faults->bytes_read();
    const SlotList slots = *store.list();
    EXPECT_EQ(slots.size(), 1000U);
    EXPECT_GT(slots[999].save->file_size(), size);
    return disk.faults->bytes_read() - before;
  };
  EXPECT_EQ(bytes_to_list(100'000), bytes_to_list(1));
}

}  // namespace
}  // namespace hitchless::test::store_slots_test
