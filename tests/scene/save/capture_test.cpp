// What a save holds, at once or over frames.
#include <hitchless/core/data_version.hpp>

#include "scene/game.hpp"
#include "support/allocation_counter.hpp"

namespace save_capture_test {

using namespace game;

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
  EXPECT_FALSE(snapshot([&](Capture& capture) {
    WorldCapture(game.world, {.check_announcements = false}).begin(capture);
  }));
  EXPECT_EQ(log, "before, after");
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
TEST(SceneCapture, ObjectsOfOneShapeAreStoredTogetherAndMadeInTheirOwnOrder) {
  Game first;
  std::vector<ObjectId> ids;
  for (int i = 0; i < 90; ++i) {
    Node& node = Game::spawn(first.open("cave"), "orc");
    if (i % 3 == 0) must(node.self.add_component("shield", node.shield));
    ids.push_back(node.self.id());
  }
  const Save save = first.save();
  std::string shapes;
  const Document cave = must(save.section_document("scene/cave"));
  for (const Member& member : cave.root()) {
    if (member.key.is_number())
      shapes += member.value.scope().scope("components").contains("shield") ? 's' : '-';
  }
  EXPECT_EQ(shapes, std::string(30, 's') + std::string(60, '-'));

  Game second;
  std::vector<ObjectId> made;
  must(second.world.add_prefab("orc", [&](Scene& scene, const ObjectOptions& options) {
    made.push_back(second.make(scene, options, "orc").self.id());
  }));
  second.open("cave");
  second.load(save);
  EXPECT_EQ(made, ids);
}

TEST(SceneCapture, ObjectsMayBeAnnouncedAllAtOnce) {
  Game game;
  std::vector<Object> objects{Object()};
  for (int i = 0; i < 40; ++i) objects.push_back(Game::spawn(game.open("cave"), "orc").self);
  game.destroy(objects[30]);
  objects.push_back(objects[1]);
  game.load(must(snapshot([&](Capture& capture) {
    WorldCapture frames(game.world);
    frames.begin(capture);
    frames.announce(objects);
    for (const auto& [node, owner] : game.nodes) node->value = 1;
    frames.finish();
  })));
  EXPECT_EQ(game.nodes.size(), 39U);
  for (const auto& [node, owner] : game.nodes) EXPECT_EQ(node->value, 0);
}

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
  WorldCapture frames(game.world, {.check_announcements = false});
  must(save_world(game.world, store, "warm-up").wait());

  std::optional<hitchless::test::AllocationCounter> allocations(std::in_place);
  const SaveTicket at_once = save_world(game.world, store, "a");
  const SaveTicket spread = store.save("b", [&](Capture& capture) { frames.begin(capture); });
  while (!frames.step()) game.nodes.begin()->second->self.announce();
  EXPECT_EQ(allocations->count(), 0U);
  allocations.reset();
  must(at_once.wait());
  must(spread.wait());
}

void destroy_a_part_during_a_capture(bool detaches) {
  Game game;
  Scene& cave = game.open("cave");
  Node& tank = Game::spawn(cave, "tank");
  Node& turret = *tank.target.get(game.world);
  Node& gunner = Game::spawn(cave, "orc");
  Game::reparent(gunner, &turret, "seat");
  game.load();
  bool is_destroying = false;
  tank.on_save = gunner.on_save = [&](const SaveEvent&) { EXPECT_FALSE(is_destroying); };
  const Save during = must(capture_around(game, [&] {
    turret.self.announce();
    is_destroying = true;
    if (detaches) must(gunner.self.set_parent({}));
    turret.self.reset();
    is_destroying = false;
    EXPECT_FALSE(gunner.self.parent());
    EXPECT_EQ(gunner.self.socket(), "");
  }));
  for (const bool is_later : {false, true}) {
    Game next;
    next.open("cave");
    next.load(is_later ? game.checkpoint() : during);
    EXPECT_EQ(next.nodes.size(), is_later ? 2U : 3U);
    EXPECT_EQ(next.find(gunner.self.id())->socket, is_later ? "" : "seat");
  }
}

TEST(SceneCapture, ADestructorCallsNoOwnerOrChildAndTheSaveIsStillOneMoment) {
  destroy_a_part_during_a_capture(false);
  destroy_a_part_during_a_capture(true);
}

TEST(SceneCapture, ClosingASceneCallsNoHookUntilTheNextStep) {
  std::string log;
  Logged logged{&log};
  Game game;
  game.author(game.open("cave"), "door");
  must(game.author(game.open("town"), "gate").self.add_component("log", logged));
  EXPECT_FALSE(capture_around(game, [&] {
    log.clear();
    game.close("cave", false);
    EXPECT_EQ(log, "");
  }));
  EXPECT_EQ(log, "after");
}

TEST(SceneCapture, OneThatALoadsCallbackBeginsEndsBeforeTheLoadGoesOn) {
  Game game;
  Node& first = game.author(game.open("cave"), "first");
  Node& second = game.author(game.open("cave"), "second");
  WorldCapture frames(game.world, {.check_announcements = true});
  EXPECT_TRUE(snapshot([&](Capture& capture) {
    first.on_post_load = [&](const LoadEvent&) { frames.begin(capture); };
    second.on_post_load = [&](const LoadEvent&) { ++second.value; };
    game.load();
    frames.finish();
  }));
}

TEST(SceneVersions, AWorldWithoutOneTakesThatOfTheSaveOrOfTheGame) {
  Game game;
  game.open("cave");
  game.open("town");
  set_data_version(4);
  game.close("town");
  set_data_version(0);
  const Save save =
      must(snapshot({.data_version = 3}, [&](Capture& capture) { game.world.save(capture); }));
  EXPECT_EQ(save.find_section("scene/cave")->data_version(), 3U);
  EXPECT_EQ(save.find_section("scene/town")->data_version(), 4U);

  World versioned({.data_version = 5});
  SaveStore store = memory_store();
  must(save_world(versioned, store, "slot").wait());
  EXPECT_EQ(must(store.load("slot")).root_document().data_version(), 5U);
}

}  // namespace save_capture_test
