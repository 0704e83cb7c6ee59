// Plays some steps of a deterministic game, saves, and prints a digest of the whole world. Stopping
// and continuing in a new process gives the same digest as playing straight through.
#include <iomanip>

#include "game.hpp"

namespace {

struct Arguments {
  std::string_view saves;
  std::uint64_t seed = 1;
  std::uint64_t steps = 1000;
  bool continues = false;
};

}  // namespace

int main(int count, char** words) {
  using example::checked;
  Arguments arguments;
  example::parse(count, words, "hitchless_dungeon --saves DIR [--seed S] [--steps N] [--continue]",
                 {{"--saves", &arguments.saves},
                  {"--seed", &arguments.seed},
                  {"--steps", &arguments.steps},
                  {"--continue", &arguments.continues}});
  hitchless::SaveStore store = checked(hitchless::SaveStore::open(arguments.saves));
  // A game that is continued keeps the seed it began with.
  dungeon::Game game = arguments.continues ? dungeon::Game(checked(store.load("dungeon")))
                                           : dungeon::Game(arguments.seed);
  for (std::uint64_t step = 0; step < arguments.steps; ++step) game.step();
  game.save(store);
  std::cout << "saved after " << game.progress().steps << " steps, on floor "
            << game.progress().floor << '\n';
  std::cout << std::hex << std::setfill('0') << std::setw(16) << game.digest() << '\n';
}
