// write_world FILE ENTITIES: saves the reference world as a game would, for the command's tests.
#include <hitchless/io/streams.hpp>

#include <cstdio>
#include <fstream>
#include <string>

#include "reference_fields.hpp"

int main(int argc, char** argv) {
  using hitchless::Writer;
  if (argc != 3) return 2;
  const auto world = reference::make_world(std::stoul(argv[2]));
  const std::string_view thumbnail = "\x89PNG";
  std::ofstream file(argv[1], std::ios::binary);
  const auto saved = hitchless::save_to(
      file, {.title = "Zoë", .data_version = 3, .thumbnail = std::as_bytes(std::span(thumbnail))},
      [&](hitchless::Capture& capture) {
        capture.root().write("player.health", 72.5F);
        capture.root().write("entities", world);
        capture.section("cave", [](Writer& out) { out.write("torches", 4); });
        capture.game_metadata([](Writer& out) { out.write("chapter", 2); });
      });
  if (!saved) std::fprintf(stderr, "%s\n", saved.error().message().data());
  return saved ? 0 : 1;
}
