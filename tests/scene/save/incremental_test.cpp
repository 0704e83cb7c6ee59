// A world in a store with `StoreOptions::incremental`.
#include "scene/save/levels.hpp"
#include "support/allocation_counter.hpp"
#include "support/event_loop_storage.hpp"

namespace save_incremental_test {

using namespace game;

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// The pack that holds this terrain, and where.
std::pair<std::string, std::size_t> find_terrain(MemoryStorage& files, unsigned seed) {
  const std::string part = terrain_of(seed).substr(1000, 16);
  for (const std::string& name : must(files.list())) {
    const std::vector<std::byte> bytes = must(files.contents(name));
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (const std::size_t at = text.find(part); at != std::string_view::npos) return {name, at};
  }
  ADD_FAILURE() << "no file has terrain " << seed;
  return {};
}

void damage_terrain(MemoryStorage& files, unsigned seed) {
  const auto [name, at] = find_terrain(files, seed);
  std::vector<std::byte> bytes = must(files.contents(name));
  bytes[at] ^= std::byte{1};
  files.put(name, bytes);
}

TEST(SceneIncremental, ALeftLevelIsWrittenOnceAndThenLeavesMemory) {
  Playthrough run(std::make_shared<MemoryStorage>());
  for (unsigned number = 0; number < 3; ++number) run.play(number, number);
  EXPECT_GT(run.memory.held, 3 * level_size);
  const std::size_t before = run.memory.held;
  run.save();
  EXPECT_LT(run.memory.held, before - (3 * level_size));
  EXPECT_LT(run.disk->bytes_written(), 4 * level_size);

  const std::uint64_t written = run.disk->bytes_written();
  const std::uint64_t read = run.disk->bytes_read();
  for (const char* slot : {"slot", "other", "slot"}) run.save(slot);
  EXPECT_LT(run.disk->bytes_written() - written, level_size / 10);
  EXPECT_LT(run.disk->bytes_read() - read, level_size / 2);
  EXPECT_EQ(run.visit(1, 1), "whole");
}

TEST(SceneIncremental, ALevelThatIsClosedWithoutLeavingDoesTheSame) {
  Playthrough run(std::make_shared<MemoryStorage>());
  {
    Level level(run.world, 0);
    level.terrain = terrain_of(0);
    run.save();
  }
  const std::size_t before = run.memory.held;
  const std::uint64_t written = run.disk->bytes_written();
  run.save();
  EXPECT_LT(run.memory.held, before - level_size);
  EXPECT_LT(run.disk->bytes_written() - written, level_size / 10);
  EXPECT_EQ(run.visit(0, 0), "whole");
}

TEST(SceneIncremental, OpeningALevelReadsItOnceAndNoOther) {
  Playthrough run(saved_levels(3));
  EXPECT_EQ(run.resume().text(), "");
  EXPECT_LT(run.disk->bytes_read(), level_size / 4);
  const std::uint64_t read = run.disk->bytes_read();
  EXPECT_TRUE(run.world.prefetch("level 2"));
  const std::uint64_t prefetched = run.disk->bytes_read();
  EXPECT_GT(prefetched - read, level_size);
  EXPECT_LT(prefetched - read, level_size + 1000);

  const Level level(run.world, 2);
  EXPECT_FALSE(level.scene.was_destroyed({3}));
  must(run.world.load());
  EXPECT_TRUE(level.terrain == terrain_of(2));
  EXPECT_EQ(run.disk->bytes_read(), prefetched);
}

TEST(SceneIncremental, InABrowserALoadGoesOnOnceItsLevelHasArrived) {
  const auto browser = std::make_shared<test::EventLoopStorage>();
  const auto files = saved_levels(2);
  for (const std::string& name : must(files->list()))
    browser->files.put(name, must(files->contents(name)));
  browser->has_late_bodies = true;
  SaveStore store = must(SaveStore::open_async(browser, {.mode = WorkMode::pumped}));
  const auto frames_until = [&](const auto& is_done) {
    int frames = 0;
    for (; frames < 200 && !is_done(); ++frames) {
      store.pump(1s);
      browser->turn();
    }
    return frames;
  };
  const Ticket<Save> save = store.load_async("slot");
  frames_until([&] { return save.ready(); });
  World world;
  must(world.load(must(save.wait())));

  const Level level(world, 1);
  WorldLoad load(world);
  EXPECT_FALSE(load.step(1s));
  EXPECT_LT(frames_until([&] { return load.step(1s); }), 10);
  must(load.finish());
  EXPECT_TRUE(level.terrain == terrain_of(1));
  EXPECT_EQ(browser->blocking_reads, 0);
}

TEST(SceneIncremental, CarryingLevelsAllocatesNothing) {
  Playthrough run(saved_levels(3));
  run.resume();
  for (int i = 0; i < 2; ++i) run.save();
  const test::AllocationCounter allocations;
  const SaveTicket ticket = save_world(run.world, run.store, "slot");
  EXPECT_EQ(allocations.count(), 0U);
}

TEST(SceneIncremental, ItsLevelsGoWholeIntoOtherSaves) {
  Playthrough run(saved_levels(2));
  run.resume();
  std::stringstream file;
  must(save_to(file, [&](Capture& capture) { run.world.save(capture); }));
  const auto files = std::make_shared<MemoryStorage>();
  {
    Playthrough other(files);
    must(other.world.load(must(load_from(file))));
    other.save();
  }
  Playthrough next(files);
  next.resume();
  EXPECT_EQ(next.visit(0, 0), "whole");
  EXPECT_EQ(next.visit(1, 1), "whole");
}

TEST(SceneIncremental, ADamagedLevelFailsItsLoadsAloneUntilItIsReset) {
  const auto files = saved_levels(3);
  damage_terrain(*files, 1);
  for (int restart = 0; restart < 2; ++restart) {
    Playthrough run(files);
    run.resume();
    const std::string failure = run.visit(1, 1);
    EXPECT_TRUE(has(failure, "scene 'level 1'") && has(failure, ".pack")) << failure;
    EXPECT_EQ(run.visit(0, 0), "whole");
    EXPECT_FALSE(run.world.revert_scene("level 1"));
    run.save();
    if (restart == 0) continue;
    must(run.world.reset_scene("level 1"));
    run.play(1, 9);
    run.save();
    EXPECT_EQ(run.visit(1, 9), "whole");
  }
}

TEST(SceneIncremental, AMissingPackIsReportedAndNothingIsLostOnceItArrives) {
  const auto files = saved_levels(3);
  const std::string pack = find_terrain(*files, 0).first;
  const std::vector<std::byte> bytes = must(files->contents(pack));
  must(files->remove(pack));
  {
    Playthrough run(files);
    const SceneReport report = run.resume();
    ASSERT_EQ(report.findings.size(), 1U) << report.text();
    EXPECT_EQ(report.findings[0].kind, Found::lost_section);
    EXPECT_TRUE(has(report.text(), "scene 'level 0'") && has(report.text(), pack)) << report.text();
    EXPECT_TRUE(has(run.visit(0, 0), pack));
    run.play(2, 7);
    run.save();
  }
  files->put(pack, bytes);
  Playthrough run(files);
  EXPECT_EQ(run.resume().text(), "");
  EXPECT_EQ(run.visit(0, 0), "whole");
  EXPECT_EQ(run.visit(2, 7), "whole");
}

TEST(SceneIncremental, ADamagedLevelCanGoBackToAnEarlierState) {
  const auto files = std::make_shared<MemoryStorage>();
  {
    Playthrough first(files);
    for (unsigned number = 0; number < 3; ++number) first.play(number, number);
    first.save("early");
    first.play(1, 8);
    first.save();
  }
  damage_terrain(*files, 8);
  for (const bool is_given : {true, false}) {
    Playthrough run(files);
    run.resume();
    must(is_given ? run.world.revert_scene("level 1", must(run.store.load("early")))
                  : run.world.revert_scene("level 1"));
    run.save("mended");
    must(run.world.load(must(run.store.load("mended"))));
    EXPECT_EQ(run.visit(1, 1), "whole");
  }
}

TEST(SceneIncremental, OnlyTheLatestPrefetchedLevelsAreHeld) {
  const auto files = std::make_shared<MemoryStorage>();
  {
    Playthrough first(files);
    for (unsigned number = 0; number < 17; ++number) first.play(number, number);
    first.save();
  }
  Playthrough run(files);
  run.resume();
  for (unsigned number = 0; number < 17; ++number) run.world.prefetch(Level::name_of(number));
  const std::uint64_t read = run.disk->bytes_read();
  EXPECT_EQ(run.visit(1, 1), "whole");
  EXPECT_EQ(run.disk->bytes_read(), read);
  EXPECT_EQ(run.visit(0, 0), "whole");
  EXPECT_GT(run.disk->bytes_read(), read + level_size);
}

}  // namespace save_incremental_test
