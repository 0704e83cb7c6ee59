// The reference world with each entity registered as an object of a scene.
#include "entity_scene.hpp"
#include "hitch/changing_world.hpp"

namespace hitch {
namespace {

class SceneWorkload final : public ChangingWorld {
 public:
  explicit SceneWorkload(const Settings& settings)
      : ChangingWorld(settings), scene_(world()), batch_(settings.batch) {
    changed_.reserve(settings.changed);
    checked(scene_.world().load());
  }

  /// An object's id and its scope take this much more.
  [[nodiscard]] std::size_t raw_size() const override {
    return ChangingWorld::raw_size() + (22 * world().size());
  }

  void check(const hitchless::Save& save, std::size_t /*shares*/) const override {
    World loaded(remembered().size());
    for (std::size_t i = 0; i < loaded.size(); ++i) loaded[i].id = remembered()[i].id;
    checked(bench::EntityScene(loaded).world().load(save));
    if (loaded != remembered())
      throw std::runtime_error("the save differs from the world at its start");
  }

  void write_share(hitchless::Capture& capture, std::size_t /*share*/,
                   std::size_t shares) override {
    if (shares != 1) throw std::runtime_error("a scene is captured by one thread");
    scene_.world().save(capture);
  }
  void write_safely(hitchless::Capture& /*capture*/) const override {
    throw std::runtime_error("a scene is written by the writer of its build's backend");
  }

  void begin_budgeted(hitchless::Capture& capture) override { capture_.begin(capture); }
  bool step(std::chrono::nanoseconds budget) override { return capture_.step(budget); }

  void announce_changes() override {
    if (!batch_) {
      for (const std::size_t index : changes()) scene_.object(index).announce();
      return;
    }
    changed_.clear();
    for (const std::size_t index : changes()) changed_.push_back(scene_.object(index));
    capture_.announce(changed_);
  }

 private:
  bench::EntityScene scene_;
  hitchless::WorldCapture capture_{scene_.world()};
  bool batch_;
  std::vector<hitchless::Object> changed_;
};

}  // namespace

std::unique_ptr<Workload> scene_workload(const Settings& settings) {
  return std::make_unique<SceneWorkload>(settings);
}

}  // namespace hitch
