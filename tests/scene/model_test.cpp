// Random play against a plain model of what the world should hold.
#include <random>
#include <set>

#include "scene/game.hpp"

namespace model_test {

using namespace game;

struct Entry {
  std::string scene;
  ObjectId parent = {};
  int value = 0;
  /// Empty without the component.
  std::optional<int> health = 100;
  std::optional<int> shield = {};
  ObjectId target = {};
  /// Rises from one sibling to the next.
  int place = 0;

  friend bool operator==(const Entry&, const Entry&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Entry& entry) {
    return out << entry.scene << " parent " << entry.parent.value << " value " << entry.value;
  }
};
using Model = std::map<ObjectId, Entry>;

struct Kept {
  Save save;
  Model model;
};

constexpr std::array<const char*, 3> levels{"cave", "town", "tower"};
constexpr int authored_per_level = 5;

std::string authored_name(const std::string& level, int i) { return level + std::to_string(i); }

class Play {
 public:
  explicit Play(unsigned seed) : random_(seed) {
    for (const char* level : levels) {
      for (int i = 0; i < authored_per_level; ++i) {
        const ObjectId parent = i == 1 ? ObjectId::named(authored_name(level, 0)) : ObjectId();
        model_[ObjectId::named(authored_name(level, i))] = {level, parent};
      }
    }
    // Every level has a state, so that any checkpoint covers it.
    for (const char* level : levels) open(level);
    game_->load();
  }

  void step() {
    switch (below(17)) {
      case 0:
        transition();
        break;
      case 1:
        checkpoint();
        break;
      case 2:
        restore();
        break;
      case 3:
        restart(game_->save());
        break;
      case 4:
        capture_over_frames();
        break;
      case 5:
        send();
        break;
      case 6:
        close_without_leaving();
        break;
      case 7:
        register_late();
        break;
      case 8:
        abandon_load();
        restore();
        break;
      default:
        change();
        break;
    }
  }

  void compare() const {
    std::size_t count = 0;
    for (const auto& [id, entry] : model_) {
      if (!game_->scenes.contains(entry.scene)) continue;
      ++count;
      const Node* node = game_->find(id);
      ASSERT_NE(node, nullptr) << id.value << " in " << entry;
      ASSERT_EQ(node->parent, node->self.parent().get<Node>());
      const auto points = [&](const Key& key) {
        const Health* component = node->self.component<Health>(key);
        return component != nullptr ? std::optional(component->points) : std::nullopt;
      };
      ASSERT_EQ(entry, (Entry{std::string(node->self.scene()->name()), node->self.parent().id(),
                              node->value, points("health"), points("shield"), node->target.id,
                              entry.place}));
      compare_children(*node);
    }
    ASSERT_EQ(game_->nodes.size(), count);
  }

 private:
  void compare_children(const Node& node) const {
    Object child = node.self.first_child();
    int place = -1;
    for (const Node* in_engine : node.children) {
      ASSERT_EQ(child.get<Node>(), in_engine);
      ASSERT_LT(std::exchange(place, model_.at(child.id()).place), model_.at(child.id()).place);
      child = child.next_sibling();
    }
    ASSERT_FALSE(child);
  }

  std::unique_ptr<Game> new_game() {
    auto game = std::make_unique<Game>(WorldOptions{.clock = &clock_});
    game->knows_shields = true;
    return game;
  }

  void checkpoint() { kept_.push_back({game_->checkpoint(), model_}); }

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  const char* any_level() { return levels[random_() % levels.size()]; }
  Scene& any_open() {
    return std::next(game_->scenes.begin(), below(game_->scenes.size()))->second;
  }
  Node* any_node() {
    return model_.empty() ? nullptr
                          : game_->find(std::next(model_.begin(), below(model_.size()))->first);
  }
  static bool is_part(const Node& node) { return node.name == "turret"; }

  [[nodiscard]] std::vector<ObjectId> tree_of(ObjectId root) const {
    std::vector<ObjectId> tree{root};
    for (std::size_t i = 0; i < tree.size(); ++i) {
      for (const auto& [id, entry] : model_) {
        if (entry.parent == tree[i]) tree.push_back(id);
      }
    }
    return tree;
  }
  void move_in_model(ObjectId root, std::string_view scene) {
    for (const ObjectId id : tree_of(root)) model_[id].scene = scene;
    for (const ObjectId id : tree_of(root)) moved_.insert(id);
    model_[root].parent = {};
  }

  void open(const std::string& level, ObjectId but = {}) {
    Scene& scene = game_->open(level);
    ObjectId first;
    for (int i = 0; i < authored_per_level; ++i) {
      const ObjectId id = ObjectId::named(authored_name(level, i));
      if (id == but) continue;
      game_->make(scene, {.id = id, .parent = i == 1 ? first : ObjectId(), .prefab = "orc"}, "orc");
      first = id;
    }
  }

  void spawn(const Node* parent) {
    Scene& scene = parent != nullptr ? *parent->self.scene() : any_open();
    const bool tank = below(3) == 0;
    const ObjectId id = Game::spawn(scene, tank ? Key("tank") : Key("orc"), parent).self.id();
    const std::string name(scene.name());
    ASSERT_FALSE(model_.contains(id));
    model_[id] = {name, parent != nullptr ? parent->self.id() : ObjectId()};
    model_[id].place = ++places_;
    if (!tank) return;
    model_[id].target = id.part("turret");
    model_[id.part("turret")] = {name, id};
    model_[id.part("turret")].place = ++places_;
  }

  void change() {
    Node* node = any_node();
    Node* other = any_node();
    const int kind = below(11);
    if (node == nullptr || kind < 2) {
      spawn(node);
      return;
    }
    const ObjectId id = node->self.id();
    const ObjectId other_id = other != nullptr ? other->self.id() : ObjectId();
    const std::vector<ObjectId> tree = tree_of(id);
    if (kind == 2) {
      game_->destroy(node->self);
      for (const ObjectId gone : tree) model_.erase(gone);
    } else if (kind == 3 && !is_part(*node)) {
      Scene& to = any_open();
      must(node->self.move_to(to));
      Game::hang(*node, nullptr);
      move_in_model(id, to.name());
    } else if (kind < 6 && !is_part(*node) && std::count(tree.begin(), tree.end(), other_id) == 0 &&
               (other == nullptr || other->self.scene() == node->self.scene())) {
      Game::reparent(*node, other);
      model_[id].parent = other_id;
      model_[id].place = ++places_;
    } else if (kind == 6 && node->parent != nullptr) {
      Game::reparent(*node, node->parent);
      model_[id].place = ++places_;
    } else if (kind == 7) {
      toggle(*node, "health", node->health, model_[id].health);
    } else if (kind == 8) {
      toggle(*node, "shield", node->shield, model_[id].shield);
    } else {
      node->self.announce();
      model_[id].value = node->value = below(1000);
      if (model_[id].health) model_[id].health = node->health.points = below(100);
      model_[id].target = node->target.id = other_id;
    }
  }

  void toggle(const Node& node, const Key& key, Health& component, std::optional<int>& points) {
    if (points) {
      node.self.remove_component(key);
      points.reset();
    } else {
      must(node.self.add_component(key, component));
      points = component.points = below(100);
    }
  }

  /// What was done in the level since the last save is lost, and no more than that.
  void close_without_leaving() {
    if (game_->scenes.size() == 1) return;
    checkpoint();
    const std::string level(any_open().name());
    const auto is_here = [&](const Node* node) {
      return node != nullptr && node->self.scene()->name() == level;
    };
    for (int i = 0; i < 4; ++i) {
      Node* node = any_node();
      if (!is_here(node)) continue;
      ++node->value;
      if (below(2) == 0) Game::spawn(*node->self.scene(), "tank", node);
      if (below(2) == 0) game_->destroy(node->self);
    }
    // The objects may go first, as when they are declared after the scene.
    if (below(2) == 0) {
      for (const auto& [node, owner] : game_->nodes) {
        if (is_here(node)) node->self.reset();
      }
    }
    game_->close(level, false);
  }

  /// A level opens without one of its objects, which comes after the load and a save.
  void register_late() {
    const std::string level = any_level();
    const ObjectId id = ObjectId::named(authored_name(level, 2 + below(3)));
    if (game_->scenes.contains(level) || moved_.contains(id)) return;
    open(level, id);
    game_->load();
    const Object late = game_->make(game_->open(level), {.id = id, .prefab = "orc"}, "orc").self;
    checkpoint();
    must(late.restore());
  }

  void abandon_load() {
    if (kept_.empty()) return;
    WorldLoad load(game_->world, kept_[random_() % kept_.size()].save);
    for (int steps = below(60 + (12 * game_->nodes.size())); steps != 0 && !load.step({});
         --steps) {
    }
  }

  void send() {
    const Node* node = any_node();
    if (node == nullptr || is_part(*node)) return;
    const char* to = any_level();
    move_in_model(node->self.id(), to);
    must(node->self.scene()->send(node->self, to));
    game_->collect_garbage();
    if (below(2) == 0) checkpoint();
    game_->load();
  }

  void transition() {
    const std::string level = any_level();
    if (!game_->scenes.contains(level)) {
      open(level);
      game_->load();
    } else if (game_->scenes.size() > 1) {
      game_->close(level);
    }
  }

  void restore() {
    if (kept_.empty()) return;
    const Kept& kept = kept_[random_() % kept_.size()];
    model_ = kept.model;
    WorldLoad load(game_->world, kept.save);
    while (!load.step(std::chrono::microseconds(5))) {
    }
    EXPECT_EQ(must(load.finish()).text(), "");
  }

  void restart(const Save& save) {
    game_ = new_game();
    const bool save_first = below(2) == 0;
    if (save_first) game_->load(save);
    for (const char* level : levels) {
      if (below(2) == 0 || (level == levels.back() && game_->scenes.empty())) open(level);
    }
    EXPECT_TRUE((save_first ? game_->load() : game_->load(save)).findings.empty());
  }

  void capture_over_frames() {
    const Model at_start = model_;
    const Save save = must(snapshot([&](Capture& capture) {
      WorldCapture frames(game_->world, {.check_announcements = below(2) == 0});
      frames.begin(capture);
      do {
        change();
        change();
        if (below(30) == 0) restore();
      } while (!frames.step(std::chrono::microseconds(2)));
    }));
    kept_.push_back({save, at_start});
    if (below(2) == 0) return;
    model_ = at_start;
    restart(save);
  }

  std::mt19937 random_;
  TickingClock clock_;
  std::unique_ptr<Game> game_ = new_game();
  Model model_;
  std::vector<Kept> kept_;
  /// Objects that have changed scenes at some time.
  std::set<ObjectId> moved_;
  int places_ = 0;
};

static_assert(std::is_default_constructible_v<std::hash<ObjectId>>);

TEST(SceneModel, RandomPlayMatchesAPlainModel) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    Play play(seed);
    for (int step = 0; step < 150; ++step) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(step));
      play.step();
      play.compare();
      if (HasFailure()) return;
    }
  }
}

// A few ids that name one another at random, as parents, owners and losses.
void write_nonsense(Writer& out, std::mt19937& random) {
  const auto id = [&] { return std::uint64_t{random() % 6}; };
  const std::array<Key, 4> prefabs{"orc", "tank", "dragon", Key::number(0)};
  out.write("ordered", random() % 2 == 0);
  out.write("destroyed", std::array{id(), id()});
  for (int i = 0; i < 5; ++i) {
    out.scope(Key::number(id()), [&](Writer& object) {
      object.write("prefab", prefabs[random() % prefabs.size()].value());
      object.write("origin", id());
      object.write("parent", id());
      object.write("order", UINT64_MAX - id());
      if (random() % 2 == 0) object.write("part_of", id());
      object.write("lost_parts", std::array{id()});
      if (random() % 4 == 0) object.write("state", id());
      if (random() % 4 == 0)
        object.scope("removed", [](Writer& list) { list.write("health", true); });
      object.scope("unclaimed", [&](Writer& list) { list.write("health", id()); });
    });
  }
}

TEST(SceneModel, ContradictoryStoredScenesLeaveAWorldThatSaves) {
  Game source;
  source.open("cave");
  const Save empty = source.checkpoint();
  std::mt19937 random(1);
  Game game;
  const Scene& cave = game.open("cave");
  int loaded = 0;
  for (int round = 0; round < 300; ++round) {
    const Save save = must(snapshot([&](Capture& capture) {
      capture.carry(*empty.find_section("scene-index"));
      capture.section("scene/cave", [&](Writer& out) { write_nonsense(out, random); });
    }));
    loaded += game.world.load(save) ? 1 : 0;
    ASSERT_EQ(cave.object_count(), game.nodes.size());
    ASSERT_TRUE(game.world.load(game.checkpoint()));
  }
  EXPECT_GT(loaded, 100);
}

}  // namespace model_test
