// What every `Storage` must do.
#include <hitchless/io/faulty_storage.hpp>
#include <hitchless/io/file_storage.hpp>
#include <hitchless/io/memory_storage.hpp>

#include <gtest/gtest.h>

#include <array>

#include "support/storage_files.hpp"
#include "support/temp_folder.hpp"

namespace hitchless::test::storage_contract_test {

class StorageContract : public testing::TestWithParam<std::string_view> {
 protected:
  void SetUp() override {
    if (GetParam() == "memory") storage = std::make_shared<MemoryStorage>();
    if (GetParam() == "files") storage = file_storage(folder.path("Мои игры/saves"));
    if (GetParam() == "faulty")
      storage = std::make_shared<FaultyStorage>(file_storage(folder.path()));
    const Result<void> mounted = storage->mount();
    ASSERT_TRUE(mounted) << mounted.error().message();
  }

  TempFolder folder;
  std::shared_ptr<Storage> storage;
};

INSTANTIATE_TEST_SUITE_P(, StorageContract, testing::Values("memory", "files", "faulty"),
                         [](const auto& kind) { return std::string(kind.param); });

TEST_P(StorageContract, CommittedFilesAreListedAndReadBack) {
  EXPECT_EQ(all_files(*storage), "");
  ASSERT_TRUE(commit_file(*storage, "a", "first"));
  ASSERT_TRUE(commit_file(*storage, "empty", ""));
  ASSERT_TRUE(commit_file(*storage, "存档", "second"));
  EXPECT_EQ(all_files(*storage), "a=first empty= 存档=second");
  EXPECT_TRUE(*storage->settle());
}

TEST_P(StorageContract, AnOpenFileKeepsItsBytesAndGivesUpItsName) {
  ASSERT_TRUE(commit_file(*storage, "a", "first"));
  const auto source = *storage->open("a");
  EXPECT_TRUE(source->is_independent());
  ASSERT_TRUE(storage->rename("a", "b"));
  ASSERT_TRUE(storage->remove("b"));
  EXPECT_EQ(all_files(*storage), "");
  std::array<char, 5> text{};
  ASSERT_TRUE(source->read(0, std::as_writable_bytes(std::span(text))));
  EXPECT_EQ(std::string_view(text.data(), text.size()), "first");
}

TEST_P(StorageContract, TransactionsAreInvisibleUntilTheyCommit) {
  auto kept = *storage->begin();
  auto aborted = *storage->begin();
  ASSERT_TRUE(kept->append(text_bytes("kept")));
  ASSERT_TRUE(aborted->append(text_bytes("aborted")));
  EXPECT_EQ(all_files(*storage), "");
  aborted.reset();
  ASSERT_TRUE(kept->commit("a", ""));
  EXPECT_EQ(all_files(*storage), "a=kept");
}

TEST_P(StorageContract, TheOldFileBecomesTheBackupOnlyWhenAsked) {
  ASSERT_TRUE(commit_file(*storage, "a", "1", "b"));
  EXPECT_EQ(all_files(*storage), "a=1");
  ASSERT_TRUE(commit_file(*storage, "a", "2", "b"));
  ASSERT_TRUE(commit_file(*storage, "a", "3", "b"));
  EXPECT_EQ(all_files(*storage), "a=3 b=2");
  ASSERT_TRUE(commit_file(*storage, "a", "4"));
  EXPECT_EQ(all_files(*storage), "a=4 b=2");
  ASSERT_TRUE(commit_file(*storage, "c", "5", "b"));
  EXPECT_EQ(all_files(*storage), "a=4 b=2 c=5");
}

TEST_P(StorageContract, RenameReplacesAndRemoveRemoves) {
  ASSERT_TRUE(commit_file(*storage, "a", "1"));
  ASSERT_TRUE(commit_file(*storage, "b", "2"));
  ASSERT_TRUE(storage->rename("a", "b"));
  ASSERT_TRUE(storage->rename("b", "b"));
  EXPECT_EQ(all_files(*storage), "b=1");
  ASSERT_TRUE(storage->remove("b"));
  EXPECT_EQ(all_files(*storage), "");
}

TEST_P(StorageContract, AMissingFileIsNotFoundAndNamed) {
  const auto opened = storage->open("absent");
  ASSERT_EQ(failure_of(opened), ErrorCode::not_found);
  EXPECT_NE(opened.error().message().find("absent"), std::string_view::npos);
  EXPECT_EQ(failure_of(storage->remove("absent")), ErrorCode::not_found);
  EXPECT_EQ(failure_of(storage->rename("absent", "b")), ErrorCode::not_found);
}

TEST_P(StorageContract, SourcesReadAtAnyOffsetButNotPastTheEnd) {
  ASSERT_TRUE(commit_file(*storage, "a", "01234"));
  const auto source = *storage->open("a");
  std::array<std::byte, 2> out{};
  ASSERT_TRUE(source->read(3, out));
  EXPECT_EQ(out, (std::array{std::byte{'3'}, std::byte{'4'}}));
  EXPECT_EQ(failure_of(source->read(4, out)), ErrorCode::truncated);
  EXPECT_EQ(failure_of(source->read(~std::uint64_t{0}, out)), ErrorCode::truncated);
}

TEST(MemoryStorage, WholeFilesCanBePutAndTaken) {
  MemoryStorage storage;
  storage.put("a", text_bytes("old"));
  const auto source = *storage.open("a");
  storage.put("a", text_bytes("x"));
  EXPECT_EQ(source->size(), 3U);
  EXPECT_EQ(*storage.contents("a"), std::vector{std::byte{'x'}});
  EXPECT_EQ(failure_of(storage.contents("b")), ErrorCode::not_found);
}

}  // namespace hitchless::test::storage_contract_test
