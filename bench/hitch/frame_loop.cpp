#include "hitch/frame_loop.hpp"

#include <hitchless/io/default_storage.hpp>
#include <hitchless/io/faulty_storage.hpp>

#include <atomic>
#include <thread>

#include "job_threads.hpp"

namespace hitch {
namespace {

using hitchless::Key;
using hitchless::WorkMode;

constexpr int idle_frames = 5;
constexpr std::string_view slot = "hitch-meter";

class PeakAllocator final : public hitchless::Allocator {
 public:
  void* allocate(std::size_t size) noexcept override {
    const std::uint64_t now = held_ += size;
    for (std::uint64_t peak = peak_; peak < now && !peak_.compare_exchange_weak(peak, now);) {
    }
    return ::operator new(size, std::nothrow);
  }
  void deallocate(void* memory, std::size_t size) noexcept override {
    held_ -= size;
    ::operator delete(memory);
  }
  [[nodiscard]] std::uint64_t peak() const { return peak_; }

 private:
  std::atomic<std::uint64_t> held_{0};
  std::atomic<std::uint64_t> peak_{0};
};

hitchless::SaveStore open_store(const Workload& workload, Mode mode, const Settings& settings,
                                hitchless::Allocator& allocator) {
  hitchless::StoreOptions options;
  options.allocator = &allocator;
  if (mode == Mode::sync) options.mode = WorkMode::straight_through;
  if (mode == Mode::safe) options.mode = WorkMode::pumped;
  // A budgeted save is written while it is captured, and the default pool keeps up with that.
  if (mode != Mode::budgeted) options.pool.size += workload.raw_size();
  auto storage =
      std::make_shared<hitchless::FaultyStorage>(hitchless::default_storage(settings.folder));
  auto store = checked(hitchless::SaveStore::open(storage, options));
  storage->slow_down(std::chrono::milliseconds(static_cast<std::int64_t>(settings.disk_delay_ms)));
  return store;
}

class FrameLoop {
 public:
  FrameLoop(Workload& workload, Mode mode, const Settings& settings)
      : workload_(workload),
        settings_(settings),
        shares_(mode == Mode::parallel ? static_cast<std::size_t>(settings.threads) : 1),
        budget_(
            std::chrono::duration_cast<std::chrono::nanoseconds>(Milliseconds(settings.budget_ms))),
        period_(std::chrono::duration_cast<Clock::duration>(Milliseconds(1000 / settings.fps))),
        store_(open_store(workload, mode, settings, allocator_)),
        jobs_(shares_) {
    result_.mode = mode;
  }

  Measurement run() {
    for (int save = 0; save < settings_.saves; ++save) {
      due_ = Clock::now();
      for (int frame = 0; frame < idle_frames; ++frame) play_frame(false);
      // The meter's own work, between frames.
      workload_.remember();
      due_ = Clock::now();
      play_frame(true);
      while (!ticket_.ready()) play_frame(false);
      check_save();
    }
    result_.peak_memory_bytes = allocator_.peak();
    return std::move(result_);
  }

 private:
  template <std::invocable Work>
  void timed(Work&& work) {
    const auto start = Clock::now();
    work();
    frame_.saving_ms += Milliseconds(Clock::now() - start).count();
  }

  void start_save() {
    ticket_ = store_.save(slot, [&](hitchless::Capture& capture) { fill(capture); });
    spreading_ = result_.mode == Mode::budgeted || result_.mode == Mode::safe;
  }

  void fill(hitchless::Capture& capture) {
    if (result_.mode == Mode::budgeted) {
      workload_.begin_budgeted(capture);
    } else if (result_.mode == Mode::safe) {
      capture.section(Key::number(0), [&](hitchless::Writer& out) {
        SafeWriter safe(encoder_of(out));
        workload_.write_safely(safe);
      });
    } else {
      jobs_.run([&](std::size_t share) { workload_.write_share(capture, share, shares_); });
    }
  }

  void play_frame(bool starts_save) {
    std::this_thread::sleep_until(due_);
    const auto start = Clock::now();
    frame_ = {};
    if (starts_save) timed([&] { start_save(); });
    workload_.pick_changes();
    if (spreading_ && result_.mode == Mode::budgeted) timed([&] { workload_.announce_changes(); });
    workload_.apply_changes();
    if (spreading_) {
      timed([&] {
        spreading_ = result_.mode == Mode::safe ? store_.pump(budget_) : !workload_.step(budget_);
      });
    }
    const auto end = Clock::now();
    frame_.total_ms = Milliseconds(end - start).count();
    result_.frames.push_back(frame_);
    due_ = std::max(due_ + period_, end);
  }

  void check_save() {
    checked(ticket_.wait());
    const hitchless::SaveStats stats = ticket_.stats();
    result_.durable_ms.push_back(Milliseconds(stats.time_to_durable).count());
    result_.file_bytes = stats.stored_bytes;
    result_.pool_growth += stats.pool_growth;
    // Through a store of its own, which is not slowed and does not count as saving's memory.
    auto loader =
        checked(hitchless::SaveStore::open(settings_.folder, {.mode = WorkMode::straight_through}));
    workload_.check(checked(loader.load(slot, {.from = hitchless::LoadFrom::save_only})), shares_);
  }

  Workload& workload_;
  const Settings& settings_;
  std::size_t shares_;
  std::chrono::nanoseconds budget_;
  Clock::duration period_;
  PeakAllocator allocator_;
  hitchless::SaveStore store_;
  bench::JobThreads jobs_;
  hitchless::SaveTicket ticket_;
  /// Whether the save still takes time from each frame.
  bool spreading_ = false;
  Clock::time_point due_;
  Frame frame_;
  Measurement result_;
};

}  // namespace

Measurement measure(Workload& workload, Mode mode, const Settings& settings) {
  if (HITCHLESS_BACKEND_SAFE != 0 && mode == Mode::parallel) {
    throw std::runtime_error("the parallel mode needs the fast backend");
  }
  const double positional_ms = workload.positional_ms();
  Measurement result = FrameLoop(workload, mode, settings).run();
  result.positional_ms = positional_ms;
  return result;
}

}  // namespace hitch
