// A tiny engine for the scene tests.
#pragma once

#include <gtest/gtest.h>

#include <hitchless/io/memory_storage.hpp>
#include <hitchless/io/streams.hpp>
#include <hitchless/scene.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <sstream>

namespace game {

using namespace hitchless;
using namespace std::chrono_literals;
using Found = SceneFinding::Kind;

inline void must(const Result<void>& result) {
  if (!result) ADD_FAILURE() << result.error().message();
}
template <class T>
T must(Result<T> result) {
  return *std::move(result);
}

template <class T>
std::string message_of(const Result<T>& result) {
  return result ? "no error" : std::string(result.error().message());
}

inline SaveStore memory_store() { return must(SaveStore::open(std::make_shared<MemoryStorage>())); }

struct Health {
  int points = 100;
};
HITCHLESS_FIELDS(Health, points)

struct Node {
  std::string name;
  bool active = true;
  int x = 0;
  Node* parent = nullptr;
  std::string socket;

  int value = 0;
  Ref<Node> target;
  Health health;
  /// A component that is added in play.
  Health shield;
  /// The engine's own order of children.
  std::vector<Node*> children;

  int loads = 0;
  int post_loads = 0;
  std::uint32_t data_version = 0;
  LoadEvent last_load;
  std::function<void(const SaveEvent&)> on_save;
  std::function<void(const LoadEvent&)> on_load;
  std::function<void(const LoadEvent&)> on_post_load;
  Registration self;

  [[nodiscard]] int origin_x() const {
    int sum = 0;
    for (const Node* above = parent; above != nullptr; above = above->parent) sum += above->x;
    return sum;
  }

  void save(Writer& out, const SaveEvent& event) const {
    out.write("value", value);
    out.write("target", target);
    if (on_save) on_save(event);
  }
  void load(const Reader& in, const LoadEvent& event) {
    in.read("value", value);
    in.read("target", target);
    ++loads;
    data_version = in.data_version();
    last_load = event;
    if (on_load) on_load(event);
  }
  void post_load(const LoadEvent& event) {
    ++post_loads;
    if (on_post_load) on_post_load(event);
  }
};

}  // namespace game

template <>
struct hitchless::SceneTraits<game::Node> {
  static std::string_view name(const game::Node& node) { return node.name; }
  static void set_name(game::Node& node, std::string_view name) { node.name = name; }
  static bool active(const game::Node& node) { return node.active; }
  static void set_active(game::Node& node, bool active) { node.active = active; }
  static int transform(const game::Node& node, Space space) {
    return node.x + (space == Space::world ? node.origin_x() : 0);
  }
  static void set_transform(game::Node& node, Space space, int x) {
    node.x = x - (space == Space::world ? node.origin_x() : 0);
  }
};

namespace game {

/// Owns the nodes of all levels. Destroying a node destroys its children, as most engines do.
class Game final : public SceneHost {
 public:
  explicit Game(const WorldOptions& options = {}) : world(options) {
    must(world.add_prefab(
        "orc", [this](Scene& scene, const ObjectOptions& given) { make(scene, given, "orc"); }));
    must(world.add_prefab("tank", [this](Scene& scene, const ObjectOptions& given) {
      Node& tank = make(scene, given, "tank");
      tank.target.id = make(scene, given.part("turret"), "turret").self.id();
    }));
  }

  Scene& open(const std::string& name) {
    return scenes.try_emplace(name, world, name, *this).first->second;
  }

  /// Tears the level down, after leaving it if `keep`.
  void close(const std::string& name, bool keep = true) {
    if (keep) must(scenes.at(name).leave());
    scenes.erase(name);
    collect_garbage();
  }

  Node& make(Scene& scene, const ObjectOptions& options, std::string_view name) {
    auto owned = std::make_unique<Node>();
    Node& node = *owned;
    node.name = name;
    node.socket = options.socket;
    node.self = must(scene.add(node, options));
    hang(node, node.self.parent().get<Node>());
    must(node.self.add_component("health", node.health));
    nodes[&node] = std::move(owned);
    return node;
  }
  Node& author(Scene& scene, std::string_view name, const Node* parent = nullptr) {
    return make(scene,
                {.id = ObjectId::named(name), .parent = parent ? parent->self.id() : ObjectId()},
                name);
  }
  Node& author_with_prefab(Scene& scene, std::string_view name) {
    return make(scene, {.id = ObjectId::named(name), .prefab = "orc"}, name);
  }
  static Node& spawn(Scene& scene, const Key& prefab, const Node* parent = nullptr) {
    return *must(scene.spawn(prefab, parent ? Object(parent->self) : Object())).get<Node>();
  }
  static void reparent(Node& node, Node* parent, std::string_view socket = {}) {
    must(node.self.set_parent(parent ? Object(parent->self) : Object(), socket));
    hang(node, parent);
    node.socket = socket;
  }
  /// In the engine alone.
  static void hang(Node& node, Node* parent) {
    if (node.parent != nullptr) std::erase(node.parent->children, &node);
    if (parent != nullptr) parent->children.push_back(&node);
    node.parent = parent;
  }
  /// Frees the nodes whose registrations have ended.
  void collect_garbage() {
    for (const auto& [node, owner] : nodes) {
      if (!node->self || (node->parent != nullptr && !node->parent->self)) hang(*node, nullptr);
    }
    std::erase_if(nodes, [](const auto& entry) { return !entry.second->self; });
  }

  [[nodiscard]] Node* find(ObjectId id) const { return world.find(id).get<Node>(); }
  [[nodiscard]] Node* find(std::string_view name) const { return find(ObjectId::named(name)); }

  void destroy(Object object) override {
    object.announce_tree();
    hang(*object.get<Node>(), nullptr);
    std::vector<Object> tree{object};
    for (std::size_t i = 0; i < tree.size(); ++i) {
      for (Object child = tree[i].first_child(); child; child = child.next_sibling())
        tree.push_back(child);
    }
    for (const Object& next : tree) nodes.erase(next.get<Node>());
  }
  void attach(Object object, Object parent, std::string_view socket) override {
    hang(*object.get<Node>(), parent.get<Node>());
    ++attachments;
    object.get<Node>()->socket = socket;
  }
  bool attach_before(Object object, Object next, std::string_view socket) override {
    if (!can_insert) return false;
    attach(object, next.parent(), socket);
    std::vector<Node*>& children = next.parent().get<Node>()->children;
    std::rotate(std::find(children.begin(), children.end(), next.get<Node>()), children.end() - 1,
                children.end());
    return true;
  }

  void add_component(Object object, const Key& key) override {
    Node* node = object.get<Node>();
    if (key == "health") must(object.add_component(key, node->health));
    if (key == "shield" && knows_shields) must(object.add_component(key, node->shield));
  }
  bool remove_component(Object /*object*/, const Key& key) override {
    return key == "health" || (key == "shield" && knows_shields);
  }

  Save checkpoint(SaveMode mode = SaveMode::normal) {
    return must(snapshot([&](Capture& capture) { world.save(capture, mode); }));
  }
  /// Through the bytes of a file.
  Save save(SaveMode mode = SaveMode::normal) {
    std::stringstream file;
    must(save_to(file, [&](Capture& capture) { world.save(capture, mode); }));
    return must(load_from(file, {.decode = Decode::root_only}));
  }
  SceneReport load() { return must(world.load()); }
  SceneReport load(const Save& from) { return must(world.load(from)); }

  bool knows_shields = false;
  bool can_insert = false;
  int attachments = 0;
  World world;
  std::map<std::string, Scene> scenes;
  std::map<Node*, std::unique_ptr<Node>> nodes;
};

/// Time passes only when it is read, one microsecond each time.
struct TickingClock final : Clock {
  Timestamp now() const noexcept override { return calendar; }
  std::chrono::nanoseconds steady() const noexcept override {
    return std::chrono::microseconds(++ticks);
  }

  Timestamp calendar{std::chrono::hours(1000)};
  mutable std::int64_t ticks = 0;
};

}  // namespace game
