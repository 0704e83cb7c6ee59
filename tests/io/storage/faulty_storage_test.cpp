#include <hitchless/io/faulty_storage.hpp>
#include <hitchless/io/memory_storage.hpp>

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "support/event_loop_storage.hpp"
#include "support/storage_files.hpp"

namespace hitchless::test::faulty_storage_test {

using Operation = FaultyStorage::Operation;

class InjectedFaults : public testing::Test {
 protected:
  std::shared_ptr<MemoryStorage> inner = std::make_shared<MemoryStorage>();
  FaultyStorage storage{inner};
};

TEST_F(InjectedFaults, OperationsAndBytesAreCounted) {
  ASSERT_TRUE(commit_file(storage, "a", "12345"));
  EXPECT_EQ(file_text(storage, "a"), "12345");
  EXPECT_EQ(storage.operations(), 6U);
  EXPECT_EQ(storage.operations(Operation::append), 2U);
  EXPECT_EQ(storage.bytes_written(), 5U);
  EXPECT_EQ(storage.bytes_read(), 5U);
}

TEST_F(InjectedFaults, AnOperationFailsAsOftenAsAsked) {
  storage.fail(Operation::commit, 2, ErrorCode::timed_out);
  EXPECT_EQ(failure_of(commit_file(storage, "a", "1")), ErrorCode::timed_out);
  EXPECT_EQ(failure_of(commit_file(storage, "a", "2")), ErrorCode::timed_out);
  EXPECT_EQ(all_files(storage), "");
  EXPECT_TRUE(commit_file(storage, "a", "3"));
  storage.fail(Operation::read);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(file_text(storage, "a"), "<io>");
  storage.heal();
  EXPECT_EQ(file_text(storage, "a"), "3");
}

TEST_F(InjectedFaults, FullStorageStaysFull) {
  storage.full_after(5);
  EXPECT_TRUE(commit_file(storage, "a", "1234"));
  EXPECT_EQ(failure_of(commit_file(storage, "a", "5678")), ErrorCode::storage_full);
  EXPECT_EQ(failure_of(commit_file(storage, "a", "9")), ErrorCode::storage_full);
  EXPECT_EQ(all_files(storage), "a=1234");
}

TEST_F(InjectedFaults, NothingWorksAfterAPowerCut) {
  storage.cut_power_after(7);
  EXPECT_TRUE(commit_file(storage, "a", "old"));
  EXPECT_FALSE(storage.lost_power());
  EXPECT_FALSE(commit_file(storage, "a", "new"));
  EXPECT_TRUE(storage.lost_power());
  EXPECT_FALSE(storage.list());
  EXPECT_EQ(all_files(*inner), "a=old");
}

TEST_F(InjectedFaults, ALateChangeTakesEffectOnlyWhenItSettles) {
  storage.settle_after(2);
  storage.set_can_wait(false);
  EXPECT_FALSE(storage.can_wait());
  ASSERT_TRUE(commit_file(storage, "a", "1"));
  EXPECT_EQ(failure_of(commit_file(storage, "b", "early")), ErrorCode::invalid_argument);
  EXPECT_FALSE(*storage.settle());
  EXPECT_FALSE(*storage.settle());
  EXPECT_EQ(all_files(*inner), "");
  EXPECT_TRUE(*storage.settle());
  EXPECT_EQ(all_files(*inner), "a=1");
  EXPECT_EQ(failure_of(storage.remove("b")), ErrorCode::not_found);
}

TEST_F(InjectedFaults, AChangeThatFailsToSettleIsUndone) {
  inner->put("a", text_bytes("1"));
  storage.settle_after(1);
  storage.fail(Operation::settle, 1, ErrorCode::storage_full);
  ASSERT_TRUE(storage.rename("a", "b"));
  EXPECT_FALSE(*storage.settle());
  EXPECT_EQ(failure_of(storage.settle()), ErrorCode::storage_full);
  EXPECT_TRUE(*storage.settle());
  EXPECT_EQ(all_files(*inner), "a=1");
}

TEST_F(InjectedFaults, ASlowOperationTakesAtLeastItsDelay) {
  storage.slow_down(std::chrono::milliseconds(20));
  const auto start = std::chrono::steady_clock::now();
  EXPECT_TRUE(storage.mount());
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(10));
}

TEST_F(InjectedFaults, ABlockedCallIsHeldUntilReleased) {
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
  GTEST_SKIP() << "this target has no threads";
#else
  storage.block(Operation::commit);
  EXPECT_FALSE(storage.wait_until_holding(std::chrono::milliseconds(1)));
  std::thread store([&] { EXPECT_TRUE(commit_file(storage, "a", "1")); });
  EXPECT_TRUE(storage.wait_until_holding());
  EXPECT_EQ(all_files(*inner), "");
  storage.release();
  store.join();
  EXPECT_FALSE(storage.is_holding());
  EXPECT_EQ(all_files(*inner), "a=1");
#endif
}

TEST(FaultyStorageEventLoop, ARequestToBeResumedIsPassedOn) {
  const auto count = [](void* calls) { ++*static_cast<int*>(calls); };
  int calls = 0;
  EXPECT_FALSE(FaultyStorage(std::make_shared<MemoryStorage>()).call_when_settled(count, &calls));
  const auto browser = std::make_shared<EventLoopStorage>();
  EXPECT_TRUE(FaultyStorage(browser).call_when_settled(count, &calls));
  EXPECT_EQ(calls, 0);
  browser->turn();
  EXPECT_EQ(calls, 1);
}

}  // namespace hitchless::test::faulty_storage_test
