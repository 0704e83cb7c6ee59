// Before the move: plays one turn of the save FOLDER/NAME.bin.
#include <cereal/archives/binary.hpp>

#include <filesystem>
#include <fstream>

#include "game.hpp"

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: moving_over_cereal FOLDER NAME\n";
    return 2;
  }
  std::filesystem::create_directories(argv[1]);
  const auto path = std::filesystem::path(argv[1]) / (std::string(argv[2]) + ".bin");
  game::World world = game::new_world();
  if (std::ifstream in{path, std::ios::binary}) cereal::BinaryInputArchive{in}(world);
  game::play(world);
  std::ofstream out(path, std::ios::binary);
  cereal::BinaryOutputArchive{out}(world);
  return out.flush() ? 0 : 1;
}
