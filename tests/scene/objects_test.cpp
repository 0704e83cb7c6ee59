// Registration, hierarchy, prefabs, references and the order of a load.
#include <hitchless/core/load_report.hpp>

#include "scene/game.hpp"

namespace objects_test {

struct Bone {
  std::string name;
  hitchless::Identity identity;
  std::vector<Bone> children = {};
};

}  // namespace objects_test

template <>
struct hitchless::SceneTraits<objects_test::Bone> {
  static std::string_view name(const objects_test::Bone& bone) { return bone.name; }
  static Identity& identity(objects_test::Bone& bone) { return bone.identity; }
  static auto& children(objects_test::Bone& bone) { return bone.children; }
};

namespace objects_test {

using namespace game;
using Found = SceneFinding::Kind;

TEST(SceneObjects, StateComponentsTransformAndHierarchyComeBack) {
  Game first;
  Scene& cave = first.open("cave");
  Node& door = first.author(cave, "door");
  first.load();
  Node& orc = Game::spawn(cave, "orc");
  Game::reparent(door, &orc, "arm/hand");
  door.value = 7, door.x = 3, door.active = false, door.health.points = 5, orc.x = 40;

  Game second;
  Node& loaded = second.author(second.open("cave"), "door");
  const SceneReport report = second.load(first.save());
  EXPECT_EQ(report.spawned, 1U);
  EXPECT_EQ(report.loaded, 2U);
  EXPECT_TRUE(report.findings.empty());
  EXPECT_EQ(loaded.value, 7);
  EXPECT_EQ(loaded.x + loaded.origin_x(), 43);
  EXPECT_FALSE(loaded.active);
  EXPECT_EQ(loaded.health.points, 5);
  EXPECT_EQ(loaded.parent, second.find(orc.self.id()));
  EXPECT_EQ(loaded.socket, "arm/hand");
}

TEST(SceneObjects, ADuplicateIdIsAnErrorNamingBothObjects) {
  Game game;
  Scene& cave = game.open("cave");
  game.author(cave, "door");
  Node copy;
  copy.name = "door copy";
  const auto added = cave.add(copy, {.id = ObjectId::named("door")});
  ASSERT_FALSE(added);
  EXPECT_EQ(added.error().code(), ErrorCode::already_exists);
  EXPECT_NE(message_of(added).find("'door copy'"), std::string::npos);
  EXPECT_NE(message_of(added).find("'door'"), std::string::npos);
  EXPECT_EQ(cave.object_count(), 1U);
}

TEST(SceneObjects, BadRequestsAreRefused) {
  Game game;
  Scene& cave = game.open("cave");
  Node& top = game.author(cave, "top");
  Node& below = game.author(cave, "below", &top);
  Node& far = game.author(game.open("town"), "far");
  EXPECT_FALSE(top.self.set_parent(below.self));
  EXPECT_FALSE(top.self.set_parent(top.self));
  EXPECT_FALSE(top.self.set_parent(far.self));
  EXPECT_FALSE(top.self.add_component("health", below.health));
  EXPECT_FALSE(cave.spawn("dragon"));
  EXPECT_FALSE(game.world.reset_scene("cave"));
  EXPECT_FALSE(Scene(game.world, "cave", game).check_open());
  EXPECT_FALSE(game.world.load(must(snapshot([](Writer&) {}))));
  const Node& tank = Game::spawn(cave, "tank");
  EXPECT_FALSE(tank.self.first_child().move_to(game.open("town")));
  EXPECT_EQ(below.self.parent(), top.self);
}

TEST(SceneObjects, ARegistrationMayOutliveItsWorld) {
  Node node;
  {
    Game game;
    node.self = must(game.open("cave").add(node, {}));
    EXPECT_TRUE(node.self);
  }
  EXPECT_FALSE(node.self);
  EXPECT_FALSE(node.self.restore());
  node.self.announce();
}

struct Links {
  std::vector<Ref<Node>> objects;
  std::map<int, ComponentRef<Health>> components;
  TransformRef<Node> place;
  AssetRef<std::string> sound;
};
HITCHLESS_FIELDS(Links, objects, components, place, sound)

TEST(SceneObjects, ForwardCyclicSelfAndComponentReferencesResolve) {
  Links saved;
  Game first;
  Scene& cave = first.open("cave");
  Node& door = first.author(cave, "door");
  must(door.self.add_component("links", saved));
  Node& orc = Game::spawn(cave, "orc");
  Node& abroad = Game::spawn(first.open("town"), "orc");
  Node& unsaved = Game::spawn(cave, "orc");
  must(unsaved.self.set_rules({.saved = false}));
  orc.target.id = door.self.id();
  orc.x = 9;
  saved = {{{orc.self.id()}, {door.self.id()}, {abroad.self.id()}, {unsaved.self.id()}},
           {{1, {orc.self.id(), "health"}}},
           {orc.self.id()},
           AssetRef<std::string>("roar")};

  Links links;
  const std::string roar = "roar.ogg";
  Game second;
  must(second.world.add_asset("roar", roar));
  Node& new_door = second.author(second.open("cave"), "door");
  second.open("town");
  must(new_door.self.add_component("links", links));
  second.load(first.save());
  ASSERT_EQ(links.objects.size(), 4U);
  Node* new_orc = links.objects[0].get(second.world);
  ASSERT_NE(new_orc, nullptr);
  EXPECT_EQ(new_orc->target.get(second.world), &new_door);
  EXPECT_EQ(links.objects[1].get(second.world), &new_door);
  EXPECT_EQ(links.objects[2].get(second.world)->self.scene()->name(), "town");
  EXPECT_EQ(links.objects[3].get(second.world), nullptr);
  EXPECT_EQ(links.components[1].get(second.world), &new_orc->health);
  EXPECT_EQ(links.place.get(second.world, Space::world), 9);
  EXPECT_EQ(links.sound.get(second.world), &roar);
  EXPECT_EQ(Ref<Health>{new_orc->self.id()}.get(second.world), nullptr);
}

TEST(SceneObjects, TwoInstancesOfAPrefabEachPointToTheirOwnChild) {
  Game first;
  Scene& cave = first.open("cave");
  const std::array ids{Game::spawn(cave, "tank").self.id(), Game::spawn(cave, "tank").self.id()};
  first.find(ids[1].part("turret"))->value = 2;
  Game second;
  second.open("cave");
  second.load(first.save());
  for (const ObjectId id : ids)
    EXPECT_EQ(second.find(id)->target.get(second.world)->parent, second.find(id));
  EXPECT_EQ(second.find(ids[0])->target.get(second.world)->value, 0);
  EXPECT_EQ(second.find(ids[1])->target.get(second.world)->value, 2);
}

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

TEST(SceneObjects, IdsStayUniqueAfterLoadingInANewProcess) {
  Game first;
  const ObjectId kept = Game::spawn(first.open("cave"), "orc").self.id();
  first.close("cave");
  Game second;
  second.load(first.save());
  EXPECT_NE(Game::spawn(second.open("town"), "orc").self.id(), kept);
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

TEST(SceneObjects, ADestroyedPickupStaysGoneAndAddedContentIsThere) {
  Game first;
  Node& pickup = first.author(first.open("cave"), "pickup");
  first.load();
  first.destroy(pickup.self);
  Save save = first.save();
  for (int run = 0; run < 2; ++run) {
    Game updated;
    Scene& cave = updated.open("cave");
    updated.author(cave, "pickup");
    const Node& added = updated.author(cave, "added");
    updated.load(save);
    EXPECT_EQ(updated.find("pickup"), nullptr);
    EXPECT_EQ(added.loads, 1);
    EXPECT_EQ(added.last_load.has_data, run == 1);
    save = updated.save();
  }
}

TEST(SceneObjects, ThePostLoadHookRunsOnceAfterAllDataIsInPlace) {
  const auto build = [](Game& game) {
    game.author(game.open("cave"), "lever");
    game.author(game.open("town"), "gate");
  };
  Game first;
  build(first);
  first.find("lever")->target.id = ObjectId::named("gate");
  first.find("gate")->value = 5;
  Game second;
  build(second);
  Node& lever = *second.find("lever");
  int seen = 0;
  lever.on_post_load = [&](const LoadEvent&) { seen = lever.target.get(second.world)->value; };
  second.load(first.save());
  second.load();
  EXPECT_EQ(seen, 5);
  EXPECT_EQ(lever.post_loads, 1);
}

TEST(SceneObjects, UnknownPrefabsAndComponentsAreReportedAndWrittenBack) {
  Health mana{30};
  const auto add_mod = [&](Game& game) {
    must(game.world.add_prefab("dragon", [&game](Scene& scene, const ObjectOptions& options) {
      game.make(scene, options, "dragon");
    }));
    must(game.author(game.open("cave"), "hero").self.add_component("mana", mana));
  };
  Game modded({.data_version = 1});
  add_mod(modded);
  Node& dragon = Game::spawn(modded.open("cave"), "dragon");
  dragon.value = 77;
  const ObjectId rider = Game::spawn(modded.open("cave"), "orc", &dragon).self.id();
  modded.find("hero")->target.id = dragon.self.id();

  Save save = modded.save();
  for (int run = 0; run < 2; ++run) {
    Game plain({.data_version = 2});
    const Node& hero = plain.author(plain.open("cave"), "hero");
    const SceneReport report = plain.load(save);
    ASSERT_EQ(report.findings.size(), 2U);
    EXPECT_EQ(report.findings[0].kind, Found::unknown_component);
    EXPECT_EQ(report.findings[0].key.name(), "mana");
    EXPECT_EQ(report.findings[1].kind, Found::unknown_prefab);
    EXPECT_EQ(report.findings[1].key.name(), "dragon");
    EXPECT_EQ(hero.target.get(plain.world), nullptr);
    save = plain.save();
    must(plain.open("cave").discard_unclaimed());
    EXPECT_TRUE(plain.load(plain.save()).findings.empty());
  }

  mana.points = 0;
  Game again({.data_version = 3});
  add_mod(again);
  EXPECT_TRUE(again.load(save).findings.empty());
  const Node* back = again.find("hero")->target.get(again.world);
  ASSERT_NE(back, nullptr);
  EXPECT_EQ(back->value, 77);
  EXPECT_EQ(back->data_version, 1U);
  EXPECT_EQ(again.find("hero")->data_version, 2U);
  EXPECT_EQ(again.find(rider)->parent, back);
  EXPECT_EQ(mana.points, 30);
}

TEST(SceneObjects, DataThatDoesNotFitIsReportedAndTheRestLoads) {
  std::string text = "words";
  Game first;
  must(first.author(first.open("cave"), "hero").self.add_component("mana", text));
  first.find("hero")->value = 4;
  Health mana;
  Game second;
  must(second.author(second.open("cave"), "hero").self.add_component("mana", mana));
  const SceneReport report = second.load(first.save());
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].kind, Found::refused_data);
  EXPECT_EQ(second.find("hero")->value, 4);
}

TEST(SceneObjects, AFactorysErrorIsPassedOnAndTheDataIsKept) {
  Game first;
  const ObjectId id = Game::spawn(first.open("cave"), "orc").self.id();
  Game second;
  Scene& cave = second.open("cave");
  must(cave.add_prefab("orc", [](Scene&, const ObjectOptions&) -> Result<void> {
    return Error(ErrorCode::io, "no mesh");
  }));
  EXPECT_EQ(message_of(cave.spawn("orc")), "cannot spawn 'orc': no mesh");
  EXPECT_EQ(second.load(first.save()).text(),
            "object " + std::to_string(id.value) + ": failed factory 'orc': no mesh\n");
  first.load(second.save());
  EXPECT_NE(first.find(id), nullptr);
}

struct NewerHealth {
  int points = 0;
  int armour = 3;
};
HITCHLESS_FIELDS(NewerHealth, points, armour)

TEST(SceneObjects, ALoadReportTellsOfChangedComponentsAndNothingElse) {
  Health old{7};
  Game first;
  must(first.author(first.open("cave"), "hero").self.add_component("shield", old));
  LoadReport report;
  NewerHealth newer;
  Game second({.read = {.report = &report}});
  must(second.author(second.open("cave"), "hero").self.add_component("shield", newer));
  second.author(second.open("cave"), "added");
  const Save save = first.save();
  second.load(save);
  EXPECT_EQ(newer.points, 7);
  ASSERT_EQ(report.findings().size(), 1U);
  EXPECT_NE(report.findings()[0].path.find("armour"), std::string::npos);
}

TEST(SceneObjects, AnObjectThatAppearsLongAfterTheLoadIsRestoredById) {
  Health mana{8};
  Game first;
  Scene& cave = first.open("cave");
  Node& boss = first.author(cave, "boss");
  boss.value = 6;
  must(boss.self.add_component("mana", mana));
  first.author(cave, "pet", &boss);
  first.destroy(first.author(cave, "coin").self);

  Game second;
  Scene& reopened = second.open("cave");
  const Node& pet = second.author(reopened, "pet");
  second.load(first.save());
  second.load(second.save());
  Node& late = second.author(reopened, "boss");
  must(late.self.restore());
  EXPECT_EQ(late.value, 6);
  EXPECT_EQ(late.post_loads, 1);
  EXPECT_EQ(pet.parent, &late);

  Health later_mana;
  must(late.self.add_component("mana", later_mana));
  must(late.self.restore());
  EXPECT_EQ(later_mana.points, 8);
  EXPECT_EQ(late.loads, 1);

  EXPECT_TRUE(reopened.was_destroyed(ObjectId::named("coin")));
  must(second.author(reopened, "coin").self.restore());
  EXPECT_EQ(second.find("coin"), nullptr);
  EXPECT_TRUE(reopened.was_destroyed(ObjectId::named("coin")));
}

TEST(SceneObjects, CallbacksMayRegisterAndDestroyObjects) {
  Game game;
  Scene& cave = game.open("cave");
  Node& busy = game.author(cave, "busy");
  game.author(cave, "victim");
  game.load();
  const auto spawn_many = [&] {
    for (int i = 0; i < 100; ++i) Game::spawn(cave, "orc");
  };
  busy.on_save = [&](const SaveEvent&) {
    game.destroy(game.find("victim")->self);
    spawn_many();
    EXPECT_FALSE(cave.leave());
  };
  const Save save = game.save();
  game.author(cave, "victim");
  busy.on_load = [&](const LoadEvent&) {
    spawn_many();
    EXPECT_FALSE(game.world.load());
  };
  EXPECT_EQ(game.load(save).destroyed, 101U);
  EXPECT_EQ(cave.object_count(), 101U);
}

TEST(SceneObjects, AParentChainTenThousandDeepOverflowsNoStack) {
  Game first;
  Scene& cave = first.open("cave");
  Node* const leaf = &Game::spawn(cave, "orc");
  Node* top = leaf;
  for (int i = 1; i < 10'000; ++i) {
    Node& above = Game::spawn(cave, "orc");
    above.x = 1;
    Game::reparent(*std::exchange(top, &above), &above);
  }
  Game second;
  second.open("cave");
  const Save empty = second.checkpoint();
  second.load(first.checkpoint());
  EXPECT_EQ(second.find(leaf->self.id())->origin_x(), 9'999);
  EXPECT_EQ(second.load(empty).destroyed, 10'000U);
}

TEST(SceneObjects, TheCollectorSkipsBonesAndCopiesGetFreshIds) {
  const ObjectId hero = ObjectId::named("hero");
  const ObjectId sword = ObjectId::generate();
  Bone tree{"hero", {hero, true}, {{"arm", {}, {{"hand", {}, {{"sword", {sword}}}}}}}};
  Game game;
  std::vector<Registration> kept;
  const auto enroll = [&](Bone& bone, const ObjectOptions& options) -> Result<void> {
    auto added = game.open("cave").add(bone, options);
    if (!added) return added.error();
    kept.push_back(std::move(*added));
    return {};
  };
  must(collect(tree, enroll));
  ASSERT_EQ(kept.size(), 2U);
  EXPECT_EQ(kept[1].parent().id(), hero);
  EXPECT_EQ(kept[1].socket(), "arm/hand");

  Bone copy = tree;
  EXPECT_FALSE(collect(copy, enroll));
  EXPECT_EQ(renew_ids(copy, ObjectId::generate)(hero), hero);
  copy = tree;
  copy.identity.locked = false;
  const RenewedIds renewed = renew_ids(copy, [&] { return game.world.new_id(); });
  must(collect(copy, enroll));
  EXPECT_EQ(game.world.find(renewed(sword)).parent().id(), renewed(hero));
  EXPECT_NE(renewed(sword), sword);
}

}  // namespace objects_test
