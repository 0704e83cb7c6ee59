#include "harness/stopwatch.hpp"

#include <benchmark/benchmark.h>

#include <climits>
#include <memory>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cache_flush.hpp"
#include "harness/require.hpp"

namespace bench {
namespace {

// An allocator may put off merging small freed blocks until the next large request. Making that
// request here keeps one sample's clean-up out of the next one's time.
void settle_heap() {
  const auto block = std::make_unique_for_overwrite<char[]>(std::size_t{1} << 17);
  benchmark::DoNotOptimize(block.get());
}

}  // namespace

void Stopwatch::start() {
  require(!elapsed_, "the contender timed one sample twice");
  settle_heap();
  if (cache_ == Cache::cold) {
    static const CacheFlush flush;
    flush();
  }
  start_ = std::chrono::steady_clock::now();
}

void Stopwatch::stop() { elapsed_ = std::chrono::steady_clock::now() - start_; }

double Stopwatch::seconds() const {
  if (!elapsed_) throw std::runtime_error("the contender timed nothing");
  return elapsed_->count();
}

void keep_heap_pages() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
}

}  // namespace bench
