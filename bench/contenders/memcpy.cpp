// The limit: one memcpy of as many bytes as the positional loop writes.
#include <cstring>

#include "harness/contender.hpp"
#include "positional.hpp"

namespace bench {
namespace {

template <class T>
class Memcpy {
 public:
  explicit Memcpy(const std::vector<T>& data)
      : source_(positional::size_of(data)), copy_(source_.size()) {
    positional::write(data, source_.data());
  }

  std::size_t capture(const std::vector<T>& /*data*/, Stopwatch& watch) {
    watch.time([&] { std::memcpy(copy_.data(), source_.data(), source_.size()); });
    return copy_.size();
  }

  void load(std::vector<T>& out, Stopwatch& watch) {
    watch.time([&] { positional::read(copy_.data(), out); });
  }

 private:
  std::vector<std::byte> source_;
  std::vector<std::byte> copy_;
};

const bool added_memcpy = add_to_all<Memcpy>("memcpy", {.rows = Rows::capture});

}  // namespace
}  // namespace bench
