// Sections on demand: what is read, what is kept, and for how long a handle works.
#include <hitchless/io/detail/decode_async.hpp>
#include <hitchless/io/save_files.hpp>

#include "support/chunk_reading.hpp"
#include "support/golden_save.hpp"

namespace hitchless::test::store_sections_test {
namespace {

using Operation = FaultyStorage::Operation;

class OnDemand : public ChunkWorld {};

TEST_F(OnDemand, OpeningAndPeekingReadsTwoPercentOfAWorld) {
  options.pool = {};
  reopen();
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(500), 4096).wait()));
  store.reset();
  const std::uint64_t before = disk.faults->bytes_read();
  reopen();
  ASSERT_TRUE(succeeded(store->load_latest()));
  EXPECT_EQ(load(123), "1");
  EXPECT_LE(disk.faults->bytes_read() - before, size_of_files(*disk.files) / 50);
}

TEST_F(OnDemand, LoadSectionFollowsPendingSavesInEveryMode) {
  for (const WorkMode mode : {WorkMode::background, WorkMode::straight_through, WorkMode::pumped}) {
    options.mode = mode;
    reopen();
    save_chunks(*store, "a", chunks_of(20));
    const Ticket<Document> before = store->load_section_async(chunk_key(3));
    change_chunks(*store, "a", {{3, 2}, {4, removed}});
    const Ticket<Document> after = store->load_section_async(chunk_key(3));
    EXPECT_EQ(load(4), "not_found");
    EXPECT_EQ(load(5), "1");
    EXPECT_EQ(value_of(before.wait()), "1");
    EXPECT_EQ(value_of(after.wait()), "2");
  }
}

TEST_F(OnDemand, LoadSectionLeavesASaveWaitingForItsThumbnail) {
  change("a", chunks_of(20));
  const SaveTicket saved = store->save_changes(
      "a", {.thumbnail_later = true}, [](Capture& capture) { write_chunks(capture, {{3, 2}}); });
  EXPECT_EQ(load(3), "2");
  EXPECT_TRUE(succeeded(saved.set_thumbnail(text_bytes("picture"))));
}

TEST_F(OnDemand, NothingIsNotFoundBeforeTheFoldersSaveIsLoaded) {
  EXPECT_EQ(load(3), "not_found");
  change("a", chunks_of(20));
  reopen();
  EXPECT_TRUE(failed(store->load_section(chunk_key(3)), ErrorCode::invalid_argument, "load one"));
  store->forget_parent();
  EXPECT_EQ(load(3), "not_found");
}

TEST_F(OnDemand, AnOrdinarySaveGivesOneSectionWithoutTheOthers) {
  options.incremental = false;
  reopen();
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(20, 7), 3000).wait()));
  ASSERT_TRUE(succeeded(store->rename("a", "b")));
  const std::uint64_t before = disk.faults->bytes_read();
  EXPECT_EQ(load(19), "7");
  EXPECT_LE(disk.faults->bytes_read() - before, size_of_files(*disk.files) / 5);
  EXPECT_EQ(load(20), "not_found");
  ASSERT_TRUE(succeeded(store->remove("b")));
  EXPECT_TRUE(failed(store->load_section(chunk_key(3)), ErrorCode::io, "removed or replaced"));
}

TEST_F(OnDemand, AReleasedSaveGivesEachOfItsSections) {
  disk.files->put("old.sav", golden_save("plain"));
  const Save save = *store->load("old");
  ASSERT_EQ(save.sections().size(), 3U);
  for (const Section& section : save.sections()) {
    const Result<Document> document = store->load_section(section.id());
    ASSERT_TRUE(succeeded(document));
    EXPECT_EQ(document->size(), section.size());
  }
}

TEST_F(OnDemand, APrefetchedSectionNeedsNoReadAndIsNeverStale) {
  change("a", chunks_of(20));
  for (const int id : {3, 4, 99}) store->prefetch_section(chunk_key(id));
  change_chunks(*store, "a", {{4, 2}});
  const std::uint64_t reads = disk.faults->operations(Operation::read);
  EXPECT_EQ(load(3), "1");
  EXPECT_EQ(disk.faults->operations(Operation::read), reads);
  EXPECT_EQ(load(4), "2");
  EXPECT_EQ(load(99), "not_found");
}

TEST_F(OnDemand, PrefetchingKeepsAtMost8MiB) {
  options.allocator = &memory;
  options.pool = {};
  reopen();
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(12), 1 << 20).wait()));
  const std::size_t before = memory.held;
  for (int id = 0; id < 12; ++id) store->prefetch_section(chunk_key(id));
  EXPECT_GT(memory.held, before + (6 << 20));
  EXPECT_LT(memory.held, before + (8 << 20));
  EXPECT_EQ(load(0), "1");
}

TEST_F(OnDemand, ReadingEverySectionKeepsNone) {
  constexpr std::size_t size = 20'000;
  options.allocator = &memory;
  reopen();
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(50), size).wait()));
  reopen();
  const Save save = *store->load("a");
  const std::size_t before = memory.peak = memory.held;
  for (const Section& section : save.sections()) {
    EXPECT_EQ(value_of(section.decode()), "1");
    EXPECT_EQ(value_of(save.section_document(section.id())), "1");
    EXPECT_EQ(value_of(store->load_section(section.id())), "1");
    EXPECT_EQ(save.section(section.id())->get("value", 0), 1);
    save.drop_section(section.id());
  }
  EXPECT_LE(memory.peak - before, 3 * size);
}

TEST_F(OnDemand, LimitsCountWhatIsHeldAndNotTheWorld) {
  options.limits = {.max_decoded_size = 10'000};
  reopen();
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(30), 4000).wait()));
  const Result<Save> save = store->load("a");
  EXPECT_EQ(chunks_in(save), chunks_of(30));
  EXPECT_TRUE(succeeded(save->section(chunk_key(0))));
  EXPECT_TRUE(succeeded(save->section(chunk_key(1))));
  EXPECT_TRUE(failed(save->section(chunk_key(2)), ErrorCode::limit_exceeded, "section_document"));
  EXPECT_EQ(value_of(save->section_document(chunk_key(2))), "1");
  save->drop_section(chunk_key(0));
  EXPECT_TRUE(succeeded(save->section(chunk_key(2))));

  const auto small = load_file(disk.files, "a.sav", {.limits = {.max_decoded_size = 3000}});
  ASSERT_TRUE(succeeded(small));
  EXPECT_EQ(value_of(small->section_document(chunk_key(2))), "limit_exceeded");
}

TEST_F(OnDemand, ACapturedSectionIsCompressedByTheWriterAndReleasedOnceStored) {
  options.mode = WorkMode::pumped;
  options.compress = true;
  options.codec = std::make_shared<RunLengthCodec>();
  reopen();
  const Section left = *store->capture_section(chunk_key(1), [](Writer& out) {
    out.write("value", 5);
    out.write("padding", std::string(600'000, 'x'));
  });
  EXPECT_EQ(left.stored_size(), left.size());
  store->pump();
  EXPECT_LT(left.stored_size(), left.size() / 100);
  EXPECT_TRUE(detail::is_in_memory(left));
  EXPECT_EQ(value_of(left.decode()), "5");

  disk.faults->fail(Operation::commit);
  EXPECT_FALSE(store->save_changes("a", [&](Capture& capture) { capture.carry(left); }).wait());
  EXPECT_TRUE(detail::is_in_memory(left));
  disk.faults->heal();
  ASSERT_TRUE(store->save_changes("a", [&](Capture& capture) { capture.carry(left); }).wait());
  EXPECT_FALSE(detail::is_in_memory(left));
  EXPECT_EQ(value_of(left.decode()), "5");
}

TEST_F(OnDemand, HandlesOutliveTheirPacksAndTheirStore) {
  options.mode = WorkMode::background;
  reopen();
  const std::string pack = change("a", chunks_of(60));
  std::optional<Save> save = *store->load("a");
  const Section section = *save->find_section(chunk_key(3));
  for (const int value : {2, 3, 4}) save_chunks(*store, "a", chunks_of(60, value));
  EXPECT_EQ(value_of(detail::decode_async(section).wait()), "1");
  store.reset();
  EXPECT_FALSE(packs_in(*disk.files).contains(pack));
  disk = {};
  EXPECT_EQ(chunks_in(*save), chunks_of(60));
  save.reset();
  EXPECT_EQ(value_of(detail::decode_async(section).wait()), "1");
}

TEST_F(OnDemand, AManifestAloneIsRefusedAndAnExportStandsAlone) {
  constexpr std::size_t size = 20'000;
  const Chunks world = with(chunks_of(50), {{root_chunk, 9}});
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", world, size).wait()));
  EXPECT_TRUE(failed(load_from(*disk.files->contents("a.sav")), ErrorCode::unsupported, "packs"));

  const Save save = *load_file(disk.files, "a.sav", {.allocator = &memory});
  const std::size_t before = memory.peak = memory.held;
  VectorSink file;
  ASSERT_TRUE(succeeded(save_to(file, save, {.compress = false})));
  EXPECT_LE(memory.peak - before, 3 * size);
  EXPECT_EQ(chunks_in(load_from(file.bytes)), world);

  StoreDisk other;
  ASSERT_TRUE(other.open().save("b", [&](Capture& capture) { capture.carry(save); }).wait());
  EXPECT_EQ(other.file_names(), "b.sav");
  EXPECT_EQ(chunks_in(other.files, "b"), world);
}

TEST_F(OnDemand, RunningOutOfMemoryIsNeverTakenForAMissingSection) {
  change("a", chunks_of(20));
  change("a", chunks_of(5, 2));
  options.allocator = &memory;
  reopen();
  for (std::size_t spared = 1, failures = 0;; ++spared) {
    memory.refused_request = memory.requests + spared;
    const Result<Save> save = store->load("a");
    const auto chunk = save ? save->section_document(chunk_key(1)) : save.error();
    const auto again = chunk ? store->load_section(chunk_key(1)) : chunk.error();
    if (memory.requests < memory.refused_request) {
      EXPECT_GT(failures, 10U);
      break;
    }
    if (!again) ++failures;
    EXPECT_EQ(value_of(again), again ? "2" : "out_of_memory");
    EXPECT_TRUE(!save || (save->sections().size() == 20 && !save->recovery()));
  }
}

}  // namespace
}  // namespace hitchless::test::store_sections_test
