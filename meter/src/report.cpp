#include <hitchless/meter.hpp>

#include <algorithm>
#include <cmath>

#include "text.hpp"

namespace hitchless {

std::string HitchReport::text() const {
  return hitch_table(std::span(this, 1)) + "\nWhere one more capture went:\n" + profile;
}

std::string hitch_table(std::span<const HitchReport> runs) {
  constexpr double mebibyte = 1 << 20;
  int name_width = 10;
  for (const HitchReport& run : runs)
    name_width = std::max(name_width, static_cast<int>(run.name.size()));

  std::ostringstream out = detail::plain_stream();
  out << std::left << std::setw(name_width) << "mode" << std::right;
  for (const char* title : {"frames", "p50 ms", "p99 ms", "worst ms", "missed", "durable ms",
                            "memory MiB", "file MiB"}) {
    out << std::setw(12) << title;
  }
  out << '\n';
  for (const HitchReport& run : runs) {
    const auto cell = [&](auto number, int decimals) {
      out << std::setw(12) << std::setprecision(decimals) << number;
    };
    out << std::left << std::setw(name_width) << run.name << std::right;
    cell(run.working_frames, 0);
    for (const double cost : {run.p50, run.p99, run.worst}) cell(cost, 3);
    cell(run.missed_frames, 0);
    cell(run.time_to_durable, 1);
    cell(static_cast<double>(run.peak_memory_bytes) / mebibyte, 1);
    cell(static_cast<double>(run.file_bytes) / mebibyte, 2);
    out << '\n';
  }
  out << "\nThe cost that saving added to each frame in which it did work. Every save was "
         "loaded.\n";
  for (const HitchReport& run : runs) {
    if (run.pool_growth != 0)
      out << run.name << ": the pool had to grow, which costs the frame. Raise pool.size.\n";
  }
  return out.str();
}

std::string hitch_json(std::span<const HitchReport> runs) {
  std::ostringstream out = detail::plain_stream();
  out << std::defaultfloat << std::setprecision(9) << (runs.size() != 1 ? "[" : "");
  for (const HitchReport& run : runs) {
    out << (&run == runs.data() ? "" : ",\n") << R"({"mode": )" << detail::json_string(run.name);
    for (const HitchReport::Note& note : run.notes) {
      out << ", " << detail::json_string(note.name) << ": ";
      if (note.value && std::isfinite(*note.value)) {
        out << *note.value;
      } else {
        out << "null";
      }
    }
    out << R"(, "frame_cost_ms": {"p50": )" << run.p50 << R"(, "p99": )" << run.p99
        << R"(, "max": )" << run.worst << R"(}, "working_frames": )" << run.working_frames
        << R"(, "missed_frames": )" << run.missed_frames << R"(, "time_to_durable_ms": )"
        << run.time_to_durable << R"(, "peak_memory_bytes": )" << run.peak_memory_bytes
        << R"(, "pool_growth": )" << run.pool_growth << R"(, "file_bytes": )" << run.file_bytes
        << R"(, "saves_checked": )" << run.saves << '}';
  }
  out << (runs.size() != 1 ? "]\n" : "\n");
  return out.str();
}

}  // namespace hitchless
