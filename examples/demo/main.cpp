// Saves the reference world to a durable file, loads it back, and prints what that cost.
#include <hitchless/hitchless.hpp>

#include <chrono>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <string_view>
#include <vector>

#include "reference_fields.hpp"

namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;
using Stopwatch = std::chrono::steady_clock;

constexpr std::size_t entity_count = 100'000;
constexpr std::string_view slot = "hitchless_demo";

int report(const hitchless::Error& error) {
  std::cerr << "hitchless_demo: " << error.message() << '\n';
  return 1;
}

int save_and_load(hitchless::SaveStore& store) {
  const std::vector<reference::Entity> world = reference::make_world(entity_count);

  const auto save_start = Stopwatch::now();
  const hitchless::SaveTicket ticket =
      store.save(slot, {.title = "The reference world"},
                 [&](hitchless::Writer& out) { out.write("entities", world); });
  const Milliseconds stall = Stopwatch::now() - save_start;
  // A game would go on with its frames here, and poll ticket.ready().
  if (const auto saved = ticket.wait(); !saved) return report(saved.error());

  const auto load_start = Stopwatch::now();
  const auto save = store.load(slot, {.from = hitchless::LoadFrom::save_only});
  if (!save) return report(save.error());
  std::vector<reference::Entity> loaded;
  const bool found = save->root().read("entities", loaded);
  const Milliseconds load_time = Stopwatch::now() - load_start;
  if (!found || loaded != world) {
    return report({hitchless::ErrorCode::mismatch, "the loaded world differs from the saved one"});
  }

  const hitchless::SaveStats stats = ticket.stats();
  std::cout << std::fixed << std::setprecision(2)  //
            << "Saved " << entity_count << " entities, and loaded them back equal.\n"
            << "  stall            " << stall.count() << " ms\n"
            << "  time to durable  " << Milliseconds(stats.time_to_durable).count() << " ms\n"
            << "  size             " << stats.stored_bytes << " bytes ("
            << static_cast<double>(stats.stored_bytes) / entity_count << " per entity, "
            << stats.raw_bytes << " as captured)\n"
            << "  load             " << load_time.count() << " ms\n";
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::cerr << "usage: hitchless_demo [FOLDER]\n"
                 "Saves to FOLDER, or else to demo_saves beside this program.\n";
    return 2;
  }
  using Path = std::filesystem::path;
  const Path folder = argc == 2 ? Path(argv[1]) : Path(argv[0]).replace_filename("demo_saves");
  auto store = hitchless::SaveStore::open(folder);
  return store ? save_and_load(*store) : report(store.error());
}
