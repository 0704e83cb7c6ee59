// An open world that holds no chunk in memory for longer than it works on it. Each autosave writes
// only the chunks that changed.
#include <hitchless/hitchless.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <optional>

#include "program.hpp"
#include "voxel_world.hpp"

namespace voxels {
namespace {

using example::checked;
using example::stop;
using hitchless::Key;

struct Arguments {
  std::string_view saves;
  /// A world that is continued keeps its size.
  std::uint64_t chunks = 1000;
  std::uint64_t rounds = 0;
  std::uint64_t changed = 5;
  std::optional<std::uint64_t> peek;
  bool continues = false;
  bool digest = false;
};

struct Progress {
  std::uint64_t chunks = 0;
  std::uint64_t round = 0;
};
HITCHLESS_FIELDS(Progress, chunks, round)

class Game {
 public:
  /// A full pool waits for the writer, so generating a large world takes no more memory.
  explicit Game(std::string_view folder)
      : store_(checked(hitchless::SaveStore::open(
            folder, {.pool = {.when_full = hitchless::WhenFull::block}, .incremental = true}))) {}

  void generate_world(std::uint64_t chunks) {
    progress_ = {.chunks = chunks};
    store_.forget_parent();
    const auto whole_world = [&](hitchless::Capture& capture) {
      capture.root().write("progress", progress_);
      for (std::uint64_t id = 0; id < chunks; ++id) write_chunk(capture, id, generate(id));
    };
    checked(store_.save(hitchless::Slot::automatic(), whole_world).wait());
  }

  /// Reads no chunk.
  void resume() {
    const hitchless::Save save = checked(store_.load_latest());
    if (save.recovery()) std::cerr << "went back: " << save.recovery()->cause.message() << '\n';
    if (!save.root().read("progress", progress_)) stop("that is not a save of this game");
  }

  void play_round(std::uint64_t changed) {
    const std::uint64_t round = ++progress_.round;
    std::vector<std::pair<std::uint64_t, Chunk>> dirty;
    for (const std::uint64_t id : chunks_of_round(round, changed, progress_.chunks)) {
      build_in(dirty.emplace_back(id, load_chunk(id)).second, round);
    }
    const auto changes = [&](hitchless::Capture& capture) {
      capture.root().write("progress", progress_);
      for (const auto& [id, chunk] : dirty) write_chunk(capture, id, chunk);
    };
    checked(store_.save_changes(hitchless::Slot::automatic(), changes).wait());
  }

  Chunk load_chunk(std::uint64_t id) {
    const hitchless::Document section = checked(store_.load_section(Key::number(id)));
    Chunk chunk;
    if (!section.root().read("blocks", chunk) || chunk.size() != side * side * side)
      stop("a chunk is not of this game");
    return chunk;
  }

  /// FNV-1a, a block at a time.
  std::uint64_t digest() {
    std::uint64_t digest = 0xCBF29CE484222325;
    for (std::uint64_t id = 0; id < progress_.chunks; ++id) {
      for (const std::uint16_t block : load_chunk(id)) digest = (digest ^ block) * 0x100000001B3;
    }
    return digest;
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }

 private:
  static void write_chunk(hitchless::Capture& capture, std::uint64_t id, const Chunk& chunk) {
    capture.section(Key::number(id), [&](hitchless::Writer& out) { out.write("blocks", chunk); });
  }

  hitchless::SaveStore store_;
  Progress progress_;
};

void play(const Arguments& arguments) {
  Game game(arguments.saves);
  if (arguments.continues) {
    game.resume();
  } else {
    game.generate_world(arguments.chunks);
  }
  const Progress& progress = game.progress();
  for (std::uint64_t round = 0; round < arguments.rounds; ++round) {
    game.play_round(std::min(arguments.changed, progress.chunks));
  }
  std::cout << progress.chunks << " chunks, after round " << progress.round << '\n';
  if (arguments.peek) {
    const Chunk chunk = game.load_chunk(*arguments.peek);
    std::cout << "chunk " << *arguments.peek << " has " << std::count(chunk.begin(), chunk.end(), 0)
              << " blocks of air\n";
  }
  if (arguments.digest) {
    std::cout << std::hex << std::setfill('0') << std::setw(16) << game.digest() << '\n';
  }
}

}  // namespace
}  // namespace voxels

int main(int count, char** words) {
  voxels::Arguments arguments;
  example::parse(count, words,
                 "hitchless_voxels --saves DIR [--chunks N] [--rounds R] [--changed K] "
                 "[--continue] [--digest] [--peek ID]",
                 {{"--saves", &arguments.saves},
                  {"--chunks", &arguments.chunks},
                  {"--rounds", &arguments.rounds},
                  {"--changed", &arguments.changed},
                  {"--continue", &arguments.continues},
                  {"--digest", &arguments.digest},
                  {"--peek", &arguments.peek}});
  voxels::play(arguments);
}
