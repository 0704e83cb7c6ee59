#include "hitch/report.hpp"

#include <iomanip>

#include "hitch/summary.hpp"

namespace hitch {

void print_table(std::ostream& out, std::span<const Measurement> runs, const Settings& settings) {
  constexpr double mebibyte = 1 << 20;
  out << std::fixed << std::left << std::setw(10) << "mode" << std::right;
  for (const char* title : {"frames", "p50 ms", "p99 ms", "worst ms", "missed", "durable ms",
                            "memory MiB", "file MiB"}) {
    out << std::setw(12) << title;
  }
  out << '\n';
  for (const Measurement& run : runs) {
    const Summary summary(run, settings);
    const auto cell = [&](auto number, int decimals) {
      out << std::setw(12) << std::setprecision(decimals) << number;
    };
    out << std::left << std::setw(10) << name_of(run.mode) << std::right;
    cell(summary.working_frames, 0);
    for (const double cost : {summary.p50, summary.p99, summary.worst}) cell(cost, 3);
    cell(summary.missed_frames, 0);
    cell(summary.durable_ms, 1);
    cell(static_cast<double>(run.peak_memory_bytes) / mebibyte, 1);
    cell(static_cast<double>(run.file_bytes) / mebibyte, 2);
    out << '\n';
  }
  out << "\nThe cost that saving added to each frame in which it did work, over " << settings.saves
      << " saves.\n";
  if (runs.front().positional_ms > 0) {
    out << "A hand-written positional loop takes " << std::setprecision(3)
        << runs.front().positional_ms << " ms for this world.\n";
  }
  out << "Every save was loaded and checked.\n";
}

void print_json(std::ostream& out, std::span<const Measurement> runs, const Settings& settings) {
  out << std::fixed << std::setprecision(6) << (runs.size() > 1 ? "[" : "");
  for (const Measurement& run : runs) {
    const Summary summary(run, settings);
    out << (&run == runs.data() ? "" : ",\n") << R"({"mode": ")" << name_of(run.mode) << '"';
    if (settings.workload.empty()) {
      out << R"(, "objects": )" << settings.objects << R"(, "changed": )" << settings.changed
          << R"(, "positional_ms": )" << run.positional_ms;
    } else {
      out << R"(, "objects": null, "changed": null, "positional_ms": null)";
    }
    out << R"(, "frame_cost_ms": {"p50": )" << summary.p50 << R"(, "p99": )" << summary.p99
        << R"(, "max": )" << summary.worst << R"(}, "working_frames": )" << summary.working_frames
        << R"(, "missed_frames": )" << summary.missed_frames << R"(, "time_to_durable_ms": )"
        << summary.durable_ms << R"(, "peak_memory_bytes": )" << run.peak_memory_bytes
        << R"(, "pool_growth": )" << run.pool_growth << R"(, "file_bytes": )" << run.file_bytes
        << R"(, "saves_checked": )" << run.durable_ms.size() << '}';
  }
  out << (runs.size() > 1 ? "]\n" : "\n");
}

}  // namespace hitch
