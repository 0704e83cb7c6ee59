#include <hitchless/meter.hpp>

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/io/default_storage.hpp>
#include <hitchless/io/faulty_storage.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <random>
#include <thread>

namespace hitchless {
namespace {

using Steady = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// The game may hold on to what a save gave it, so this lives until its last memory is back.
class PeakAllocator final : public Allocator {
 public:
  struct LetGo {
    void operator()(PeakAllocator* allocator) const noexcept { allocator->let_go(); }
  };

  explicit PeakAllocator(Allocator* inner) noexcept : inner_(inner) {}

  void* allocate(std::size_t size) noexcept override {
    void* const memory = detail::allocate(inner_, size);
    if (memory == nullptr) return nullptr;
    ++holders_;
    const std::uint64_t now = held_ += size;
    for (std::uint64_t peak = peak_; peak < now && !peak_.compare_exchange_weak(peak, now);) {
    }
    return memory;
  }
  void deallocate(void* memory, std::size_t size) noexcept override {
    held_ -= size;
    detail::deallocate(inner_, memory, size);
    let_go();
  }
  [[nodiscard]] std::uint64_t peak() const noexcept { return peak_; }

 private:
  void let_go() noexcept {
    if (--holders_ == 0) delete this;
  }

  Allocator* inner_;
  std::atomic<std::size_t> holders_{1};
  std::atomic<std::uint64_t> held_{0};
  std::atomic<std::uint64_t> peak_{0};
};

/// Names a folder inside `parent`, and removes it with all that is in it.
class Scratch {
 public:
  explicit Scratch(const std::string& parent)
      : path_((parent.empty() ? "." : parent) + "/hitchless-meter-" +
              std::to_string(std::random_device()())) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(std::u8string(path_.begin(), path_.end()), ignored);
  }
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

 private:
  std::string path_;
};

/// By nearest rank, so always a sample that was really taken.
double percentile_of(std::vector<double> samples, double percent) {
  if (samples.empty()) return 0;
  std::sort(samples.begin(), samples.end());
  const double rank = std::ceil(percent / 100 * static_cast<double>(samples.size()));
  return samples[static_cast<std::size_t>(rank) - 1];
}

void summarize(HitchReport& report) {
  std::vector<double> costs;
  for (const HitchReport::Frame& frame : report.frames) {
    if (frame.saving > 0) costs.push_back(frame.saving);
    report.missed_frames += static_cast<std::size_t>(frame.total * report.fps / 1000);
  }
  report.working_frames = costs.size();
  report.p50 = percentile_of(costs, 50);
  report.p99 = percentile_of(costs, 99);
  report.worst = percentile_of(costs, 100);
}

}  // namespace

class HitchMeter::Loop {
 public:
  Loop(HitchMeter& meter, const std::function<void(Capture&)>& save,
       const std::function<void()>& update)
      : meter_(meter), options_(meter.options_), save_(save), update_(update) {}

  Result<HitchReport> run() {
    HITCHLESS_TRY(open_store());
    HitchReport report{.name = options_.name, .fps = options_.fps, .saves = options_.saves};
    std::vector<double> durable;
    for (int save = 0; save < options_.saves; ++save) {
      const Result<SaveStats> stats = play_save(nullptr);
      HITCHLESS_TRY(stats);
      durable.push_back(Milliseconds(stats->time_to_durable).count());
      report.file_bytes = stats->stored_bytes;
      report.pool_growth += stats->pool_growth;
      HITCHLESS_TRY(load_save());
    }
    report.frames = frames_;
    report.time_to_durable = percentile_of(durable, 50);
    report.peak_memory_bytes = allocator_->peak();
    summarize(report);

    const detail::Zone zone(options_.store.hooks, "profiled save");
    CaptureProfile& profile = options_.save.profile != nullptr ? *options_.save.profile : profile_;
    HITCHLESS_TRY(play_save(&profile));
    report.profile = profile.text();
    return report;
  }

 private:
  static constexpr int idle_frames = 5;
  static constexpr std::string_view slot = "hitch-meter";

  Result<void> open_store() {
    StoreOptions options = options_.store;
    options.allocator = allocator_.get();
    auto storage = std::make_shared<FaultyStorage>(default_storage(scratch_.path()));
    auto store = SaveStore::open(storage, options);
    HITCHLESS_TRY(store);
    store_ = std::move(*store);
    storage->slow_down(options_.disk_delay);
    return {};
  }

  Result<SaveStats> play_save(CaptureProfile* profile) {
    due_ = Steady::now();
    for (int frame = 0; frame < idle_frames; ++frame) play_frame(nullptr);
    if (options_.before_save) options_.before_save();
    SaveOptions save = options_.save;
    save.profile = profile;
    save.thumbnail_later = false;
    due_ = Steady::now();
    play_frame(&save);
    while (is_stepping_) play_frame(nullptr);

    const auto captured_at = Steady::now();
    while (!ticket_.ready()) {
      // Asking hurries the writer, so it waits until the save is suspect.
      if (ticket_.progress() == 0 && Steady::now() - captured_at > std::chrono::seconds(2))
        HITCHLESS_TRY(check_capture_has_ended());
      play_frame(nullptr);
    }
    HITCHLESS_TRY(ticket_.wait());
    return ticket_.stats();
  }

  Result<void> check_capture_has_ended() {
    const Result<void> flushed = store_->flush({});
    if (flushed || flushed.error().code() != ErrorCode::would_block) return {};
    return Error(ErrorCode::invalid_argument,
                 "the save left a section open: give MeterOptions::step, which goes on with it and "
                 "returns true once it has ended");
  }

  /// Starts a save if it is given its options.
  void play_frame(const SaveOptions* save) {
    std::this_thread::sleep_until(due_);
    const detail::Zone zone(options_.store.hooks, "frame");
    const auto start = Steady::now();
    meter_.charged_ = {};
    if (save != nullptr) {
      meter_.charge([&] {
        ticket_ = options_.only_changes ? store_->save_changes(slot, *save, save_)
                                        : store_->save(slot, *save, save_);
      });
      is_stepping_ = options_.step != nullptr;
    }
    update_();
    if (is_stepping_) {
      const detail::Zone step(options_.store.hooks, "hitchless capture step");
      meter_.charge([&] { is_stepping_ = !options_.step(); });
    }
    if (options_.store.mode == WorkMode::pumped && (is_pumping_ || !ticket_.ready()))
      meter_.charge([&] { is_pumping_ = store_->pump(options_.pump_budget); });

    const auto end = Steady::now();
    frames_.push_back({Milliseconds(meter_.charged_).count(), Milliseconds(end - start).count()});
    const auto period = Milliseconds(1000 / options_.fps);
    due_ = std::max(due_ + std::chrono::duration_cast<Steady::duration>(period), end);
  }

  /// Through a store of its own, which is not slowed and does not count as saving's memory.
  Result<void> load_save() const {
    StoreOptions options = options_.store;
    options.mode = WorkMode::straight_through;
    options.hooks = nullptr;
    auto loader = SaveStore::open(scratch_.path(), options);
    HITCHLESS_TRY(loader);
    const Result<Save> save = loader->load(slot, {.from = LoadFrom::save_only});
    HITCHLESS_TRY(save);
    return options_.after_save ? options_.after_save(*save) : Result<void>();
  }

  HitchMeter& meter_;
  const MeterOptions& options_;
  const std::function<void(Capture&)>& save_;
  const std::function<void()>& update_;
  Scratch scratch_{options_.folder};
  CaptureProfile profile_;
  std::unique_ptr<PeakAllocator, PeakAllocator::LetGo> allocator_{
      new PeakAllocator(options_.store.allocator)};
  std::optional<SaveStore> store_;
  SaveTicket ticket_;
  bool is_stepping_ = false;
  bool is_pumping_ = false;
  Steady::time_point due_;
  std::vector<HitchReport::Frame> frames_;
};

Result<HitchReport> HitchMeter::play(const std::function<void(Capture&)>& save,
                                     const std::function<void()>& update) {
  if (std::isnan(options_.fps) || options_.fps < 1 || options_.fps > 10'000)
    return Error(ErrorCode::invalid_argument, "MeterOptions::fps must be from 1 to 10,000");
  if (options_.saves < 1)
    return Error(ErrorCode::invalid_argument, "MeterOptions::saves must be at least 1");
  return Loop(*this, save, update).run();
}

}  // namespace hitchless
