#include <hitchless/compare.hpp>
#include <hitchless/core/detail/container/section_data.hpp>

#include "reference_world.hpp"
#include "scene/game.hpp"
#include "support/allocation_counter.hpp"

namespace rewinding_test {

using namespace game;

/// Two open scenes, and a game whose every frame follows from its input.
struct Match {
  explicit Match(std::chrono::hours calendar) {
    clock.calendar += calendar;
    game.knows_shields = true;
    for (const char* scene : {"cave", "field"}) game.open(scene);
    for (const char* name : {"guard", "door", "chest"}) game.author_with_prefab(scene(0), name);
    game.load();
  }

  Scene& scene(std::uint32_t which) { return game.scenes.at(which == 0 ? "cave" : "field"); }

  /// By id.
  std::vector<Node*> nodes() const {
    std::vector<Node*> all;
    all.reserve(game.nodes.size());
    for (const auto& entry : game.nodes) all.push_back(entry.first);
    std::sort(all.begin(), all.end(), [](Node* a, Node* b) { return a->self.id() < b->self.id(); });
    return all;
  }

  void play(std::uint64_t input) {
    reference::Random random(input);
    clock.calendar += 1s;
    game.world.set_game_time(game.world.game_time() + 16ms);
    for (int i = 0; i < 3; ++i) act(random);
  }

  void act(reference::Random& random) {
    const std::vector<Node*> all = nodes();
    if (all.size() < 3) {
      Game::spawn(scene(random.below(2)), "tank");
      return;
    }
    Node& node = *all[random.below(all.size())];
    Node& other = *all[random.below(all.size())];
    const bool is_whole = node.name != "turret";
    switch (random.below(11)) {
      case 0:
      case 1: {
        Node* parent = random.below(2) == 0 ? &node : nullptr;
        Game::spawn(*node.self.scene(), random.below(2) == 0 ? Key("orc") : Key("tank"), parent);
        break;
      }
      case 2:
        game.destroy(node.self);
        break;
      case 3:
      case 4:
        if (is_whole && node.self.set_parent(other.self)) Game::hang(node, &other);
        break;
      case 5:
        toggle(node, random.below(2) == 0);
        break;
      case 6:
        if (is_whole && node.name != "guard" && !has_guard(node) &&
            node.self.move_to(scene(random.below(2)))) {
          Game::hang(node, nullptr);
        }
        break;
      case 7:
        if (is_whole && !has_guard(node) && random.below(2) == 0)
          must(node.self.scene()->send(node.self, random.below(2) == 0 ? "town" : "castle"));
        game.collect_garbage();
        break;
      case 8:
        if (game.find("guard") == nullptr) game.author_with_prefab(scene(0), "guard");
        break;
      default:
        node.value = static_cast<int>(game.world.new_id().value % 1000);
        node.target.id = other.self.id();
    }
  }

  /// The guard stays at home, to be made anew there.
  bool has_guard(const Node& root) const {
    const Node* at = game.find("guard");
    while (at != nullptr && at != &root) at = at->parent;
    return at != nullptr;
  }

  static void toggle(Node& node, bool shield) {
    const Key key = shield ? Key("shield") : Key("health");
    if (node.self.component<Health>(key) != nullptr) {
      node.self.remove_component(key);
    } else {
      must(node.self.add_component(key, shield ? node.shield : node.health));
    }
  }

  /// Gives what the game sees, and the order in which its objects were saved.
  std::string capture() {
    std::ostringstream seen;
    for (Node* node : nodes()) {
      seen << node->self.id().value << " " << node->value << ":";
      for (const Node* child : node->children) seen << " " << child->self.id().value;
      seen << "\n";
      node->on_save = [&seen](const SaveEvent& event) { seen << event.owner.id().value << ","; };
    }
    must(ring.capture([&](Capture& out) { game.world.save(out); }));
    for (Node* node : nodes()) node->on_save = nullptr;
    for (const std::string& name : game.world.scene_names()) seen << name;
    return seen.str();
  }

  TickingClock clock;
  Game game{{.clock = &clock}};
  CheckpointRing ring{20, {.budget = 1 << 20, .whole = 2}};
};

void expect_same_bytes(const Save& a, const Save& b) {
  ASSERT_EQ(a.sections().size(), b.sections().size());
  for (const Section& section : a.sections()) {
    const Document ours = must(section.decode());
    const Document theirs = must(b.section_document(section.id()));
    const auto bytes = detail::bytes_of(ours);
    const auto others = detail::bytes_of(theirs);
    ASSERT_TRUE(std::equal(bytes.begin(), bytes.end(), others.begin(), others.end()))
        << "in the section with the hash " << section.id().value();
  }
}

TEST(SceneRewinding, AfterGoingBackTheSameInputsGiveTheSameWorld) {
  // In the last two an authored object changes scenes in frames that are taken back.
  for (const std::uint64_t seed : {1U, 2U, 3U, 4U, 84U}) {
    Match straight(0h);
    Match wayward(5h);
    reference::Random random(seed);
    for (int frame = 0; frame < 25; ++frame) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", frame " + std::to_string(frame));
      ASSERT_EQ(wayward.capture(), straight.capture());
      ASSERT_NO_FATAL_FAILURE(expect_same_bytes(*wayward.ring.find(0), *straight.ring.find(0)));
      const std::size_t wrong_frames = random.below(5);
      for (std::size_t i = 0; i < wrong_frames; ++i) {
        wayward.play(random.next());
        wayward.capture();
      }
      ASSERT_EQ(wayward.game.load(*wayward.ring.find(wrong_frames)).text(), "");
      wayward.ring.drop_latest(wrong_frames);
      const std::uint64_t input = random.next();
      straight.play(input);
      wayward.play(input);
    }
  }
}

std::string lines_between(const Save& a, const Save& b) {
  std::string lines;
  for (const Difference& difference : must(differences(a, b)))
    lines += to_string(difference) + "\n";
  EXPECT_EQ(lines.empty(), must(a.state_hash()) == must(b.state_hash()));
  return lines;
}

TEST(SceneRewinding, AnObjectsFirstComponentLeavesNoTrace) {
  Health plain;
  Health shield;
  Game game;
  Scene& cave = game.open("cave");
  const Registration bare = must(cave.add(plain, {.id = ObjectId::named("bare")}));
  game.load();
  const Save before = game.checkpoint();
  must(bare.add_component("shield", shield));
  bare.remove_component("shield");
  EXPECT_EQ(lines_between(before, game.checkpoint()), "");
}

TEST(SceneRewinding, NamesAreNoStateAndSpellTheDifferences) {
  std::array<Game, 2> peers;
  for (Game& game : peers) {
    game.author(game.open("cave"), "door");
    game.load();
  }
  for (int i = 0; i < 12; ++i) {
    must(peers[0].world.add_prefab(Key::from("sparks " + std::to_string(i)),
                                   [](Scene&, const ObjectOptions&) {}));
  }
  EXPECT_EQ(lines_between(peers[0].checkpoint(), peers[1].checkpoint()), "");

  Node& door = *peers[1].find("door");
  must(door.self.add_component("shield", door.shield));
  const std::string lines = lines_between(peers[0].checkpoint(), peers[1].checkpoint());
  EXPECT_NE(lines.find("section scene%2fcave: "), std::string::npos) << lines;
  EXPECT_NE(lines.find("/components/shield: "), std::string::npos) << lines;
}

TEST(SceneRewinding, OnlyASnapshotGivesIdsOutAgain) {
  Game game;
  Scene& cave = game.open("cave");
  game.load();
  const Save file = game.save();
  const ObjectId first = Game::spawn(cave, "orc").self.id();
  game.load(file);
  EXPECT_GT(Game::spawn(cave, "orc").self.id(), first);
  game.load(must(snapshot([&](Capture& capture) { capture.carry(file); })));
  EXPECT_EQ(Game::spawn(cave, "orc").self.id(), first);
}

TEST(SceneRewinding, TheIdOfAnObjectThatAModeSparesIsNotGivenOutAgain) {
  constexpr SaveMode retry = custom_mode(1);
  Game game;
  Scene& cave = game.open("cave");
  game.load();
  const Save before = game.checkpoint(retry);
  const Node& spared = Game::spawn(cave, "orc");
  const ObjectId id = spared.self.id();
  must(spared.self.set_rules(retry, {.saved = false}));
  game.load(before);
  game.close("cave");
  EXPECT_GT(game.world.new_id(), id);
}

TEST(SceneRewinding, WallTimeIsKeptApartAndReachesASlot) {
  std::vector<Save> checkpoints;
  for (const std::chrono::hours start : {1h, 3h}) {
    TickingClock clock;
    clock.calendar += start;
    Game game({.clock = &clock});
    game.author(game.open("cave"), "door");
    game.author(game.open("field"), "gate");
    game.load();
    game.close("cave");
    clock.calendar += 2h;
    checkpoints.push_back(game.checkpoint());
  }
  expect_same_bytes(checkpoints[0], checkpoints[1]);

  SaveStore store = memory_store();
  must(store.save("slot", [&](Capture& capture) { capture.carry(checkpoints[0]); }).wait());
  TickingClock clock;
  clock.calendar += 10h;
  Game between({.clock = &clock});
  between.load(must(store.load("slot")));
  Game game({.clock = &clock});
  const Node& door = game.author(game.open("cave"), "door");
  const Node& gate = game.author(game.open("field"), "gate");
  game.load(between.save());
  EXPECT_EQ(door.last_load.wall_time_elapsed, 9h);
  EXPECT_EQ(gate.last_load.wall_time_elapsed, 7h);
}

TEST(SceneRewinding, CapturingAndRestoringAllocateNothingOnceWarm) {
  Game game;
  Scene& cave = game.open("a cave with a rather long name");
  Node& door = game.author(cave, "door");
  const Node& statue = game.author(cave, "statue");
  game.load();
  game.destroy(statue.self);
  for (int i = 0; i < 100; ++i) Game::spawn(cave, "tank", &door);
  CheckpointRing ring(3);
  const auto play = [&] {
    for (int frame = 0; frame < 9; ++frame) {
      ++door.value;
      must(ring.capture([&](Capture& capture) { game.world.save(capture); }));
      if (frame % 3 != 2) continue;
      const int value = door.value;
      game.load(*ring.find(1));
      ring.drop_latest(1);
      ASSERT_EQ(door.value, value - 1);
    }
  };
  play();
  const test::AllocationCounter allocations;
  play();
  EXPECT_EQ(allocations.count(), 0U);
}

}  // namespace rewinding_test
