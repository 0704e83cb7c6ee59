// Modes, many scenes, travel, checkpoints, and work that is spread over frames.
#include <hitchless/core/detail/container/section_data.hpp>
#include <hitchless/io/memory_storage.hpp>

#include "scene/game.hpp"
#include "support/allocation_counter.hpp"

namespace world_test {

using namespace game;
using namespace std::chrono_literals;

SaveStore memory_store() { return must(SaveStore::open(std::make_shared<MemoryStorage>())); }

TEST(SceneModes, RulesChooseWhatIsSavedInEachMode) {
  static constexpr SaveMode light = custom_mode(1);
  const auto build = [](Game& game) {
    Scene& cave = game.open("cave");
    Node& cart = game.author(cave, "cart");
    game.author(cave, "spark", &game.author(cave, "effects", &cart));
    Node& load = game.author(cave, "load", &cart);
    must(game.world.set_rules(light, {.active = false}));
    must(cart.self.set_rules(light, {.name = true,
                                     .transform = std::nullopt,
                                     .components = Filter::except({"health"}),
                                     .children = Filter::only({"load"})}));
    must(load.self.set_rules({.transform = Space::world}));
  };
  Game first;
  build(first);
  for (const auto& entry : first.nodes) {
    Node& node = *entry.second;
    node.value = node.x = node.health.points = 5;
  }
  first.find("cart")->name = "renamed";

  Game second;
  build(second);
  second.load(first.save(light));
  const Node& cart = *second.find("cart");
  EXPECT_EQ(cart.last_load.mode, light);
  EXPECT_EQ(cart.name, "renamed");
  EXPECT_EQ(cart.x, 0);
  EXPECT_EQ(cart.health.points, 100);
  EXPECT_EQ(second.find("load")->x, 10);
  EXPECT_FALSE(second.find("spark")->last_load.has_data);

  const ObjectId left_out = Game::spawn(second.open("cave"), "orc", &cart).self.id();
  second.load(first.save(light));
  EXPECT_NE(second.find(left_out), nullptr);
  second.load(first.save());
  EXPECT_EQ(second.find(left_out), nullptr);
  EXPECT_EQ(second.find("spark")->value, 5);
  EXPECT_EQ(cart.x, 5);
  EXPECT_EQ(second.find("load")->x, 5);
}

struct SavesItsContext {
  static void save(Writer& out, const SaveEvent& /*event*/) {
    out.write("seen", *out.context().find<int>());
  }
  void load(const Reader& in, const LoadEvent& /*event*/) { in.read("seen", seen); }
  int seen = 0;
};

TEST(SceneContext, IsTheWorldsUnlessTheSaveHasItsOwn) {
  int of_world = 1;
  int of_save = 2;
  Context world_context;
  Context save_context;
  world_context.add(of_world);
  save_context.add(of_save);
  SavesItsContext probe;
  Game game({.read = {.context = &world_context}});
  const Registration kept = must(game.open("cave").add(probe, {.id = {5}}));
  game.load();

  game.load(game.checkpoint());
  EXPECT_EQ(probe.seen, 1);
  SaveStore store = memory_store();
  const auto globals = [](Writer& out) { SavesItsContext::save(out, {}); };
  for (const Context* given : std::array<const Context*, 2>{&save_context, nullptr}) {
    must(save_world(game.world, store, "slot", {.context = given}, globals).wait());
    const Save save = must(store.load("slot"));
    game.load(save);
    EXPECT_EQ(probe.seen, given != nullptr ? 2 : 1);
    EXPECT_EQ(save.root().get("seen", 0), probe.seen);
  }
}

struct Logged {
  void save(Writer& /*out*/, const SaveEvent& event) const {
    *log += "save of " + std::string(event.owner.name()) + ", ";
  }
  void load(const Reader& /*in*/, const LoadEvent& /*event*/) const {}
  void before_save(const SaveEvent& /*event*/) const { *log += "before, "; }
  void after_save(const SaveEvent& /*event*/) const { *log += "after"; }

  std::string* log;
};

TEST(SceneModes, SaveHooksSurroundTheSaveEvenIfItIsCancelled) {
  std::string log;
  Logged logged{&log};
  Game game;
  must(game.author(game.open("cave"), "door").self.add_component("log", logged));
  game.checkpoint();
  EXPECT_EQ(std::exchange(log, ""), "before, save of door, after");
  EXPECT_FALSE(snapshot([&](Capture& capture) { WorldCapture(game.world).begin(capture); }));
  EXPECT_EQ(log, "before, after");
}

TEST(SceneWorld, ALeftSceneKeepsItsStateVersionAndThumbnailUntilItIsReset) {
  const std::array image{std::byte{1}, std::byte{2}};
  TickingClock clock;
  Game first({.data_version = 1, .clock = &clock});
  first.author(first.open("cave"), "door").value = 3;
  must(first.open("cave").set_thumbnail(image));
  first.world.set_game_time(10s);
  first.close("cave");

  Game second({.data_version = 2, .clock = &clock});
  second.open("town");
  const Save earlier = first.checkpoint();
  second.load(earlier);
  EXPECT_EQ(second.world.game_time(), 10s);
  const Save later = second.checkpoint();
  EXPECT_EQ(data_of(*later.find_section("scene/cave")).get(),
            data_of(*earlier.find_section("scene/cave")).get());
  second.load(second.save());
  EXPECT_EQ(second.world.scene_names(), (std::vector<std::string>{"town", "cave"}));
  EXPECT_EQ(must(second.world.thumbnail("cave")).size(), 2U);

  second.world.set_game_time(70s);
  clock.calendar += 5h;
  const Node& door = second.author(second.open("cave"), "door");
  second.load();
  EXPECT_EQ(door.value, 3);
  EXPECT_EQ(door.data_version, 1U);
  EXPECT_EQ(door.last_load.game_time_elapsed, 60s);
  EXPECT_EQ(door.last_load.wall_time_elapsed, 5h);
  clock.calendar -= 100h;
  second.load(earlier);
  EXPECT_EQ(door.last_load.wall_time_elapsed, 0h);

  second.close("cave");
  must(second.world.reset_scene("cave"));
  const Node& fresh = second.author(second.open("cave"), "door");
  second.load();
  EXPECT_FALSE(fresh.last_load.has_data);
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

TEST(SceneWorld, AnObjectThatMovedToAnotherLevelExistsOnce) {
  Game first;
  Node& guard = first.author_with_prefab(first.open("cave"), "guard");
  first.author(first.open("town"), "mayor").target.id = guard.self.id();
  first.load();
  guard.value = 9;
  must(guard.self.move_to(first.open("town")));
  const Save save = first.save();
  for (const bool together : {true, false}) {
    Game second;
    second.load(save);
    const Node& mayor = second.author(second.open("town"), "mayor");
    if (!together) second.load();
    second.author_with_prefab(second.open("cave"), "guard");
    second.load();
    EXPECT_EQ(second.nodes.size(), 2U);
    EXPECT_EQ(mayor.target.get(second.world)->value, 9);
    EXPECT_EQ(mayor.target.get(second.world)->self.scene()->name(), "town");
  }
}

TEST(SceneWorld, TheLevelsCopyOfAMovedObjectGoesWithoutHarmingOthers) {
  const auto build = [](Game& game) {
    Scene& cave = game.open("cave");
    const ObjectOptions options{.id = ObjectId::named("tank"), .prefab = "tank"};
    const Node& tank = game.make(cave, options, "tank");
    game.make(cave, options.part("turret"), "turret");
    Node& driver = game.author(cave, "driver", &tank);
    EXPECT_EQ(driver.parent, &tank);
    game.load();
  };
  Game game;
  build(game);
  Scene& town = game.open("town");
  Game::reparent(*game.find("driver"), nullptr);
  game.destroy(game.find("tank")->self.first_child());
  must(game.find("tank")->self.move_to(town));
  game.close("cave");
  build(game);
  EXPECT_EQ(game.find("driver")->parent, nullptr);
  EXPECT_EQ(game.nodes.size(), 2U);

  Game second;
  second.open("town");
  second.load(game.save());
  EXPECT_EQ(second.nodes.size(), 1U);
}

TEST(SceneWorld, ThePlayerTravelsWithInventoryAndWithoutPosition) {
  SaveStore store = memory_store();
  Game first;
  Scene& cave = first.open("cave");
  Node& player = first.author(cave, "player");
  first.load();
  Node& sword = Game::spawn(cave, "orc", &player);
  const ObjectId sword_id = sword.self.id();
  player.x = 50, player.value = 3, sword.x = 2;
  must(cave.send(player.self, "town"));
  must(must(save_on_transition(first.world, cave, store, "auto")).wait());

  Game second;
  second.load(must(store.load("auto")));
  Node& arrived = second.author(second.open("town"), "player");
  arrived.x = 7;
  second.load();
  EXPECT_EQ(arrived.last_load.mode, SaveMode::travel);
  EXPECT_EQ(arrived.value, 3);
  EXPECT_EQ(second.find(sword_id)->x + second.find(sword_id)->origin_x(), 9);

  arrived.value = 4;
  must(save_on_quit(second.world, store, "quit", 1min, {},
                    [](Writer& out) { out.write("gold", 5); }));
  const Save save = must(store.load("quit"));
  EXPECT_EQ(save.root().get("gold", 0), 5);
  second.load(save);
  EXPECT_EQ(arrived.value, 4);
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
  EXPECT_TRUE(game.world.load(before));
  game.destroy(statue.self);
  EXPECT_NE(message_of(game.world.load(before)).find("before scene 'cave'"), std::string::npos);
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

/// The result of a checked capture over frames, with `meanwhile` called before its first step.
Result<Save> capture_around(Game& game, const std::function<void()>& meanwhile) {
  return snapshot([&](Capture& capture) {
    WorldCapture frames(game.world, {.check_announcements = true});
    frames.begin(capture);
    meanwhile();
    frames.finish();
  });
}

TEST(SceneCapture, AForgottenAnnouncementFailsTheSave) {
  Game game;
  Node& door = game.author(game.open("cave"), "door");
  EXPECT_TRUE(capture_around(game, [&] { door.self.announce(), ++door.health.points; }));
  EXPECT_NE(message_of(capture_around(game, [&] { ++door.health.points; })).find("'door'"),
            std::string::npos);
  EXPECT_NE(message_of(capture_around(game, [&] { game.nodes.clear(); })).find("was destroyed"),
            std::string::npos);
  EXPECT_FALSE(capture_around(game, [&] { game.close("cave", false); }));
}

#if HITCHLESS_HAS_EXCEPTIONS
TEST(SceneCapture, TheWorldWorksAfterACallbackThrows) {
  Game game;
  Node& door = game.author(game.open("cave"), "door");
  const Save save = game.checkpoint();
  door.on_save = [](const SaveEvent&) { throw std::runtime_error("no"); };
  EXPECT_THROW(game.checkpoint(), std::runtime_error);
  door.on_load = [](const LoadEvent&) { throw std::runtime_error("no"); };
  EXPECT_THROW(game.load(save), std::runtime_error);
  door.on_save = nullptr;
  door.on_load = nullptr;
  EXPECT_EQ(game.load(game.checkpoint()).loaded, 1U);
}
#endif

TEST(SceneCapture, AllocatesNothingOnTheGameThread) {
#if HITCHLESS_BACKEND_SAFE
  GTEST_SKIP() << "the safe backend does the storage's work on the game thread";
#endif
  SaveStore store = memory_store();
  Game game;
  Game::spawn(game.open("town"), "orc");
  game.close("town");
  for (int i = 0; i < 500; ++i) Game::spawn(game.open("cave"), "tank");
  WorldCapture frames(game.world);

  std::optional<hitchless::test::AllocationCounter> allocations(std::in_place);
  const SaveTicket at_once = save_world(game.world, store, "a");
  const SaveTicket spread = store.save("b", [&](Capture& capture) { frames.begin(capture); });
  while (!frames.step()) game.nodes.begin()->second->self.announce();
  EXPECT_EQ(allocations->count(), 0U);
  allocations.reset();
  must(at_once.wait());
  must(spread.wait());
}

}  // namespace world_test
