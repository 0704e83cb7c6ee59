// The hand-written unchecked loop, into preallocated memory.
#include "positional.hpp"

#include "harness/contender.hpp"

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

 private:
  std::vector<std::byte> bytes_;
};

const bool added_positional = add_to_all<Positional>("positional") &&
                              add<million_workload, Positional<reference::Entity>>("positional");

}  // namespace
}  // namespace bench
