// Measures what saving costs a game's frames. Link `hitchless::meter`.
#pragma once

#include <hitchless/hitchless.hpp>

#include <chrono>
#include <concepts>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace hitchless {

struct MeterOptions {
  /// Names the run in reports.
  std::string name = "game";
  double fps = 60;
  /// The saves that are measured. One more is profiled afterwards.
  int saves = 5;
  /// Where the meter makes its scratch folder, and so which disk is used. No save in it is touched.
  std::string folder = ".";
  /// Added to each storage operation.
  std::chrono::milliseconds disk_delay{0};
  /// Give them as the game does. Their hooks also hear of each frame, as a zone.
  StoreOptions store = {};
  SaveOptions save = {};
  /// Saves with `save_changes`.
  bool only_changes = false;
  /// For each frame's `pump`, if the store is pumped.
  std::chrono::nanoseconds pump_budget = std::chrono::milliseconds(2);
  /// For a capture that is spread over frames: runs after each update, until it returns true.
  std::function<bool()> step = {};
  /// Each runs between frames, and is not measured: before a save, and with it when it has loaded.
  std::function<void()> before_save = {};
  std::function<Result<void>(const Save&)> after_save = {};
};

/// One run of the meter. Times are in milliseconds.
struct HitchReport {
  struct Frame {
    /// Zero where saving did no work.
    double saving = 0;
    double total = 0;
  };
  /// A number of your own for the JSON, or null.
  struct Note {
    std::string name;
    std::optional<double> value;
  };

  /// The table, and then the profile.
  [[nodiscard]] std::string text() const;

  std::string name;
  double fps = 60;
  std::vector<Frame> frames = {};
  /// What saving added to the frames in which it did work.
  std::size_t working_frames = 0;
  double p50 = 0;
  double p99 = 0;
  double worst = 0;
  /// Frame periods that passed without a frame.
  std::size_t missed_frames = 0;
  int saves = 0;
  /// The median.
  double time_to_durable = 0;
  std::uint64_t file_bytes = 0;
  /// The most that the store held through its allocator.
  std::uint64_t peak_memory_bytes = 0;
  std::uint64_t pool_growth = 0;
  /// `CaptureProfile::text` of a further save, which is not among the frames.
  std::string profile = {};
  std::vector<Note> notes = {};
};

/// Plays paced frames on the calling thread, saves several times meanwhile, and loads each save.
class HitchMeter {
 public:
  explicit HitchMeter(MeterOptions options = {}) : options_(std::move(options)) {}

  /// `save` is what the game gives to `SaveStore::save`, and `update` plays one frame. Fails if a
  /// save fails or does not load.
  template <SaveCallback Write, std::invocable Update>
  Result<HitchReport> run(Write&& save, Update&& update) {
    return play([&](Capture& capture) { detail::run_capture(capture, save); }, [&] { update(); });
  }

  /// From `update`: calls `work`, and counts its time as saving's. It is meant for announcements.
  template <std::invocable Work>
  void charge(Work&& work) {
    const auto before = charged_;  // What `work` charges itself is part of its time.
    const auto start = std::chrono::steady_clock::now();
    work();
    charged_ = before + (std::chrono::steady_clock::now() - start);
  }

 private:
  class Loop;

  Result<HitchReport> play(const std::function<void(Capture&)>& save,
                           const std::function<void()>& update);

  MeterOptions options_;
  std::chrono::nanoseconds charged_{};
};

/// Runs side by side, a line for each.
[[nodiscard]] std::string hitch_table(std::span<const HitchReport> runs);
/// One object for one run, and an array of them for several.
[[nodiscard]] std::string hitch_json(std::span<const HitchReport> runs);
/// An SVG picture of the frames, with a panel for each run on one logarithmic scale.
[[nodiscard]] std::string hitch_plot(std::span<const HitchReport> runs,
                                     std::string_view subject = {});

}  // namespace hitchless
