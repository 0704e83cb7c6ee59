// Many scenes: leaving them, and moving between them.
#include <hitchless/core/detail/container/section_data.hpp>

#include "scene/game.hpp"

namespace world_scenes_test {

using namespace game;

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
  EXPECT_EQ(second.world.scene_names(), (std::vector<std::string>{"cave", "town"}));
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

/// A level whose objects go when it does.
struct OwningLevel final : SceneHost {
  struct Thing {
    Health health;
    Registration self;
  };

  OwningLevel(World& world, std::string_view name) : scene(world, name, *this) {
    must(scene.add_prefab("cart", [this](Scene&, const ObjectOptions& given) { make(given); }));
  }
  void make(const ObjectOptions& cart) {
    for (const ObjectOptions& options : {cart, cart.part("wheel")}) {
      Thing& thing = things[options.id];
      thing.self = must(scene.add(thing.health, options));
    }
  }
  void destroy(Object object) override { EXPECT_EQ(things.erase(object.id()), 1U); }

  std::map<ObjectId, Thing> things;
  Scene scene;
};

TEST(SceneWorld, ALoadPutsAnObjectInTheCareOfTheLevelThatItIsIn) {
  const ObjectOptions cart{.id = {1}, .prefab = "cart"};
  World first;
  const auto checkpoint = [&] {
    return must(snapshot([&](Capture& capture) { first.save(capture); }));
  };
  OwningLevel first_cave(first, "cave");
  OwningLevel first_town(first, "town");
  first_cave.make(cart);
  const Save at_home = checkpoint();
  OwningLevel::Thing& moved = first_cave.things.at(cart.id);
  moved.health.points = 9;
  must(moved.self.move_to(first_town.scene));
  const Save away = checkpoint();
  // The instance that the game moved is moved back.
  must(first.load(at_home));
  EXPECT_EQ(moved.self.scene(), &first_cave.scene);

  for (int steps = 0, ended = 0; ended == 0; ++steps) {
    World world;
    OwningLevel cave(world, "cave");
    OwningLevel town(world, "town");
    cave.make(cart);
    for (const Save* save : {&away, &at_home}) {
      {
        WorldLoad load(world, *save);
        for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
      }
      EXPECT_EQ(must(world.load(*save)).text(), "") << steps;
      const OwningLevel& owner = save == &away ? town : cave;
      ASSERT_EQ(owner.things.size(), 2U) << steps;
      EXPECT_EQ(cave.things.size() + town.things.size(), 2U);
      EXPECT_EQ(owner.scene.object_count(), 2U);
      EXPECT_EQ(owner.things.at(cart.id).health.points, save == &away ? 9 : 100);
      EXPECT_EQ(cave.scene.was_destroyed(cart.id), save == &away);
    }
  }
}

TEST(SceneWorld, AVisitWithoutItsLoadCannotBeLeftAndHarmsNothing) {
  Game game;
  game.author(game.open("cave"), "door").value = 1;
  game.close("cave");
  Scene& cave = game.open("cave");
  game.author(cave, "door").value = 2;
  EXPECT_FALSE(cave.is_loaded());
  const Save meanwhile = game.checkpoint();
  EXPECT_NE(message_of(cave.leave()).find("never loaded"), std::string::npos);
  game.close("cave", false);

  // A level may be given up as it loads.
  game.open("cave");
  EXPECT_FALSE(WorldLoad(game.world).step(0us));
  game.close("cave");
  const Node& door = game.author(game.open("cave"), "door");
  game.load();
  EXPECT_EQ(door.value, 1);
  game.load(meanwhile);
  EXPECT_EQ(door.value, 1);
}

TEST(SceneWorld, SavesFailOnceASceneIsSeenToBePlayedWithoutItsLoad) {
  Game game;
  const auto save = [&] {
    return message_of(snapshot([&](Capture& capture) { game.world.save(capture); }));
  };
  game.author(game.open("cave"), "door").value = 1;
  game.close("cave");

  // A loading screen, on which the level is built in two goes.
  Scene& cave = game.open("cave");
  Node& door = game.author(cave, "door");
  EXPECT_EQ(save(), "no error");
  door.x = 4;
  game.author(cave, "lever");
  EXPECT_EQ(save(), "no error");
  EXPECT_EQ(save(), "no error");

  door.value = 2;
  Game::spawn(cave, "orc");
  for (int i = 0; i < 2; ++i) EXPECT_NE(save().find("'cave' is being played"), std::string::npos);
  game.load();
  EXPECT_EQ(door.value, 1);
  EXPECT_EQ(save(), "no error");
}

TEST(SceneWorld, ASceneThatASaveLacksIsReportedUntilItIsVisited) {
  Game first;
  first.author(first.open("cave"), "door");
  const Save whole = first.checkpoint();
  Game game;
  const std::string missing = "missing section: scene 'cave'\n";
  const auto without_cave = [&](Capture& to) { to.carry(*whole.find_section("scene-index")); };
  EXPECT_EQ(game.load(must(snapshot(without_cave))).text(), missing);
  EXPECT_EQ(game.load(game.save()).text(), missing);
  game.author(game.open("cave"), "door");
  EXPECT_EQ(game.load().text(), missing);
  EXPECT_EQ(game.load(game.save()).text(), "");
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

TEST(SceneWorld, AResetSceneHasAllItsObjectsButThoseThatLiveElsewhere) {
  const auto build = [](Game& game) {
    Scene& cave = game.open("cave");
    for (const char* name : {"guard", "thief", "statue"}) game.author_with_prefab(cave, name);
    Game::spawn(cave, "orc");
    game.load();
  };
  for (const bool town_is_open : {false, true}) {
    Game game;
    build(game);
    Scene& town = game.open("town");
    must(game.find("guard")->self.move_to(town));
    must(game.find("thief")->self.move_to(town));
    game.destroy(game.find("thief")->self);
    game.destroy(game.find("statue")->self);
    game.close("cave");
    if (!town_is_open) game.close("town");
    game.load(game.save());
    must(game.world.reset_scene("cave"));
    build(game);
    EXPECT_EQ(game.open("cave").object_count(), 3U);
    game.close("cave");
    game.open("town");
    build(game);
    EXPECT_EQ(game.find("guard")->self.scene()->name(), "town");
  }
}

TEST(SceneWorld, LoadingOneSceneTakesNoMoreStepsAmongManyOthers) {
  const auto steps_among = [](int others) {
    Game game;
    for (int i = 0; i < others; ++i) Game::spawn(game.open(std::to_string(i)), "tank");
    Game::spawn(game.open("cave"), "tank");
    game.load();
    game.close("cave");
    game.open("cave");
    WorldLoad load(game.world);
    int steps = 0;
    while (!load.step(0us)) ++steps;
    EXPECT_EQ(must(load.finish()).loaded, 2U);
    return steps;
  };
  EXPECT_EQ(steps_among(100), steps_among(0));
}

}  // namespace world_scenes_test
