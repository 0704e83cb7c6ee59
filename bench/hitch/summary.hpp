#pragma once

#include "hitch/settings.hpp"
#include "percentile.hpp"

namespace hitch {

using bench::percentile;

/// Of the frames in which saving did work.
struct Summary {
  Summary(const Measurement& run, const Settings& settings)
      : durable_ms(percentile(run.durable_ms, 50)) {
    std::vector<double> costs;
    for (const Frame& frame : run.frames) {
      if (frame.saving_ms > 0) costs.push_back(frame.saving_ms);
      missed_frames += static_cast<std::size_t>(frame.total_ms * settings.fps / 1000);
    }
    working_frames = costs.size();
    p50 = percentile(costs, 50);
    p99 = percentile(costs, 99);
    worst = percentile(costs, 100);
  }

  double p50 = 0;
  double p99 = 0;
  double worst = 0;
  double durable_ms;
  std::size_t working_frames = 0;
  /// Frame periods that passed without a frame.
  std::size_t missed_frames = 0;
};

}  // namespace hitch
