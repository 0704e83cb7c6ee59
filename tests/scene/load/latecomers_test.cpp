// Objects and components that are registered after their scene has loaded.
#include <algorithm>
#include <numeric>
#include <random>

#include "scene/game.hpp"

namespace load_latecomers_test {

using namespace game;

/// A chest with 5 coins and a shield, a destroyed coin, and a tank that has lost its turret.
Save played_cave() {
  Game game;
  Scene& cave = game.open("cave");
  Node& chest = game.author(cave, "chest");
  Node& coin = game.author(cave, "coin");
  game.author(cave, "door");
  const ObjectOptions tank{.id = ObjectId::named("tank")};
  game.make(cave, tank, "tank");
  Node& turret = game.make(cave, tank.part("turret"), "turret");
  game.load();
  chest.value = 5;
  chest.shield.points = 9;
  must(chest.self.add_component("shield", chest.shield));
  game.destroy(coin.self);
  game.destroy(turret.self);
  return game.save();
}

void build(Game& game) {
  Scene& cave = game.open("cave");
  game.author(cave, "chest");
  game.author(cave, "coin");
  const ObjectOptions tank{.id = ObjectId::named("tank")};
  game.make(cave, tank, "tank");
  game.make(cave, tank.part("turret"), "turret");
}

void expect_played(const Game& game) {
  EXPECT_EQ(game.find("chest")->value, 5);
  EXPECT_EQ(game.find("chest")->shield.points, 9);
  EXPECT_EQ(game.find("coin"), nullptr);
  EXPECT_EQ(game.find(ObjectId::named("tank").part("turret")), nullptr);
}

TEST(SceneLatecomers, ASaveOrLeaveBeforeTheirRestoreHoldsWhatWasSaved) {
  for (const bool leaves : {false, true}) {
    Game game;
    game.open("cave");
    game.load(played_cave());
    build(game);
    EXPECT_FALSE(game.open("cave").send(game.find("chest")->self, "town"));
    if (leaves) game.close("cave");
    Game next;
    next.knows_shields = true;
    build(next);
    next.load(game.save());
    expect_played(next);
  }
}

TEST(SceneLatecomers, ThoseThatALoadCallbackRegistersAreLoadedWithTheRest) {
  Game game;
  game.knows_shields = true;
  game.author(game.open("cave"), "door").on_load = [&](const LoadEvent&) { build(game); };
  EXPECT_EQ(game.load(played_cave()).text(), "");
  expect_played(game);
  EXPECT_EQ(game.find("chest")->post_loads, 1);
}

TEST(SceneLatecomers, ThoseThatComeBetweenAnyTwoStepsOfALoadLoseNothing) {
  const Save save = played_cave();
  for (int steps = 1, ended = 0; ended == 0; steps += 2) {
    Game game;
    game.knows_shields = true;
    game.open("cave");
    WorldLoad load(game.world, save);
    for (int i = 0; i < steps; ++i) ended = load.step(0us) ? 1 : 0;
    build(game);
    must(load.finish());
    game.load(game.checkpoint());
    expect_played(game);
  }
}

TEST(SceneLatecomers, DiscardingWhatWasSavedMakesThemNew) {
  Game game;
  game.open("cave");
  game.load(played_cave());
  build(game);
  for (const auto& [node, owner] : game.nodes) {
    node->value = 1;
    must(node->self.discard_saved());
  }
  Game next;
  build(next);
  next.load(game.save());
  EXPECT_EQ(next.nodes.size(), 4U);
  for (const auto& [node, owner] : next.nodes) EXPECT_EQ(node->value, 1);
}

TEST(SceneLatecomers, AComponentKeepsItsSavedDataUntilItIsRestored) {
  Game game;
  build(game);
  game.load(played_cave());
  Node& chest = *game.find("chest");
  must(chest.self.add_component("shield", chest.shield));
  game.load(game.checkpoint());
  expect_played(game);
}

std::string order_of(const Node& parent) {
  std::string names;
  for (const Node* child : parent.children) names += child->name;
  return names;
}

TEST(SceneLatecomers, TheyFindTheirPlacesAmongTheirSiblings) {
  Game first;
  const Node& hand = first.author(first.open("table"), "hand");
  for (const char* card : {"d", "a", "c", "b"}) first.author(first.open("table"), card, &hand);
  const Save save = first.save();
  std::string cards = "abcd";
  for (int way = 0; way < 48; ++way, std::next_permutation(cards.begin(), cards.end())) {
    Game game;
    game.can_insert = way >= 24;
    Scene& table = game.open("table");
    const Node& loaded = game.author(table, "hand");
    game.author(table, cards.substr(0, 1), &loaded);
    game.load(save);
    game.load(game.checkpoint());
    must(game.author(table, cards.substr(1, 1), &loaded).self.restore());
    const Node& third = game.author(table, cards.substr(2, 1));
    must(game.author(table, cards.substr(3, 1), &loaded).self.restore());
    must(third.self.restore());
    EXPECT_EQ(order_of(loaded), "dacb") << cards;
  }
}

TEST(SceneLatecomers, ManySiblingsAreAttachedOnceEachInWhateverOrderTheyAreRestored) {
  constexpr std::uint64_t count = 200;
  Game first;
  const ObjectId hand = first.author(first.open("table"), "hand").self.id();
  for (std::uint64_t id = 1; id <= count; ++id)
    first.make(first.open("table"), {.id = {id}, .parent = hand}, "card");
  Game game;
  const Node& loaded = game.author(game.open("table"), "hand");
  game.load(first.save());
  for (std::uint64_t id = count; id != 0; --id) game.make(game.open("table"), {.id = {id}}, "card");
  for (std::uint64_t id = count; id != 0; --id) must(game.world.find({id}).restore());
  EXPECT_EQ(game.attachments, int{count});
  EXPECT_TRUE(std::is_sorted(loaded.children.begin(), loaded.children.end(),
                             [](Node* a, Node* b) { return a->self.id() < b->self.id(); }));
}

TEST(SceneLatecomers, AHostThatCanInsertAttachesSiblingsOnceEachThoughTheyComeOneByOne) {
  std::vector<std::uint64_t> ids(200);
  std::iota(ids.rbegin(), ids.rend(), 1);
  Game first;
  const ObjectId hand = first.author(first.open("table"), "hand").self.id();
  std::vector<std::uint64_t> order = ids;
  std::mt19937 random(4);
  for (const bool shuffles : {false, true}) {
    std::reverse(order.begin(), order.end());
    if (shuffles) std::shuffle(order.begin(), order.end(), random);
    for (const std::uint64_t id : order) {
      if (!shuffles) first.make(first.open("table"), {.id = {id}}, "card");
      Game::reparent(*first.find(ObjectId{id}), first.find(hand));
    }
    Game game;
    game.can_insert = true;
    const Node& loaded = game.author(game.open("table"), "hand");
    game.load(first.save());
    for (const std::uint64_t id : ids)
      must(game.make(game.open("table"), {.id = {id}, .parent = hand}, "card").self.restore());
    EXPECT_LE(game.attachments, 200);
    // The order survives another save too.
    game.load(game.checkpoint());
    std::vector<std::uint64_t> found;
    found.reserve(loaded.children.size());
    for (const Node* child : loaded.children) found.push_back(child->self.id().value);
    EXPECT_EQ(found, order);
    EXPECT_LE(game.attachments, 200);
  }
}

}  // namespace load_latecomers_test
