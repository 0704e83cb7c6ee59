// The hitch meter: a paced frame loop that saves while it runs.
#include <hitchless/io/save_files.hpp>
#include <hitchless/trace.hpp>

#include <CLI/CLI.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "hitch/workload.hpp"

namespace hitch {
namespace {

void write_file(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text).flush()) throw std::runtime_error("cannot write " + path);
}

/// Before the run, so that a slip in the command line costs neither a save nor the wait.
void check_output(const std::string& path, const std::string& key_path) {
  if (path.empty()) return;
  std::error_code unknown;
  if (std::filesystem::equivalent(path, key_path, unknown))
    throw std::runtime_error(path + " is the key, and will not be replaced");
  if (std::filesystem::is_regular_file(path, unknown) && !std::filesystem::is_empty(path)) {
    const auto save = hitchless::load_file(path, {.decode = hitchless::Decode::root_only});
    if (save || save.error().code() != hitchless::ErrorCode::not_a_save ||
        hitchless::is_pack_name(std::filesystem::path(path).filename().string())) {
      throw std::runtime_error(path + " may be a save, and will not be replaced");
    }
  }
  if (!std::filesystem::is_directory(std::filesystem::absolute(path).parent_path()))
    throw std::runtime_error("cannot write " + path + ": there is no such folder");
}

std::shared_ptr<const hitchless::Cipher> cipher_in(const std::string& key_path) {
  std::ostringstream contents;
  contents << std::ifstream(key_path, std::ios::binary).rdbuf();
  return checked(hitchless::cipher_from_key_file(contents.str()));
}

int run(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> modes{"oneshot"};
  std::string key_path;
  std::string plot_path;
  std::string trace_path;
  bool profile = false;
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
  app.add_option("--key-file", key_path, "Opens that save, and encrypts: 32 bytes or 64 hex digits")
      ->check(CLI::ExistingFile);
  app.add_option("--folder", settings.folder, "Where the scratch folder goes, and so which disk")
      ->check(CLI::ExistingDirectory);
  app.add_option("--svg", plot_path, "Also plot the frames to this file");
  app.add_option("--trace", trace_path, "Also write a Chrome trace, for Perfetto, to this file");
  app.add_flag("--profile", profile, "Also print where the time of a capture goes");
  app.add_flag("--batch", settings.batch, "Announce a frame's changes in one call, not one by one");
  app.add_flag("--scene", scene, "Save the entities as the objects of a scene, not as an array")
      ->excludes(file);
  app.add_flag("--json", json, "Print JSON instead of a table")->excludes("--profile");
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
  check_output(plot_path, key_path);
  check_output(trace_path, key_path);

  hitchless::Trace trace;
  if (!trace_path.empty()) settings.hooks = &trace;
  if (!key_path.empty()) settings.cipher = cipher_in(key_path);
  const bool is_reference = settings.workload.empty();
  const auto make_world = scene ? scene_workload : reference_workload;
  const auto workload = (is_reference ? make_world : file_workload)(settings);
  const double positional_ms = workload->positional_ms();
  const auto note = [&](auto number) {
    return is_reference ? std::optional(static_cast<double>(number)) : std::nullopt;
  };
  std::vector<hitchless::HitchReport> runs;
  for (const std::string& name : modes) {
    const auto index = std::find(mode_names.begin(), mode_names.end(), name) - mode_names.begin();
    runs.push_back(measure(*workload, static_cast<Mode>(index), settings));
    runs.back().notes = {{"objects", note(settings.objects)},
                         {"changed", note(settings.changed)},
                         {"positional_ms", note(positional_ms)}};
  }

  std::cout << (json ? hitch_json(runs) : hitch_table(runs));
  if (!json && is_reference)
    std::cout << "A hand-written positional loop takes " << positional_ms
              << " ms for this world.\n";
  for (const hitchless::HitchReport& report : runs) {
    if (profile) std::cout << '\n' << report.name << ":\n" << report.profile;
  }
  const std::string subject = is_reference ? std::to_string(settings.objects) + " objects" : "";
  if (!plot_path.empty()) write_file(plot_path, hitch_plot(runs, subject));
  if (!trace_path.empty()) write_file(trace_path, trace.json());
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
