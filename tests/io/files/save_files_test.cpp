// The command's tests cover these calls with damaged and missing packs.
#include <hitchless/hitchless.hpp>
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/io/save_files.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <sstream>
#include <vector>

namespace hitchless::save_files_test {

Section chunk(std::uint64_t id, int mark) {
  return *capture_section(Key::number(id), {}, [&](Writer& out) {
    out.write("mark", mark);
    out.write("cells", std::vector<std::int32_t>(1000, mark));
  });
}

int mark_in(const Save& save, std::uint64_t id) {
  return (*save.section(Key::number(id))).get("mark", -1);
}

class SaveFiles : public testing::Test {
 protected:
  SaveStore open() {
    return *SaveStore::open(folder, {.mode = WorkMode::straight_through, .compress = false});
  }
  void SetUp() override {
    SaveStore store = open();
    const auto write = [](Capture& capture) {
      capture.root().write("day", 3);
      for (std::uint64_t id = 0; id < 40; ++id) capture.carry(chunk(id, 1));
    };
    ASSERT_TRUE(store.save_changes("world", write).wait());
  }

  std::shared_ptr<Storage> folder = std::make_shared<MemoryStorage>();
};

TEST_F(SaveFiles, PacksAreListedAndLoadOnTheirOwn) {
  const Save save = *load_file(folder, "world.sav");
  ASSERT_TRUE(is_incremental(save));
  const std::vector<PackInfo> packs = *packs_of(save);
  ASSERT_EQ(packs.size(), 1U);
  EXPECT_EQ(packs[0].sections.size(), 40U);
  EXPECT_TRUE(is_pack_name(packs[0].name));
  EXPECT_EQ(*files_needed_by(*folder, "world.sav"), std::vector{packs[0].name});
  EXPECT_EQ(mark_in(*load_file(folder, packs[0].name), 39), 1);

  ASSERT_TRUE(folder->remove(packs[0].name));
  const std::vector<PackInfo> lost = *packs_of(*load_file(folder, "world.sav"));
  EXPECT_EQ(lost.at(0).loss.value().code(), ErrorCode::not_found);
}

TEST_F(SaveFiles, AStoreCarriesOnFromAnEditedManifest) {
  for (const std::uint64_t id : {7U, 3U, 7U}) {
    const Save save = *load_file(folder, "world.sav");
    const auto file = *folder->begin();
    ASSERT_TRUE(save_edited_to(*file, save, chunk(id, 2)));
    ASSERT_TRUE(file->commit("world.sav", {}));
    const Save edited = *load_file(folder, "world.sav");
    EXPECT_EQ(edited.metadata(), save.metadata());
    EXPECT_LT(edited.file_size(), 10'000U);
  }
  SaveStore store = open();
  ASSERT_TRUE(store.load_latest());
  ASSERT_TRUE(store.save_changes("world", [](Capture& to) { to.carry(chunk(0, 5)); }).wait());
  const Save save = *store.load("world");
  EXPECT_EQ(save.root().get("day", 0), 3);
  ASSERT_EQ(save.sections().size(), 40U);
  EXPECT_EQ((std::vector{mark_in(save, 0), mark_in(save, 1), mark_in(save, 3), mark_in(save, 7)}),
            (std::vector{5, 1, 2, 2}));
}

TEST(SaveEditedTo, CompressesOnlyIfTheSaveWas) {
  for (const bool compress : {false, true}) {
    std::stringstream before;
    ASSERT_TRUE(
        save_to(before, {}, {.compress = compress}, [](Capture& to) { to.carry(chunk(1, 1)); }));
    std::stringstream after;
    OstreamSink sink(after);
    ASSERT_TRUE(save_edited_to(sink, *load_from(before), chunk(1, 2)));
    const Save edited = *load_from(after);
    EXPECT_EQ(mark_in(edited, 1), 2);
    EXPECT_EQ(edited.sections()[0].stored_size() < 1000, compress);
  }
}

}  // namespace hitchless::save_files_test
