// Registration, hierarchy, prefabs and references.
#include "scene/game.hpp"

namespace world_objects_test {

struct Bone {
  std::string name;
  hitchless::Identity identity;
  std::vector<Bone> children = {};
};

}  // namespace world_objects_test

template <>
struct hitchless::SceneTraits<world_objects_test::Bone> {
  static std::string_view name(const world_objects_test::Bone& bone) { return bone.name; }
  static Identity& identity(world_objects_test::Bone& bone) { return bone.identity; }
  static auto& children(world_objects_test::Bone& bone) { return bone.children; }
};

namespace world_objects_test {

using namespace game;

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

TEST(SceneObjects, IdsStayUniqueAfterLoadingInANewProcess) {
  Game first;
  const ObjectId kept = Game::spawn(first.open("cave"), "orc").self.id();
  first.close("cave");
  Game second;
  second.load(first.save());
  EXPECT_NE(Game::spawn(second.open("town"), "orc").self.id(), kept);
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

}  // namespace world_objects_test
