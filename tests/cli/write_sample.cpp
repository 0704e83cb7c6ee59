// write_sample KIND FILE: saves as games write them, for the command's tests.
#include <hitchless/hitchless.hpp>
#include <hitchless/pointers.hpp>
#include <hitchless/scene.hpp>

#include <cstdint>
#include <fstream>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace sample {

using namespace hitchless;

struct Character {
  std::string name;
  std::uint8_t level = 1;
  std::optional<std::string> title;
  std::vector<std::uint32_t> memories;
};
HITCHLESS_FIELDS(Character, name, level, title, memories)

struct Link {
  std::vector<std::uint32_t> memories;
  std::shared_ptr<Link> next;
};
HITCHLESS_FIELDS(Link, memories, next)

std::vector<std::uint32_t> noise(std::size_t bytes) {
  static std::mt19937 random(1);
  std::vector<std::uint32_t> words(bytes / 4);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(random());
  return words;
}

void write_photo(Capture& capture) {
  const auto photo = noise(std::size_t{600} << 10);
  capture.root().write("fog", std::vector<std::byte>(std::size_t{8} << 20));
  capture.root().write("photo", std::as_bytes(std::span(photo)));
}

/// One of 200 characters holds half the file.
void write_village(Capture& capture) {
  std::vector<Character> characters(200);
  for (std::size_t i = 0; i < characters.size(); ++i)
    characters[i] = {"Villager " + std::to_string(i), 1, {}, noise(400)};
  characters[117] = {"Mira", 9, "Bard", noise(92'000)};
  capture.root().write("characters", characters);
  capture.root().write("quests", std::map<std::string, int>{{"bear", 1}, {"wolf", 2}});
  capture.root().write("gold", 10);
  capture.section("cave", [](Writer& out) { out.write("rocks", noise(8000)); });
}

/// A ring of 3,000 shared objects, the third of which is large.
void write_ring(Capture& capture) {
  std::vector<std::shared_ptr<Link>> links(3000);
  for (auto& link : links) link = std::make_shared<Link>();
  for (std::size_t i = 0; i < links.size(); ++i) links[i]->next = links[(i + 1) % links.size()];
  links[2]->memories = noise(100'000);
  capture.root().write("first", links[0]);
  capture.root().write("again", links[0]);
  for (auto& link : links) link->next = nullptr;
}

struct Level final : SceneHost {
  void destroy(Object /*object*/) override {}
};

void write_scene(Capture& capture) {
  World world;
  Level level;
  Scene scene(world, "cave", level);
  std::list<Character> people;
  std::list<Registration> registrations;
  const auto make = [&](Scene& into, const ObjectOptions& options) -> Result<void> {
    people.push_back({{}, 1, {}, noise(people.size() == 7 ? 20'000 : 16)});
    registrations.push_back(*into.add(people.back(), options));
    return {};
  };
  if (!scene.add_prefab("goblin", make) || !world.load()) {
    capture.cancel();
    return;
  }
  for (int i = 0; i < 500; ++i) static_cast<void>(*scene.spawn("goblin"));
  world.save(capture);
}

}  // namespace sample

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(hitchless::Capture&)> kinds{
      {"photo", sample::write_photo},
      {"village", sample::write_village},
      {"ring", sample::write_ring},
      {"scene", sample::write_scene}};
  if (argc != 3 || !kinds.contains(argv[1])) return 2;
  std::ofstream file(argv[2], std::ios::binary);
  const hitchless::SaveOptions options{.title = argv[1],
                                       .record_names = std::string_view(argv[1]) != "scene"};
  return hitchless::save_to(file, options, kinds.at(argv[1])) ? 0 : 1;
}
