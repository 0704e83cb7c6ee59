// What a state hash costs beside the snapshot that it hashes, and how comparing grows with size.
// Usage: hitchless_compare [--quick]
#include <hitchless/compare.hpp>
#include <hitchless/io/streams.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <unordered_map>

#include "percentile.hpp"
#include "reference_fields.hpp"
#include "voxel_world.hpp"

namespace {

using hitchless::Save;

template <class T>
Save save_of(const T& value) {
  return *hitchless::snapshot(
      [&](hitchless::Capture& capture) { capture.root().write("v", value); });
}

template <class Work>
double microseconds_of(int runs, const Work& work) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
            .count());
  }
  return bench::percentile(times, 50);
}

template <class T>
void time_hash(const char* name, const T& value, int runs) {
  const Save save = save_of(value);
  const std::uint64_t expected = *save.state_hash();
  const double capture = microseconds_of(runs, [&] { save_of(value); });
  const double hash = microseconds_of(runs, [&] {
    if (*save.state_hash() != expected) std::abort();
  });
  std::printf("%-34s %9.1f us %6.2f x snapshot %6.2f GB/s\n", name, hash, hash / capture,
              static_cast<double>(save.root_document().size()) / hash / 1000);
}

/// Gives the time for each element, in nanoseconds.
template <class T>
double time_comparison(const T& before, const T& after) {
  const Save a = save_of(before);
  const Save b = save_of(after);
  std::size_t found = 0;
  const double time = microseconds_of(1, [&] {
    const auto count = [&](const hitchless::Difference& /*difference*/) { ++found; };
    if (!hitchless::for_each_difference(a.root(), b.root(), count, {.most = SIZE_MAX}))
      std::abort();
  });
  if (found == 0) std::abort();
  return time * 1000 / static_cast<double>(before.size());
}

std::unordered_map<std::uint64_t, std::uint32_t> levels_in(
    const std::vector<reference::Entity>& world) {
  std::unordered_map<std::uint64_t, std::uint32_t> levels;
  for (const reference::Entity& entity : world) levels[entity.id] = entity.flags;
  return levels;
}

void time_comparisons(std::size_t count) {
  const auto before = reference::make_world(count);
  auto after = before;
  after.erase(after.begin() + static_cast<std::ptrdiff_t>(count / 2));
  const double one_removed = time_comparison(before, after);
  for (reference::Entity& entity : after) ++entity.flags;
  const double all_changed = time_comparison(before, after);
  std::printf("%9zu entities %12.0f %12.0f %12.0f\n", count, one_removed, all_changed,
              time_comparison(levels_in(before), levels_in(after)));
}

}  // namespace

int main(int argc, char** argv) {
  const bool is_quick = argc > 1 && std::string_view(argv[1]) == "--quick";
  const int runs = is_quick ? 1 : 301;
  const auto world = reference::make_world(1000);
  time_hash("state hash, 1,000 entities", world, runs);
  time_hash("state hash, map of 1,000 numbers", levels_in(world), runs);
  time_hash("state hash, chunk of voxels", voxels::generate(1), runs);
  time_hash("state hash, 100,000 floats", std::vector<float>(100'000, 1.5F), runs);
  time_hash("state hash, 30,000 vectors", std::vector<reference::Vec3>(30'000), runs);

  std::printf("\ndifferences, ns each  one removed  all changed     as a map\n");
  time_comparisons(is_quick ? 100 : 10'000);
  if (!is_quick) time_comparisons(1'000'000);
}
