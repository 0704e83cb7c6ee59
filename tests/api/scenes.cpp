// Worlds, scenes and their objects.
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/scene.hpp>

#include <map>

#include "api/api.hpp"

namespace api::scenes {
namespace {

struct Node {
  Identity identity{.id = {}, .locked = false};
  std::string name = "node";
  bool active = true;
  float x = 0;
  int coins = 0;
  int health = 0;
  std::vector<Node*> children;
  Registration registration;

  void before_save(const SaveEvent& event) const { CHECK(event.owner == registration); }
  void save(Writer& out, const SaveEvent&) const { out.write("coins", coins); }
  void after_save(const SaveEvent& event) const { CHECK(event.owner == registration); }
  void load(const Reader& in, const LoadEvent& event) {
    CHECK(in.read("coins", coins) == event.has_data);
  }
  void post_load(const LoadEvent& event) const {
    CHECK(event.owner == registration && event.game_time_elapsed + event.wall_time_elapsed >= 0us);
  }
};

}  // namespace
}  // namespace api::scenes

template <>
struct hitchless::SceneTraits<api::scenes::Node> {
  using Node = api::scenes::Node;
  static std::string_view name(const Node& node) { return node.name; }
  static void set_name(Node& node, std::string_view name) { node.name = name; }
  static bool active(const Node& node) { return node.active; }
  static void set_active(Node& node, bool active) { node.active = active; }
  static float transform(const Node& node, Space) { return node.x; }
  static void set_transform(Node& node, Space, float x) { node.x = x; }
  static Identity& identity(Node& node) { return node.identity; }
  static std::vector<Node*>& children(Node& node) { return node.children; }
};

namespace api::scenes {
namespace {

constexpr ObjectId hero_id = ObjectId::named("hero");

struct Level final : SceneHost {
  Level(World& world, std::string_view name) : scene(world, name, *this) {
    CHECK(scene.check_open() && scene.name() == name && scene.add_prefab("node", factory()));
  }

  struct Factory {
    Level* level;
    void operator()(Scene&, const ObjectOptions& options) const { level->make(options); }
  };
  Factory factory() { return {this}; }

  Node& make(const ObjectOptions& options) {
    Node& node = nodes[options.id];
    node.registration = *scene.add(node, options);
    CHECK(node.registration.add_component("health", node.health));
    return node;
  }
  void destroy(Object object) override { nodes.erase(object.id()); }
  void attach(Object, Object, std::string_view) override {}
  void add_component(Object, const Key&) override {}
  bool remove_component(Object, const Key&) override { return true; }

  std::map<ObjectId, Node> nodes;
  Scene scene;
};

void use_trees(World& world) {
  Node root;
  const ObjectId first = root.identity.id = ObjectId::generate();
  const RenewedIds renewed = renew_ids(root, [&] { return world.new_id(); });
  CHECK(renewed(first) == root.identity.id && root.identity.id.value >= ObjectId::first_runtime);
  const auto refuse = [](Node&, const ObjectOptions&) -> Result<void> {
    return Error(ErrorCode::io, "no");
  };
  CHECK(!collect(root, refuse, hero_id));
}

void use_objects(World& world, Level& level) {
  const ObjectOptions options{.id = hero_id,
                              .name = "hero",
                              .parent = {},
                              .socket = {},
                              .prefab = "node",
                              .spawned = false,
                              .part_of = {}};
  Node& node = level.make(options);
  level.make(options.part("hat"));
  CHECK(world.load() && level.scene.object_count() == 2);
  const Object hero = world.find(hero_id);
  CHECK(hero.get<Node>() == &node && hero.name() == "node" && hero.scene() == &level.scene);
  const Object hat = hero.first_child();
  CHECK(hat.id() == hero_id.part("hat") && hat.parent() == hero && !hat.next_sibling());
  CHECK(hat.set_parent(hero, "head") && hat.socket() == "head" && hat.restore());
  hat.remove_component("health");
  CHECK(hat.component<int>("health") == nullptr);

  const SaveRules rules{.saved = true,
                        .name = true,
                        .active = true,
                        .transform = Space::world,
                        .components = Filter::except({"cache"}).add("more"),
                        .children = Filter::only({"node"})};
  CHECK(hero.set_rules(rules) && hero.set_rules(custom_mode(1), {.children = Filter::none()}));
  CHECK(world.set_rules(SaveMode::travel, {}));

  static const int texture = 3;
  CHECK(world.add_asset("texture", texture) && world.asset<int>("texture") == &texture);
  const std::tuple references(Ref<Node>{hero_id}, TransformRef<Node>{hero_id},
                              ComponentRef<int>(hero_id, "health"), AssetRef<int>("texture"));
  const Result<Save> save = snapshot([&](Writer& out) { out.write("references", references); });
  const auto [object, place, health, asset] =
      save->root().get("references", std::remove_const_t<decltype(references)>());
  CHECK(object.get(world) == &node && place.get(world, Space::local) == 0.0F);
  CHECK(health.owner() == hero_id && health.get(world) == &node.health &&
        asset.get(world) == &texture);
  world.remove_asset("texture");
  CHECK(std::hash<ObjectId>()(object.id) == std::hash<ObjectId>()(hero_id));
}

void use_checkpoints(World& world, Level& level) {
  world.set_game_time(5s);
  CHECK(world.context().find<int>() == nullptr);
  CheckpointRing ring(2);
  WorldCapture frames(world);
  ring.push(*snapshot([&](Capture& capture) {
    frames.begin(capture, SaveMode::normal);
    world.find(hero_id).announce();
    world.find(hero_id).announce_tree();
    CHECK(frames.running() && frames.progress() <= 1);
    frames.step(1ms);
    frames.finish();
    frames.cancel();
  }));
  ring.push(*snapshot([&](Capture& capture) { world.save(capture, SaveMode::normal); }));
  ring.drop_latest(1);

  CHECK(level.scene.spawn("node", world.find(hero_id), "hand"));
  WorldLoad load(world, *ring.find(ring.size() - 1));
  while (!load.step(1ms)) {
  }
  const SceneReport report = *load.finish();
  CHECK(load.committed() && level.scene.is_loaded());
  CHECK(report.destroyed == 1 && report.spawned == 0 && report.loaded == 2 &&
        report.findings.empty());
  CHECK(load.progress() == 1 && world.game_time() == 5s && level.scene.discard_unclaimed());
}

void use_findings(const Save& save) {
  World world;
  Level cave(world, "cave");
  CHECK(cave.scene.add_prefab("node", [](Scene&, const ObjectOptions&) -> Result<void> {
    return Error(ErrorCode::io, "no model");
  }));
  const SceneReport report = *world.load(save);
  int failures = 0;
  for (const SceneFinding& finding : report.findings) {
    if (finding.kind != SceneFinding::Kind::failed_factory) continue;
    CHECK(finding.object && finding.key == Key("node") && !finding.detail.empty());
    ++failures;
  }
  CHECK(failures == 1 && !report.text().empty());
}

void use_many_scenes(World& world, Level& cave) {
  SaveStore store =
      *SaveStore::open(std::make_shared<MemoryStorage>(), {.pool = {.size = 1 << 20}});
  Level town(world, "town");
  CHECK(world.add_prefab("visitor", town.factory()) && world.load());
  const Object spawned = *cave.scene.spawn("node");
  use_findings(*snapshot([&](Capture& capture) { world.save(capture); }));
  CHECK(spawned.move_to(town.scene));
  CHECK(cave.scene.send(world.find(hero_id), "town") && cave.scene.was_destroyed(hero_id));
  CHECK(cave.scene.set_thumbnail(picture) && world.thumbnail("cave"));
  CHECK(save_world(world, store, "slot").wait() &&
        save_on_transition(world, cave.scene, store, "slot"));
  CHECK(save_on_quit(world, store, "slot", 1min, {}, write_gold));
  CHECK(world.load(*store.load("slot")) && world.find(hero_id).scene() == &town.scene);
  town.nodes[hero_id].registration.reset();
  CHECK(world.scene_names().size() == 2 && world.reset_scene("cave") && town.scene.leave());
}

}  // namespace
}  // namespace api::scenes

void api::use_scenes() {
  World world({.data_version = 1,
               .read = {},
               .record_names = true,
               .limits = {},
               .clock = nullptr,
               .allocator = nullptr});
  scenes::Level cave(world, "cave");
  scenes::use_trees(world);
  scenes::use_objects(world, cave);
  scenes::use_checkpoints(world, cave);
  scenes::use_many_scenes(world, cave);
}
