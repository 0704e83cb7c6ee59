// After the move: imports FOLDER/*.bin, and plays one turn of a slot in FOLDER/saves.
#include <hitchless/cereal.hpp>
#include <hitchless/hitchless.hpp>

#include <cereal/archives/binary.hpp>

#ifdef GAME_HAS_DESCRIPTIONS
#include "descriptions.hpp"
#endif
#include "game.hpp"
#include "import.hpp"

namespace {

hitchless::Result<void> play_turn(const std::filesystem::path& folder, std::string_view slot) {
  auto store = hitchless::SaveStore::open(folder / "saves");
  if (!store) return store.error();
  game::import_old_saves(*store, folder);

  game::World world;
  if (const auto save = store->load(slot)) {
    if (auto read = save->root().try_read("world", world); !read) return read;
  } else if (save.error().code() == hitchless::ErrorCode::not_found) {
    world = game::new_world();
  } else {
    return save.error();
  }
  game::play(world);
  return store->save(slot, [&](hitchless::Writer& out) { out.write("world", world); }).wait();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: moving_over_bridged|moving_over_described FOLDER SLOT\n";
    return 2;
  }
  const hitchless::Result<void> played = play_turn(argv[1], argv[2]);
  if (!played) std::cerr << played.error().message() << '\n';
  return played ? 0 : 1;
}
