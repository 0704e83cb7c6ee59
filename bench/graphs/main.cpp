// Capturing and loading 100,000 shared objects, beside cereal's binary archive. Prints a Markdown
// table of medians. Each sample starts with cold caches.
#include <hitchless/hitchless.hpp>
#include <hitchless/io/memory_storage.hpp>
#include <hitchless/pointers.hpp>

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <chrono>
#include <cstdio>
#include <random>

#include "cache_flush.hpp"
#include "checked.hpp"
#include "harness/require.hpp"
#include "memory_stream.hpp"
#include "percentile.hpp"

namespace bench::graphs {

struct Item {
  std::uint32_t kind = 0;
  std::int32_t worth = 0;
  float weight = 0;
  std::string name;

  void serialize(auto& archive) { archive(kind, worth, weight, name); }
};
HITCHLESS_FIELDS(Item, kind, worth, weight, name)

struct Creature {
  std::uint64_t id = 0;
  std::array<float, 3> position{};
  std::int32_t health = 0;
  std::string name;
  std::shared_ptr<Item> held;
  std::weak_ptr<Creature> leader;

  void serialize(auto& archive) { archive(id, position, health, name, held, leader); }
};
HITCHLESS_FIELDS(Creature, id, position, health, name, held, leader)

template <class T>
using List = std::vector<std::shared_ptr<T>>;

namespace {

std::shared_ptr<Item> make_item(std::mt19937& random) {
  const auto kind = static_cast<std::uint32_t>(random() % 200);
  return std::make_shared<Item>(Item{kind, static_cast<std::int32_t>(random() % 1000),
                                     static_cast<float>(kind) / 8, "item " + std::to_string(kind)});
}

/// Each item is in the list twice: in the order of making, and then in a random order.
List<Item> make_items(std::size_t count) {
  std::mt19937 random(1);
  List<Item> items;
  for (std::size_t i = 0; i < count; ++i) items.push_back(make_item(random));
  List<Item> again = items;
  std::shuffle(again.begin(), again.end(), random);
  items.insert(items.end(), again.begin(), again.end());
  return items;
}

/// Four fifths of the objects are creatures. Each four share an item, and each sixteen a leader.
List<Creature> make_creatures(std::size_t count) {
  std::mt19937 random(2);
  const auto coordinate = [&] { return static_cast<float>(random() % 100'000) / 16; };
  List<Creature> all;
  for (std::size_t i = 0; i < count / 5 * 4; ++i) {
    all.push_back(std::make_shared<Creature>());
    *all[i] = {i,
               {coordinate(), coordinate(), coordinate()},
               static_cast<std::int32_t>(random() % 100),
               "beast " + std::to_string(i),
               i % 4 == 0 ? make_item(random) : all[i - 1]->held,
               all[i / 16 * 16]};
  }
  return all;
}

/// Two graphs have the same archive if their values and their sharing are the same.
template <class T>
std::span<char> archive(MemoryOstream& stream, const List<T>& list) {
  stream.rewind();
  cereal::BinaryOutputArchive{stream}(list);
  return stream.written();
}

template <class T>
void measure(const char* name, const List<T>& list, std::size_t samples, const CacheFlush& flush) {
  const auto storage = std::make_shared<hitchless::MemoryStorage>();
  auto store = checked(hitchless::SaveStore::open(storage, {.compress = false}));
  MemoryOstream stream(list.size() * 128);
  MemoryOstream check(list.size() * 128);
  std::array<std::vector<double>, 4> times;
  const auto time = [&](std::size_t column, std::invocable auto&& work) {
    flush();
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    times.at(column).push_back(taken.count());
  };
  const auto time_load = [&](std::size_t column, auto&& load) {
    List<T> loaded;
    time(column, [&] { load(loaded); });
    require(std::ranges::equal(archive(check, loaded), stream.written()),
            "what was loaded differs from what was saved");
  };

  for (std::size_t sample = 0; sample < samples; ++sample) {
    hitchless::SaveTicket ticket;
    time(0, [&] {
      ticket = store.save("slot", [&](hitchless::Writer& out) { out.write("list", list); });
    });
    checked(ticket.wait());
    time(1, [&] { archive(stream, list); });

    const std::vector<std::byte> file = checked(storage->contents("slot.sav"));
    time_load(2, [&](List<T>& loaded) {
      const hitchless::Save save = checked(hitchless::load_from(std::span(file)));
      checked(save.root().try_read("list", loaded));
    });
    time_load(3, [&](List<T>& loaded) {
      MemoryIstream in(stream.written());
      cereal::BinaryInputArchive{in}(loaded);
    });
  }
  for (const std::size_t column : {0U, 2U}) {
    const double own = percentile(times.at(column), 50);
    const double other = percentile(times.at(column + 1), 50);
    std::printf("| %s, %s | %.2f | %.2f | %.2f |\n", name, column == 0 ? "capture" : "load", own,
                other, other / own);
  }
}

}  // namespace
}  // namespace bench::graphs

int main(int argc, char** argv) {
  const bool quick = argc == 2 && std::string_view(argv[1]) == "--quick";
  if (argc > 1 && !quick) {
    std::fputs("usage: hitchless_graphs [--quick]\n", stderr);
    return 2;
  }
  try {
    const std::size_t count = quick ? 500 : 100'000;
    const std::size_t samples = quick ? 1 : 9;
    const bench::CacheFlush flush(std::size_t{quick ? 1U : 128U} << 20);
    std::puts("| Case | Hitchless, ms | cereal, ms | Times as fast |\n|---|---:|---:|---:|");
    bench::graphs::measure("Creatures", bench::graphs::make_creatures(count), samples, flush);
    bench::graphs::measure("Items", bench::graphs::make_items(count), samples, flush);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
