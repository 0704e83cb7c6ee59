// File storage and the save folder on this platform's real files.
#include <hitchless/io/default_storage.hpp>
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/save_folder.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cerrno>
#include <concepts>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <thread>

#include "support/storage_files.hpp"
#include "support/system_call_filter.hpp"
#include "support/temp_folder.hpp"

#ifdef _WIN32
#include "storage/windows.hpp"
#endif
#ifdef __linux__
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace hitchless::test::file_storage_test {

class RealFiles : public testing::Test {
 protected:
  /// Temporary files included.
  [[nodiscard]] std::size_t file_count() const { return files->list(folder.path())->size(); }

  TempFolder folder;
  std::shared_ptr<FileSystem> files = native_file_system();
  std::shared_ptr<Storage> storage = file_storage(folder.path());
};

TEST_F(RealFiles, NothingIsCreatedBeforeMounting) {
  storage = file_storage(folder.path("one/two/"));
  EXPECT_FALSE(*files->exists(folder.path("one")));
  ASSERT_TRUE(storage->mount());
  EXPECT_TRUE(*files->exists(folder.path("one/two")));
}

TEST_F(RealFiles, AFolderThatIsAFileIsAnErrorNamingIt) {
  ASSERT_TRUE(commit_file(*storage, "taken", "x"));
  for (const char* path : {"taken", "taken/below"}) {
    const Result<void> mounted = file_storage(folder.path(path))->mount();
    ASSERT_FALSE(mounted) << path;
    EXPECT_NE(mounted.error().message().find("taken"), std::string_view::npos);
  }
}

TEST_F(RealFiles, NoNameLeavesTheFolder) {
  for (const std::string_view name :
       std::array<std::string_view, 4>{"", "..", "../x", {"a\0b", 3}}) {
    EXPECT_EQ(failure_of(commit_file(*storage, name, "x")), ErrorCode::invalid_argument);
    EXPECT_EQ(failure_of(storage->open(name)), ErrorCode::invalid_argument);
    EXPECT_EQ(failure_of(storage->remove(name)), ErrorCode::invalid_argument);
  }
  EXPECT_EQ(file_count(), 0U);
}

TEST_F(RealFiles, TheLongestNameWorks) {
  const std::string name(224, 'n');
  ASSERT_TRUE(commit_file(*storage, name, "x"));
  EXPECT_EQ(all_files(*storage), name + "=x");
  EXPECT_TRUE(storage->remove(name));
}

TEST_F(RealFiles, MountingRemovesOnlyOurOwnStaleTempFiles) {
  for (const char* name : {".hitchless-0123456789abcdef.tmp", ".hitchless-0123456789abcdef.tmp2",
                           ".hitchless-notes.tmp", ".hitchless-", "a.tmp"}) {
    ASSERT_TRUE(files->create(folder.path(name)));
  }
  const std::string foreign = all_files(*storage);
  EXPECT_EQ(storage->list()->size(), 4U);
  ASSERT_TRUE(storage->mount());
  EXPECT_EQ(file_count(), 4U);
  EXPECT_EQ(all_files(*storage), foreign);
}

TEST_F(RealFiles, MountingSparesAnotherStoresSaveInProgress) {
  const auto transaction = *storage->begin();
  ASSERT_TRUE(transaction->append(text_bytes("alive")));
  ASSERT_TRUE(file_storage(folder.path("."))->mount());
  ASSERT_TRUE(transaction->commit("a", ""));
  EXPECT_EQ(all_files(*storage), "a=alive");
}

TEST_F(RealFiles, AbortsAndBackupsLeaveNoTempFiles) {
  ASSERT_TRUE((*storage->begin())->append(text_bytes("aborted")));
  for (const char* text : {"1", "2", "3"}) ASSERT_TRUE(commit_file(*storage, "a", text, "b"));
  EXPECT_EQ(file_count(), 2U);
}

TEST_F(RealFiles, ANameInAnotherCaseIsAnotherFileOrIsRefused) {
  ASSERT_TRUE(commit_file(*storage, "a", "lower"));
  const bool ignores_case = *files->exists(folder.path("A"));
  EXPECT_EQ(file_text(*storage, "A"), "<not_found>");
  EXPECT_NE(static_cast<bool>(commit_file(*storage, "A", "upper")), ignores_case);
  EXPECT_EQ(all_files(*storage), ignores_case ? "a=lower" : "A=upper a=lower");
}

TEST_F(RealFiles, AFolderIsNeitherListedNorOpenedNorReplaced) {
  ASSERT_TRUE(files->create_folder(folder.path("a")));
  EXPECT_EQ(file_text(*storage, "a"), "<io>");
  EXPECT_EQ(failure_of(commit_file(*storage, "a", "x")), ErrorCode::already_exists);
  EXPECT_EQ(all_files(*storage), "");
}

TEST_F(RealFiles, TheDefaultStorageKeepsWhatItCommits) {
  storage = default_storage(folder.path("saves"));
  ASSERT_TRUE(storage->mount());
  ASSERT_TRUE(commit_file(*storage, "a", "x"));
  EXPECT_EQ(all_files(*file_storage(folder.path("saves"))), "a=x");
}

TEST_F(RealFiles, AFolderThatIsRemovedIsEmptyAndIsMadeAgain) {
  storage = file_storage(folder.path("saves"));
  ASSERT_TRUE(storage->mount());
  ASSERT_TRUE(std::filesystem::remove(native_path(folder.path("saves"))));
  EXPECT_EQ(all_files(*storage), "");
  EXPECT_EQ(file_text(*storage, "a"), "<not_found>");
  EXPECT_EQ(failure_of(storage->remove("a")), ErrorCode::not_found);
  ASSERT_TRUE(commit_file(*storage, "a", "x", "b"));
  EXPECT_EQ(all_files(*storage), "a=x");
}

#ifndef __EMSCRIPTEN__
TEST_F(RealFiles, ARelativeFolderStaysWhereItWas) {
  const auto working = std::filesystem::current_path();
  std::filesystem::current_path(native_path(folder.path()));
  storage = file_storage("saves");
  std::filesystem::current_path(working);
  ASSERT_TRUE(storage->mount());
  ASSERT_TRUE(commit_file(*storage, "a", "x"));
  EXPECT_EQ(all_files(*file_storage(folder.path("saves"))), "a=x");
}

TEST_F(RealFiles, StoresThatRaceForOneNameKeepEachOthersFiles) {
  constexpr int commits = 20;
  const auto race = [&](const std::string& racer) {
    const auto own = file_storage(folder.path());
    for (int i = 0; i < commits; ++i) {
      const std::string text = racer + std::to_string(i);
      EXPECT_TRUE(commit_file(*own, "slot", text, "before-" + text));
    }
  };
  std::thread other(race, "x");
  race("y");
  other.join();
  std::set<std::string> texts;
  const auto names = storage->list();
  for (const std::string& name : *names) texts.insert(file_text(*storage, name));
  EXPECT_EQ(texts.size(), std::size_t{2} * commits);
  EXPECT_EQ(file_count(), texts.size());
}
#endif

#ifdef _WIN32
TEST_F(RealFiles, AReadOnlyFileIsRefusedByNameAndLeavesNoLitter) {
  ASSERT_TRUE(commit_file(*storage, "a", "old"));
  const auto path = native_path(folder.path("a"));
  ASSERT_TRUE(SetFileAttributesW(path.c_str(), FILE_ATTRIBUTE_READONLY));
  for (const Result<void>& change :
       {commit_file(*storage, "a", "new", "b"), storage->remove("a")}) {
    ASSERT_FALSE(change);
    EXPECT_TRUE(change.error().message().ends_with("a': it is marked read-only"));
  }
  EXPECT_EQ(all_files(*storage), "a=old");
  EXPECT_EQ(file_count(), 1U);
  SetFileAttributesW(path.c_str(), FILE_ATTRIBUTE_NORMAL);
}

TEST_F(RealFiles, AFileThatAScannerHoldsForAMomentOpens) {
  ASSERT_TRUE(commit_file(*storage, "a", "x"));
  HANDLE scanner = CreateFileW(native_path(folder.path("a")).c_str(), GENERIC_READ, 0, nullptr,
                               OPEN_EXISTING, 0, nullptr);
  ASSERT_EQ(failure_of(files->open(folder.path("a"))), ErrorCode::io);
  std::thread finish([&] {
    Sleep(30);
    CloseHandle(scanner);
  });
  EXPECT_EQ(file_text(*storage, "a"), "x");
  finish.join();
}

TEST_F(RealFiles, AFileHeldOpenStaysIntactAndIsNamed) {
  ASSERT_TRUE(commit_file(*storage, "held", "old"));
  const auto source = *storage->open("held");
  const Result<void> saved = commit_file(*storage, "held", "new");
  ASSERT_FALSE(saved);
  EXPECT_NE(saved.error().message().find("held"), std::string_view::npos);
  EXPECT_EQ(all_files(*storage), "held=old");
}
#endif

#ifdef __linux__
TEST_F(RealFiles, AFifoIsNeitherListedNorWaitedFor) {
  ASSERT_EQ(mkfifo(folder.path("a").c_str(), 0600), 0);
  EXPECT_EQ(file_text(*storage, "a"), "<io>");
  EXPECT_EQ(all_files(*storage), "");
}

/// A child process that stands still with what `take` gave it, until it is killed when this goes.
class StoppedProcess {
 public:
  explicit StoppedProcess(const std::invocable auto& take) : child_(fork()) {
    if (child_ == 0) {
      const auto held = take();
      static_cast<void>(std::raise(SIGSTOP));
      std::_Exit(1);
    }
    EXPECT_TRUE(child_ > 0 && waitpid(child_, nullptr, WUNTRACED) == child_);
  }
  ~StoppedProcess() {
    EXPECT_TRUE(child_ > 0 && kill(child_, SIGKILL) == 0 && waitpid(child_, nullptr, 0) == child_);
  }

 private:
  pid_t child_;
};

TEST_F(RealFiles, AnotherProcessKeepsItsTempFileAndItsTurnUntilItIsKilled) {
  {
    const StoppedProcess writer([&] { return storage->begin(); });
    const StoppedProcess committer([&] { return files->lock_entries(folder.path()); });
    EXPECT_TRUE(storage->mount());
    EXPECT_EQ(file_count(), 2U);
    EXPECT_EQ(failure_of(files->lock_entries(folder.path())), ErrorCode::already_exists);
  }
  EXPECT_EQ(all_files(*storage), "");
  EXPECT_TRUE(storage->mount());
  EXPECT_EQ(file_count(), 0U);
}

#if HITCHLESS_TEST_FILTERS_SYSTEM_CALLS
TEST_F(RealFiles, NoOperationOnOneNameReadsTheFolder) {
  bool is_filtered = false;
  std::thread([&] {
    is_filtered = filter_system_calls({SYS_getdents64}, SECCOMP_RET_ERRNO | EIO, SECCOMP_RET_ALLOW);
    if (!is_filtered) return;
    EXPECT_FALSE(storage->list());
    for (const char* text : {"1", "2", "3"}) EXPECT_TRUE(commit_file(*storage, "a", text, "b"));
    EXPECT_EQ(file_text(*storage, "a"), "3");
    EXPECT_TRUE(storage->rename("a", "b") && storage->remove("b"));
  }).join();
  if (!is_filtered) GTEST_SKIP() << "the kernel does not filter system calls";
}
#endif

TEST_F(RealFiles, NewFoldersArePrivateAndAReplacedFileKeepsItsMode) {
  namespace fs = std::filesystem;
  storage = file_storage(folder.path("saves"));
  ASSERT_TRUE(storage->mount());
  EXPECT_EQ(fs::status(folder.path("saves")).permissions(), fs::perms::owner_all);
  ASSERT_TRUE(commit_file(*storage, "a", "1"));
  const fs::perms mode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions(folder.path("saves/a"), mode);
  ASSERT_TRUE(commit_file(*storage, "a", "2", "b"));
  EXPECT_EQ(fs::status(folder.path("saves/a")).permissions(), mode);
  EXPECT_EQ(fs::status(folder.path("saves/b")).permissions(), mode);
}

class Links : public RealFiles {
 protected:
  void link(const char* name, const char* target) {
    std::filesystem::create_symlink(target, folder.path(name));
  }
  [[nodiscard]] std::string synced_files() const {
    return all_files(*file_storage(folder.path("synced")));
  }
};

TEST_F(Links, ALinkedNameStaysALinkAndItsTargetGetsTheFile) {
  link("a", "hop");
  link("hop", "synced/a");
  EXPECT_EQ(file_text(*storage, "a"), "<not_found>");
  ASSERT_TRUE(commit_file(*storage, "a", "1", "b"));
  ASSERT_TRUE(commit_file(*storage, "a", "2", "b"));
  EXPECT_EQ(synced_files(), "a=2");
  EXPECT_EQ(all_files(*storage), "a=2 b=1 hop=2");
  ASSERT_TRUE(storage->rename("b", "a"));
  EXPECT_EQ(synced_files(), "a=1");
  ASSERT_TRUE(storage->remove("a"));
  EXPECT_EQ(synced_files(), "a=1");
  EXPECT_EQ(file_count(), 1U);
}

TEST_F(Links, WhatAKillLeftBesideTheTargetIsCleared) {
  ASSERT_TRUE(files->create_folder(folder.path("synced")));
  ASSERT_TRUE(files->create(folder.path("synced/.hitchless-0123456789abcdef.tmp")));
  link("a", "synced/a");
  ASSERT_TRUE(commit_file(*storage, "a", "1"));
  EXPECT_EQ(*files->list(folder.path("synced")), std::vector<std::string>{"a"});
}

TEST_F(Links, ALinkToTheOtherNameOfAChangeDestroysNothing) {
  ASSERT_TRUE(commit_file(*storage, "a", "1"));
  link("b", "a");
  ASSERT_TRUE(storage->rename("b", "a"));
  EXPECT_EQ(all_files(*storage), "a=1");
  link("b", "a");
  ASSERT_TRUE(storage->rename("a", "b"));
  EXPECT_EQ(all_files(*storage), "b=1");
  link("a", "b");
  ASSERT_TRUE(commit_file(*storage, "a", "2", "b"));
  EXPECT_EQ(all_files(*storage), "a=2 b=1");
}

TEST_F(Links, AFolderBehindADanglingLinkIsCreated) {
  link("saves", "synced");
  storage = file_storage(folder.path("saves/"));
  ASSERT_TRUE(storage->mount());
  ASSERT_TRUE(commit_file(*storage, "a", "1"));
  std::filesystem::remove_all(folder.path("synced"));
  ASSERT_TRUE(commit_file(*storage, "a", "2"));
  EXPECT_EQ(synced_files(), "a=2");
}

TEST_F(Links, ALoopIsAnError) {
  link("a", "a");
  const Result<void> saved = commit_file(*storage, "a", "1");
  ASSERT_FALSE(saved);
  EXPECT_TRUE(saved.error().message().ends_with("its links form a loop"));
}

TEST_F(RealFiles, RenamingOneLinkOverAnotherLeavesOne) {
  ASSERT_TRUE(commit_file(*storage, "a", "x"));
  ASSERT_TRUE(files->link(folder.path("a"), folder.path("b")));
  ASSERT_TRUE(storage->rename("a", "b"));
  EXPECT_EQ(all_files(*storage), "b=x");
}

TEST_F(RealFiles, OffsetsPastFourGibibytesAreRead) {
  constexpr std::uint64_t size = std::uint64_t{5} << 30U;
  ASSERT_TRUE(commit_file(*storage, "sparse", "x"));
  std::filesystem::resize_file(folder.path("sparse"), size);
  const auto source = *storage->open("sparse");
  EXPECT_EQ(source->size(), size);
  std::array out{std::byte{1}};
  ASSERT_TRUE(source->read(std::uint64_t{4} << 30U, out));
  EXPECT_EQ(out[0], std::byte{0});
}

TEST_F(RealFiles, ARealWriteFailureLeavesTheOldFile) {
  ASSERT_TRUE(commit_file(*storage, "a", "old"));
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit tight{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &tight), 0);
  const Result<void> saved = commit_file(*storage, "a", std::string(1500, 'x'), "b");
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  ASSERT_FALSE(saved);
  EXPECT_TRUE(saved.error().message().starts_with("cannot write '" + folder.path()));
  EXPECT_EQ(all_files(*storage), "a=old");
  EXPECT_EQ(file_count(), 1U);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value, 1);
  }
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};
// NOLINTEND(concurrency-mt-unsafe)

TEST(SaveFolder, FollowsTheXdgRules) {
  const auto with = [](const char* data, const char* home) {
    const ScopedVariable first("XDG_DATA_HOME", data);
    const ScopedVariable second("HOME", home);
    return user_save_folder("Game");
  };
  EXPECT_EQ(*with("/data/", "/home/p"), "/data/Game");
  EXPECT_EQ(*with("relative", "/home/p"), "/home/p/.local/share/Game");
  EXPECT_EQ(failure_of(with("", "")), ErrorCode::not_found);
}
#endif

TEST(SaveFolder, EndsInTheEscapedName) {
#ifdef __linux__
  const ScopedVariable home("HOME", "/home/p");
#endif
  const std::string path = *user_save_folder("Игра: 2");
  EXPECT_EQ(path.substr(path.find_last_of("/\\") + 1), "Игра%3A 2");
  EXPECT_EQ(failure_of(user_save_folder("")), ErrorCode::invalid_argument);
}

}  // namespace hitchless::test::file_storage_test
