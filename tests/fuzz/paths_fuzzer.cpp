// Follows a path into a section of many kinds of value, and changes and removes what is there.
#include <hitchless/core/game_types.hpp>
#include <hitchless/explore.hpp>

#include <set>

#include "fuzz/sample.hpp"
#include "support/section.hpp"

namespace hitchless::fuzz {
namespace {

void write_sample(Writer& out) {
  const Unit unit{7, "scout", {{1, 2}, {3, 4}}, 9, {1, 2, 3}};
  out.write("squad", Squad{{unit, {}}, {{}}, {{"", 1}, {"1", 2}, {"a/b", 3}}, {}, {std::byte{5}}});
  out.write("cells", std::set<std::pair<int, std::string>>{{-4, "red"}, {3, ""}});
  out.write("doors", std::map<std::int8_t, std::optional<int>>{{-1, 1}, {0, {}}});
  out.write("guids", std::vector<std::pair<Guid, int>>{{{1, 2}, 3}});
  out.scope(Key::number(7), [](Writer& object) { object.write("player.health", 1); });

  const std::vector rooms{std::make_shared<Room>(), std::make_shared<Room>()};
  rooms[0]->closets.push_back(std::make_unique<Room>());
  rooms[0]->closets[0]->light = rooms[1]->light = std::make_shared<Point>();
  rooms[0]->next = rooms[1];
  rooms[1]->next = rooms[0];
  rooms[1]->seen = rooms[0]->closets[0].get();
  out.write("rooms", rooms);
}

void follow(std::string_view path) {
  if (const auto key = parse_key(path)) require(*parse_key(key_step(*key)) == *key);

  static const Document sample = test::written(write_sample);
  const Reader root = sample.root();
  const auto found = find_value(root, path);

  const auto without = test::encode([&](Writer& out) { write_without(out, root, path); });
  if (without) require(found && test::parse(*without));

  // Where nothing is found, a number suits the new entry of `scores`.
  const auto changed = test::encode([&](Writer& out) {
    write_changed(out, root, path,
                  [&](ValueWriter& value) { found ? value.copy(*found) : value.number(1); });
  });
  if (!changed) return;
  const Document after = *test::parse(*changed);
  const auto again = find_value(after.root(), path);
  require(again && after.root().size() == root.size());
  if (found) require(again->kind() == found->kind() && again->size() == found->size());
}

}  // namespace
}  // namespace hitchless::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hitchless::fuzz::follow({reinterpret_cast<const char*>(data), size});
  return 0;
}
