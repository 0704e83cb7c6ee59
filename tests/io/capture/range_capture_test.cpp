#include <hitchless/hitchless.hpp>
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/io/range_capture.hpp>

#include <gtest/gtest.h>

#include <numeric>
#include <stdexcept>

#include "reference_fields.hpp"
#include "support/allocation_counter.hpp"

namespace hitchless::range_capture_test {
struct Touchy {
  const bool* throws = nullptr;
};
}  // namespace hitchless::range_capture_test

#if HITCHLESS_HAS_EXCEPTIONS
template <>
struct hitchless::Formatter<hitchless::range_capture_test::Touchy> {
  static int to_saved(const range_capture_test::Touchy& touchy) {
    if (*touchy.throws) throw std::runtime_error("game");
    return 1;
  }
  static void from_saved(int /*saved*/, range_capture_test::Touchy& /*touchy*/) {}
};
#endif

namespace hitchless::range_capture_test {

using World = std::vector<reference::Entity>;
using std::chrono::microseconds;

/// A microsecond passes with each reading.
class TickingClock final : public Clock {
 public:
  [[nodiscard]] std::chrono::nanoseconds steady() const noexcept override {
    return microseconds(++ticks_);
  }

 private:
  mutable int ticks_ = 0;
};

class BudgetedRange : public testing::Test {
 protected:
  SaveTicket begin(RangeCapture<World>& capture) {
    OpenSave save = store_.begin_save("slot");
    capture.begin(save.capture.begin_section("level"), "entities");
    save.capture.finish();
    return save.ticket;
  }

  World saved() {
    const Save save = *store_.load("slot");
    return save.section("level")->get("entities", World(1));
  }

  TickingClock clock_;
  World world_ = reference::make_world(600);
  SaveStore store_ =
      *SaveStore::open(std::make_shared<MemoryStorage>(),
                       {.mode = WorkMode::pumped, .pool = {.size = 1 << 18, .buffer_size = 4096}});
};

TEST_F(BudgetedRange, TheSaveIsTheWorldAtItsStartUnderRandomChangesSpawnsAndDeaths) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    reference::Random random(seed);
    RangeCapture capture(world_, {.check_announcements = seed % 4 == 0, .clock = &clock_});
    const World at_start = world_;
    const SaveTicket ticket = begin(capture);
    int frames = 0;
    // Short budgets go element by element, and the last frame's takes whole stretches.
    for (; !capture.step(microseconds(frames == 40 ? 1000 : 1 + random.below(12))); ++frames) {
      for (std::uint32_t events = random.below(12); events != 0; --events) {
        const std::size_t index = random.below(world_.size());
        capture.announce(index);
        world_[index].name += '!';
        if (random.below(4) == 0) world_.push_back(reference::make_world(1, random.next()).front());
        if (random.below(4) != 0) continue;
        capture.announce(world_.size() - 1);
        world_[index] = world_.back();
        world_.pop_back();
      }
    }
    EXPECT_EQ(frames, 40);
    ASSERT_TRUE(ticket.wait());
    EXPECT_TRUE(saved() == at_start) << "seed " << seed;
    EXPECT_FALSE(world_ == at_start);
  }
}

TEST_F(BudgetedRange, AForgottenAnnouncementFailsACheckedSaveAndNamesTheElement) {
  RangeCapture capture(world_, {.check_announcements = true});
  const SaveTicket ticket = begin(capture);
  world_[417].inventory.emplace_back();
  capture.finish();
  const Error error = ticket.wait().error();
  EXPECT_NE(error.message().find("element 417 of 'entities' changed"), std::string_view::npos);
}

TEST_F(BudgetedRange, AnUnannouncedRemovalFailsEvenAnUncheckedSave) {
  RangeCapture capture(world_, {.check_announcements = false});
  const SaveTicket ticket = begin(capture);
  world_.clear();
  capture.finish();
  EXPECT_EQ(ticket.wait().error().code(), ErrorCode::invalid_argument);
}

TEST_F(BudgetedRange, ADebugBuildChecksEveryElementUnlessToldNotTo) {
  const auto survives = [&](const BudgetedOptions& options) {
    RangeCapture capture(world_, options);
    const SaveTicket ticket = begin(capture);
    world_[2].name += '!';
    capture.finish();
    return static_cast<bool>(ticket.wait());
  };
  EXPECT_TRUE(survives({.check_announcements = false}));
#ifdef NDEBUG
  EXPECT_EQ(survives({}), !detail::checks_announcements({}));
#else
  EXPECT_FALSE(survives({}));
#endif
}

TEST_F(BudgetedRange, ReplacingTheWholeContainerFailsTheSaveInAnyBuild) {
  RangeCapture capture(world_, {.clock = &clock_});
  const SaveTicket ticket = begin(capture);
  ASSERT_FALSE(capture.step(microseconds(4)));
  world_ = reference::make_world(world_.size(), 99);
  capture.finish();
  EXPECT_EQ(ticket.wait().error().code(), ErrorCode::invalid_argument);
}

#if HITCHLESS_HAS_EXCEPTIONS
TEST_F(BudgetedRange, AnExceptionInAnAnnouncementFailsTheSaveRatherThanLeaveAHole) {
  for (const bool checked : {false, true}) {
    bool throws = false;
    const std::vector<Touchy> list(4, {&throws});
    RangeCapture capture(list, {.check_announcements = checked});
    const SaveTicket ticket = store_.save(
        "slot", [&](Capture& save) { capture.begin(save.begin_section("level"), "list"); });
    capture.announce(3);
    throws = true;
    EXPECT_THROW(capture.announce(2), std::runtime_error);
    throws = false;
    capture.finish();
    const Result<void> outcome = ticket.wait();
    ASSERT_FALSE(outcome);
    EXPECT_EQ(outcome.error().code(), ErrorCode::cancelled);
  }
}
#endif

TEST_F(BudgetedRange, ABatchOfAnnouncementsMayRepeatIndicesAndNameNewOnes) {
  const World at_start = world_;
  RangeCapture capture(world_, {.clock = &clock_});
  const SaveTicket ticket = begin(capture);
  world_.emplace_back();
  reference::Random random(3);
  std::vector<std::size_t> indices(100, 600);
  while (!capture.step(microseconds(3))) {
    for (std::size_t& index : std::span(indices).subspan(1)) index = random.below(world_.size());
    capture.announce(indices);
    for (const std::size_t index : indices) world_[index].name += '!';
  }
  ASSERT_TRUE(ticket.wait());
  EXPECT_TRUE(saved() == at_start);
  EXPECT_FALSE(world_[600].name.empty());
}

TEST_F(BudgetedRange, CancellingKeepsTheSlotsSave) {
  RangeCapture capture(world_);
  const World first = world_;
  begin(capture);
  capture.finish();
  world_.resize(50);
  const SaveTicket ticket = begin(capture);
  EXPECT_FALSE(capture.step({}));
  EXPECT_GT(capture.progress(), 0);
  capture.cancel();
  EXPECT_FALSE(capture.running());
  EXPECT_EQ(ticket.wait().error().code(), ErrorCode::cancelled);
  EXPECT_TRUE(saved() == first);
}

TEST_F(BudgetedRange, BeginningAgainCompletesTheEarlierSaveAndAnEmptyRangeLoadsEmpty) {
  RangeCapture capture(world_);
  const SaveTicket first = begin(capture);
  std::vector<std::size_t> all(world_.size() + 20);
  std::iota(all.rbegin(), all.rend(), 0);
  capture.announce(all);
  world_.clear();
  const SaveTicket second = begin(capture);
  EXPECT_TRUE(first.wait());
  EXPECT_TRUE(capture.step());
  EXPECT_TRUE(second.wait());
  EXPECT_TRUE(saved().empty());
}

TEST_F(BudgetedRange, AReservedCaptureAllocatesNothing) {
  RangeCapture capture(world_);
  ASSERT_TRUE(capture.reserve(world_.size()));
  const test::AllocationCounter allocations;
  const SaveTicket ticket = begin(capture);
  capture.announce(300);
  capture.finish();
  EXPECT_EQ(allocations.count(), 0U);
  EXPECT_TRUE(ticket.wait());
}

TEST_F(BudgetedRange, ALoadIntoTheContainerCompletesTheCaptureFirst) {
  const World at_start = world_;
  const World other = reference::make_world(world_.size(), 99);
  const Save quick = *snapshot([&](Writer& out) { out.write("entities", other); });
  RangeCapture first(world_, {.check_announcements = false, .clock = &clock_});
  const SaveTicket ticket = begin(first);
  RangeCapture capture = std::move(first);
  ASSERT_FALSE(capture.step(microseconds(4)));
  EXPECT_TRUE(quick.root().get("entities", World()) == other);
  EXPECT_TRUE(capture.running());
  ASSERT_TRUE(quick.root().read("entities", world_));
  EXPECT_FALSE(capture.running());
  ASSERT_TRUE(ticket.wait());
  EXPECT_TRUE(saved() == at_start);
}

}  // namespace hitchless::range_capture_test
