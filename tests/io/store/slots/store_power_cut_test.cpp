// A store on a simulated disk: power cuts at every operation, and renames that fail.
#include <hitchless/io/file_storage.hpp>

#include <set>

#include "support/simulated_disk.hpp"
#include "support/store_helpers.hpp"

namespace hitchless::test::store_power_cut_test {
namespace {

SaveStore open_on(const std::shared_ptr<SimulatedDisk>& disk) {
  StoreOptions options = small_store(WorkMode::straight_through);
  options.keep_automatic = 1;
  options.compress = false;
  static KeptLog quiet;
  quiet.lines.clear();
  options.hooks = &quiet;
  return *SaveStore::open(file_storage("/saves", disk), options);
}

const char* const at_first = "a=2 auto-000004=4 b=3";

/// Holds `at_first`, and 1 as the backup of "a".
std::shared_ptr<SimulatedDisk> used_disk() {
  auto disk = std::make_shared<SimulatedDisk>();
  SaveStore store = open_on(disk);
  int number = 0;
  for (const Slot& slot : {Slot("a"), Slot("a"), Slot("b"), Slot::automatic()}) {
    save_number(store, slot, ++number);
  }
  return disk;
}

/// What each slot loads as. A '~' marks a backup that stood in.
std::string contents(const std::shared_ptr<SimulatedDisk>& disk) {
  SaveStore store = open_on(disk);
  std::set<std::string> slots;
  const SlotList list = *store.list();
  for (const SlotInfo& slot : list) {
    const Result<Save> save = store.load(slot.name);
    const bool recovered = save && save->recovery();
    slots.insert(without_random_parts(slot.name) + (recovered ? "~" : "=") +
                 std::to_string(number_in(save)));
  }
  const SlotList set_aside = *store.list({.set_aside = true});
  for (const SlotInfo& file : set_aside) {
    const auto source = file_storage("/saves", disk)->open(file.name);
    slots.insert("set aside " + std::to_string(number_in(load_from(**source))));
  }
  std::string all;
  for (const std::string& slot : slots) all.append(all.empty() ? "" : " ").append(slot);
  return all;
}

struct Scenario {
  Result<void> (*run)(SaveStore&);
  std::string_view done;
  /// What a cut may leave, besides `before` and `done`.
  std::array<std::string_view, 2> halfway{};
  /// Whether the halfway state already holds all that success promises.
  bool halfway_is_durable = false;
  /// Changes the disk before the sweep, which then holds `before`.
  void (*prepare)(const std::shared_ptr<SimulatedDisk>&) = [](const auto&) {};
  std::string_view before = at_first;
};

const Scenario create{[](SaveStore& s) { return save_number(s, "c", 9, 1'500).wait(); },
                      "a=2 auto-000004=4 b=3 c=9"};
const Scenario overwrite{[](SaveStore& s) { return save_number(s, "a", 9, 1'500).wait(); },
                         "a=9 auto-000004=4 b=3"};
const Scenario rotate{[](SaveStore& s) {
                        const Result<Save> resumed = s.load("auto-000004");
                        return resumed ? save_number(s, Slot::automatic(), 9).wait()
                                       : resumed.error();
                      },
                      "a=2 auto-000005-X=9 b=3",
                      {"a=2 auto-000004=4 auto-000005-X=9 b=3"},
                      true};
const Scenario rename_away{[](SaveStore& s) { return s.rename("a", "c"); },
                           "auto-000004=4 b=3 c=2",
                           {"auto-000004=4 a~1 b=3 c=2"}};
const Scenario rename_over{[](SaveStore& s) { return s.rename("a", "b", IfExists::replace); },
                           "auto-000004=4 b=2",
                           {"a=2 auto-000004=4 b=2"}};
const Scenario copy_over{[](SaveStore& s) { return s.copy("a", "b", IfExists::replace); },
                         "a=2 auto-000004=4 b=2"};
const Scenario delete_slot{[](SaveStore& s) { return s.remove("a"); }, "auto-000004=4 b=3"};

void save_with_a_newer_game(const std::shared_ptr<SimulatedDisk>& disk) {
  SaveStore newer = open_on(disk);
  save_number(newer, "b", 5, 0, {.data_version = 7});
}

const Scenario set_aside{[](SaveStore& s) { return save_number(s, "b", 9).wait(); },
                         "a=2 auto-000004=4 b=9 set aside 5",
                         {"a=2 auto-000004=4 b=5 set aside 5"},
                         false,
                         save_with_a_newer_game,
                         "a=2 auto-000004=4 b=5"};
const Scenario restore{[](SaveStore& s) -> Result<void> {
                         const Result<SlotList> files = s.list({.set_aside = true});
                         if (!files) return files.error();
                         return s.restore((*files)[0].name, "a", IfExists::replace);
                       },
                       "a=5 auto-000004=4 b=9",
                       {"a=5 auto-000004=4 b=9 set aside 5"},
                       false,
                       [](const std::shared_ptr<SimulatedDisk>& disk) {
                         save_with_a_newer_game(disk);
                         SaveStore older = open_on(disk);
                         save_number(older, "b", 9);
                       },
                       set_aside.done};

/// Cuts the power after each operation in turn. Describes the first broken promise, if any.
std::string first_loss(const Scenario& scenario, bool SimulatedDisk::* flaw = nullptr) {
  bool was_cut = true;
  for (std::uint32_t cut = 0; was_cut; ++cut) {
    bool disk_was_changed = true;
    for (std::uint32_t seed = 0; seed < 6 && disk_was_changed; ++seed) {
      const auto disk = used_disk();
      scenario.prepare(disk);
      if (flaw != nullptr) (*disk).*flaw = true;
      bool succeeded = false;
      {
        SaveStore store = open_on(disk);
        disk_was_changed = false;
        disk->fault = [&](std::string_view operation, const std::string&) -> Result<void> {
          disk_was_changed |=
              operation == "create" || operation == "rename" || operation == "remove";
          return {};
        };
        disk->cut_power_after(cut);
        succeeded = static_cast<bool>(scenario.run(store));
      }
      disk->fault = nullptr;
      was_cut = disk->lost_power();
      disk->restart((cut * 100) + seed);
      const std::string found = contents(disk);
      const bool is_halfway =
          !found.empty() && (found == scenario.halfway[0] || found == scenario.halfway[1]);
      const bool is_allowed = succeeded ? is_halfway && was_cut && scenario.halfway_is_durable
                                        : was_cut && (is_halfway || found == scenario.before);
      if (found != scenario.done && !is_allowed) {
        return "cut after " + std::to_string(cut) + (succeeded ? ", durable: " : ": ") + found;
      }
    }
  }
  return "";
}

TEST(StorePowerCut, SavingLeavesTheOldOrTheNew) { EXPECT_EQ(first_loss(create), ""); }
TEST(StorePowerCut, OverwritingLeavesTheOldOrTheNew) { EXPECT_EQ(first_loss(overwrite), ""); }
TEST(StorePowerCut, RotatingPrunesOnlyOnceTheNewIsDurable) { EXPECT_EQ(first_loss(rotate), ""); }
TEST(StorePowerCut, CopyingLeavesTheOldOrTheNew) { EXPECT_EQ(first_loss(copy_over), ""); }
TEST(StorePowerCut, DeletingNeverUncoversTheBackup) { EXPECT_EQ(first_loss(delete_slot), ""); }

TEST(StorePowerCut, SettingAsideAndRestoringLoseNeitherSave) {
  EXPECT_EQ(first_loss(set_aside), "");
  EXPECT_EQ(first_loss(restore), "");
}

TEST(StorePowerCut, RenamingLosesNeitherSave) {
  EXPECT_EQ(first_loss(rename_away), "");
  EXPECT_EQ(first_loss(rename_over), "");
}

TEST(StorePowerCut, TakingOutEitherSyncLosesSaves) {
  EXPECT_NE(first_loss(overwrite, &SimulatedDisk::ignores_file_syncs), "");
  EXPECT_NE(first_loss(overwrite, &SimulatedDisk::ignores_folder_syncs), "");
}

TEST(StoreRename, FailingThreeTimesIsRetriedAndFailingAlwaysNamesThePath) {
  const auto disk = used_disk();
  SaveStore store = open_on(disk);
  int failures = 3;
  disk->fault = [&](std::string_view operation, const std::string& path) -> Result<void> {
    if (operation != "rename" || failures-- <= 0) return {};
    return Error(ErrorCode::io, {"cannot rename '", path, "'"});
  };
  EXPECT_TRUE(succeeded(save_number(store, "a", 8).wait()));
  failures = 1'000;
  EXPECT_TRUE(failed(save_number(store, "a", 9).wait(), ErrorCode::io, "'/saves/"));
  EXPECT_EQ(contents(disk), "a=8 auto-000004=4 b=3");
}

}  // namespace
}  // namespace hitchless::test::store_power_cut_test
