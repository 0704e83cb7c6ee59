// Threads that read sections while saves go on.
#include <hitchless/io/detail/decode_async.hpp>
#include <hitchless/io/file_storage.hpp>

#include <atomic>
#include <thread>

#include "support/chunk_reading.hpp"
#include "support/strict_storage.hpp"
#include "support/temp_folder.hpp"

namespace hitchless::test::store_readers_test {
namespace {

constexpr int chunk_count = 60;

/// The second store stands for the next level of a game, or for another process.
void read_while_packs_are_reclaimed(const std::shared_ptr<Storage>& first,
                                    const std::shared_ptr<Storage>& second) {
  const StoreOptions options = world_store(nullptr, WorkMode::background);
  std::optional<SaveStore> store = *SaveStore::open(first, options);
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(chunk_count)).wait()));
  const Save save = *store->load("a");
  const Section left = *store->capture_section(chunk_key(99), [](Writer& out) {
    out.write("value", 7);
    out.write("padding", noise(3000));
  });

  std::atomic<bool> done{false};
  const auto read = [&] {
    for (int id = 0; !done || id < chunk_count; ++id) {
      const Key key = chunk_key(id % chunk_count);
      ASSERT_EQ(value_of(save.section_document(key)), "1");
      ASSERT_EQ(value_of(detail::decode_async(*save.find_section(key)).wait()), "1");
      ASSERT_EQ(value_of(left.decode()), "7");
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  };
  std::array<std::thread, 2> readers{std::thread(read), std::thread(read)};
  for (int value = 2; value < 7; ++value) {
    if (value == 4) {
      store.reset();
      store = *SaveStore::open(second, options);
    }
    const auto write = [&](Capture& capture) {
      write_chunks(capture, chunks_of(chunk_count, value));
      capture.carry(left);
    };
    EXPECT_TRUE(succeeded(store->save("a", write).wait()));
  }
  store.reset();
  done = true;
  for (std::thread& reader : readers) reader.join();
  EXPECT_FALSE(detail::is_in_memory(left));
}

TEST(Readers, AGamesOwnStorageSeesOneCallAtATime) {
  const auto storage = std::make_shared<StrictStorage>();
  read_while_packs_are_reclaimed(storage, storage);
}

TEST(Readers, FilesKeepTheirBytesWhenAnotherStoreDeletesThem) {
  const TempFolder folder;
  read_while_packs_are_reclaimed(file_storage(folder.path()), file_storage(folder.path()));
}

TEST(Readers, ReadingDoesNotWaitForACommit) {
  const StoreDisk disk;
  SaveStore store = disk.open(world_store(nullptr, WorkMode::background));
  ASSERT_TRUE(succeeded(save_chunks(store, "a", chunks_of(20)).wait()));
  const Save save = *store.load("a");
  disk.faults->block(FaultyStorage::Operation::commit);
  change_chunks(store, "a", {{3, 2}});
  EXPECT_TRUE(disk.faults->wait_until_holding());
  EXPECT_EQ(chunks_in(save), chunks_of(20));
  disk.faults->release();
}

}  // namespace
}  // namespace hitchless::test::store_readers_test
