// The game that the meter runs.
#pragma once

#include <hitchless/meter.hpp>
#include <hitchless/safe/detail/index_cursor.hpp>

#include <memory>
#include <stdexcept>

#include "checked.hpp"
#include "hitch/settings.hpp"

namespace hitch {

using bench::checked;

/// The safe backend's writer, which this program has whichever backend it is built with.
using SafeWriter = hitchless::detail::BasicWriter<hitchless::detail::IndexCursor>;

/// Its calls throw `std::runtime_error` on failure.
class Workload {
 public:
  virtual ~Workload() = default;

  /// An estimate, for sizing the pool.
  [[nodiscard]] virtual std::size_t raw_size() const = 0;
  /// The hand-written loop's time for the same data, or 0.
  virtual double positional_ms() = 0;

  /// Makes the meter's saves like those of the game.
  virtual void adjust(hitchless::MeterOptions& /*options*/) const {}

  /// Remembers the present state for `check`.
  virtual void remember() = 0;
  virtual void check(const hitchless::Save& save, std::size_t shares) const = 0;

  /// Writes one of `shares` equal shares. Any thread.
  virtual void write_share(hitchless::Capture& capture, std::size_t share, std::size_t shares) = 0;
  virtual void write_safely(hitchless::Capture& capture) const = 0;

  /// Budgeted capture, as the only share. `step` is true when it has ended.
  virtual void begin_budgeted(hitchless::Capture& capture) = 0;
  virtual bool step(std::chrono::nanoseconds budget) = 0;

  /// A frame of play: picks the objects, announces them, then changes them.
  virtual void pick_changes() = 0;
  virtual void announce_changes() = 0;
  virtual void apply_changes() = 0;
};

std::unique_ptr<Workload> reference_workload(const Settings& settings);
std::unique_ptr<Workload> scene_workload(const Settings& settings);
std::unique_ptr<Workload> file_workload(const Settings& settings);

/// Plays paced frames, saves several times meanwhile, and checks each save.
hitchless::HitchReport measure(Workload& workload, Mode mode, const Settings& settings);

}  // namespace hitch
