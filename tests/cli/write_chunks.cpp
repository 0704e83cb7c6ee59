// write_chunks FOLDER SLOT ROUND FIRST COUNT SIZE [encrypt]: continues the folder's world, and
// saves COUNT chunks from FIRST on as a change to it. Each holds its round and SIZE bytes of noise.
#include <hitchless/hitchless.hpp>
#include <hitchless/io/sodium_cipher.hpp>

#include <array>
#include <random>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  using namespace hitchless;
  if (argc < 7) return 2;
  const auto round = static_cast<std::uint32_t>(std::stoul(argv[3]));
  const std::uint64_t first = std::stoul(argv[4]);
  const std::uint64_t end = first + std::stoul(argv[5]);
  std::vector<std::uint32_t> noise(std::stoul(argv[6]) / 4);

  StoreOptions options{.mode = WorkMode::straight_through, .compress = false};
  if (argc > 7) options.cipher = *sodium_cipher(std::array<std::byte, 32>{});
  SaveStore store = *SaveStore::open(argv[1], options);
  static_cast<void>(store.load_latest());
  std::mt19937 random(round);
  const SaveTicket saved = store.save_changes(argv[2], [&](Capture& capture) {
    capture.root().write("round", round);
    for (std::uint64_t chunk = first; chunk < end; ++chunk) {
      for (std::uint32_t& word : noise) word = static_cast<std::uint32_t>(random());
      capture.section(Key::number(chunk), [&](Writer& out) {
        out.write("mark",
                  "chunk " + std::to_string(chunk) + " round " + std::to_string(round) + '.');
        out.write("noise", std::as_bytes(std::span(noise)));
      });
    }
  });
  return saved.wait() ? 0 : 1;
}
