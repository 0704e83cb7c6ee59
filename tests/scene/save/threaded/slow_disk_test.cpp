#include <thread>

#include "scene/save/levels.hpp"

namespace save_slow_disk_test {

using namespace game;

TEST(SceneIncremental, NoFrameWaitsForALevelThatIsBeingRead) {
  Playthrough run(saved_levels(2), WorkMode::background);
  run.resume();
  must(run.store.flush());
  run.disk->block(FaultyStorage::Operation::read);
  EXPECT_FALSE(run.world.prefetch("level 0"));
  const Level level(run.world, 1);
  WorldLoad load(run.world);
  EXPECT_TRUE(run.disk->wait_until_holding());
  for (int frame = 0; frame < 50; ++frame) EXPECT_FALSE(load.step(1s));
  EXPECT_FALSE(load.committed());
  run.disk->release();
  while (!load.step(1s)) std::this_thread::yield();
  must(load.finish());
  EXPECT_TRUE(level.terrain == terrain_of(1));
}

}  // namespace save_slow_disk_test
