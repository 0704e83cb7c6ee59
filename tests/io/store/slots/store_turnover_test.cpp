// What the game sees of saves that later ones have taken over from.
#include <hitchless/io/sodium_cipher.hpp>

#include "support/chunk_reading.hpp"

namespace hitchless::test::store_turnover_test {
namespace {

class SlotTurnover : public ChunkWorld {
 protected:
  void save(const Slot& slot, int number) {
    EXPECT_TRUE(succeeded(save_number(*store, slot, number).wait()));
  }

  void reopen_with_key(std::uint8_t key, bool accept_unencrypted = false) {
    options.cipher = *sodium_cipher(std::array<std::byte, 32>{std::byte{key}});
    options.accept_unencrypted = accept_unencrypted;
    reopen();
  }

  /// Leaves a plain autosave, and a later, encrypted "w".
  void take_up_encryption() {
    save(Slot::automatic(), 1);
    reopen_with_key(1, true);
    EXPECT_TRUE(succeeded(store->load_latest()));
    save("w", 2);
  }
};

TEST_F(SlotTurnover, AListingComesAfterTheRotationOfPendingIncrementalSaves) {
  options.mode = WorkMode::pumped;
  reopen();
  change(Slot::automatic(), chunks_of(5));
  std::vector<SaveTicket> pending;
  for (int value = 2; value < 6; ++value)
    pending.push_back(change_chunks(*store, Slot::automatic(), {{0, value}}));
  const SlotList slots = *store->list();
  EXPECT_EQ(slots.size(), 3U);
  for (const SlotInfo& slot : slots) EXPECT_TRUE(*store->exists(slot.name)) << slot.name;
}

TEST_F(SlotTurnover, CopyingOverASlotOverwritesItKnowingly) {
  for (int number = 1; number < 6; ++number) {
    store->forget_parent();
    save("a", number);
    ASSERT_TRUE(succeeded(store->copy("a", "copy", IfExists::replace)));
  }
  save("copy", 6);
  EXPECT_EQ(disk.file_names(), "a.sav a.sav.bak copy.sav copy.sav.bak");
}

TEST_F(SlotTurnover, CopyingOverASaveThatArrivedUnseenStillSetsItAside) {
  save("a", 1);
  SaveStore other = disk.open();
  ASSERT_TRUE(succeeded(save_number(other, "copy", 7).wait()));
  for (int round = 0; round < 2; ++round)
    ASSERT_TRUE(succeeded(store->copy("a", "copy", IfExists::replace)));
  EXPECT_EQ(numbers_in(disk.files, {.set_aside = true}), "7");
}

TEST_F(SlotTurnover, APlainSaveFromBeforeEncryptionIsNoFailedLatestSave) {
  if (HITCHLESS_HAS_SODIUM == 0) GTEST_SKIP() << "built without libsodium";
  take_up_encryption();
  for (int number = 2; number < 14; ++number) {
    reopen_with_key(1);
    const Result<Save> latest = store->load_latest();
    ASSERT_EQ(number_in(latest), number);
    EXPECT_FALSE(latest->recovery());
    save("w", number + 1);
  }
}

TEST_F(SlotTurnover, APlainSaveThatMayBeLaterIsReported) {
  if (HITCHLESS_HAS_SODIUM == 0) GTEST_SKIP() << "built without libsodium";
  take_up_encryption();
  options.cipher.reset();
  reopen();
  save("plain", 3);
  reopen_with_key(1);
  const Save latest = *store->load_latest();
  ASSERT_TRUE(latest.recovery());
  EXPECT_EQ(latest.recovery()->failed_slot, "plain");
}

TEST_F(SlotTurnover, AWrongKeyIsBlamedBeforeAPlainSave) {
  if (HITCHLESS_HAS_SODIUM == 0) GTEST_SKIP() << "built without libsodium";
  take_up_encryption();
  reopen_with_key(2);
  EXPECT_TRUE(failed(store->load_latest(), ErrorCode::wrong_key, "slot 'w'"));
}

}  // namespace
}  // namespace hitchless::test::store_turnover_test
