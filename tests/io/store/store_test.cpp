// Saving, loading and tickets, in each of a store's modes.
#include <filesystem>
#include <stdexcept>

#include "support/store_helpers.hpp"
#include "support/temp_folder.hpp"

namespace hitchless::test::store_test {
namespace {

using namespace std::chrono_literals;
using Operation = FaultyStorage::Operation;

class Store : public testing::TestWithParam<WorkMode> {
 protected:
  StoreDisk disk;
  StoreOptions options = small_store(GetParam());
  SaveStore store = disk.open(options);
};

INSTANTIATE_TEST_SUITE_P(Modes, Store,
                         testing::Values(WorkMode::background, WorkMode::straight_through,
                                         WorkMode::pumped));

/// As a game's frames would.
template <class T>
Result<T> poll(SaveStore& store, const Ticket<T>& ticket) {
  while (!ticket.ready()) store.pump(0ms);
  return ticket.wait();
}

std::string thumbnail_of(const SaveInfo& save) {
  return {reinterpret_cast<const char*>(save.thumbnail().data()), save.thumbnail().size()};
}

TEST_P(Store, ALoadSeesTheSaveBeforeIt) {
  save_number(store, "a", 1, 40'000);
  save_number(store, "a", 2, 5'000);
  EXPECT_EQ(number_in(store.load("a")), 2);
  EXPECT_TRUE(failed(store.load("b"), ErrorCode::not_found, "loading slot 'b'"));
}

TEST_P(Store, OpensAFolderByItsPath) {
  const TempFolder folder;
  auto files = SaveStore::open(native_path(folder.path("сохранения/new")), options);
  ASSERT_TRUE(succeeded(files));
  ASSERT_TRUE(succeeded(save_number(*files, "a", 1).wait()));
  EXPECT_TRUE(std::filesystem::exists(native_path(folder.path("сохранения/new/a.sav"))));
}

TEST_P(Store, DestroyingItRightAfterASaveCompletesTheFile) {
  SaveTicket ticket;
  {
    disk.faults->slow_down(std::chrono::milliseconds(1));
    SaveStore brief = disk.open(options);
    ticket = save_number(brief, "a", 1, 3'000, {.thumbnail_later = true});
  }
  EXPECT_TRUE(ticket.ready());
  EXPECT_TRUE(succeeded(ticket.wait()));
  EXPECT_FALSE(ticket.on_done([](const Result<void>&) {}));
  EXPECT_EQ(number_in(store.load("a")), 1);
}

TEST_P(Store, TheFileHoldsTheStateAtTheCall) {
  auto name = std::make_unique<std::string>(3'000, 'a');
  store.save("a", {.title = *name}, [&](Writer& out) { out.write("name", *name); });
  name->assign(3'000, 'b');
  name.reset();
  const Save save = *store.load("a");
  EXPECT_EQ(save.root().get("name", ""), std::string(3'000, 'a'));
  EXPECT_EQ(save.metadata().title, std::string(3'000, 'a'));
}

TEST_P(Store, SectionsInterleaveAndAreCarriedIntoLaterSaves) {
  const std::string text = noise(5'000);
  OpenSave first = store.begin_save("a");
  SectionWriter cave = first.capture.begin_section("cave");
  cave.writer().write("before", text);
  first.capture.root().write("padding", text);
  first.capture.section("empty", [](Writer&) {});
  first.capture.finish();
  cave.writer().write("after", 2);
  EXPECT_FALSE(first.ticket.ready());
  cave.finish();
  const Save loaded = *store.load("a");

  store.save("b", [&](Capture& capture) { capture.carry(loaded); });
  const Save carried = *store.load("b");
  EXPECT_EQ(carried.sections().size(), 2U);
  EXPECT_TRUE(carried.section("cave")->get("before", "") == text);
  EXPECT_EQ(carried.section("cave")->get("after", 0), 2);
}

TEST_P(Store, AnOpenCaptureBlocksNothingAndLosesToALaterSave) {
  OpenSave early = store.begin_save("a");
  early.capture.root().write("number", 1);
  ASSERT_TRUE(succeeded(save_number(store, "a", 2).wait()));
  early.capture.finish();
  EXPECT_TRUE(succeeded(early.ticket.wait()));
  EXPECT_TRUE(early.ticket.superseded());
  EXPECT_EQ(number_in(store.load("a")), 2);
}

TEST_P(Store, SavesAreOrderedByWhenTheyStarted) {
  OpenSave early = store.begin_save("early");
  ASSERT_TRUE(succeeded(save_number(store, "late", 2).wait()));
  early.capture.finish();
  EXPECT_EQ(listing(store), "late early");
}

TEST_P(Store, ACancelledOrFailedCaptureLeavesTheOldSave) {
  save_number(store, "a", 1);
  const SaveTicket cancelled = store.save("a", [](Capture& capture) {
    capture.root().write("padding", noise(5'000));
    capture.cancel();
  });
  const SaveTicket refused =
      store.save("a", [](Writer& out) { out.fail({ErrorCode::mismatch, "no such asset"}); });
  EXPECT_TRUE(failed(cancelled.wait(), ErrorCode::cancelled, "saving slot 'a'"));
  EXPECT_TRUE(failed(refused.wait(), ErrorCode::mismatch, "no such asset"));
  EXPECT_EQ(number_in(store.load("a")), 1);
  EXPECT_EQ(disk.file_names(), "a.sav");
}

TEST_P(Store, ACaptureMayOutliveItsStore) {
  std::optional<OpenSave> open = disk.open(options).begin_save("a");
  open->capture.root().write("padding", noise(5'000));
  open->capture.finish();
  EXPECT_TRUE(failed(open->ticket.wait(), ErrorCode::cancelled, "the store closed"));
  EXPECT_EQ(disk.file_names(), "");
}

TEST_P(Store, ExceptionsThroughACaptureCancelItAndLeakNothing) {
#if HITCHLESS_HAS_EXCEPTIONS
  options.pool.when_full = WhenFull::fail;
  store = disk.open(options);
  save_number(store, "a", 1);
  const auto throwing = [](Capture& capture) {
    capture.root().write("padding", noise(2'000));
    capture.section("s", [](Writer& out) {
      out.scope("inner", [](Writer&) { throw std::runtime_error("from the game"); });
    });
  };
  for (int i = 0; i < 40; ++i) {
    EXPECT_THROW(store.save("a", throwing), std::runtime_error);
    ASSERT_TRUE(succeeded(store.flush()));
  }
  EXPECT_EQ(number_in(store.load("a")), 1);
  EXPECT_TRUE(succeeded(save_number(store, "a", 2, 15'000).wait()));
#else
  GTEST_SKIP() << "built without exceptions";
#endif
}

TEST_P(Store, CallbacksRunOnlyInRunCallbacksAndOnce) {
  std::string calls;
  const SaveTicket ticket = save_number(store, "a", 7);
  ticket.on_done([&](const Result<void>& saved) { calls += saved ? "saved " : "failed "; });
  ASSERT_TRUE(succeeded(store.flush()));
  ticket.on_done(
      [&, large = std::array<char, 200>{'!'}](const Result<void>&) { calls += large[0]; });
  store.load_async("a").on_done(
      [&](const Result<Save>& save) { calls += std::to_string(number_in(save)); });
  ASSERT_TRUE(succeeded(store.flush()));
  EXPECT_EQ(calls, "");
  EXPECT_EQ(store.run_callbacks(), 3U);
  EXPECT_EQ(store.run_callbacks(), 0U);
  EXPECT_EQ(calls, "saved !7");
}

TEST_P(Store, AThumbnailMayComeFramesLater) {
  options.thumbnail_timeout = 1h;
  store = disk.open(options);
  const std::string image = noise(3'000);
  const SaveTicket ticket = save_number(store, "a", 1, 0, {.thumbnail_later = true});
  ASSERT_TRUE(succeeded(save_number(store, "other", 2).wait()));
  EXPECT_FALSE(ticket.ready());
  EXPECT_TRUE(succeeded(ticket.set_thumbnail(text_bytes(image))));
  EXPECT_TRUE(succeeded(poll(store, ticket)));
  EXPECT_TRUE(thumbnail_of(*store.load("a")) == image);
  EXPECT_TRUE(failed(ticket.set_thumbnail(text_bytes(image)), ErrorCode::timed_out));
}

TEST_P(Store, AMissingThumbnailNeverCostsTheSave) {
  options.thumbnail_timeout = 1h;
  options.limits.max_metadata_size = 2'000;
  store = disk.open(options);
  const SaveOptions later{.thumbnail_later = true};
  EXPECT_TRUE(succeeded(save_number(store, "waited", 1, 0, later).wait()));
  save_number(store, "loaded", 2, 0, later);
  EXPECT_EQ(number_in(store.load("loaded")), 2);
  const SaveTicket large = save_number(store, "large", 3, 0, later);
  EXPECT_TRUE(failed(large.set_thumbnail(text_bytes(noise(2'001))), ErrorCode::limit_exceeded));
  EXPECT_TRUE(succeeded(poll(store, large)));
  const std::string image = noise(2'001);
  EXPECT_TRUE(succeeded(save_number(store, "now", 5, 0, {.thumbnail = text_bytes(image)}).wait()));
  EXPECT_EQ(thumbnail_of(*store.load("now")), "");
  save_number(store, "listed", 6, 0, later);
  EXPECT_EQ(listing(store), "listed now large loaded waited");

  options.thumbnail_timeout = 2ms;
  store = disk.open(options);
  EXPECT_TRUE(succeeded(poll(store, save_number(store, "timed out", 4, 0, later))));
}

TEST_P(Store, StorageThatCannotBeWaitedForIsPolled) {
  disk.faults->settle_after(20);
  disk.faults->set_can_wait(false);
  EXPECT_TRUE(failed(SaveStore::open(disk.faults, options), ErrorCode::would_block));

  const StoreDisk browser;
  browser.faults->settle_after(20);
  browser.faults->set_can_wait(false);
  store = *SaveStore::open_async(browser.faults, options);
  const SaveTicket ticket = save_number(store, "a", 1, 30'000);
  EXPECT_TRUE(failed(ticket.wait(), ErrorCode::would_block));
  EXPECT_TRUE(succeeded(poll(store, ticket)));
  EXPECT_EQ(browser.file_names(), "a.sav");
  EXPECT_TRUE(succeeded(store.opened().wait()));

  browser.faults->fail(Operation::settle, 1, ErrorCode::storage_full);
  EXPECT_TRUE(failed(poll(store, save_number(store, "a", 2)), ErrorCode::storage_full));
  EXPECT_EQ(number_in(poll(store, store.load_async("a"))), 1);
}

TEST_P(Store, AFailedOpeningIsReportedAndTriedAgain) {
  disk.faults->fail(Operation::mount, 3);
  EXPECT_TRUE(failed(SaveStore::open(disk.faults, options), ErrorCode::io, "opening the store"));
  store = *SaveStore::open_async(disk.faults, options);
  EXPECT_TRUE(failed(store.opened().wait(), ErrorCode::io));
  EXPECT_TRUE(failed(save_number(store, "a", 1).wait(), ErrorCode::io, "saving slot 'a'"));
  EXPECT_TRUE(succeeded(save_number(store, "a", 2).wait()));
}

TEST_P(Store, BadOptionsAreRefused) {
  EXPECT_TRUE(failed(SaveStore::open(std::shared_ptr<Storage>()), ErrorCode::invalid_argument));
  options.keep_quick = 0;
  EXPECT_TRUE(failed(SaveStore::open(disk.files, options), ErrorCode::invalid_argument, "keep_"));
  options.keep_quick = 1;
  options.pool.buffer_size = 10;
  EXPECT_TRUE(failed(SaveStore::open(disk.files, options), ErrorCode::invalid_argument, "buffer"));
  EXPECT_TRUE(failed(SaveTicket().wait(), ErrorCode::invalid_argument));
}

TEST(PumpedStore, WorksOnlyWhenPumpedAndReportsProgress) {
  const StoreDisk disk;
  SaveStore store = disk.open(small_store(WorkMode::pumped));
  const auto count_frames = [&](const detail::TicketBase& ticket) {
    int rises = 0;
    for (float before = 0; !ticket.ready(); before = ticket.progress()) {
      const std::uint64_t written = disk.faults->bytes_written();
      store.pump(0ms);
      EXPECT_LT(disk.faults->bytes_written() - written, 1'500U);
      EXPECT_GE(ticket.progress(), before);
      rises += ticket.progress() > before ? 1 : 0;
    }
    EXPECT_EQ(ticket.progress(), 1.0F);
    return rises;
  };
  const std::uint64_t operations = disk.faults->operations();
  const SaveTicket ticket = save_number(store, "a", 1, 12'000);
  EXPECT_FALSE(ticket.ready());
  EXPECT_EQ(disk.faults->operations(), operations);
  EXPECT_TRUE(failed(store.flush(0ms), ErrorCode::timed_out));
  EXPECT_GE(count_frames(ticket), 10);
  EXPECT_GE(count_frames(store.load_async("a")), 10);
  EXPECT_FALSE(store.pump());
}

TEST(AutosaveTimer, DoesNotPileUpBehindASlowDisk) {
  const StoreDisk disk;
  SaveStore store = disk.open(small_store(WorkMode::pumped));
  AutosaveTimer timer(10s);
  const auto play = [&](int seconds) {
    int saves = 0;
    for (int second = 0; second < seconds; ++second) {
      if (!timer.advance(1s)) continue;
      timer.started(save_number(store, Slot::automatic(), second));
      ++saves;
    }
    return saves;
  };
  EXPECT_EQ(play(9), 0);
  EXPECT_EQ(play(100), 1);
  store.pump();
  EXPECT_EQ(play(9), 0);
  EXPECT_EQ(play(1), 1);
}

TEST(StoreBulk, ALargePlainArrayAndALargeBlobCrossBuffersWhole) {
  std::vector<std::uint32_t> numbers(100'001);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<std::uint32_t>(i * 77);
  const auto bytes = std::as_bytes(std::span(numbers));
  SaveStore store =
      *SaveStore::open(std::make_shared<MemoryStorage>(), {.pool = {.size = 1 << 20}});
  store.save("slot", [&](Writer& out) {
    out.write("numbers", numbers);
    out.write("blob", bytes);
  });
  const Save save = *store.load("slot");
  EXPECT_TRUE(save.root().get("numbers", std::vector<std::uint32_t>()) == numbers);
  const auto blob = save.root().get("blob", std::span<const std::byte>());
  EXPECT_TRUE(std::equal(blob.begin(), blob.end(), bytes.begin(), bytes.end()));
}

}  // namespace
}  // namespace hitchless::test::store_test
