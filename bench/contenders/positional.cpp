// The hand-written unchecked loop, into preallocated memory.
#include "positional.hpp"

#include "harness/contender.hpp"
#include "harness/live_world.hpp"

namespace bench {
namespace {

template <class T>
class Positional {
 public:
  explicit Positional(const std::vector<T>& data) : bytes_(positional::size_of(data)) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    std::size_t size = 0;
    watch.time([&] { size = positional::write(data, bytes_.data()); });
    return size;
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    watch.time([&] { positional::read(bytes_.data(), out); });
  }

 protected:
  [[nodiscard]] const std::byte* bytes() const { return bytes_.data(); }

 private:
  std::vector<std::byte> bytes_;
};

class PositionalReload : public Positional<reference::Entity> {
 public:
  explicit PositionalReload(const LiveWorld::World& data) : Positional(data), live_(data) {}

  void load(LiveWorld::World& out, Stopwatch& watch) {
    live_.reload(out, watch,
                 [&](LiveWorld::World& world) { positional::read_over(bytes(), world); });
  }

 private:
  LiveWorld live_;
};

const bool added_positional =
    add_to_all<Positional>("positional") &&
    add<nested_workload, Positional<Creature>>("positional") &&
    add<reference_workload, PositionalReload>("positional", into_live_structs) &&
    add<million_workload, Positional<reference::Entity>>("positional");

}  // namespace
}  // namespace bench
