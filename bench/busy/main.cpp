// Saving while the game keeps the machine's cores busy. Prints a Markdown table.
#include <hitchless/hitchless.hpp>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#include "cache_flush.hpp"
#include "checked.hpp"
#include "harness/require.hpp"
#include "percentile.hpp"
#include "positional.hpp"
#include "reference_fields.hpp"
#include "scratch_folder.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;
using World = std::vector<reference::Entity>;

/// Threads of ordinary priority that never rest.
class BusyThreads {
 public:
  explicit BusyThreads(unsigned count) {
    for (unsigned i = 0; i < count; ++i) {
      threads_.emplace_back([this] {
        while (!stop_.load(std::memory_order_relaxed)) {
        }
      });
    }
  }
  BusyThreads(const BusyThreads&) = delete;
  BusyThreads& operator=(const BusyThreads&) = delete;
  ~BusyThreads() {
    stop_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  std::atomic<bool> stop_ = false;
  std::vector<std::thread> threads_;
};

double milliseconds_of(std::invocable auto&& work) {
  const auto start = Clock::now();
  work();
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// A store in a folder of its own, with the default options and a pool that holds the world.
class Saver {
 public:
  Saver(const World& world, hitchless::WorkMode mode)
      : world_(world),
        store_(checked(hitchless::SaveStore::open(
            folder_.path(), {.mode = mode, .pool = {.size = std::size_t{16} << 20}}))) {}

  hitchless::SaveTicket save() {
    return store_.save("slot", [&](hitchless::Writer& out) { out.write("items", world_); });
  }

  /// The time to save, wait, load and read.
  double round_trip() {
    World loaded;
    const double time = milliseconds_of([&] {
      checked(save().wait());
      const hitchless::Save saved = checked(store_.load("slot"));
      saved.root().read("items", loaded);
    });
    require(loaded == world_, "what was loaded differs from what was saved");
    return time;
  }

 private:
  const World& world_;
  ScratchFolder folder_;
  hitchless::SaveStore store_;
};

void print_row(const char* name, double own, const char* yardstick, double other) {
  std::printf("| %s | %.2f | %s | %.2f | %.2f |\n", name, own, yardstick, other, own / other);
}

/// At 60 frames a second, saves and the positional loop take turns. Each frame flushes the caches,
/// as a game's own work would, and sleeps for what is left of it.
void measure_stall(const World& world, unsigned cores, std::size_t samples) {
  Saver saver(world, hitchless::WorkMode::background);
  std::vector<std::byte> bytes(positional::size_of(world));
  const CacheFlush flush;
  const BusyThreads busy(cores - 1);
  const auto frame = [&](std::invocable auto&& work) {
    const auto end = Clock::now() + std::chrono::microseconds(16'667);
    flush();
    const double time = milliseconds_of(work);
    std::this_thread::sleep_until(end);
    return time;
  };
  std::vector<double> stalls;
  std::vector<double> loops;
  while (stalls.size() < samples) {
    hitchless::SaveTicket ticket;
    stalls.push_back(frame([&] { ticket = saver.save(); }));
    while (!ticket.ready()) frame([] {});
    checked(ticket.wait());
    loops.push_back(frame([&] { positional::write(world, bytes.data()); }));
  }
  print_row("Stall at p90, every other core busy", percentile(stalls, 90), "The positional loop",
            percentile(loops, 90));
}

void measure_waiting(const World& world, unsigned cores, std::size_t samples) {
  Saver background(world, hitchless::WorkMode::background);
  Saver straight(world, hitchless::WorkMode::straight_through);
  const BusyThreads busy(2 * cores);
  std::vector<double> waits;
  std::vector<double> straight_waits;
  while (waits.size() < samples) {
    waits.push_back(background.round_trip());
    straight_waits.push_back(straight.round_trip());
  }
  print_row("Save, wait and load, two busy threads for each core", percentile(waits, 50),
            "`straight_through`", percentile(straight_waits, 50));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const bool quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (argc > 1 && !quick) {
    std::fputs("usage: hitchless_busy [--quick]\n", stderr);
    return 2;
  }
  try {
    const bench::World world = reference::make_world(quick ? 500 : 100'000);
    const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);
    std::puts("| Case | ms | Compared with | ms | Ratio |\n|---|---:|---|---:|---:|");
    bench::measure_stall(world, cores, quick ? 2 : 60);
    bench::measure_waiting(world, cores, quick ? 2 : 15);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
