// The hitch meter: a paced frame loop that saves while it runs.
#include <CLI/CLI.hpp>

#include <fstream>
#include <iostream>

#include "hitch/frame_loop.hpp"
#include "hitch/report.hpp"
#include "scratch_folder.hpp"

namespace hitch {
namespace {

int run(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> modes{"oneshot"};
  std::string parent = ".";
  std::string plot_path;
  bool json = false;
  bool scene = false;

  CLI::App app(
      "Measures what saving costs each frame of a paced game loop, and checks every save.");
  app.footer(
      "Examples:\n  hitchless_hitch --objects 1000000 --mode oneshot,budgeted --svg frames.svg\n"
      "  hitchless_hitch --workload saves/slot1.sav --disk-delay 50 --json");
  app.option_defaults()->always_capture_default();
  auto* objects = app.add_option("--objects", settings.objects, "Entities in the reference world")
                      ->check(CLI::Range(1, 20'000'000));
  app.add_option("--mode", modes, "One or more ways of saving, to compare")
      ->delimiter(',')
      ->check(CLI::IsMember(std::vector<std::string>(mode_names.begin(), mode_names.end())));
  auto* changed = app.add_option("--changed", settings.changed, "Objects changed per frame")
                      ->check(CLI::Range(0, 20'000'000));
  app.add_option("--fps", settings.fps, "Frames per second")->check(CLI::Range(1.0, 10'000.0));
  app.add_option("--budget", settings.budget_ms,
                 "Milliseconds per frame, for the budgeted and safe modes")
      ->check(CLI::Range(0.0, 1000.0));
  app.add_option("--disk-delay", settings.disk_delay_ms,
                 "Milliseconds added to each storage operation")
      ->check(CLI::Range(0, 60'000));
  app.add_option("--saves", settings.saves, "Saves per mode")->check(CLI::Range(1, 10'000));
  app.add_option("--threads", settings.threads, "Capturing threads, for the parallel mode")
      ->check(CLI::Range(1, 15));
  auto* file = app.add_option("--workload", settings.workload,
                              "Your own save, instead of the reference world")
                   ->check(CLI::ExistingFile)
                   ->excludes(objects)
                   ->excludes(changed);
  app.add_option("--folder", parent, "Where the scratch folder goes, and so which disk is used")
      ->check(CLI::ExistingDirectory);
  app.add_option("--svg", plot_path, "Also plot the frames to this file");
  app.add_flag("--batch", settings.batch, "Announce a frame's changes in one call, not one by one");
  app.add_flag("--scene", scene, "Save the entities as the objects of a scene, not as an array")
      ->excludes(file);
  app.add_flag("--json", json, "Print JSON instead of a table");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!std::isfinite(settings.fps + settings.budget_ms))
    throw std::runtime_error("--fps and --budget must be numbers");
  const auto needs_array = [](const std::string& mode) {
    return mode == "parallel" || mode == "safe";
  };
  if (scene && std::any_of(modes.begin(), modes.end(), needs_array))
    throw std::runtime_error("--scene has no parallel or safe mode");

  const bench::ScratchFolder scratch(parent);
  settings.folder = scratch.path();
  const auto make_world = scene ? scene_workload : reference_workload;
  const auto workload = (settings.workload.empty() ? make_world : file_workload)(settings);
  std::vector<Measurement> runs;
  for (const std::string& name : modes) {
    const auto index = std::find(mode_names.begin(), mode_names.end(), name) - mode_names.begin();
    runs.push_back(measure(*workload, static_cast<Mode>(index), settings));
  }
  (json ? print_json : print_table)(std::cout, runs, settings);
  if (!plot_path.empty()) {
    std::ofstream plot(plot_path);
    print_plot(plot, runs, settings);
    if (!plot.flush()) throw std::runtime_error("cannot write " + plot_path);
  }
  return 0;
}

}  // namespace
}  // namespace hitch

int main(int argc, char** argv) {
  try {
    return hitch::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "hitchless_hitch: " << error.what() << '\n';
    return 1;
  }
}
