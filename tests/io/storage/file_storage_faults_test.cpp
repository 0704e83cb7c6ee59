// File storage on a simulated disk: power cuts and failing operations.
#include <hitchless/io/file_storage.hpp>

#include <gtest/gtest.h>

#include <utility>

#include "support/simulated_disk.hpp"
#include "support/storage_files.hpp"

namespace hitchless::test::file_storage_faults_test {
namespace {

const char* const folder = "/game/saves";
const char* const at_first = "a=current b=backup";

/// A mounted folder that holds `at_first`, durably.
struct Machine {
  Machine() {
    EXPECT_TRUE(storage->mount());
    EXPECT_TRUE(commit_file(*storage, "a", "current"));
    EXPECT_TRUE(commit_file(*storage, "b", "backup"));
  }

  /// Fails `times` calls of `operation`, after letting `spared` of them through.
  void fail(std::string_view operation, int times, int spared = 0) {
    disk->fault = [=, this](std::string_view called, const std::string& path) -> Result<void> {
      if (called != operation) return {};
      ++calls;
      if (calls <= spared || calls > spared + times) return {};
      return Error(ErrorCode::io, path);
    };
  }

  [[nodiscard]] bool has_temp_files() const {
    return disk->list(folder)->size() != storage->list()->size();
  }

  std::shared_ptr<SimulatedDisk> disk = std::make_shared<SimulatedDisk>();
  std::shared_ptr<Storage> storage = file_storage(folder, disk);
  int calls = 0;
};

/// Makes "a" a link into another folder, which holds its bytes.
void link_a(Machine& machine) {
  const auto synced = file_storage("/synced", machine.disk);
  EXPECT_TRUE(synced->mount() && commit_file(*synced, "a", "current"));
  machine.disk->add_symbolic_link("/game/saves/a", "/synced/a");
}

struct Scenario {
  Result<void> (*run)(Storage&);
  std::string_view done;
  /// What an interruption may leave, besides `at_first` and `done`.
  std::string_view halfway = at_first;
  void (*prepare)(Machine&) = [](Machine&) {};
};

const Scenario create{[](Storage& s) { return commit_file(s, "c", "fresh", "b"); },
                      "a=current b=backup c=fresh"};
const Scenario overwrite{[](Storage& s) { return commit_file(s, "a", "fresh"); },
                         "a=fresh b=backup"};
const Scenario overwrite_with_backup{[](Storage& s) { return commit_file(s, "a", "fresh", "b"); },
                                     "a=fresh b=current", "a=current b=current"};
const Scenario set_aside{[](Storage& s) { return commit_file(s, "a", "fresh", "c"); },
                         "a=fresh b=backup c=current", "a=current b=backup c=current"};
const Scenario rename_over{[](Storage& s) { return s.rename("a", "b"); }, "b=current"};
const Scenario remove_one{[](Storage& s) { return s.remove("a"); }, "b=backup"};
const Scenario overwrite_link{overwrite_with_backup.run, overwrite_with_backup.done,
                              overwrite_with_backup.halfway, link_a};
const Scenario create_through_link{create.run, create.done, create.halfway, [](Machine& machine) {
                                     machine.disk->add_symbolic_link("/game/saves/c", "/x/y/c");
                                   }};
const Scenario rename_over_link{[](Storage& s) { return s.rename("b", "a"); }, "a=backup",
                                "a=backup b=backup", link_a};
const Scenario set_aside_unreadable{
    set_aside.run, set_aside.done, "b=backup c=current", [](Machine& machine) {
      machine.disk->fault = [](std::string_view called, const std::string& path) -> Result<void> {
        const bool fails = (called == "open" || called == "link") && path == "/game/saves/a";
        return fails ? Error(ErrorCode::io, path) : Result<void>();
      };
    }};

/// Cuts the power, and kills the process, after each operation in turn. Describes the first broken
/// promise, if any.
std::string first_loss(const Scenario& scenario, void (*configure)(SimulatedDisk&)) {
  bool was_cut = true;
  for (std::uint32_t cut = 0; was_cut; ++cut) {
    for (std::uint32_t seed = 0; seed < 16; ++seed) {
      Machine machine;
      scenario.prepare(machine);
      configure(*machine.disk);
      machine.disk->cut_power_after(cut);
      const bool succeeded = static_cast<bool>(scenario.run(*machine.storage));
      was_cut = machine.disk->lost_power();
      machine.disk->fault = nullptr;
      machine.disk->restart(seed == 0 ? SimulatedDisk::killed : (cut * 100) + seed);
      machine.storage = file_storage(folder, machine.disk);
      if (!machine.storage->mount() || machine.has_temp_files()) return "not cleaned up";
      const std::string files = all_files(*machine.storage);
      const bool is_whole = files == at_first || files == scenario.halfway;
      if (files != scenario.done && (succeeded || !was_cut || !is_whole)) {
        return "cut " + std::to_string(cut) + ", seed " + std::to_string(seed) + ": " + files;
      }
    }
  }
  return "";
}

class Interruptions : public testing::TestWithParam<const Scenario*> {};

INSTANTIATE_TEST_SUITE_P(, Interruptions,
                         testing::Values(&create, &overwrite, &overwrite_with_backup, &set_aside,
                                         &rename_over, &remove_one, &overwrite_link,
                                         &create_through_link, &rename_over_link,
                                         &set_aside_unreadable));

TEST_P(Interruptions, APowerCutOrKillAtAnyOperationLosesNoFile) {
  EXPECT_EQ(first_loss(*GetParam(), [](SimulatedDisk&) {}), "");
}

TEST_P(Interruptions, NorDoesOneOnADiskWithoutHardLinks) {
  EXPECT_EQ(first_loss(*GetParam(), [](SimulatedDisk& d) { d.has_links = false; }), "");
}

TEST_P(Interruptions, TakingOutTheFolderSyncsLosesData) {
  EXPECT_NE(first_loss(*GetParam(), [](SimulatedDisk& d) { d.ignores_folder_syncs = true; }), "");
}

TEST(FileStorageFaults, TakingOutTheFileSyncLosesData) {
  for (const Scenario& each : {create, overwrite, overwrite_with_backup}) {
    EXPECT_NE(first_loss(each, [](SimulatedDisk& d) { d.ignores_file_syncs = true; }), "");
  }
}

TEST(FileStorageFaults, AnotherStoresCommitAtAnyOperationLosesNeitherFile) {
  for (const char* name : {"a", "new"}) {
    int overtaken = 0;
    for (int at = 0, operations = 1; at < operations; ++at) {
      Machine machine;
      const auto other = file_storage(folder, machine.disk);
      bool other_saved = false;
      operations = 0;
      machine.disk->fault = [&](std::string_view, const std::string&) -> Result<void> {
        if (operations++ == at) other_saved = !!commit_file(*other, name, "theirs", "kept1");
        return {};
      };
      ASSERT_TRUE(commit_file(*machine.storage, name, "ours", "kept2"));
      machine.disk->fault = nullptr;
      const std::string files = all_files(*machine.storage);
      EXPECT_NE(files.find("=current"), std::string::npos) << files;
      EXPECT_NE(files.find("=ours"), std::string::npos) << files;
      EXPECT_EQ(files.find("=theirs") != std::string::npos, other_saved) << files;
      overtaken += other_saved ? 1 : 0;
    }
    EXPECT_GT(overtaken, 0);
  }
}

TEST(FileStorageFaults, NoOperationOnOneNameListsTheFolder) {
  Machine machine;
  machine.fail("list", 0);
  Storage& storage = *machine.storage;
  EXPECT_TRUE(overwrite_with_backup.run(storage) && create.run(storage) && storage.open("a") &&
              !storage.open("absent") && storage.rename("c", "b") && storage.remove("b"));
  EXPECT_EQ(machine.calls, 0);
}

TEST(FileStorageFaults, AnOpenThatFailsForAMomentStillSucceeds) {
  Machine machine;
  machine.fail("open", 5);
  EXPECT_EQ(file_text(*machine.storage, "a"), "current");
}

TEST(FileStorageFaults, AFileThatStaysUnreadableIsWaitedForOnce) {
  Machine machine;
  machine.fail("open", 1000);
  EXPECT_EQ(file_text(*machine.storage, "a"), "<io>");
  const int first_time = std::exchange(machine.calls, 0);
  EXPECT_EQ(file_text(*machine.storage, "a"), "<io>");
  EXPECT_LT(machine.calls, first_time - 10);
}

TEST(FileStorageFaults, ARenameThatFailsThreeTimesStillSucceeds) {
  Machine machine;
  machine.fail("rename", 3);
  EXPECT_TRUE(overwrite_with_backup.run(*machine.storage));
  EXPECT_EQ(all_files(*machine.storage), overwrite_with_backup.done);
}

TEST(FileStorageFaults, AStepThatAlwaysFailsChangesNothing) {
  for (const std::string_view step : {"create", "append", "sync", "close", "rename"}) {
    SCOPED_TRACE(step);
    Machine machine;
    machine.fail(step, 1000);
    const Result<void> saved = overwrite_with_backup.run(*machine.storage);
    ASSERT_FALSE(saved);
    EXPECT_TRUE(saved.error().message().starts_with(folder));
    EXPECT_EQ(machine.calls, step == "rename" ? 11 : 1) << "only a rename is tried again";
    EXPECT_EQ(all_files(*machine.storage), at_first);
    EXPECT_FALSE(machine.has_temp_files());
  }
}

TEST(FileStorageFaults, AFailedReplacementIsUndone) {
  for (const Scenario& each : {overwrite_with_backup, set_aside, overwrite_link}) {
    Machine machine;
    each.prepare(machine);
    machine.fail("rename", 11, 1);
    EXPECT_FALSE(each.run(*machine.storage));
    EXPECT_EQ(all_files(*machine.storage), at_first);
    EXPECT_FALSE(machine.has_temp_files());
  }
}

TEST(FileStorageFaults, AFailedFolderSyncIsReported) {
  Machine machine;
  machine.fail("sync_folder", 1);
  EXPECT_FALSE(overwrite.run(*machine.storage));
  EXPECT_EQ(machine.calls, 1);
}

TEST(FileStorageFaults, AFileCannotCommitAfterAFailedWrite) {
  Machine machine;
  machine.fail("append", 1);
  const auto transaction = *machine.storage->begin();
  EXPECT_FALSE(transaction->append(text_bytes("lost")));
  EXPECT_FALSE(transaction->commit("a", ""));
  EXPECT_EQ(all_files(*machine.storage), at_first);
}

TEST(FileStorageFaults, WithoutLinksALargeBackupIsCopied) {
  Machine machine;
  machine.disk->has_links = false;
  std::string large;
  for (int i = 0; large.size() < 150'000; ++i) large += std::to_string(i);
  ASSERT_TRUE(commit_file(*machine.storage, "a", large));
  ASSERT_TRUE(overwrite_with_backup.run(*machine.storage));
  EXPECT_TRUE(file_text(*machine.storage, "b") == large);
}

TEST(FileStorageFaults, ANameInAnotherCaseNeverReplacesAFile) {
  Machine machine;
  machine.disk->ignores_case = true;
  Storage& storage = *machine.storage;
  EXPECT_EQ(failure_of(commit_file(storage, "A", "x")), ErrorCode::already_exists);
  EXPECT_EQ(failure_of(commit_file(storage, "a", "x", "B")), ErrorCode::already_exists);
  EXPECT_EQ(failure_of(storage.rename("a", "B")), ErrorCode::already_exists);
  EXPECT_EQ(failure_of(storage.remove("A")), ErrorCode::not_found);
  EXPECT_EQ(failure_of(storage.open("A")), ErrorCode::not_found);
  EXPECT_EQ(all_files(storage), at_first);
}

}  // namespace
}  // namespace hitchless::test::file_storage_faults_test
