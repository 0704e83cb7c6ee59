// Loading into a world that has been played, at once or in steps.
#include "scene/game.hpp"

namespace load_checkpoints_test {

using namespace game;

TEST(SceneObjects, ADestroyedPartStaysGoneAndACheckpointBringsItBack) {
  Game game;
  Scene& cave = game.open("cave");
  game.load();
  const ObjectId tank = Game::spawn(cave, "tank").self.id();
  const ObjectId rider = Game::spawn(cave, "orc", game.find(tank)).self.id();
  const Save whole = game.checkpoint();
  game.destroy(game.world.find(tank.part("turret")));

  Game second;
  second.open("cave");
  second.load(game.save());
  EXPECT_NE(second.find(tank), nullptr);
  EXPECT_EQ(second.find(tank.part("turret")), nullptr);

  game.load(whole);
  EXPECT_NE(game.find(tank.part("turret")), nullptr);
  EXPECT_EQ(game.find(rider)->parent, game.find(tank));
}

TEST(SceneObjects, LoadingOneSaveTwiceMakesNoDoubles) {
  Game game;
  Scene& cave = game.open("cave");
  Game::spawn(cave, "tank");
  const Save save = game.save();
  game.load(save);
  Game::spawn(cave, "tank");
  game.load(save);
  EXPECT_EQ(game.nodes.size(), 2U);
}

TEST(SceneWorld, SavingBeforeOrDuringALoadKeepsTheStoredState) {
  TickingClock clock;
  Game first;
  for (int i = 0; i < 20; ++i) Game::spawn(first.open("cave"), "tank").value = i;
  Game second({.clock = &clock});
  second.load(first.save());
  second.open("cave");
  WorldLoad load(second.world);
  int steps = 0;
  for (float before = 0; !load.step(10us); ++steps) {
    EXPECT_GE(load.progress(), std::exchange(before, load.progress()));
    Game third;
    third.open("cave");
    ASSERT_EQ(third.load(second.checkpoint()).loaded, 40U);
  }
  EXPECT_GT(steps, 10);
  EXPECT_EQ(must(load.finish()).spawned, 20U);
}

TEST(SceneWorld, AnAbandonedLoadIsDoneAgainByTheNext) {
  TickingClock clock;
  for (int steps = 0, ended = 0; ended == 0; steps += 3) {
    Game game({.clock = &clock});
    Scene& cave = game.open("cave");
    game.author_with_prefab(cave, "guard").value = 4;
    game.load();
    const Save save = game.checkpoint();
    game.destroy(game.find("guard")->self);
    Game::spawn(cave, "tank");
    {
      WorldLoad load(game.world, save);
      for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
    }
    game.load(save);
    ASSERT_EQ(game.nodes.size(), 1U);
    EXPECT_EQ(game.find("guard")->value, 4);
  }
}

TEST(SceneCheckpoints, WhatCannotBeBroughtBackIsReportedBeforeAnythingChanges) {
  Game game;
  Scene& cave = game.open("cave");
  Node& door = game.author(cave, "door");
  game.author(cave, "statue");
  game.load();
  const Save save = game.checkpoint();
  game.destroy(game.find("statue")->self);
  door.value = 1;
  Game::spawn(cave, "orc");
  game.world.set_game_time(5s);
  EXPECT_NE(message_of(game.world.load(save)).find("no prefab can make it"), std::string::npos);
  EXPECT_EQ(door.value, 1);
  EXPECT_EQ(game.nodes.size(), 2U);
  EXPECT_EQ(game.world.game_time(), 5s);
}

TEST(SceneCheckpoints, ASaveFromBeforeALevelCannotRestoreWhatItLost) {
  Game game;
  const Save before = game.checkpoint();
  Node& statue = game.author(game.open("cave"), "statue");
  game.load();
  game.destroy(statue.self);
  EXPECT_NE(message_of(game.world.load(before)).find("for scene 'cave'"), std::string::npos);
}

TEST(SceneCheckpoints, ASaveWithoutAPlayedLevelLoadsOnceThatIsBuiltAgain) {
  Game game;
  const Save before = game.checkpoint();
  Node& chest = game.author(game.open("cave"), "chest");
  EXPECT_EQ(game.load(before).text(), "");
  chest.value = 7;
  game.world.set_game_time(5s);
  EXPECT_NE(message_of(game.world.load(before)).find("have been in play"), std::string::npos);
  EXPECT_EQ(game.world.game_time(), 5s);

  game.close("cave");
  const Node& rebuilt = game.author(game.open("cave"), "chest");
  EXPECT_EQ(game.load(before).text(), "");
  EXPECT_EQ(rebuilt.value, 0);
}

TEST(SceneCheckpoints, ASaveWithoutALevelLoadsIfNothingOfItsPlayWouldStay) {
  Game game;
  const Save before = game.checkpoint();
  Scene& cave = game.open("cave");
  must(game.author(cave, "torch").self.set_rules({.saved = false}));
  game.load();
  Game::spawn(cave, "tank");
  EXPECT_EQ(game.load(before).text(), "");
  EXPECT_EQ(game.nodes.size(), 1U);
}

TEST(SceneCheckpoints, ValuesThatAnAbandonedLoadReadDoNotPassForAuthoredOnes) {
  Game other;
  const Save without = other.checkpoint();
  other.author(other.open("cave"), "chest").value = 7;
  const Save with = other.checkpoint();
  for (int steps = 0, ended = 0; ended == 0; ++steps) {
    Game game;
    const Node& chest = game.author(game.open("cave"), "chest");
    {
      WorldLoad load(game.world, with);
      for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
    }
    EXPECT_EQ(static_cast<bool>(game.world.load(without)), chest.value == 0) << steps;
  }
}

TEST(SceneCheckpoints, ASaveInWhichALevelIsResetDoesNotLoadOverItsPlay) {
  Game game;
  const auto build = [&] {
    game.author(game.open("cave"), "chest");
    game.author_with_prefab(game.open("cave"), "guard");
    game.load();
  };
  build();
  must(game.open("cave").send(game.find("guard")->self, "town"));
  game.close("cave");
  must(game.world.reset_scene("cave"));
  const Save reset = game.checkpoint();
  build();
  EXPECT_NE(message_of(game.world.load(reset)).find("have been in play"), std::string::npos);
}

TEST(SceneCheckpoints, AnObjectThatTheSaveDoesNotKnowIsReportedOnceItHasBeenInPlay) {
  Game old;
  old.open("cave");
  const Save save = old.checkpoint();
  Game game;
  game.make(game.open("cave"), {.id = {3}}, "added");
  EXPECT_EQ(game.load(save).text(), "");
  EXPECT_EQ(game.load(save).text(),
            "object 3: not in the save, so it keeps its values from play\n");
}

TEST(SceneCheckpoints, TheRingIsBoundedAndOneCanBePromotedToASlot) {
  Game game;
  Node& door = game.author(game.open("cave"), "door");
  CheckpointRing ring(3);
  for (door.value = 0; door.value < 5; ++door.value) ring.push(game.checkpoint());
  ASSERT_EQ(ring.size(), 3U);
  EXPECT_EQ(ring.find(3), nullptr);
  SaveStore store = memory_store();
  must(store.save("slot", [&](Capture& capture) { capture.carry(*ring.find(2)); }).wait());
  game.load(must(store.load("slot")));
  EXPECT_EQ(door.value, 2);
  ring.drop_latest(1);
  game.load(*ring.find(0));
  EXPECT_EQ(door.value, 3);
}

TEST(SceneWorld, WhereverALoadIsAbandonedTheNextEndsAsItWouldHave) {
  for (int steps = 0, ended = 0; ended == 0; ++steps) {
    Game game;
    Scene& cave = game.open("cave");
    Node& door = game.author(cave, "door");
    const Node& gate = game.author(cave, "gate");
    game.load();
    const Save earlier = game.checkpoint();
    door.value = 1;
    Game::spawn(cave, "tank");
    bool committed = false;
    {
      WorldLoad load(game.world, earlier);
      for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
      committed = load.committed();
    }
    Game next;
    const Node& saved_door = next.author(next.open("cave"), "door");
    next.load(game.checkpoint());
    EXPECT_EQ(saved_door.value, committed ? 0 : 1) << steps;
    game.load();
    EXPECT_TRUE(cave.is_loaded());
    EXPECT_EQ(door.value, saved_door.value) << steps;
    EXPECT_EQ(game.nodes.size(), committed ? 2U : 4U) << steps;
    EXPECT_EQ(door.post_loads, committed ? 2 : 1) << steps;
    EXPECT_EQ(gate.post_loads, door.post_loads) << steps;
  }
}

TEST(SceneWorld, AnAbandonedLoadOfASaveFromBeforeTheLevelIsCompletedByTheNext) {
  for (int steps = 0, ended = 0; ended == 0; ++steps) {
    Game game;
    const Save before = game.checkpoint();
    Game::spawn(game.open("cave"), "tank");
    game.load();
    bool committed = false;
    {
      WorldLoad load(game.world, before);
      for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
      committed = load.committed();
    }
    game.load();
    EXPECT_EQ(game.nodes.size(), committed ? 0U : 2U) << steps;
  }
}

TEST(SceneWorld, AnObjectThatAnAbandonedLoadMeantToMakeAnewIsMadeByTheNext) {
  for (int steps = 0, ended = 0; ended == 0; ++steps) {
    Game game;
    Scene& cave = game.open("cave");
    const ObjectOptions tank{.id = {1}, .prefab = "tank"};
    game.make(cave, tank, "tank");
    const Node& turret = game.make(cave, tank.part("turret"), "turret");
    game.load();
    const Save save = game.checkpoint();
    game.destroy(turret.self);
    {
      WorldLoad load(game.world, save);
      for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
    }
    EXPECT_EQ(game.load(save).text(), "");
    EXPECT_EQ(game.nodes.size(), 2U);
  }
}

TEST(SceneCheckpoints, AnObjectThatTheSaveDoesNotKnowAndThatIsGoneIsReported) {
  Game game;
  Scene& cave = game.open("cave");
  const Save save = game.checkpoint();
  game.destroy(game.make(cave, {.id = {3}}, "added").self);
  EXPECT_EQ(game.load(save).text(), "object 3: absent\n");
}

}  // namespace load_checkpoints_test
