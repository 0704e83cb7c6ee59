#include <hitchless/core/game_types.hpp>
#include <hitchless/scene/references.hpp>
#include <hitchless/scene/traits.hpp>
#include <hitchless/scene/world.hpp>

#include <list>

#include "golden/golden.hpp"

namespace golden {
namespace {

using hitchless::ObjectId;

struct Lock {
  std::int32_t pins = 0;
};
HITCHLESS_FIELDS(Lock, pins)

struct Actor {
  std::int32_t health = 100;
  hitchless::Ref<Actor> target;
  hitchless::Vec3f position;
  bool active = true;
  Lock lock;
  hitchless::Registration self;
};
HITCHLESS_FIELDS(Actor, health, target)

}  // namespace
}  // namespace golden

template <>
struct hitchless::SceneTraits<golden::Actor> {
  static bool active(const golden::Actor& actor) { return actor.active; }
  static void set_active(golden::Actor& actor, bool active) { actor.active = active; }
  static Vec3f transform(const golden::Actor& actor, Space /*space*/) { return actor.position; }
  static void set_transform(golden::Actor& actor, Space /*space*/, const Vec3f& position) {
    actor.position = position;
  }
};

namespace golden {
namespace {

class Level final : public hitchless::SceneHost {
 public:
  Level(hitchless::World& world, std::string_view name, std::initializer_list<const char*> authored)
      : scene_(world, name, *this) {
    expect_success(scene_.add_prefab(
        "bat", [this](hitchless::Scene& /*scene*/, const auto& options) { add(options); }));
    for (const char* object : authored) add({.id = ObjectId::named(object)});
  }

  hitchless::Scene& scene() { return scene_; }
  void destroy(hitchless::Object /*object*/) override {}

 private:
  void add(const hitchless::ObjectOptions& options) {
    Actor& actor = actors_.emplace_back();
    auto added = scene_.add(actor, options);
    if (!expect_success(added)) return;
    actor.self = std::move(*added);
    expect_success(actor.self.add_component("lock", actor.lock));
  }

  hitchless::Scene scene_;
  std::list<Actor> actors_;
};

Actor* find(const hitchless::World& world, std::string_view name) {
  return world.find(ObjectId::named(name)).get<Actor>();
}

constexpr std::chrono::microseconds game_time = std::chrono::hours(30);

}  // namespace

void write_scenes(hitchless::Capture& capture) {
  hitchless::World world({.data_version = 3});
  world.set_game_time(game_time);

  Level town(world, "town", {"mayor"});
  expect_success(world.load());
  find(world, "mayor")->health = 55;
  expect_success(town.scene().set_thumbnail(std::array{std::byte{7}}));
  expect_success(town.scene().leave());

  Level cave(world, "cave", {"door", "troll", "barrel", "mule"});
  expect_success(world.load());
  Actor& door = *find(world, "door");
  door.lock.pins = 5;
  door.active = false;
  Actor& troll = *find(world, "troll");
  troll.position = {1, 2, 3};
  const auto bat = cave.scene().spawn("bat", troll.self, "shoulder");
  if (!expect_success(bat)) return;
  bat->get<Actor>()->health = 3;
  troll.target = {bat->id()};
  find(world, "barrel")->self.reset();
  const auto traveller = cave.scene().spawn("bat");
  if (!expect_success(traveller)) return;
  traveller->get<Actor>()->health = 4;
  find(world, "mule")->target = {traveller->id()};
  expect_success(cave.scene().send(*traveller, "town"));

  world.save(capture);
}

void check_scenes(const hitchless::Save& save) {
  hitchless::World world({.data_version = 3});
  Level cave(world, "cave", {"door", "troll", "barrel", "mule"});
  const auto report = world.load(save);
  if (!expect_success(report)) return;
  expect(report->findings.empty() && world.game_time() == game_time, "the world");
  expect(find(world, "barrel") == nullptr, "the destroyed barrel");
  const Actor* door = find(world, "door");
  const Actor* troll = find(world, "troll");
  const Actor* mule = find(world, "mule");
  if (!expect(door != nullptr && troll != nullptr && mule != nullptr, "the authored objects"))
    return;
  expect(door->lock.pins == 5 && !door->active, "the door");
  expect(troll->position == hitchless::Vec3f{1, 2, 3}, "the troll's transform");
  const Actor* bat = troll->target.get(world);
  expect(bat != nullptr && bat->health == 3 && bat->self.parent() == troll->self &&
             bat->self.socket() == "shoulder",
         "the spawned bat");

  const auto picture = world.thumbnail("town");
  expect(picture && *picture == std::vector{std::byte{7}}, "the town's thumbnail");
  const Level town(world, "town", {"mayor"});
  expect_success(world.load());
  const Actor* mayor = find(world, "mayor");
  expect(mayor != nullptr && mayor->health == 55, "the scene that was left");
  const Actor* traveller = mule->target.get(world);
  expect(traveller != nullptr && traveller->health == 4, "the bat that was sent to town");
}

}  // namespace golden
