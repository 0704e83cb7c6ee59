// The reference world, with some entities changed in each frame, however it is saved.
#pragma once

#include <algorithm>

#include "cache_flush.hpp"
#include "hitch/workload.hpp"
#include "positional.hpp"
#include "reference_fields.hpp"

namespace hitch {

class ChangingWorld : public Workload {
 public:
  using World = std::vector<reference::Entity>;

  explicit ChangingWorld(const Settings& settings)
      : world_(reference::make_world(settings.objects)), changes_(settings.changed) {}

  [[nodiscard]] std::size_t raw_size() const override { return bench::positional::size_of(world_); }

  double positional_ms() override {
    std::vector<std::byte> bytes(bench::positional::size_of(world_));
    const bench::CacheFlush flush;
    std::array<double, 5> samples{};
    for (double& sample : samples) {
      flush();
      const auto start = Clock::now();
      bench::positional::write(world_, bytes.data());
      sample = Milliseconds(Clock::now() - start).count();
    }
    World loaded;
    bench::positional::read(bytes.data(), loaded);
    if (loaded != world_) throw std::runtime_error("the positional loop lost data");
    std::sort(samples.begin(), samples.end());
    return samples[samples.size() / 2];
  }

  void remember() override { remembered_ = world_; }

  void pick_changes() override {
    for (std::size_t& index : changes_) index = random_.below(world_.size());
  }
  void apply_changes() override {
    for (const std::size_t index : changes_) {
      world_[index].position.x += 1;
      world_[index].health = random_.unit() * 100;
    }
  }

 protected:
  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] const World& world() const { return world_; }
  [[nodiscard]] const World& remembered() const { return remembered_; }
  [[nodiscard]] std::span<const std::size_t> changes() const { return changes_; }

 private:
  World world_;
  World remembered_;
  reference::Random random_{2};
  std::vector<std::size_t> changes_;
};

}  // namespace hitch
