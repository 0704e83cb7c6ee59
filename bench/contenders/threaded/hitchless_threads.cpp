// The caller's stall with a slow disk, with one core and with two capturing threads, and whole
// saves and loads with a job system.
#include <hitchless/io/faulty_storage.hpp>

#include <condition_variable>
#include <mutex>
#include <queue>

#include "contenders/hitchless_contender.hpp"
#include "job_threads.hpp"
#include "positional.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace bench {
namespace {

using reference::Entity;
using World = std::vector<Entity>;

class SlowStorage : public Stored<Entity> {
 public:
  explicit SlowStorage(
      const World& world,
      const std::shared_ptr<hitchless::FaultyStorage>& storage =
          std::make_shared<hitchless::FaultyStorage>(std::make_shared<hitchless::MemoryStorage>()))
      : Stored(world, storage), storage_(storage) {}

  std::size_t capture(const World& world, Stopwatch& watch) {
    storage_->slow_down(std::chrono::milliseconds(500));
    const hitchless::SaveTicket ticket = start(world, watch);
    storage_->heal();
    return finish(ticket);
  }

 private:
  std::shared_ptr<hitchless::FaultyStorage> storage_;
};

/// Each thread writes a section. The store is pumped afterwards, so its writer is idle meanwhile.
template <std::size_t Threads>
class Parallel {
 public:
  explicit Parallel(const World& /*world*/)
      : store_(checked(hitchless::SaveStore::open(
            std::make_shared<hitchless::MemoryStorage>(),
            {.mode = hitchless::WorkMode::pumped, .compress = false}))) {}

  std::size_t capture(const World& world, Stopwatch& watch) {
    hitchless::SaveTicket ticket;
    watch.time([&] {
      ticket = store_.save("slot", [&](hitchless::Capture& capture) {
        jobs_.run([&](std::size_t share) {
          capture.section(hitchless::Key::number(share), [&](hitchless::Writer& out) {
            out.write("items", share_of(world, share, Threads));
          });
        });
      });
    });
    checked(ticket.wait());
    return static_cast<std::size_t>(ticket.stats().stored_bytes);
  }

  void load(World& out, Stopwatch& watch) {
    watch.time([&] {
      const hitchless::Save save = checked(store_.load("slot"));
      for (const hitchless::Section& section : save.sections()) {
        const World share = checked(save.section(section.id())).get("items", World());
        out.insert(out.end(), share.begin(), share.end());
      }
    });
  }

 private:
  hitchless::SaveStore store_;
  JobThreads jobs_{Threads};
};

/// The bandwidth limit for two threads: each copies half of the world's positional bytes.
class ParallelMemcpy {
 public:
  explicit ParallelMemcpy(const World& world)
      : from_(positional::size_of(world)), to_(from_.size()) {
    positional::write(world, from_.data());
  }

  std::size_t capture(const World& /*world*/, Stopwatch& watch) {
    watch.time([&] {
      jobs_.run([&](std::size_t share) {
        const std::size_t first = from_.size() * share / 2;
        std::memcpy(&to_[first], &from_[first], (from_.size() * (share + 1) / 2) - first);
      });
    });
    return to_.size();
  }
  void load(World& out, Stopwatch& watch) {
    watch.time([&] { positional::read(to_.data(), out); });
  }

 private:
  std::vector<std::byte> from_;
  std::vector<std::byte> to_;
  JobThreads jobs_{2};
};

/// The same for the positional loop, which unlike memcpy has to gather the world from the heap.
class ParallelPositional {
 public:
  explicit ParallelPositional(const World& world) {
    for (std::vector<std::byte>& half : halves_) half.resize(positional::size_of(world));
  }

  std::size_t capture(const World& world, Stopwatch& watch) {
    std::array<std::size_t, 2> sizes{};
    watch.time([&] {
      jobs_.run([&](std::size_t share) {
        sizes[share] = positional::write(share_of(world, share, 2), halves_[share].data());
      });
    });
    return sizes[0] + sizes[1];
  }
  void load(World& out, Stopwatch& watch) {
    watch.time([&] {
      for (const std::vector<std::byte>& half : halves_) positional::read(half.data(), out);
    });
  }

 private:
  std::array<std::vector<std::byte>, 2> halves_;
  JobThreads jobs_{2};
};

/// A job system of one worker thread.
class OneWorker final : public hitchless::JobSystem {
 public:
  ~OneWorker() override {
    put(std::nullopt);
    thread_.join();
  }

  [[nodiscard]] std::size_t workers() const noexcept override { return 1; }
  void run(hitchless::Job job) noexcept override { put(std::move(job)); }

 private:
  /// Nothing ends the thread.
  using Order = std::optional<hitchless::Job>;

  void put(Order order) {
    const std::lock_guard lock(mutex_);
    orders_.push(std::move(order));
    arrived_.notify_one();
  }

  Order take() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [&] { return !orders_.empty(); });
    Order order = std::move(orders_.front());
    orders_.pop();
    return order;
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::queue<Order> orders_;
  std::thread thread_{[this] {
    while (const Order job = take()) (*job)();
  }};
};

class WithJobs {
 public:
  explicit WithJobs(const World& world) : folder_(world, &jobs_) {}

  std::size_t capture(const World& world, Stopwatch& watch) {
    return folder_.capture(world, watch);
  }
  void load(World& out, Stopwatch& watch) { folder_.load(out, watch); }

 private:
  OneWorker jobs_;
  InFolder<Entity> folder_;
};

constexpr Options capture_only{.rows = Rows::capture};

const bool added_threaded =
    add<reference_workload, WithJobs>("hitchless_jobs", through_files) &&
    add<reference_workload, SlowStorage>("hitchless_slow_storage",
                                         {.rows = Rows::capture, .slow = true}) &&
    add<reference_workload, ParallelMemcpy>("memcpy_2_threads", capture_only) &&
    add<reference_workload, ParallelPositional>("positional_2_threads", capture_only) &&
    add<reference_workload, Parallel<1>>("hitchless_1_thread", capture_only) &&
    add<reference_workload, Parallel<2>>("hitchless_2_threads", capture_only);

#ifdef __linux__
/// Keeps the calling thread, and threads that it starts meanwhile, on its first allowed core.
class Pinned {
 public:
  Pinned() {
    require(sched_getaffinity(0, sizeof before_, &before_) == 0, "cannot read the affinity");
    std::size_t core = 0;
    while (!CPU_ISSET(core, &before_)) ++core;
    cpu_set_t one{};
    CPU_SET(core, &one);
    require(sched_setaffinity(0, sizeof one, &one) == 0, "cannot set the affinity");
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() { sched_setaffinity(0, sizeof before_, &before_); }

 private:
  cpu_set_t before_{};
};

class OneCore : public Stored<Entity> {
 public:
  explicit OneCore(const World& world, const Pinned& /*while_opening*/ = Pinned())
      : Stored(world) {}

  std::size_t capture(const World& world, Stopwatch& watch) {
    const Pinned pinned;
    return Stored::capture(world, watch);
  }
};

constexpr Workload<Entity> small_workload{"reference_10k", 10'000, reference::make_world};

const bool added_one_core = add<small_workload, Stored<Entity>>("hitchless", capture_only) &&
                            add<small_workload, OneCore>("hitchless_one_core", capture_only);
#endif

}  // namespace
}  // namespace bench
