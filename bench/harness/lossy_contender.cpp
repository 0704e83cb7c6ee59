// A contender that loses one value, built on its own to prove that the round trip catches it.
#include "harness/contender.hpp"

namespace bench {
namespace {

class Lossy {
 public:
  explicit Lossy(const std::vector<Node>& /*data*/) {}

  std::size_t capture(const std::vector<Node>& data, Stopwatch& watch) {
    watch.time([&] { saved_ = data; });
    ++saved_.back().priority;
    return saved_.size();
  }

  void load(std::vector<Node>& out, Stopwatch& watch) {
    watch.time([&] { out = saved_; });
  }

 private:
  std::vector<Node> saved_;
};

const bool added = add<tree_workload, Lossy>("lossy", {.rows = Rows::capture});

}  // namespace
}  // namespace bench
