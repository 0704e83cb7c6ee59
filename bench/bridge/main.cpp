// The reference world with ordinary cereal functions: through cereal's binary archive, and through
// the bridge. Prints a Markdown table.
#include <hitchless/cereal.hpp>
#include <hitchless/hitchless.hpp>

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <chrono>
#include <cstdio>

#include "cache_flush.hpp"
#include "checked.hpp"
#include "harness/require.hpp"
#include "memory_stream.hpp"
#include "percentile.hpp"
#include "positional.hpp"
#include "reference_world.hpp"
#include "scratch_folder.hpp"

// One program has one function for a type, so each style has its own.
#ifdef HITCHLESS_BENCH_UNNAMED
#define NAMED(object, member) (object).member
#define STYLE "Unnamed"
#else
#define NAMED(object, member) cereal::make_nvp(#member, (object).member)
#define STYLE "Named"
#endif

namespace reference {

template <class Archive>
void serialize(Archive& archive, Vec3& v) {
  archive(NAMED(v, x), NAMED(v, y), NAMED(v, z));
}

template <class Archive>
void serialize(Archive& archive, Quat& q) {
  archive(NAMED(q, x), NAMED(q, y), NAMED(q, z), NAMED(q, w));
}

template <class Archive>
void serialize(Archive& archive, Item& item) {
  archive(NAMED(item, id), NAMED(item, count));
}

template <class Archive>
void serialize(Archive& archive, Entity& e) {
  archive(NAMED(e, id), NAMED(e, name), NAMED(e, position), NAMED(e, rotation), NAMED(e, scale),
          NAMED(e, velocity), NAMED(e, health), NAMED(e, level), NAMED(e, flags), NAMED(e, alive),
          NAMED(e, target), NAMED(e, inventory));
}

}  // namespace reference

namespace bench {
namespace {

using World = std::vector<reference::Entity>;

/// Cold samples, in nanoseconds for each entity.
class Samples {
 public:
  void take(const CacheFlush& flush, const World& world, std::invocable auto&& work) {
    flush();
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    times_.push_back(time.count() / static_cast<double>(world.size()));
  }
  [[nodiscard]] double median() const { return percentile(times_, 50); }

 private:
  std::vector<double> times_;
};

void print_row(const char* name, double bridge, double binary) {
  std::printf("| " STYLE ": %s | %.1f | %.1f | %.2f |\n", name, bridge, binary, binary / bridge);
}

/// cereal writes to reused memory and does nothing else. The bridge's capture is the caller's time
/// in `save`, and its load is from an uncompressed file in memory.
void measure(const World& world, int samples) {
  const ScratchFolder folder;
  hitchless::SaveStore store =
      checked(hitchless::SaveStore::open(folder.path(), {.pool = {.size = std::size_t{32} << 20}}));
  const auto write = [&](hitchless::Writer& out) { out.write("items", world); };
  MemoryOstream binary(2 * positional::size_of(world));
  MemoryOstream file((4 * positional::size_of(world)) + 4096);
  checked(hitchless::save_to(file, {}, {.compress = false}, write));

  const CacheFlush flush;
  Samples bridge_capture;
  Samples binary_capture;
  Samples bridge_load;
  Samples binary_load;
  for (int i = 0; i < samples; ++i) {
    hitchless::SaveTicket ticket;
    bridge_capture.take(flush, world, [&] { ticket = store.save("slot", write); });
    checked(ticket.wait());
    binary.rewind();
    binary_capture.take(flush, world, [&] { cereal::BinaryOutputArchive{binary}(world); });

    World loaded;
    bridge_load.take(flush, world, [&] {
      const hitchless::Save save = checked(hitchless::load_from(std::as_bytes(file.written())));
      checked(save.root().try_read("items", loaded));
    });
    require(loaded == world, "what the bridge loaded differs from what was saved");
    loaded = World();
    MemoryIstream stream(binary.written());
    binary_load.take(flush, world, [&] { cereal::BinaryInputArchive{stream}(loaded); });
    require(loaded == world, "what cereal loaded differs from what was saved");
  }

  const auto each = [&](std::uint64_t size) {
    return static_cast<double>(size) / static_cast<double>(world.size());
  };
  file.rewind();
  checked(hitchless::save_to(file, write));
  std::puts("| Values | The bridge | cereal's binary archive | cereal over the bridge |");
  std::puts("|---|---:|---:|---:|");
  print_row("capture, ns", bridge_capture.median(), binary_capture.median());
  print_row("load, ns", bridge_load.median(), binary_load.median());
  print_row("bytes in the file", each(file.written().size()), each(binary.written().size()));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const bool quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (argc > 1 && !quick) {
    std::fputs("usage: hitchless_bridge_named|hitchless_bridge_unnamed [--quick]\n", stderr);
    return 2;
  }
  try {
    bench::measure(reference::make_world(quick ? 500 : 100'000), quick ? 1 : 9);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
