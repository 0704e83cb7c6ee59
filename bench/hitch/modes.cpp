// Runs a workload under the meter, in each way of saving.
#include "hitch/workload.hpp"
#include "job_threads.hpp"

namespace hitch {
namespace {

hitchless::MeterOptions options_for(Workload& workload, Mode mode, const Settings& settings) {
  hitchless::MeterOptions options{
      .name = std::string(name_of(mode)),
      .fps = settings.fps,
      .saves = settings.saves,
      .folder = settings.folder,
      .disk_delay = std::chrono::milliseconds(settings.disk_delay_ms),
      .store = {.cipher = settings.cipher, .hooks = settings.hooks},
      .pump_budget =
          std::chrono::duration_cast<std::chrono::nanoseconds>(Milliseconds(settings.budget_ms))};
  if (mode == Mode::sync) options.store.mode = hitchless::WorkMode::straight_through;
  if (mode == Mode::safe) options.store.mode = hitchless::WorkMode::pumped;
  // A budgeted save is written while it is captured, and the default pool keeps up with that.
  if (mode != Mode::budgeted) options.store.pool.size += workload.raw_size();
  workload.adjust(options);
  return options;
}

}  // namespace

hitchless::HitchReport measure(Workload& workload, Mode mode, const Settings& settings) {
  if (HITCHLESS_BACKEND_SAFE != 0 && mode == Mode::parallel)
    throw std::runtime_error("the parallel mode needs the fast backend");
  const std::size_t shares =
      mode == Mode::parallel ? static_cast<std::size_t>(settings.threads) : 1;
  bench::JobThreads jobs(shares);
  bool is_capturing = false;

  hitchless::MeterOptions options = options_for(workload, mode, settings);
  options.before_save = [&] { workload.remember(); };
  options.after_save = [&](const hitchless::Save& save) {
    workload.check(save, shares);
    return hitchless::Result<void>();
  };
  if (mode == Mode::budgeted) {
    options.step = [&] {
      is_capturing = !workload.step(options.pump_budget);
      return !is_capturing;
    };
  }

  hitchless::HitchMeter meter(options);
  const auto save = [&](hitchless::Capture& capture) {
    if (mode == Mode::budgeted) {
      workload.begin_budgeted(capture);
      is_capturing = true;
    } else if (mode == Mode::safe) {
      workload.write_safely(capture);
    } else {
      jobs.run([&](std::size_t share) { workload.write_share(capture, share, shares); });
    }
  };
  return checked(meter.run(save, [&] {
    workload.pick_changes();
    if (is_capturing) meter.charge([&] { workload.announce_changes(); });
    workload.apply_changes();
  }));
}

}  // namespace hitch
