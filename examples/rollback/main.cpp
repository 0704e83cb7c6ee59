// Two peers in one process play with delayed inputs, and compare the hash of each frame that both
// have confirmed. With --bug, the game keeps a counter out of its checkpoints, and they part.
#include <hitchless/compare.hpp>

#include <deque>
#include <iomanip>
#include <random>

#include "peer.hpp"

namespace duel {
namespace {

using example::checked;

struct Arguments {
  std::uint64_t frames = 300;
  std::uint64_t delay = 4;
  std::uint64_t seed = 1;
  bool bug = false;
};

/// Players mostly hold their keys, so most guesses are right.
Input next_input(Input held, std::mt19937_64& random) {
  if (random() % 8 != 0) return held;
  return {.direction = static_cast<int>(random() % 3) - 1, .fires = random() % 3 == 0};
}

/// Real peers exchange only the hashes, and send a whole checkpoint once two differ.
bool agree(const std::array<Peer, 2>& peers, std::uint64_t frame) {
  const hitchless::Save& first = peers[0].confirmed_state();
  const hitchless::Save& second = peers[1].confirmed_state();
  if (checked(first.state_hash()) == checked(second.state_hash())) return true;
  std::cout << "the peers parted in frame " << frame << ":\n";
  // A save holds the names of fields, but only the hash of a key.
  const hitchless::CompareOptions options{.name_of = [](const hitchless::Key& key) {
    return std::string_view(key == "game" ? "game" : "");
  }};
  for (const hitchless::Difference& difference : checked(differences(first, second, options)))
    std::cout << to_string(difference) << '\n';
  return false;
}

bool play(const Arguments& arguments) {
  const std::uint64_t delay = std::min(arguments.delay, arguments.frames);
  std::array peers{Peer(0, static_cast<std::size_t>(delay), arguments.bug),
                   Peer(1, static_cast<std::size_t>(delay), arguments.bug)};
  std::mt19937_64 random(arguments.seed);
  std::array<Input, 2> held;
  std::deque<std::array<Input, 2>> in_flight;
  for (std::uint64_t tick = 0; tick < arguments.frames + delay; ++tick) {
    if (tick < arguments.frames) {
      for (std::size_t player = 0; player < 2; ++player) {
        held[player] = next_input(held[player], random);
        peers[player].play(held[player]);
      }
      in_flight.push_back(held);
    }
    if (tick < delay) continue;
    for (std::size_t player = 0; player < 2; ++player)
      peers[player].hear(in_flight.front()[1 - player]);
    in_flight.pop_front();
    if (!agree(peers, tick - delay)) return false;
  }
  for (std::size_t player = 0; player < 2; ++player) {
    std::cout << "peer " << player << " rolled back " << peers[player].rollbacks()
              << " times, and ends with hash " << std::hex << std::setfill('0') << std::setw(16)
              << checked(peers[player].confirmed_state().state_hash()) << std::dec << '\n';
  }
  return true;
}

}  // namespace
}  // namespace duel

int main(int count, char** words) {
  duel::Arguments arguments;
  example::parse(count, words, "hitchless_rollback [--frames N] [--delay D] [--seed S] [--bug]",
                 {{"--frames", &arguments.frames},
                  {"--delay", &arguments.delay},
                  {"--seed", &arguments.seed},
                  {"--bug", &arguments.bug}});
  return duel::play(arguments) ? EXIT_SUCCESS : EXIT_FAILURE;
}
