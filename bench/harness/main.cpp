// Turns the registered contenders into Google Benchmark rows, and runs them.
#include <benchmark/benchmark.h>

#include <charconv>
#include <cstdio>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/registry.hpp"
#include "harness/require.hpp"

namespace bench {

std::vector<Entry>& registry() {
  static std::vector<Entry> entries;
  return entries;
}

namespace {

struct Settings {
  int samples = 15;
  std::size_t size_divisor = 1;
};

enum class Operation { capture, load };

/// Takes the samples for all rows of one entry. Rows that are filtered out cost nothing.
class Sampler {
 public:
  Sampler(const Entry& entry, std::size_t items) : entry_(entry), items_(items) {}

  void sample(benchmark::State& state, Operation operation, Cache cache) {
    if (!trial_) set_up();
    // Other rows ran since this one's last sample, so a warm sample needs a run before it.
    if (cache == Cache::warm) run(operation, Cache::warm);
    while (state.KeepRunning()) state.SetIterationTime(run(operation, cache));
    state.counters["bytes"] = static_cast<double>(bytes_);
    state.counters["items"] = static_cast<double>(items_);
  }

 private:
  // The first capture grows the buffers; the round trip checks the second, which reuses them.
  void set_up() {
    trial_ = entry_.make_trial(items_);
    run(Operation::capture, Cache::warm);
    run(Operation::capture, Cache::warm);
    run(Operation::load, Cache::warm);
  }

  double run(Operation operation, Cache cache) {
    Stopwatch watch(cache);
    if (operation == Operation::capture) {
      bytes_ = trial_->capture(watch);
    } else {
      trial_->load(watch);
    }
    return watch.seconds();
  }

  Entry entry_;
  std::size_t items_;
  std::size_t bytes_ = 0;
  std::unique_ptr<Trial> trial_;
};

void register_rows(const Entry& entry, const Settings& settings) {
  const auto sampler = std::make_shared<Sampler>(entry, entry.items / settings.size_divisor);
  const int samples = entry.options.slow ? (settings.samples + 2) / 3 : settings.samples;
  for (const Operation operation : {Operation::capture, Operation::load}) {
    const bool captures = operation == Operation::capture;
    if (entry.options.rows == (captures ? Rows::load : Rows::capture)) continue;
    for (const Cache cache : {Cache::warm, Cache::cold}) {
      std::string name(entry.workload);
      name.append("/").append(captures ? entry.options.capture_name : entry.options.load_name);
      name.append("/").append(entry.contender);
      name.append(cache == Cache::warm ? "/warm" : "/cold");
      const auto row = [=](benchmark::State& state) {
        try {
          sampler->sample(state, operation, cache);
        } catch (const std::exception& error) {
          throw std::runtime_error(name + ": " + error.what());
        }
      };
      benchmark::RegisterBenchmark(name.c_str(), row)
          ->UseManualTime()
          ->Iterations(1)
          ->Repetitions(samples)
          ->DisplayAggregatesOnly()
          ->Unit(benchmark::kMicrosecond);
    }
  }
}

void print_help() {
  std::puts(
      "  --samples=N  single samples per row (default 15; slow peers take a third)\n"
      "  --quick      tiny sizes and one sample: checks the round trips, measures nothing\n");
  benchmark::PrintDefaultHelp();
}

Settings parse(std::span<char*> arguments) {
  constexpr std::string_view samples_flag = "--samples=";
  Settings settings;
  for (const std::string_view argument : arguments) {
    if (argument == "--quick") {
      settings = {.samples = 1, .size_divisor = 200};
    } else if (argument.starts_with(samples_flag)) {
      const char* end = argument.data() + argument.size();
      const auto parsed =
          std::from_chars(argument.data() + samples_flag.size(), end, settings.samples);
      require(parsed.ec == std::errc() && parsed.ptr == end && settings.samples > 0,
              "--samples takes a positive whole number");
    } else {
      throw std::runtime_error("unknown argument '" + std::string(argument) + "'; try --help");
    }
  }
  return settings;
}

void run(std::vector<char*> arguments) {
  // First, so that the user's own flags override it.
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  arguments.insert(arguments.begin() + 1, interleave.data());
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data(), print_help);
  const Settings settings = parse({arguments.begin() + 1, arguments.begin() + count});

  keep_heap_pages();
  for (const Entry& entry : registry()) register_rows(entry, settings);
  require(benchmark::RunSpecifiedBenchmarks() > 0, "no row matches the filter");
  benchmark::ClearRegisteredBenchmarks();
  benchmark::Shutdown();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    bench::run({argv, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
