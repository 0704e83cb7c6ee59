// File storage on a simulated disk: power cuts and failing operations.
#include <hitchless/io/file_storage.hpp>

#include <gtest/gtest.h>

#include <array>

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

struct Scenario {
  Result<void> (*run)(Storage&);
  std::string_view done;
  std::array<std::string_view, 2> halfway{at_first, at_first};
};

const Scenario create{[](Storage& s) { return commit_file(s, "c", "fresh"); },
                      "a=current b=backup c=fresh"};
const Scenario overwrite{[](Storage& s) { return commit_file(s, "a", "fresh"); },
                         "a=fresh b=backup"};
const Scenario overwrite_with_backup{[](Storage& s) { return commit_file(s, "a", "fresh", "b"); },
                                     "a=fresh b=current",
                                     {"a=fresh b=backup", "a=current b=current"}};
const Scenario rename_over{[](Storage& s) { return s.rename("a", "b"); }, "b=current"};
const Scenario remove_one{[](Storage& s) { return s.remove("a"); }, "b=backup"};

/// Cuts the power after each operation in turn. Describes the first broken promise, if any.
std::string first_loss(const Scenario& scenario, void (*configure)(SimulatedDisk&)) {
  bool was_cut = true;
  for (std::uint32_t cut = 0; was_cut; ++cut) {
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
      Machine machine;
      configure(*machine.disk);
      machine.disk->cut_power_after(cut);
      const bool succeeded = static_cast<bool>(scenario.run(*machine.storage));
      was_cut = machine.disk->lost_power();
      machine.disk->restart(cut * 100 + seed);
      machine.storage = file_storage(folder, machine.disk);
      if (!machine.storage->mount() || machine.has_temp_files()) return "not cleaned up";
      const std::string files = all_files(*machine.storage);
      const bool is_whole =
          files == at_first || files == scenario.halfway[0] || files == scenario.halfway[1];
      if (files != scenario.done && (succeeded || !was_cut || !is_whole)) {
        return "cut " + std::to_string(cut) + ", seed " + std::to_string(seed) + ": " + files;
      }
    }
  }
  return "";
}

TEST(FileStorageFaults, APowerCutAtAnyOperationLeavesWholeFiles) {
  for (const Scenario& each : {create, overwrite, overwrite_with_backup, rename_over, remove_one}) {
    EXPECT_EQ(first_loss(each, [](SimulatedDisk&) {}), "") << each.done;
  }
  EXPECT_EQ(first_loss(overwrite_with_backup, [](SimulatedDisk& d) { d.has_links = false; }), "");
}

TEST(FileStorageFaults, TakingOutEitherSyncLosesData) {
  for (const Scenario& each : {create, overwrite, overwrite_with_backup}) {
    EXPECT_NE(first_loss(each, [](SimulatedDisk& d) { d.ignores_file_syncs = true; }), "");
  }
  for (const Scenario& each : {create, overwrite, overwrite_with_backup, rename_over, remove_one}) {
    EXPECT_NE(first_loss(each, [](SimulatedDisk& d) { d.ignores_folder_syncs = true; }), "");
  }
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

TEST(FileStorageFaults, TheOldFileReturnsIfItCannotBecomeTheBackup) {
  Machine machine;
  machine.fail("rename", 11, 1);
  EXPECT_FALSE(overwrite_with_backup.run(*machine.storage));
  EXPECT_EQ(all_files(*machine.storage), at_first);
  EXPECT_FALSE(machine.has_temp_files());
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
  EXPECT_EQ(all_files(storage), at_first);
}

}  // namespace
}  // namespace hitchless::test::file_storage_faults_test
