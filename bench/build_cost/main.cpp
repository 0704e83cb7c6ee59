// What the shared, table-driven code costs at run time. Each workload is written and read as a list
// by itself, which gets code of its own, and as the member of a struct, which does not.
#include <hitchless/core/document.hpp>
#include <hitchless/core/reader.hpp>
#include <hitchless/writer.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "checked.hpp"
#include "contenders/described_workloads.hpp"

namespace bench {
namespace {

template <class Item>
struct World {
  std::vector<Item> items;
  bool operator==(const World&) const = default;
};
template <class Item>
HITCHLESS_FIELDS(World<Item>, items)

/// One buffer, which holds a whole section.
class Memory final : public hitchless::detail::BufferExchange {
 public:
  hitchless::Result<hitchless::detail::Buffer*> acquire() override {
    buffer_.bytes = bytes_;
    return &buffer_;
  }
  hitchless::Result<void> submit(hitchless::detail::Buffer& /*buffer*/) override { return {}; }

  [[nodiscard]] hitchless::Document parsed() const {
    hitchless::detail::Bytes copy;
    if (!copy.append(buffer_.bytes.first(buffer_.used))) std::abort();
    return checked(hitchless::detail::parse_document(std::move(copy), 0, {}));
  }

 private:
  std::vector<std::byte> bytes_ = std::vector<std::byte>(hitchless::detail::max_block_size);
  hitchless::detail::Buffer buffer_;
};

/// In nanoseconds.
struct Times {
  double write = 1e18;
  double read = 1e18;
};

template <class Work>
void keep_least(double& least, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
  least = std::min(least, taken.count());
}

template <class T>
void sample(const T& value, Memory& memory, Times& times) {
  hitchless::detail::Encoder encoder(nullptr);
  if (!encoder.reserve(64)) std::abort();
  encoder.start(memory, {});
  hitchless::Writer out(encoder);
  keep_least(times.write, [&] { out.write("v", value); });
  checked(encoder.finish());

  const hitchless::Document document = memory.parsed();
  T loaded;
  keep_least(times.read, [&] { document.root().read("v", loaded); });
  if (loaded != value) std::abort();
}

template <class Item>
void compare(const char* name, std::vector<Item> items, std::size_t count, int rounds) {
  const World<Item> world{std::move(items)};
  Memory memory;
  Times own;
  Times shared;
  for (int round = 0; round < rounds; ++round) {
    sample(world.items, memory, own);
    sample(world, memory, shared);
  }
  const auto each = static_cast<double>(count);
  std::printf("%-12s %7.1f %7.1f %5.2f   %7.1f %7.1f %5.2f\n", name, own.write / each,
              shared.write / each, shared.write / own.write, own.read / each, shared.read / each,
              shared.read / own.read);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  const bool is_quick = argc > 1 && std::string_view(arguments[1]) == "--quick";
  const std::size_t count = is_quick ? 200 : 40'000;
  const int rounds = is_quick ? 1 : 9;
  std::puts("ns per item  write: own  shared ratio  read: own  shared ratio");
  bench::compare("50 entities", reference::make_world(50), 50, 30 * rounds);
  bench::compare("reference", reference::make_world(count), count, rounds);
  bench::compare("nested", bench::make_creatures(count), count, rounds);
  bench::compare("trees", bench::make_trees(count), count, rounds);
  bench::compare("strings", bench::make_dialogue(count), count, rounds);
}
