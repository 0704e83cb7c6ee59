// Warm messages beside the unchecked positional loop. Prints a Markdown table.
#include <hitchless/io/message.hpp>

#include <chrono>
#include <cstdio>
#include <functional>
#include <string_view>
#include <vector>

#include "checked.hpp"
#include "harness/require.hpp"
#include "percentile.hpp"
#include "positional.hpp"
#include "reference_fields.hpp"

namespace bench {

struct Move {
  float x = 0;
  float y = 0;
};
HITCHLESS_FIELDS(Move, x, y)

namespace {

using World = std::vector<reference::Entity>;
using Body = std::vector<std::byte>;
using hitchless::MessageDecoder;
using hitchless::MessageEncoder;

struct Case {
  const char* name;
  std::function<void()> run;
  std::vector<double> samples = {};

  [[nodiscard]] double nanoseconds() const { return percentile(samples, 50); }
};

/// The cases take turns, so that a change in the machine's speed reaches them all.
void time_in_turns(std::vector<Case>& cases, int rounds) {
  using Clock = std::chrono::steady_clock;
  constexpr int calls = 200;
  for (int round = 0; round < rounds; ++round) {
    for (Case& one : cases) {
      one.run();
      const auto start = Clock::now();
      for (int i = 0; i < calls; ++i) one.run();
      one.samples.push_back(std::chrono::duration<double, std::nano>(Clock::now() - start).count() /
                            calls);
    }
  }
}

/// Each is compared with the first.
void compare(std::vector<Case> cases, int rounds) {
  time_in_turns(cases, rounds);
  for (const Case& one : cases) {
    std::printf("| %s | %.0f | %.2f |\n", one.name, one.nanoseconds(),
                one.nanoseconds() / cases.front().nanoseconds());
  }
}

template <class T>
void receive(const hitchless::Result<hitchless::Document>& message, T& live) {
  require(message && message->root().read("state", live), "a message did not load");
}

void measure_entities(int rounds) {
  const World world = reference::make_world(50);
  Body plain(positional::size_of(world));
  MessageEncoder encoder;
  MessageEncoder connected({.send_shapes_once = true});
  MessageEncoder::Body body;
  compare({{"Encode 50 entities: positional", [&] { positional::write(world, plain.data()); }},
           {"Stand-alone", [&] { body = checked(encoder.encode("state", world)); }},
           {"Shapes once", [&] { checked(connected.encode("state", world)); }}},
          rounds);

  World by_hand;
  World by_decoder;
  World by_function;
  MessageDecoder decoder;
  compare({{"Decode into live structs: positional",
            [&] { positional::read_over(plain.data(), by_hand); }},
           {"`MessageDecoder`", [&] { receive(decoder.decode(body), by_decoder); }},
           {"`decode_message`", [&] { receive(hitchless::decode_message(body), by_function); }}},
          rounds);
  require(by_hand == world && by_decoder == world && by_function == world,
          "what was decoded differs from what was encoded");
}

void measure_moves(int rounds) {
  MessageEncoder alone;
  MessageEncoder connected({.send_shapes_once = true});
  MessageDecoder decoder;
  Move move;
  const auto exchange = [&](MessageEncoder& encoder) {
    const Move sent{move.y + 1, move.x};
    const auto body = checked(encoder.encode("state", sent));
    receive(decoder.decode(body), move);
    require(move.x == sent.x && move.y == sent.y, "a move changed on its way");
    return body.size();
  };
  compare({{"Two floats, there and back: stand-alone", [&] { exchange(alone); }},
           {"Shapes once", [&] { exchange(connected); }}},
          rounds);
  std::printf("\nTwo floats take %zu bytes alone, and %zu with shapes once.\n", exchange(alone),
              exchange(connected));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const bool quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (argc > 1 && !quick) {
    std::fputs("usage: hitchless_messages [--quick]\n", stderr);
    return 2;
  }
  try {
    const int rounds = quick ? 1 : 500;
    std::puts("| Case | ns | Ratio |\n|---|---:|---:|");
    bench::measure_entities(rounds);
    bench::measure_moves(rounds);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
