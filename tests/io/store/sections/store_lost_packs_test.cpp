// Packs that are damaged, missing, tampered with or still on their way.
#include <hitchless/core/detail/container/save_data.hpp>
#include <hitchless/io/sodium_cipher.hpp>

#include "support/chunk_reading.hpp"

namespace hitchless::test::store_lost_packs_test {
namespace {

class LostPacks : public ChunkWorld {
 protected:
  /// Slot "a" has five chunks at 2 in a pack of their own, and its backup has all at 1.
  void save_twice() {
    first = change("a", chunks_of(40));
    second = change("a", chunks_of(5, 2));
  }

  std::vector<std::byte> take_away(const std::string& file) {
    std::vector<std::byte> bytes = *disk.files->contents(file);
    EXPECT_TRUE(succeeded(disk.files->remove(file)));
    reopen();
    return bytes;
  }

  static detail::BlockAt block_of(std::span<const std::byte> pack, int id) {
    const auto blocks = blocks_in(pack);
    return *std::find_if(blocks.begin(), blocks.end(), [&](const detail::BlockAt& block) {
      return block.header.stream.id == detail::id_of(chunk_key(id));
    });
  }

  void damage(const std::string& pack, int id) {
    std::vector<std::byte> bytes = *disk.files->contents(pack);
    bytes.at(static_cast<std::size_t>(block_of(bytes, id).end()) - 1) ^= std::byte{1};
    disk.files->put(pack, bytes);
    reopen();
  }

  std::string previous(int id) { return value_of(store->load_previous_section(chunk_key(id))); }

  std::string first;
  std::string second;
};

TEST_F(LostPacks, ADamagedBlockCostsItsSectionAndOffersThePreviousOne) {
  save_twice();
  damage(second, 3);
  const Save save = *store->load("a");
  EXPECT_FALSE(save.recovery());
  EXPECT_EQ(chunks_in(save), with(with(chunks_of(40), chunks_of(5, 2)), {{3, unreadable}}));
  EXPECT_TRUE(failed(store->load_section(chunk_key(3)), ErrorCode::damaged, second));
  EXPECT_TRUE(failed(save.section(chunk_key(3)), ErrorCode::damaged, "section #3"));
  EXPECT_EQ(previous(3), "1");
  EXPECT_EQ(value_of(save.find_section(chunk_key(3))->previous()->decode()), "1");
  EXPECT_FALSE(save.find_section(chunk_key(30))->previous());
  EXPECT_EQ(previous(30), "not_found");
}

TEST_F(LostPacks, ThePreviousVersionIsTheLatestOfAnySaveOrPack) {
  change("ancient", chunks_of(40));
  change("a", chunks_of(20, 2));
  change("b", {{3, 3}});  // So small that only its own file has it.
  const std::string last = change("a", chunks_of(5, 4));
  ASSERT_TRUE(succeeded(store->load("ancient")));
  change("another line", chunks_of(5, 9));
  damage(last, 3);
  ASSERT_TRUE(succeeded(store->load("a")));
  EXPECT_EQ(previous(3), "3");
  EXPECT_EQ(previous(4), "2");
  ASSERT_TRUE(succeeded(store->remove("b")));
  ASSERT_TRUE(succeeded(disk.files->remove("a.sav.bak")));
  EXPECT_EQ(previous(3), "2");
}

TEST_F(LostPacks, ASaveThatLacksAPackGivesWayToAWholeOne) {
  save_twice();
  take_away(second);
  for (const Result<Save>& save : {store->load("a"), store->load_latest()}) {
    EXPECT_EQ(chunks_in(save), chunks_of(40));
    ASSERT_TRUE(save->recovery());
    EXPECT_TRUE(failed(Result<void>(save->recovery()->cause), ErrorCode::damaged, second));
    EXPECT_TRUE(save->lost_sections().empty());
  }
}

TEST_F(LostPacks, ItsSectionsAreListedAsLostAndNeverNotFound) {
  save_twice();
  take_away(second);
  const Save save = *store->load("a", {.from = LoadFrom::save_only});
  EXPECT_EQ(chunks_in(save), with(chunks_of(40), chunks_of(5, unreadable)));
  ASSERT_EQ(save.lost_sections().size(), 5U);
  for (const Section& lost : save.lost_sections()) {
    EXPECT_TRUE(failed(store->load_section(lost.id()), ErrorCode::damaged, second));
    EXPECT_EQ(value_of(save.section_document(lost.id())), "damaged");
    EXPECT_EQ(value_of(lost.previous()->decode()), "1");
    EXPECT_EQ(value_of(store->load_previous_section(lost.id())), "1");
  }
  EXPECT_EQ(load(40), "not_found");
  VectorSink file;
  EXPECT_TRUE(failed(save_to(file, save), ErrorCode::damaged, second));
}

TEST_F(LostPacks, WithNoWholeSaveTheLatestLoadsAndHealsWhenThePackArrives) {
  ASSERT_TRUE(succeeded(store->save("other", {.playthrough = "rogue"}, [](Writer&) {}).wait()));
  store->forget_parent();
  save_twice();
  const std::vector<std::byte> bytes = take_away(first);
  for (const Result<Save>& save : {store->load("a"), store->load_latest()}) {
    EXPECT_EQ(chunks_in(save), with(chunks_of(40, unreadable), chunks_of(5, 2)));
    EXPECT_FALSE(save->recovery());
  }
  EXPECT_NE(log.lines.find("has lost sections"), std::string::npos);
  change("a", {{0, 3}});
  EXPECT_EQ(load(30), "damaged");
  disk.files->put(first, bytes);
  EXPECT_EQ(load(30), "1");
  EXPECT_EQ(chunks_in(disk.files), with(with(chunks_of(40), chunks_of(5, 2)), {{0, 3}}));
}

TEST_F(LostPacks, AHalfDeliveredSaveIsOfferedOnceTheRestArrives) {
  change(Slot::automatic(), chunks_of(40));
  const std::string late = change(Slot::automatic(), chunks_of(5, 2));
  const std::vector<std::byte> bytes = *disk.files->contents(late);
  disk.files->put(late, std::span(bytes).first(bytes.size() / 2));
  reopen();
  EXPECT_EQ(chunks_in(store->load_latest()), chunks_of(40));
  for (int value = 10; value < 16; ++value) change(Slot::automatic(), {{9, value}});
  store.reset();
  disk.files->put(late, bytes);
  reopen();
  const Save save = *store->load_latest();
  EXPECT_EQ(chunks_in(save), with(chunks_of(40), {{9, 15}}));
  ASSERT_EQ(save.conflicts().size(), 1U);
  EXPECT_EQ(chunks_in(store->load(save.conflicts()[0].slot())),
            with(chunks_of(40), chunks_of(5, 2)));
}

TEST_F(LostPacks, WithoutItsRosterAnySectionMayHaveBeenInIt) {
  options.pool = {};
  reopen();
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(3000), 1).wait()));
  change("a", {{3, 2}});
  store.reset();
  for (const std::string& pack : packs_in(*disk.files)) ASSERT_TRUE(disk.files->remove(pack));
  reopen();
  EXPECT_TRUE(failed(store->load("a"), ErrorCode::damaged, "is missing"));
  EXPECT_TRUE(failed(store->load_latest(), ErrorCode::damaged, "is missing"));
  EXPECT_TRUE(failed(store->load("a"), ErrorCode::damaged, "copy the .pack files too"));
  EXPECT_TRUE(failed(store->load_latest(), ErrorCode::damaged, "hitchless convert"));
  const Save save = *store->load("a", {.from = LoadFrom::save_only});
  ASSERT_LT(save.sections().size(), 3000U);
  EXPECT_EQ(load(3), "2");
  EXPECT_EQ(load(4), "damaged");
  EXPECT_TRUE(failed(save.section(chunk_key(4)), ErrorCode::damaged, "may be lost"));
  VectorSink file;
  EXPECT_TRUE(failed(save_to(file, save), ErrorCode::damaged, "not known which sections"));
}

TEST_F(LostPacks, ASaveIsOfNoUseWithoutItsTableOfContents) {
  change("a", chunks_of(40));
  const std::set<std::string> before = packs_in(*disk.files);
  ASSERT_TRUE(store
                  ->save_changes("a",
                                 [](Capture& capture) {
                                   capture.section(detail::contents_section, [](Writer& out) {
                                     out.write("padding", noise(3000));
                                   });
                                 })
                  .wait());
  for (const std::string& pack : packs_in(*disk.files)) {
    if (!before.contains(pack)) disk.damage_body(pack);
  }
  reopen();
  const Save save = *store->load("a");
  EXPECT_TRUE(save.is_backup());
}

TEST_F(LostPacks, AChangedByteAnywhereInAPackIsRefusedOrHarmless) {
  change("a", chunks_of(40));
  ASSERT_TRUE(succeeded(change_chunks(*store, "a", chunks_of(12, 2), 1).wait()));
  ASSERT_TRUE(succeeded(store->flush()));
  store.reset();
  const auto table = detail::read_pack_table(**disk.files->open("a.sav"), {});
  const std::string pack = detail::pack_file_name((*table)->packs.back().id);
  const std::vector<std::byte> intact = *disk.files->contents(pack);
  reopen();
  for (std::size_t at = 0; at < intact.size(); at += 11) {
    std::vector<std::byte> bytes = intact;
    bytes[at] ^= std::byte{0x10};
    disk.files->put(pack, bytes);
    ASSERT_TRUE(succeeded(store->load("a", {.from = LoadFrom::save_only})));
    for (int id = 0; id < 12; ++id) {
      const std::string value = load(id);
      ASSERT_TRUE(value == "2" || value == "damaged") << value << " at " << at;
    }
  }
}

TEST_F(LostPacks, EncryptionStopsABlockOrAPackFromBeingSwappedOrReplayed) {
  if (HITCHLESS_HAS_SODIUM == 0) GTEST_SKIP() << "built without libsodium";
  options.cipher = *sodium_cipher(std::array<std::byte, 32>{std::byte{1}});
  reopen();
  save_twice();
  const std::vector<std::byte> older = *disk.files->contents(first);
  const std::vector<std::byte> newer = *disk.files->contents(second);
  const auto with_block = [&](std::span<const std::byte> from, int id) {
    std::vector<std::byte> bytes = newer;
    const detail::BlockAt block = block_of(from, id);
    std::copy_n(&from[static_cast<std::size_t>(block.offset)], block.end() - block.offset,
                &bytes[static_cast<std::size_t>(block_of(newer, 3).offset)]);
    repair_checksums(bytes);
    return bytes;
  };
  const auto chunk_with_pack = [&](const std::vector<std::byte>& pack) {
    disk.files->put(second, pack);
    EXPECT_TRUE(succeeded(store->load("a", {.from = LoadFrom::save_only})));
    return load(3);
  };
  EXPECT_EQ(chunk_with_pack(with_block(newer, 3)), "2");
  EXPECT_EQ(chunk_with_pack(with_block(older, 3)), "damaged");
  EXPECT_EQ(chunk_with_pack(with_block(newer, 4)), "damaged");
  EXPECT_EQ(chunk_with_pack(older), "damaged");

  disk.files->put(second, newer);
  const Save save = *store->load("a");
  store.reset();
  options.cipher.reset();
  EXPECT_EQ(value_of(save.section_document(chunk_key(3))), "2");
}

}  // namespace
}  // namespace hitchless::test::store_lost_packs_test
