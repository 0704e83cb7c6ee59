// Saving in every frame: 1,000 reference entities, with warm caches. Prints Markdown tables.
#include <hitchless/hitchless.hpp>

#include <chrono>
#include <cstdio>

#include "changing_entities.hpp"
#include "checked.hpp"
#include "entity_scene.hpp"
#include "harness/require.hpp"
#include "percentile.hpp"
#include "positional.hpp"
#include "reference_fields.hpp"

namespace bench {
namespace {

using World = std::vector<reference::Entity>;
using hitchless::CheckpointRing;
using Samples = std::vector<double>;

constexpr std::size_t entity_count = 1000;
constexpr std::size_t ring_size = 8;

double microseconds_of(std::invocable auto&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

void capture(CheckpointRing& ring, const World& world) {
  checked(ring.capture([&](hitchless::Writer& out) { out.write("entities", world); }));
}

void restore(const CheckpointRing& ring, std::size_t age, World& world) {
  const hitchless::Save* save = ring.find(age);
  require(save != nullptr && save->root().read("entities", world), "a checkpoint did not load");
}

void print_row(const char* name, double own, const char* yardstick, double other) {
  std::printf("| %s | %.1f | %s | %.1f | %.2f |\n", name, own, yardstick, other, own / other);
}

/// The two take turns, each for long enough to have the caches to itself.
void compare(const char* name, std::size_t rounds, std::invocable auto&& own,
             std::invocable auto&& loop) {
  Samples own_times;
  Samples loop_times;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < 8 * ring_size; ++i) own_times.push_back(microseconds_of(own));
    for (std::size_t i = 0; i < 8 * ring_size; ++i) loop_times.push_back(microseconds_of(loop));
  }
  print_row(name, percentile(own_times, 50), "The positional loop", percentile(loop_times, 50));
}

void measure_ring(std::size_t rounds) {
  const World original = reference::make_world(entity_count);
  World world = original;
  std::vector buffers(ring_size, std::vector<std::byte>(positional::size_of(world)));
  std::size_t frame = 0;
  const auto write = [&] { positional::write(world, buffers[++frame % ring_size].data()); };
  const auto write_and_read = [&] {
    write();
    positional::read_over(buffers[frame % ring_size].data(), world);
  };

  CheckpointRing ring(ring_size);
  compare("Capture", rounds, [&] { capture(ring, world); }, write);
  const auto capture_and_restore = [&] {
    capture(ring, world);
    restore(ring, 0, world);
  };
  compare("Capture and restore", rounds, capture_and_restore, write_and_read);

  EntityScene scene(world);
  checked(scene.world().load());
  const auto capture_scene = [&] {
    checked(ring.capture([&](hitchless::Capture& out) { scene.world().save(out); }));
  };
  compare("Capture, as a scene", rounds, capture_scene, write);
  const auto capture_and_load = [&] {
    capture_scene();
    checked(scene.world().load(*ring.find(0)));
  };
  compare("Capture and restore, as a scene", rounds, capture_and_load, write_and_read);
  require(world == original, "what was restored differs from what was captured");
}

/// Runs jobs between frames, as a game does with the time that is left.
class JobsBetweenFrames final : public hitchless::JobSystem {
 public:
  [[nodiscard]] std::size_t workers() const noexcept override { return 1; }
  void run(hitchless::Job job) noexcept override { latest_ = std::move(job); }
  void catch_up() const { latest_(); }

 private:
  hitchless::Job latest_;
};

/// Gives the memory that the history took.
std::size_t measure_history(std::size_t frames, std::size_t rounds) {
  World world = reference::make_world(entity_count);
  JobsBetweenFrames jobs;
  CheckpointRing ring(frames, {.budget = std::size_t{32} << 20, .jobs = &jobs});
  reference::Random random(1);
  Samples captures;
  double packing = 0;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    reference::play_frame(world, random);
    captures.push_back(microseconds_of([&] { capture(ring, world); }));
    packing += microseconds_of([&] { jobs.catch_up(); });
  }
  require(ring.size() == frames, "the history did not fit its budget");
  const std::size_t memory = ring.memory_size();

  // Both restore into the present state, so the older frame also has more to change. The order of
  // the ages leaves nothing of a frame's neighbours in cache.
  const World present = world;
  CheckpointRing fresh_ring(ring_size);
  Samples fresh;
  std::vector<Samples> by_age(frames);
  for (std::size_t i = 0; i < rounds * frames; ++i) {
    const std::size_t age = i * 1009 % frames;
    by_age[age].push_back(microseconds_of([&] { restore(ring, age, world); }));
    world = present;
    if (i % 16 != 0) continue;
    for (std::size_t again = 0; again < ring_size; ++again) {
      capture(fresh_ring, world);
      fresh.push_back(microseconds_of([&] { restore(fresh_ring, 0, world); }));
    }
  }
  Samples medians;
  for (const Samples& samples : by_age) medians.push_back(percentile(samples, 50));
  const char* yardstick = "Restoring a fresh checkpoint";
  print_row("Restoring from the history, median", percentile(medians, 50), yardstick,
            percentile(fresh, 50));
  print_row("Restoring from the history, slowest frame", percentile(medians, 100), yardstick,
            percentile(fresh, 50));
  print_row("Packing a frame off the frame, mean", packing / static_cast<double>(frames),
            "Its capture", percentile(captures, 50));
  return memory;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const bool quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (argc > 1 && !quick) {
    std::fputs("usage: hitchless_rollback_bench [--quick]\n", stderr);
    return 2;
  }
  try {
    std::puts("| Case | µs | Compared with | µs | Ratio |\n|---|---:|---|---:|---:|");
    bench::measure_ring(quick ? 1 : 30);
    const std::size_t frames = quick ? 20 : 3600;
    const std::size_t memory = bench::measure_history(frames, quick ? 1 : 5);
    std::printf("\n%zu frames take %.1f MiB.\n", frames, static_cast<double>(memory) / (1 << 20));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
