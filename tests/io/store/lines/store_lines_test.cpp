// Lines of descent: what rotation and overwriting spare, and what "continue" takes and says.
#include <fstream>
#include <functional>
#include <iterator>

#include "support/store_helpers.hpp"

namespace hitchless::test::store_lines_test {
namespace {

using namespace std::chrono_literals;
using Operation = FaultyStorage::Operation;

/// A folder, a clock, and the game that runs there.
struct Machine {
  Machine() { launch(); }

  void launch() {
    store.reset();
    options.clock = &clock;
    options.hooks = &log;
    store = disk.open(options);
  }
  /// Starts the game and continues.
  int resume() {
    launch();
    return number_in(store->load_latest());
  }
  void save(const Slot& slot, int number, const SaveOptions& save_options = {}) {
    clock.time += 1min;
    ASSERT_TRUE(succeeded(save_number(*store, slot, number, 0, save_options).wait()));
  }
  void autosave(int first, int last, const SaveOptions& save_options = {}) {
    for (int number = first; number <= last; ++number)
      save(Slot::automatic(), number, save_options);
  }
  /// As file sync that lets the sender win.
  void receive_from(const Machine& other) const {
    for (const std::string& name : *other.disk.files->list())
      disk.files->put(name, *other.disk.files->contents(name));
  }
  [[nodiscard]] std::string numbers(const ListOptions& list = {}) const {
    return numbers_in(disk.files, list);
  }
  [[nodiscard]] std::string file_of(int number) const {
    for (const std::string& name : *disk.files->list()) {
      if (number_in(load_from(*disk.files->contents(name))) == number) return name;
    }
    return {};
  }
  [[nodiscard]] std::string slot_of(int number) const {
    return file_of(number).substr(0, file_of(number).find('.'));
  }
  /// What "continue" takes, then the other side of each conflict.
  std::string continue_says(const LatestOptions& latest = {}) {
    const Result<Save> save = store->load_latest(latest);
    std::string said = std::to_string(number_in(save));
    for (const SaveInfo& other : save->conflicts()) {
      const auto file = disk.files->contents(std::string(other.slot()) +
                                             (other.is_backup() ? ".sav.bak" : ".sav"));
      said += " or " + std::to_string(number_in(load_from(*file)));
    }
    return said;
  }

  SetClock clock;
  KeptLog log;
  StoreDisk disk;
  StoreOptions options = small_store(WorkMode::straight_through);
  std::optional<SaveStore> store;
};

class Lines : public testing::Test {
 protected:
  /// Both go on from save 3: the desktop to 14, and an hour later the laptop to 22.
  void play_apart() {
    desktop.autosave(1, 3);
    laptop.receive_from(desktop);
    ASSERT_EQ(desktop.resume(), 3);
    desktop.autosave(11, 14);
    laptop.clock.time = desktop.clock.time + 1h;
    ASSERT_EQ(laptop.resume(), 3);
    laptop.autosave(21, 22);
  }

  Machine desktop;
  Machine laptop;
};

TEST_F(Lines, OneMachineKeepsItsCountOverManySessions) {
  desktop.autosave(1, 2);
  for (int session = 3; session <= 50; ++session) {
    ASSERT_EQ(desktop.resume(), session - 1);
    desktop.autosave(session, session);
  }
  EXPECT_EQ(desktop.numbers(), "50 49 48");
  EXPECT_EQ(desktop.continue_says(), "50");
}

TEST_F(Lines, TwoMachinesThatGoOnFromOneSaveAreTwoLines) {
  play_apart();
  desktop.receive_from(laptop);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "22 or 14");
  desktop.clock.time += 2h;
  desktop.autosave(23, 27);
  EXPECT_EQ(desktop.numbers(), "27 26 25 14 13 12");
}

TEST_F(Lines, AConflictIsReportedUntilThePlayerGoesOnWithOneSide) {
  play_apart();
  desktop.receive_from(laptop);
  for (int launch = 0; launch < 2; ++launch) {
    desktop.launch();
    EXPECT_EQ(desktop.continue_says(), "22 or 14");
  }
  ASSERT_EQ(number_in(desktop.store->load(desktop.slot_of(14))), 14);
  // The choice holds though this machine's clock is behind the other's.
  desktop.autosave(15, 18);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "18");
  EXPECT_EQ(desktop.numbers(), "18 17 16 22 21");
}

TEST_F(Lines, SavesThatArriveInTheMiddleOfASessionAreSparedAndReported) {
  play_apart();
  desktop.receive_from(laptop);
  desktop.autosave(15, 18);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "18 or 22");
}

TEST_F(Lines, PlayingInTurnsIsNoConflictWhateverTheClocksSay) {
  laptop.clock.time -= 9'000h;
  desktop.autosave(1, 3);
  laptop.receive_from(desktop);
  ASSERT_EQ(laptop.resume(), 3);
  laptop.autosave(4, 9);
  desktop.receive_from(laptop);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "9");
  desktop.autosave(10, 10);
  EXPECT_EQ(desktop.numbers(), "10 9 8");
}

TEST_F(Lines, ANewGameSparesTheOldOneAndIsNoConflict) {
  desktop.autosave(1, 3);
  desktop.store->forget_parent();
  desktop.autosave(11, 15);
  desktop.launch();
  desktop.clock.time -= 100h;
  desktop.autosave(21, 25);
  EXPECT_EQ(desktop.numbers(), "25 24 23 15 14 13 3 2 1");
  EXPECT_EQ(desktop.continue_says(), "25");
}

TEST_F(Lines, TheFolderStaysBoundedHoweverManyLinesBegin) {
  desktop.options.keep_automatic = 2;
  desktop.launch();
  for (int game = 1; game <= 36; ++game) {
    desktop.store->forget_parent();
    desktop.autosave(10 * game, (10 * game) + 1);
  }
  EXPECT_EQ(desktop.disk.files->list()->size(), (9U * 2) + 24);
  EXPECT_NE(desktop.file_of(41), "");
  EXPECT_EQ(desktop.file_of(31), "");
}

TEST_F(Lines, LoadingAnOldSaveDoesNotCostTheHoursAfterIt) {
  desktop.save("early", 1);
  desktop.autosave(2, 20);
  for (int death = 1; death <= 10; ++death) {
    ASSERT_EQ(number_in(desktop.store->load("early")), 1);
    desktop.autosave(100 * death, (100 * death) + 1);
  }
  EXPECT_EQ(desktop.numbers(), "1001 1000 901 801 701 601 501 20 1");
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "1001");
}

TEST_F(Lines, TheBranchThatWasJustLeftSurvivesThoughOthersAreLonger) {
  for (int death = 1; death <= 8; ++death) {
    desktop.save("checkpoint", 100 * death);
    desktop.autosave((100 * death) + 1, (100 * death) + (death == 8 ? 1 : 5));
    ASSERT_TRUE(succeeded(desktop.store->load("checkpoint")));
  }
  desktop.autosave(1, 4);
  EXPECT_NE(desktop.file_of(801), "");
}

TEST_F(Lines, NewGamesOnTwoMachinesThatHaveSyncedGetDifferentNames) {
  desktop.autosave(1, 1);
  laptop.receive_from(desktop);
  for (Machine* machine : {&desktop, &laptop}) machine->launch();
  desktop.autosave(11, 11);
  laptop.clock.time += 1h;
  laptop.autosave(21, 21);
  desktop.receive_from(laptop);
  EXPECT_EQ(desktop.numbers(), "21 11 1");
}

TEST_F(Lines, ContinueReportsABackupThatItsSlotDoesNotCarryOn) {
  desktop.save("slot", 1);
  laptop.receive_from(desktop);
  for (const int number : {2, 3}) desktop.save("slot", number);
  EXPECT_EQ(desktop.continue_says(), "3");
  desktop.receive_from(laptop);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "1 or 2");
  desktop.save("slot", 4);
  EXPECT_EQ(desktop.continue_says(), "4");
  EXPECT_EQ(desktop.numbers({.set_aside = true}), "2");
}

TEST_F(Lines, AFileThatWasDamagedBeforeTheLatestSaveIsNoLongerReported) {
  desktop.autosave(1, 2);
  desktop.disk.files->put(desktop.file_of(2), {});
  for (const bool is_reported : {true, false}) {
    desktop.launch();
    const Save save = *desktop.store->load_latest();
    EXPECT_EQ(save.recovery().has_value(), is_reported);
    desktop.autosave(3, 3);
  }
}

TEST_F(Lines, AnotherMachinesSaveIsNotGivenUpByOpeningOrListing) {
  for (const bool arrives_before_launch : {true, false}) {
    Machine here;
    Machine there;
    here.save("slot", 1);
    here.save(Slot::quick(), 2);
    there.receive_from(here);
    ASSERT_EQ(there.resume(), 2);
    there.save("slot", 20);
    here.disk.files->put("slot.sav", *there.disk.files->contents("slot.sav"));
    if (arrives_before_launch) {
      here.launch();
      ASSERT_EQ(number_in(here.store->load_latest({.kind = SaveKind::quick})), 2);
    } else {
      ASSERT_TRUE(succeeded(here.store->list()));
    }
    for (const int number : {3, 4}) here.save("slot", number);
    EXPECT_EQ(here.numbers({.set_aside = true}), "20");
  }
}

TEST_F(Lines, EachPlaythroughHasItsOwnAutosavesListAndContinue) {
  desktop.autosave(1, 4, {.playthrough = "Zoë"});
  desktop.autosave(11, 14, {.playthrough = "Kai"});
  desktop.autosave(5, 5, {.playthrough = "Zoë"});
  EXPECT_EQ(desktop.numbers({.playthrough = "Zoë"}), "5 4 3");
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "5");
  EXPECT_EQ(desktop.continue_says({.playthrough = "Kai"}), "14");
  desktop.autosave(15, 15);
  EXPECT_EQ(desktop.numbers({.playthrough = "Kai"}), "15 14 13");
  EXPECT_TRUE(failed(desktop.store->load_latest({.playthrough = ""}), ErrorCode::not_found));
}

TEST_F(Lines, ADamagedSaveDoesNotCountAmongThoseThatAreKept) {
  desktop.autosave(1, 3);
  for (const int number : {2, 3}) desktop.disk.damage_body(desktop.file_of(number));
  desktop.autosave(4, 5);
  EXPECT_EQ(desktop.numbers(), "5 4 -1 -1 1");
  desktop.autosave(6, 6);
  EXPECT_EQ(desktop.numbers(), "6 5 4");
}

TEST_F(Lines, AnOlderGameIsToldOfANewerGamesSavesAndSupersedesNone) {
  {
    const GameVersion beta(3);
    desktop.autosave(1, 3);
    desktop.save("slot", 4);
  }
  {
    const GameVersion stable(2);
    desktop.launch();
    EXPECT_TRUE((*desktop.store->load_latest()).from_newer_game());
    desktop.autosave(5, 8);
    for (const int number : {9, 10}) desktop.save("slot", number);
    EXPECT_FALSE((*desktop.store->load_latest()).from_newer_game());
  }
  EXPECT_EQ(desktop.numbers({.set_aside = true}), "4");
  const GameVersion beta(3);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "10 or 3");
  desktop.autosave(11, 13);
  EXPECT_EQ(desktop.numbers(), "13 12 11 10 3 2 1");
  EXPECT_EQ(desktop.continue_says(), "13");
}

TEST_F(Lines, SavesThatThisBuildCannotLoadAreSparedAndDoNotCount) {
  const std::function<void(Writer&, int)> nest = [&](Writer& out, int depth) {
    if (depth != 0) out.scope("in", [&](Writer& inner) { nest(inner, depth - 1); });
  };
  for (const Slot& slot : {Slot::automatic(), Slot("slot")}) {
    desktop.store->save(slot, [&](Writer& out) { nest(out, 20); });
  }
  desktop.autosave(1, 1);
  desktop.options.limits.max_depth = 10;
  ASSERT_EQ(desktop.resume(), 1);
  desktop.autosave(2, 5);
  for (const int number : {6, 7}) desktop.save("slot", number);
  // The deep saves hold no number.
  EXPECT_EQ(desktop.numbers(), "7 5 4 3 -2");
  EXPECT_EQ(desktop.numbers({.set_aside = true}), "-2");
}

TEST_F(Lines, OverwritingSetsAsideASaveThatTheGameNeverSaw) {
  for (const bool keep_backups : {true, false}) {
    Machine here;
    Machine there;
    here.options.keep_backups = keep_backups;
    here.launch();
    here.save("slot", 1);
    there.receive_from(here);
    ASSERT_EQ(there.resume(), 1);
    for (int round = 1; round <= 3; ++round) {
      there.save("slot", 20 + round);
      here.disk.files->put("slot.sav", *there.disk.files->contents("slot.sav"));
      for (const int number : {2, 3}) here.save("slot", (100 * round) + number);
    }
    EXPECT_EQ(here.numbers({.set_aside = true}), "23");
  }
}

TEST_F(Lines, OverwritingASlotThatTheGameFoundSetsNothingAside) {
  for (int game = 1; game <= 4; ++game) {
    desktop.launch();
    desktop.save("slot", game);
  }
  EXPECT_EQ(desktop.disk.file_names(), "slot.sav slot.sav.bak");
}

TEST_F(Lines, ASaveThatFailedToReadOnceSurvivesPlayingOnFromItsBackup) {
  for (const int number : {1, 2}) desktop.save("slot", number);
  desktop.launch();
  desktop.disk.faults->fail(Operation::read, 1);
  ASSERT_EQ(number_in(desktop.store->load("slot")), 1);
  for (const int number : {3, 4, 5}) desktop.save("slot", number);
  EXPECT_EQ(desktop.numbers({.set_aside = true}), "2");
}

TEST_F(Lines, AFolderThatCouldNotBeReadAtFirstStillContinuesWithTheNewSave) {
  desktop.autosave(1, 5);
  desktop.disk.faults->fail(Operation::open);
  desktop.launch();
  desktop.save(Slot::automatic(), 6);
  desktop.disk.faults->heal();
  EXPECT_EQ(desktop.resume(), 6);
  EXPECT_EQ(desktop.numbers(), "6 5 4 3");
}

TEST_F(Lines, AParentIsFixedWhenItsSaveStarts) {
  SaveStore& store = *desktop.store;
  const SaveId first = save_number(store, "first", 1).id();
  const SaveId second = save_number(store, "second", 2).id();
  OpenSave slow = store.begin_save("slow");
  ASSERT_TRUE(succeeded(store.load("first")));
  store.begin_save("cancelled").capture.cancel();
  slow.capture.finish();
  save_number(store, "next", 3);
  for (const auto& [file, parent] : {std::pair("slow.sav", second), std::pair("next.sav", first)}) {
    const Save save = *load_from(*desktop.disk.files->contents(file));
    EXPECT_EQ(save.metadata().parent, parent) << file;
  }
}

/// A save as the first release described them: a number, a time and a parent, and no lineage.
void put_without_lineage(Machine& machine, const std::string& slot, SaveKind kind,
                         std::uint8_t number, std::uint8_t parent, std::uint64_t sequence,
                         std::chrono::hours time) {
  const Metadata metadata{{{number}}, {{parent}}, sequence, kind, Timestamp(time)};
  const auto write = [&](Writer& out) { out.write("number", int{number}); };
  VectorSink sink;
  ASSERT_TRUE(detail::write_save(sink, {}, {}, detail::CaptureCallback(&write), &metadata));
  machine.disk.files->put(slot + ".sav", sink.bytes);
}

TEST_F(Lines, AFolderWithoutLineageRotatesAlongItsParents) {
  put_without_lineage(desktop, "old", SaveKind::manual, 1, 0, 1, 1h);
  put_without_lineage(desktop, "auto-000007", SaveKind::automatic, 7, 6, 7, 7h);
  put_without_lineage(desktop, "quick-000008", SaveKind::quick, 8, 7, 8, 8h);
  put_without_lineage(desktop, "auto-000009", SaveKind::automatic, 9, 8, 9, 9h);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "9");
  desktop.autosave(10, 12);
  EXPECT_EQ(desktop.numbers(), "12 11 10 8 1");
}

TEST_F(Lines, TwoMachinesSavesWithoutLineageAreReportedAndSpared) {
  put_without_lineage(desktop, "auto-000020", SaveKind::automatic, 20, 19, 20, 1h);
  put_without_lineage(desktop, "auto-000010", SaveKind::automatic, 110, 109, 10, 900h);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "20 or 110");
  desktop.autosave(21, 23);
  desktop.launch();
  EXPECT_EQ(desktop.continue_says(), "23");
  EXPECT_EQ(desktop.numbers(), "23 22 21 110");
}

TEST_F(Lines, ASaveOfFormat1IsOverwrittenLikeAnyOther) {
  std::ifstream golden(HITCHLESS_SOURCE_DIR "/tests/golden/format-1/plain.sav", std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(golden), {});
  desktop.disk.files->put("slot.sav", text_bytes(bytes));
  const GameVersion version((*load_from(text_bytes(bytes))).root_document().data_version());
  desktop.launch();
  desktop.save("slot", 1);
  EXPECT_TRUE(file_text(*desktop.disk.files, "slot.sav.bak") == bytes);
  desktop.save("slot", 2);
  EXPECT_EQ(desktop.disk.file_names(), "slot.sav slot.sav.bak");
}

}  // namespace
}  // namespace hitchless::test::store_lines_test
