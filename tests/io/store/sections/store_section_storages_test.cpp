// Sections on demand over a game's own storage, and over a browser's.
#include <hitchless/io/detail/decode_async.hpp>

#include "support/chunk_reading.hpp"
#include "support/event_loop_storage.hpp"
#include "support/strict_storage.hpp"

namespace hitchless::test::store_section_storages_test {
namespace {

class OwnStorage : public testing::Test {
 protected:
  KeptLog log;
  std::shared_ptr<StrictStorage> storage = std::make_shared<StrictStorage>();
  std::optional<SaveStore> store = *SaveStore::open(storage, world_store(&log, WorkMode::pumped));
};

TEST_F(OwnStorage, APackStaysWhileAHandleOfAnyStoreHasItOpen) {
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(60)).wait()));
  const std::string pack = *packs_in(*storage->files).begin();
  std::optional<Save> save = *store->load("a");
  store.reset();
  store = *SaveStore::open(storage, world_store(&log));
  for (int value = 2; value < 6; ++value) save_chunks(*store, "a", chunks_of(60, value));
  EXPECT_EQ(chunks_in(*save), chunks_of(60));
  save.reset();
  for (int value = 6; value < 9; ++value) save_chunks(*store, "a", chunks_of(60, value));
  EXPECT_FALSE(packs_in(*storage->files).contains(pack));
  EXPECT_EQ(chunks_in(store->load("a")), chunks_of(60, 8));
}

TEST_F(OwnStorage, AHandleKeepsTheStorageAlive) {
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(20)).wait()));
  std::optional<Save> save = *store->load("a");
  const std::weak_ptr<Storage> watched = std::exchange(storage, nullptr);
  store.reset();
  EXPECT_EQ(chunks_in(*save), chunks_of(20));
  save.reset();
  EXPECT_TRUE(watched.expired());
}

TEST_F(OwnStorage, AReadSettlesTheChangeUnderWayAndTheStoreStillHearsOfItsFailure) {
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(20)).wait()));
  const Save save = *store->load("a");
  ASSERT_TRUE(succeeded(store->flush()));
  storage->polls = 3;
  const Ticket<void> removal = store->remove_async("a");
  while (!storage->is_settling()) store->pump({});
  storage->fails_next_change = true;
  EXPECT_EQ(value_of(save.section_document(chunk_key(3))), "1");
  EXPECT_FALSE(storage->is_settling());
  EXPECT_TRUE(failed(removal.wait(), ErrorCode::io, "it did not settle"));
}

TEST_F(OwnStorage, AHandleThatDiesDuringAChangeIsClosedAfterIt) {
  ASSERT_TRUE(succeeded(save_chunks(*store, "a", chunks_of(20)).wait()));
  std::optional<Save> save = *store->load("a");
  store->forget_parent();
  ASSERT_TRUE(succeeded(store->flush()));
  const Ticket<void> renamed = store->rename_async("a", "b");
  while (!storage->is_settling()) store->pump({});
  save.reset();
  EXPECT_EQ(storage->open_files, 1);
  EXPECT_TRUE(succeeded(renamed.wait()));
  EXPECT_EQ(storage->open_files, 0);
}

TEST_F(OwnStorage, ALoadStartsOverIfAnotherProcessReclaimsItsPacksFirst) {
  SaveStore other = *SaveStore::open(storage->files, world_store(&log));
  save_chunks(other, "a", chunks_of(60));
  int value = 1;
  storage->before_open = [&](std::string_view name) {
    if (value != 1 || !detail::pack_in_name(name)) return;
    while (value < 5) save_chunks(other, "a", chunks_of(60, ++value));
  };
  const Result<Save> save = store->load("a");
  EXPECT_EQ(chunks_in(save), chunks_of(60, 5));
  EXPECT_FALSE(save->recovery());
  storage->before_open = nullptr;
}

class LateBodies : public testing::Test {
 protected:
  void SetUp() override { storage->has_late_bodies = true; }
  void TearDown() override {
    store.reset();
    while (storage->turn()) continue;
  }

  template <class T>
  Result<T> finished(const Ticket<T>& ticket) {
    while (!ticket.ready()) storage->turn();
    return ticket.wait();
  }

  KeptLog log;
  std::shared_ptr<EventLoopStorage> storage = std::make_shared<EventLoopStorage>();
  std::optional<SaveStore> store = *SaveStore::open_async(storage, world_store(&log));
};

TEST_F(LateBodies, NoAsyncCallHoldsUpThePage) {
  TearDown();
  store = *SaveStore::open_async(storage, small_store(WorkMode::straight_through));
  Chunks world = chunks_of(60);
  ASSERT_TRUE(succeeded(finished(save_chunks(*store, "a", world))));
  EXPECT_EQ(value_of(finished(store->load_section_async(chunk_key(7)))), "1");
  for (int round = 2; round < 40; ++round) {
    Chunks changes;
    for (int id = round % 12; id < 60; id += 12) changes[id] = round;
    ASSERT_TRUE(succeeded(finished(change_chunks(*store, "a", changes))));
    world = with(world, changes);
  }
  ASSERT_TRUE(succeeded(finished(store->copy_async("a", "b"))));
  const Save save = *finished(store->load_latest_async());
  for (const auto& [id, value] : world) {
    const auto ticket = id % 2 == 0 ? store->load_section_async(chunk_key(id))
                                    : detail::decode_async(*save.find_section(chunk_key(id)));
    EXPECT_EQ(value_of(finished(ticket)), std::to_string(value));
  }
  EXPECT_EQ(value_of(finished(store->load_previous_section_async(chunk_key(3)))), "27");
  EXPECT_TRUE(succeeded(finished(store->save("c", [&](Capture& out) { out.carry(save); }))));
  EXPECT_EQ(storage->blocking_reads, 0);
}

TEST_F(LateBodies, TheBlockingCallsReadAtOnce) {
  ASSERT_TRUE(succeeded(finished(save_chunks(*store, "a", chunks_of(20)))));
  while (!store->flush()) storage->turn();
  EXPECT_EQ(chunks_in(store->load("a")), chunks_of(20));
  EXPECT_EQ(value_of(store->load_section(chunk_key(3))), "1");
  EXPECT_GT(storage->blocking_reads, 0);
}

}  // namespace
}  // namespace hitchless::test::store_section_storages_test
