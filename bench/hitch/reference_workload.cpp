#include <hitchless/io/range_capture.hpp>

#include "hitch/changing_world.hpp"
#include "job_threads.hpp"

namespace hitch {
namespace {

class ReferenceWorkload final : public ChangingWorld {
 public:
  explicit ReferenceWorkload(const Settings& settings)
      : ChangingWorld(settings), capture_(world()), batch_(settings.batch) {
    checked(capture_.reserve(world().size()));
  }

  void check(const hitchless::Save& save, std::size_t shares) const override {
    for (std::size_t share = 0; share < shares; ++share) {
      const auto loaded =
          checked(save.section(hitchless::Key::number(share))).get("entities", World());
      const auto expected = bench::share_of(remembered(), share, shares);
      if (!std::equal(loaded.begin(), loaded.end(), expected.begin(), expected.end())) {
        throw std::runtime_error("the save differs from the world at its start");
      }
    }
  }

  void write_share(hitchless::Capture& capture, std::size_t share, std::size_t shares) override {
    capture.section(hitchless::Key::number(share), [&](hitchless::Writer& out) {
      out.write("entities", bench::share_of(world(), share, shares));
    });
  }
  void write_safely(hitchless::Capture& capture) const override {
    capture.section(hitchless::Key::number(0), [&](hitchless::Writer& out) {
      SafeWriter(encoder_of(out)).write("entities", world());
    });
  }

  void begin_budgeted(hitchless::Capture& capture) override {
    capture_.begin(capture.begin_section(hitchless::Key::number(0)), "entities");
  }
  bool step(std::chrono::nanoseconds budget) override { return capture_.step(budget); }

  void announce_changes() override {
    if (batch_) {
      capture_.announce(changes());
    } else {
      for (const std::size_t index : changes()) capture_.announce(index);
    }
  }

 private:
  hitchless::RangeCapture<World> capture_;
  bool batch_;
};

}  // namespace

std::unique_ptr<Workload> reference_workload(const Settings& settings) {
  return std::make_unique<ReferenceWorkload>(settings);
}

}  // namespace hitch
