// Loads a world from a scene index and scenes that may hold anything, and saves and loads it again.
// The input is one section, with a scope for each section of the save.
#include <hitchless/io/streams.hpp>
#include <hitchless/scene.hpp>

#include <list>

#include "fuzz/sample.hpp"
#include "support/section.hpp"

namespace hitchless::fuzz {
namespace {

/// Its names are those of the golden save, which is the seed.
class Level final : public SceneHost {
 public:
  Level(World& world, std::string_view name, std::initializer_list<const char*> authored)
      : scene(world, name, *this) {
    static_cast<void>(
        scene.add_prefab("bat", [this](Scene&, const ObjectOptions& options) { add(options); }));
    for (const char* object : authored) add({.id = ObjectId::named(object), .prefab = "bat"});
  }

  Object add(const ObjectOptions& options) {
    Thing& thing = things_.emplace_back();
    if (auto added = scene.add(thing.unit, options)) thing.self = std::move(*added);
    static_cast<void>(thing.self.add_component("lock", thing.lock));
    return thing.self;
  }
  void destroy(Object /*object*/) override {}

  Scene scene;

 private:
  struct Thing {
    Unit unit;
    Point lock;
    Registration self;
  };

  std::list<Thing> things_;
};

void play(const Save& save) {
  World world({.limits = limits});
  Level cave(world, "cave", {"door", "troll", "barrel"});
  const Result<SceneReport> report = world.load(save);
  if (!report) return;
  static_cast<void>(report->text());
  static_cast<void>(cave.add({.id = ObjectId::named("mule")}).restore());
  {
    Level town(world, "town", {"mayor"});
    if (!world.load()) return;
    static_cast<void>(town.scene.leave());
  }
  for (const std::string& name : world.scene_names()) static_cast<void>(world.thumbnail(name));
  static_cast<void>(world.reset_scene("town"));
  const Result<Save> again = snapshot([&](Capture& capture) { world.save(capture); });
  // What a world has saved, a world without open scenes takes.
  if (again) require(static_cast<bool>(World().load(*again)));
}

void load_world(std::span<const std::byte> bytes) {
  const auto document = test::parse(bytes, {.encoder = {.limits = limits}});
  if (!document) return;
  const Result<Save> save = snapshot([&](Capture& capture) {
    for (const Member& section : document->root()) {
      capture.section(section.key, [&](Writer& out) {
        for (const Member& member : section.value.scope()) out.write(member.key, member.value);
      });
    }
  });
  if (save) play(*save);
}

}  // namespace
}  // namespace hitchless::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hitchless::fuzz::load_world(std::as_bytes(std::span(data, size)));
  return 0;
}
