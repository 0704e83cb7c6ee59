// Autosaves of an open world, beside the databases that such games use. Prints a Markdown table.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "chunk_store.hpp"
#include "harness/require.hpp"
#include "percentile.hpp"
#include "scratch_folder.hpp"

namespace bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t changed_per_save = 5;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// The bytes that all threads of this process have passed to write calls.
double bytes_written() {
  std::ifstream counters("/proc/self/io");
  std::string name;
  for (double bytes = 0; counters >> name >> bytes;) {
    if (name == "wchar:") return bytes;
  }
  throw std::runtime_error("/proc/self/io has no count of the bytes written");
}

class WorldRun {
 public:
  WorldRun(OpenChunkStore open, std::uint64_t chunks)
      : open_(open),
        chunks_(chunks),
        world_size_(static_cast<double>(open(folder_.path())->create(chunks))) {}

  void play(std::uint64_t saves) {
    const double before = bytes_written();
    {
      const std::unique_ptr<ChunkStore> store = resume();
      for (std::uint64_t round = 1; round <= saves; ++round) play_round(*store, round);
    }
    written_per_save_ = (bytes_written() - before) / static_cast<double>(saves);
  }

  /// Opens the world afresh for each of a few chunks, and then checks every chunk that changed.
  void reopen() {
    for (const std::uint64_t id : voxels::chunks_of_round(0, 15, chunks_)) {
      const auto start = Clock::now();
      const std::unique_ptr<ChunkStore> store = resume();
      const voxels::Chunk chunk = store->load(id);
      first_chunks_.push_back(milliseconds_since(start));
      require(chunk == expected(id), "a chunk differs from what was saved");
    }
    const std::unique_ptr<ChunkStore> store = resume();
    for (const auto& changed : rounds_of_chunk_) {
      require(store->load(changed.first) == expected(changed.first), "a change was lost");
    }
  }

  static void print_header() {
    std::puts(
        "| | Stall, ms | p99 | Durable, ms | p99 | Mean until idle, ms | KiB written | Over the "
        "chunks changed "
        "| First chunk, ms | Folder over world | Files |\n"
        "|---|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|");
  }

  void print(const std::string& name) const {
    const double changed = world_size_ / static_cast<double>(chunks_) * changed_per_save;
    std::printf("| %s | %.2f | %.2f | %.2f | %.2f | %.2f | %.0f | %.1f | %.1f | %.2f | %zu |\n",
                name.c_str(), percentile(stalls_, 50), percentile(stalls_, 99),
                percentile(durable_, 50), percentile(durable_, 99),
                total_ms_ / static_cast<double>(durable_.size()), written_per_save_ / 1024,
                written_per_save_ / changed, percentile(first_chunks_, 50),
                static_cast<double>(most_bytes_) / world_size_, most_files_);
  }

 private:
  [[nodiscard]] std::unique_ptr<ChunkStore> resume() const {
    std::unique_ptr<ChunkStore> store = open_(folder_.path());
    store->resume();
    return store;
  }

  void play_round(ChunkStore& store, std::uint64_t round) {
    Changes changes;
    for (const std::uint64_t id : voxels::chunks_of_round(round, changed_per_save, chunks_)) {
      voxels::build_in(changes[id] = store.load(id), round);
      rounds_of_chunk_[id].push_back(round);
    }
    const auto start = Clock::now();
    store.save(changes);
    stalls_.push_back(milliseconds_since(start));
    store.wait();
    durable_.push_back(milliseconds_since(start));
    measure_folder();
    store.rest();
    total_ms_ += milliseconds_since(start);
    measure_folder();
  }

  void measure_folder() {
    std::uintmax_t bytes = 0;
    std::size_t files = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder_.path())) {
      std::error_code gone;  // Background work may just have deleted it.
      const std::uintmax_t size = file.file_size(gone);
      if (gone) continue;
      bytes += size;
      ++files;
    }
    most_bytes_ = std::max(most_bytes_, bytes);
    most_files_ = std::max(most_files_, files);
  }

  [[nodiscard]] voxels::Chunk expected(std::uint64_t id) const {
    voxels::Chunk chunk = voxels::generate(id);
    if (const auto found = rounds_of_chunk_.find(id); found != rounds_of_chunk_.end()) {
      for (const std::uint64_t round : found->second) voxels::build_in(chunk, round);
    }
    return chunk;
  }

  ScratchFolder folder_;
  OpenChunkStore open_;
  std::uint64_t chunks_;
  double world_size_;
  std::map<std::uint64_t, std::vector<std::uint64_t>> rounds_of_chunk_;
  std::vector<double> stalls_;
  std::vector<double> durable_;
  std::vector<double> first_chunks_;
  double total_ms_ = 0;
  double written_per_save_ = 0;
  std::uintmax_t most_bytes_ = 0;
  std::size_t most_files_ = 0;
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const long chunks = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 5000;
  const long saves = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 3000;
  if (argc > 3 || chunks < 15 || saves < 1) {
    std::fputs("usage: hitchless_worlds [CHUNKS, at least 15 [SAVES]]\n", stderr);
    return 2;
  }
  try {
    bench::WorldRun::print_header();
    for (const auto& [name, open] : bench::chunk_stores()) {
      bench::WorldRun run(open, static_cast<std::uint64_t>(chunks));
      run.play(static_cast<std::uint64_t>(saves));
      run.reopen();
      run.print(name);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
