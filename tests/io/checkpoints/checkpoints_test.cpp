#include <gtest/gtest.h>

#include <hitchless/io/checkpoints.hpp>

#include <algorithm>
#include <deque>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "changing_entities.hpp"
#include "checkpoints/delta.hpp"
#include "reference_fields.hpp"
#include "support/allocation_counter.hpp"
#include "support/job_systems.hpp"

namespace checkpoints_test {

using namespace hitchless;
using test::AllocationCounter;
using test::TestJobs;
using Entities = std::vector<reference::Entity>;

constexpr std::size_t unbounded = SIZE_MAX;

Result<void> capture(CheckpointRing& ring, const Entities& world) {
  return ring.capture([&](Writer& out) { out.write("entities", world); });
}
Entities entities_of(const Save& save) { return save.root().get("entities", Entities()); }

Result<void> capture(CheckpointRing& ring, int number) {
  return ring.capture([&](Capture& out) {
    out.root().write("number", number);
    out.section("part", [&](Writer& part) { part.write("number", number); });
  });
}
/// From the latest on.
std::vector<int> numbers_of(const CheckpointRing& ring) {
  std::vector<int> numbers;
  numbers.reserve(ring.size());
  for (std::size_t age = 0; age < ring.size(); ++age)
    numbers.push_back(ring.find(age)->root().get("number", -1));
  return numbers;
}

TEST(Checkpoints, CapturingAndRestoringAllocateNothingOnceWarm) {
  Entities world = reference::make_world(1000);
  CheckpointRing ring(4);
  const auto play = [&] {
    for (std::size_t frame = 0; frame < 10; ++frame) {
      ++world[7].level;
      ASSERT_TRUE(ring.capture({.title = "a title that is too long to lie inside a string"},
                               [&](Capture& out) {
                                 out.root().write("entities", world);
                                 out.section("a", [&](Writer& a) { a.write("frame", frame); });
                               }));
      if (frame % 5 != 4) continue;
      const std::int32_t level = world[7].level;
      ASSERT_TRUE(ring.find(3)->root().read("entities", world));
      ASSERT_EQ(ring.find(3)->section("a")->get("frame", std::size_t{99}), frame - 3);
      ASSERT_EQ(world[7].level, level - 3);
      ring.drop_latest(3);
    }
  };
  play();
  const AllocationCounter allocations;
  play();
  EXPECT_EQ(allocations.count(), 0U);
}

TEST(Checkpoints, EveryKindOfHandleOutlivesItsPlaceInTheRing) {
  std::optional<CheckpointRing> ring(std::in_place, 1);
  ASSERT_TRUE(capture(*ring, 1));
  const Save save = *ring->find(0);
  ASSERT_TRUE(capture(*ring, 2));
  const Document root = ring->find(0)->root_document();
  ASSERT_TRUE(capture(*ring, 3));
  const Section section = ring->find(0)->sections().front();
  ASSERT_TRUE(capture(*ring, 4));
  const Document part = *ring->find(0)->section_document("part");
  for (int number = 5; number < 12; ++number) ASSERT_TRUE(capture(*ring, number));
  EXPECT_NE(ring->find(0)->metadata().id, save.metadata().id);
  ring.reset();
  EXPECT_EQ(save.root().get("number", 0), 1);
  EXPECT_EQ(save.section("part")->get("number", 0), 1);
  EXPECT_EQ(root.root().get("number", 0), 2);
  const Document decoded = *section.decode();
  EXPECT_EQ(decoded.root().get("number", 0), 3);
  EXPECT_EQ(part.root().get("number", 0), 4);
}

TEST(Checkpoints, AFailedCaptureLosesNothing) {
  CheckpointRing ring(2);
  for (int number = 1; number <= 4; ++number) ASSERT_TRUE(capture(ring, number));
  EXPECT_FALSE(ring.capture([](Capture& out) {
    out.root().write("number", 5);
    out.fail({ErrorCode::cancelled, "no"});
  }));
  EXPECT_FALSE(ring.capture([&](Capture& out) { out.fail(capture(ring, 6).error()); }));
#if HITCHLESS_HAS_EXCEPTIONS
  EXPECT_THROW(static_cast<void>(ring.capture([](Writer&) { throw std::runtime_error("no"); })),
               std::runtime_error);
#endif
  // A section that is left open goes on writing, into memory that no checkpoint may get.
  ASSERT_TRUE(capture(ring, 7) && capture(ring, 8) && capture(ring, 9));
  std::optional<SectionWriter> open;
  EXPECT_FALSE(ring.capture([&](Capture& out) {
    open.emplace(out.begin_section("part"));
    open->writer().write("number", 10);
  }));
  EXPECT_EQ(numbers_of(ring), (std::vector{9, 8}));
  ASSERT_TRUE(capture(ring, 11));
  open->writer().write("number", 12);
  open->finish();
  EXPECT_EQ(numbers_of(ring), (std::vector{11, 9}));
  EXPECT_EQ(ring.find(0)->section("part")->get("number", 0), 11);
}

TEST(Checkpoints, RunningOutOfMemoryLosesNoCheckpoint) {
  if (!AllocationCounter::can_refuse()) GTEST_SKIP() << "a sanitizer keeps the heap to itself";
  for (std::uint64_t spared = 0;; ++spared) {
    CheckpointRing ring(unbounded, {.budget = 1 << 20, .whole = 1});
    ASSERT_TRUE(capture(ring, 1));
    std::vector<int> expected{1};
    expected.reserve(3);
    bool has_refused = false;
    {
      AllocationCounter allocations;
      allocations.refuse_after(spared);
      for (int number = 2; number <= 3; ++number) {
        if (capture(ring, number)) expected.insert(expected.begin(), number);
      }
      has_refused = allocations.has_refused();
    }
    ASSERT_EQ(numbers_of(ring), expected) << spared;
    if (!has_refused) break;
  }
}

TEST(Checkpoints, PushedSavesMixWithCapturedOnesAndACopyIsARingOfItsOwn) {
  CheckpointRing ring(5, {.budget = 1 << 20, .whole = 1});
  ASSERT_TRUE(capture(ring, 1) && capture(ring, 2));
  ring.push(*snapshot([](Writer& out) { out.write("number", 3); }));
  ASSERT_TRUE(capture(ring, 4) && capture(ring, 5) && capture(ring, 6));
  const CheckpointRing copy = ring;
  ring.drop_latest(2);
  ASSERT_TRUE(capture(ring, 7));
  EXPECT_EQ(numbers_of(ring), (std::vector{7, 4, 3, 2}));
  EXPECT_EQ(numbers_of(copy), (std::vector{6, 5, 4, 3, 2}));
  ring.drop_latest(9);
  EXPECT_EQ(ring.find(0), nullptr);
}

TEST(Checkpoints, AHistoryGivesBackEveryFrameWhereverTheGameGoesBackTo) {
  for (const TestJobs::When when : TestJobs::every_way()) {
    TestJobs jobs(when);
    constexpr std::size_t budget = 160 << 10;
    CheckpointRing ring(unbounded, {.budget = budget, .whole = 3, .jobs = &jobs});
    reference::Random random(static_cast<std::uint64_t>(when));
    Entities world = reference::make_world(40);
    const Section carried = *capture_section("carried", {}, [](Writer& out) { out.write("n", 5); });
    std::deque<std::pair<Entities, std::string>> model;
    std::size_t captured = 0;
    for (int frame = 0; frame < 260; ++frame) {
      reference::play_frame(world, random);
      const std::string title = std::to_string(frame);
      ASSERT_TRUE(ring.capture({.title = title}, [&](Capture& out) {
        out.root().write("entities", world);
        out.carry(carried);
        if (frame % 7 != 0) out.section("title", [&](Writer& part) { part.write("is", title); });
      }));
      model.emplace_front(world, title);
      ++captured;
      // A job may have packed more since the capture, whose whole frames the next one frees.
      ASSERT_LE(ring.memory_size(), when == TestJobs::When::on_threads ? budget * 5 / 4 : budget);
      if (random.below(6) != 0) continue;
      const std::size_t age = random.below(ring.size());
      const Save& save = *ring.find(age);
      ASSERT_EQ(entities_of(save), model[age].first) << frame;
      ASSERT_EQ(save.metadata().title, model[age].second);
      ASSERT_EQ(save.section("carried")->get("n", 0), 5);
      const auto part = save.section("title");
      ASSERT_EQ(part ? part->get("is", "") : "",
                std::stoi(model[age].second) % 7 != 0 ? model[age].second : "");
      if (frame > 100 || random.below(3) != 0) continue;
      world = model[age].first;
      ring.drop_latest(age);
      model.erase(model.begin(), model.begin() + static_cast<std::ptrdiff_t>(age));
      captured -= age;
    }
    EXPECT_GT(ring.size(), HITCHLESS_HAS_ZSTD ? 30U : 12U);
    EXPECT_LT(ring.size(), captured);
    EXPECT_GT(jobs.offered(), 100U);
  }
}

// A minute in 32 MiB leaves each frame this much. The benchmark plays the whole minute.
TEST(Checkpoints, AFrameOfTheReferenceHistoryTakesUnderNineKibibytes) {
  Entities world = reference::make_world(1000);
  reference::Random random(1);
  CheckpointRing ring(unbounded, {.budget = 32 << 20, .whole = 1});
  constexpr std::size_t cycle = 32;
  std::size_t before = 0;
  for (std::size_t frame = 0; frame < 20 + cycle; ++frame) {
    if (frame == 20) before = ring.memory_size();
    reference::play_frame(world, random);
    ASSERT_TRUE(capture(ring, world));
  }
  EXPECT_LT((ring.memory_size() - before) / cycle, (std::size_t{30} << 20) / 3600);
}

TEST(Checkpoints, APackedFrameIsWrittenJustAsTheWholeOneWas) {
  // More than one block.
  Entities world = reference::make_world(2500);
  reference::Random random(1);
  CheckpointRing ring(unbounded, {.budget = 32 << 20, .whole = 1});
  const auto file_of = [](const Save& save) {
    std::ostringstream file;
    EXPECT_TRUE(save_to(file, save));
    return file.str();
  };
  ASSERT_TRUE(capture(ring, world));
  reference::play_frame(world, random);
  const std::array thumbnail{std::byte{1}, std::byte{2}};
  ASSERT_TRUE(
      ring.capture({.thumbnail = thumbnail}, [&](Writer& out) { out.write("entities", world); }));
  const std::string whole = file_of(*ring.find(0));
  ASSERT_TRUE(capture(ring, 0));
  EXPECT_TRUE(file_of(*ring.find(1)) == whole);
  EXPECT_EQ(entities_of(*load_from(std::as_bytes(std::span(whole)))), world);
}

TEST(Checkpoints, ADeltaRebuildsAnyEditAndCostsLittleMoreThanIt) {
  reference::Random random(3);
  detail::Bytes delta;
  detail::Vector<std::uint32_t> table;
  for (int round = 0; round < 200; ++round) {
    const std::size_t letters = round % 2 == 0 ? 256 : 2;
    const auto letter = [&] { return static_cast<std::byte>(random.below(letters)); };
    std::vector<std::byte> base(random.below(round < 40 ? 40 : 3000));
    std::generate(base.begin(), base.end(), letter);
    std::vector<std::byte> edited = base;
    const std::size_t edits = random.below(5);
    for (std::size_t edit = 0; edit < edits; ++edit) {
      const auto at = edited.begin() + static_cast<std::ptrdiff_t>(random.below(edited.size() + 1));
      const auto cut =
          std::min<std::ptrdiff_t>(static_cast<int>(random.below(20)), edited.end() - at);
      edited.insert(edited.erase(at, at + cut), random.below(20), letter());
    }
    ASSERT_TRUE(detail::make_delta(base, edited, delta, table));
    EXPECT_LE(delta.size(), 12 + (edits * 90)) << round;
    std::vector<std::byte> rebuilt(edited.size());
    detail::apply_delta(base, delta.span(), rebuilt);
    ASSERT_EQ(rebuilt, edited) << round;
  }
}

}  // namespace checkpoints_test
