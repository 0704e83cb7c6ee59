// Changing one value of a save beside loading and saving it, and the sizes of files that tools
// write beside the game's own. Prints Markdown tables.
#include <hitchless/explore.hpp>
#include <hitchless/io/streams.hpp>
#include <hitchless/json.hpp>
#include <hitchless/pointers.hpp>

#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "harness/require.hpp"
#include "percentile.hpp"
#include "reference_fields.hpp"

namespace bench {
namespace {

using hitchless::Key;
using hitchless::Save;
using hitchless::Writer;
using World = std::vector<reference::Entity>;
using Write = std::function<void(Writer&)>;

struct File final : hitchless::Sink {
  hitchless::Result<void> append(std::span<const std::byte> more) override {
    bytes.insert(bytes.end(), more.begin(), more.end());
    return {};
  }
  std::vector<std::byte> bytes;
};

File saved(const Write& write) {
  File file;
  require(static_cast<bool>(hitchless::save_to(file, write)), "saving failed");
  return file;
}

Save loaded(const File& file) { return *hitchless::load_from(file.bytes); }

File changed(const File& file, std::string_view path) {
  const Save save = loaded(file);
  return saved([&](Writer& out) {
    write_changed(out, save.root(), path, [](hitchless::ValueWriter& value) { value.number(77); });
  });
}

File packed(const File& file) {
  File text;
  require(static_cast<bool>(hitchless::json::dump(text, loaded(file))), "dumping failed");
  File again;
  require(static_cast<bool>(save_to(again, *hitchless::json::pack(text.bytes))), "packing failed");
  return again;
}

double milliseconds_of(const std::function<void()>& work, int rounds) {
  std::vector<double> samples;
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const auto time = std::chrono::steady_clock::now() - start;
    samples.push_back(std::chrono::duration<double, std::milli>(time).count());
  }
  return percentile(samples, 50);
}

void measure_change(std::size_t count, int rounds) {
  const File file =
      saved([&](Writer& out) { out.write("entities", reference::make_world(count)); });
  const double game = milliseconds_of(
      [&] {
        World world;
        const Save save = loaded(file);
        require(save.root().read("entities", world), "the world did not load");
        saved([&](Writer& out) { out.write("entities", world); });
      },
      rounds);
  const double tool = milliseconds_of([&] { changed(file, "entities/500/health"); }, rounds);
  std::printf("| %zu entities | ms | Ratio |\n|---|---:|---:|\n", count);
  std::printf("| Load and save | %.1f | 1.00 |\n| Change one value | %.1f | %.2f |\n\n", game, tool,
              tool / game);
}

void print_sizes(const char* name, std::string_view path, const Write& write) {
  const File file = saved(write);
  const auto ratio = [&](const File& other) {
    return static_cast<double>(other.bytes.size()) / static_cast<double>(file.bytes.size());
  };
  const File edited = changed(file, path);
  const Save check = loaded(edited);
  require(find_value(check.root(), path)->get(0) == 77, "the value did not change");
  std::printf("| %s | %zu | %.3f | %.3f |\n", name, file.bytes.size(), ratio(edited),
              ratio(packed(file)));
}

void measure_sizes(std::size_t count) {
  const World world = reference::make_world(count);
  std::printf("| %zu entities as | The game's bytes | Changed | Dumped and packed |\n", count);
  std::puts("|---|---:|---:|---:|");
  print_sizes("One list", "v/500/health", [&](Writer& out) { out.write("v", world); });
  print_sizes("A scope each", "#500/state/health", [&](Writer& out) {
    for (std::size_t i = 0; i < count; ++i)
      out.scope(Key::number(i), [&](Writer& object) { object.write("state", world[i]); });
  });
  print_sizes("An entry each", "#500/health", [&](Writer& out) {
    for (std::size_t i = 0; i < count; ++i) out.write(Key::number(i), world[i]);
  });
  print_sizes("A number each", "#500", [&](Writer& out) {
    for (std::size_t i = 0; i < count; ++i) out.write(Key::number(i), world[i].health);
  });
  std::vector<std::shared_ptr<reference::Entity>> shared;
  for (const reference::Entity& entity : world)
    shared.push_back(std::make_shared<reference::Entity>(entity));
  print_sizes("Shared objects", "v/500/health", [&](Writer& out) { out.write("v", shared); });
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const bool quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (argc > 1 && !quick) {
    std::fputs("usage: hitchless_values [--quick]\n", stderr);
    return 2;
  }
  try {
    bench::measure_change(quick ? 600 : 1'000'000, quick ? 1 : 3);
    bench::measure_sizes(quick ? 600 : 20'000);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
