// What a load gives each object, and what it reports.
#include <hitchless/core/load_report.hpp>

#include "scene/game.hpp"

namespace load_objects_test {

using namespace game;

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

/// As a game that has not heard of `SceneHost::remove_component`.
struct PlainHost final : SceneHost {
  void destroy(Object /*object*/) override {}
};

TEST(SceneComponents, AHostThatRemovesNoneIsToldAndNothingIsLost) {
  Health body;
  Health armour;
  Health poison;
  PlainHost host;
  World world;
  Scene cave(world, "cave", host);
  const Registration hero = must(cave.add(body, {.id = {1}}));
  must(hero.add_component("armour", armour));
  must(world.load());
  hero.remove_component("armour");
  const Save save = must(snapshot([&](Capture& capture) { world.save(capture); }));
  must(hero.add_component("armour", armour));
  must(hero.add_component("poison", poison));
  EXPECT_EQ(must(world.load(save)).text(),
            "object 1: extra component 'armour'\nobject 1: extra component 'poison'\n");
  EXPECT_EQ(hero.component<Health>("armour"), nullptr);
  EXPECT_EQ(hero.component<Health>("poison"), &poison);
}

TEST(SceneComponents, OneThatTheModeLeavesOutSurvivesItsLoad) {
  Game game;
  game.knows_shields = true;
  must(game.world.set_rules(custom_mode(1), {.components = Filter::except({"shield"})}));
  Node& orc = Game::spawn(game.open("cave"), "orc");
  must(orc.self.add_component("shield", orc.shield));
  game.load(game.checkpoint(custom_mode(1)));
  EXPECT_NE(orc.self.component<Health>("shield"), nullptr);
}

TEST(SceneObjects, FactoriesAreCalledInTheOrderOfSiblings) {
  Game first;
  Scene& cave = first.open("cave");
  Node& cart = Game::spawn(cave, "orc");
  std::array<Node*, 3> riders{};
  for (Node*& rider : riders) rider = &Game::spawn(cave, "orc", &cart);
  Game::reparent(*riders[0], &cart);
  Game second;
  second.open("cave");
  second.load(first.save());
  EXPECT_EQ(second.find(cart.self.id())->children.back()->self.id(), riders[0]->self.id());
  EXPECT_EQ(second.attachments, 0);
}

struct Pointers {
  std::vector<Ref<Node>> objects;
  std::vector<ComponentRef<Health>> components;
  AssetRef<int> asset;
};
HITCHLESS_FIELDS(Pointers, objects, components, asset)

TEST(SceneObjects, ALoadReportTellsOfBrokenReferences) {
  LoadReport report;
  Game game({.read = {.report = &report}});
  const Node& hero = game.make(game.open("cave"), {.id = {4}}, "hero");
  Pointers pointers{
      {{{4}}, {}, {{5}}, {{6}}}, {{{4}, "health"}, {{4}, "mana"}, {}}, AssetRef<int>("roar")};
  must(hero.self.add_component("pointers", pointers));
  game.load(game.checkpoint());
  std::map<std::string, std::uint64_t> counts;
  for (const Finding& finding : report.findings()) {
    EXPECT_EQ(finding.kind, FindingKind::broken_reference);
    EXPECT_EQ(finding.example, "#4");
    counts[finding.detail] = finding.count;
  }
  EXPECT_EQ(counts, (decltype(counts){{"no such object in the open scenes", 2},
                                      {"no such component", 1},
                                      {"no such asset", 1}}));
}

TEST(SceneObjects, ASaveThatLacksAListedSectionSaysSo) {
  Game first;
  first.open("cave");
  const Save whole = first.checkpoint();
  const Save partial =
      must(snapshot([&](Capture& capture) { capture.carry(*whole.find_section("scene-index")); }));
  EXPECT_EQ(Game().load(partial).text(), "missing section: scene 'cave'\n");
}

TEST(SceneObjects, AnArrivalThatIsListedManyTimesIsDecodedOnce) {
  const Save save = must(snapshot([&](Capture& capture) {
    capture.section("x", [](Writer& out) { out.scope(Key::number(1), [](Writer&) {}); });
    capture.section("scene-index", [](Writer& out) {
      out.scope("scenes", [](Writer& scenes) {
        for (std::uint64_t i = 0; i < 20; ++i) {
          scenes.scope(Key::number(i), [&](Writer& entry) {
            entry.write("name", std::to_string(i));
            entry.scope("arrivals", [](Writer& list) {
              for (std::uint64_t k = 0; k < 20; ++k) list.write(Key::number(k), Key("x").value());
            });
          });
        }
      });
    });
  }));
  Game game;
  game.load(save);
  EXPECT_EQ(game.world.scene_names().size(), 1U);
  const Save again = game.checkpoint();
  EXPECT_EQ(again.sections().size(), 2U);
}

/// Its `load` ignores what its reads return.
template <class Points>
struct Careless {
  void save(Writer& out) const {
    out.scope("deep", [&](Writer& deep) { deep.write("points", points); });
    out.write("level", level);
  }
  void load(const Reader& in) {
    points = in.scope("deep").get("points", Points());
    in.read("level", level);
  }

  Points points = {};
  int level = 0;
};

TEST(SceneObjects, DataThatALoadMemberDropsIsReportedWithItsCause) {
  Careless<int> wide{300, 2};
  Game first;
  must(first.author(first.open("cave"), "hero").self.add_component("mana", wide));
  Careless<std::uint8_t> narrow;
  Game second;
  must(second.author(second.open("cave"), "hero").self.add_component("mana", narrow));
  const SceneReport report = second.load(first.save());
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].kind, Found::refused_data);
  EXPECT_NE(report.findings[0].detail.find("u8"), std::string::npos) << report.text();
  EXPECT_EQ(narrow.level, 2);
}

TEST(SceneObjects, ALoadNoticesWhatTheGameDoesToPlainObjectsBetweenItsSteps) {
  Game first;
  for (const char* name : {"a", "b", "c"}) {
    Node& node = first.author(first.open("cave"), name);
    node.self.remove_component("health");
    node.value = 5;
  }
  const Save save = first.save();
  for (int steps = 1, ended = 0; ended == 0; ++steps) {
    Game game;
    Scene& cave = game.open("cave");
    const Node& a = game.author(cave, "a");
    Node& b = game.author(cave, "b");
    Node& c = game.author(cave, "c");
    WorldLoad load(game.world, save);
    for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
    const bool is_planning = !load.committed();
    const bool was_read = c.loads != 0;
    Game::reparent(b, game.find("a"));
    game.destroy(c.self);
    const Node& again = game.author(cave, "c");
    must(load.finish());
    if (!was_read) must(again.self.restore());
    EXPECT_EQ(a.value + b.value, 10) << steps;
    EXPECT_EQ(again.value, was_read ? 0 : 5) << steps;
    EXPECT_TRUE(!is_planning || b.parent == nullptr) << steps;
  }
}

}  // namespace load_objects_test
