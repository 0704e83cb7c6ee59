#include <hitchless/safe/detail/index_cursor.hpp>

#include "contenders/hitchless_contender.hpp"
#include "harness/live_world.hpp"
#include "memory_stream.hpp"

namespace bench {
namespace {

using reference::Entity;

template <class T>
using DescribedRows = Stored<T>;

class Reload : public Stored<Entity> {
 public:
  explicit Reload(const std::vector<Entity>& data) : Stored(data), live_(data) {}

  void load(std::vector<Entity>& out, Stopwatch& watch) {
    live_.reload(out, watch, [&](std::vector<Entity>& world) {
      read_items(checked(hitchless::load_from(std::span(file()))), world);
    });
  }

 private:
  LiveWorld live_;
};

/// The safe writer, straight through to the stream that cereal gets, checksums included.
template <class T>
class SafeStream {
 public:
  explicit SafeStream(const std::vector<T>& data) : stream_(2 * Stored<T>::file_of(data).size()) {}

  std::size_t capture(const std::vector<T>& data, Stopwatch& watch) {
    stream_.rewind();
    watch.time([&] {
      checked(hitchless::save_to(stream_, {}, {.compress = false}, [&](hitchless::Writer& out) {
        hitchless::detail::BasicWriter<hitchless::detail::IndexCursor> safe(encoder_of(out));
        Described::write(safe, data);
      }));
    });
    return stream_.written().size();
  }
  void load(std::vector<T>& out, Stopwatch& watch) {
    load_items(std::as_bytes(stream_.written()), out, watch);
  }

 private:
  MemoryOstream stream_;
};

/// The entity of a later game: two fields gone, two new, the rest in another order.
struct LaterEntity {
  std::vector<reference::Item> inventory;
  float health = 0;
  float armour = 5;
  std::string name;
  std::uint64_t id = 0;
  reference::Quat rotation;
  reference::Vec3 position;
  reference::Vec3 velocity;
  std::uint32_t faction = 1;
  std::uint64_t target = 0;
  std::int32_t level = 0;
  bool alive = false;
};
HITCHLESS_FIELDS(LaterEntity, inventory, health, armour, name, id, rotation, position, velocity,
                 faction, target, level, alive)

class AfterUpdate : public Stored<Entity> {
 public:
  using Stored::Stored;
  using Loaded = LaterEntity;

  void load(std::vector<LaterEntity>& out, Stopwatch& watch) { load_items(file(), out, watch); }

  static bool matches(const std::vector<Entity>& saved, const std::vector<LaterEntity>& loaded) {
    return std::equal(saved.begin(), saved.end(), loaded.begin(), loaded.end(),
                      [](const Entity& a, const LaterEntity& b) {
                        return b.armour == 5 && b.faction == 1 &&
                               a == Entity{b.id,    b.name,     b.position, b.rotation,
                                           a.scale, b.velocity, b.health,   b.level,
                                           a.flags, b.alive,    b.target,   b.inventory};
                      });
  }
};

/// Each item under a key of its own, all in one scope, and each looked up by its key.
struct OneScope {
  static void write(hitchless::Writer& out, const std::vector<std::uint64_t>& items) {
    out.scope("items", [&](hitchless::Writer& scope) {
      for (std::size_t i = 0; i < items.size(); ++i)
        scope.write(hitchless::Key::number(i), items[i]);
    });
  }
};

/// The same, looked up in an order that has nothing to do with the stored one.
class ScatteredKeys : public Stored<std::uint64_t, OneScope> {
 public:
  using Stored::Stored;

  void load(std::vector<std::uint64_t>& out, Stopwatch& watch) {
    watch.time([&] {
      const hitchless::Save save = checked(hitchless::load_from(std::span(file())));
      const hitchless::Reader items = save.root().scope("items");
      out.resize(items.size());
      constexpr std::uint64_t prime = 2'654'435'761;
      for (std::uint64_t i = 0; i < out.size(); ++i) {
        const auto index = static_cast<std::size_t>(i * prime % out.size());
        items.read(hitchless::Key::number(index), out[index]);
      }
    });
  }
};

std::vector<std::uint64_t> make_numbers(std::size_t count, std::uint64_t seed) {
  reference::Random random(seed);
  std::vector<std::uint64_t> numbers(count);
  for (std::uint64_t& number : numbers) number = random.next();
  return numbers;
}

constexpr Workload<std::uint64_t> keys_workload{"keys", 100'000, make_numbers};
constexpr Workload<std::uint64_t> million_keys_workload{"keys_1m", 1'000'000, make_numbers};

const bool added =
    add_to_all<DescribedRows>("hitchless") &&
    add<million_workload, Stored<Entity>>("hitchless", {.slow = true}) &&
    add<reference_workload, Stored<Entity, PerKey>>("hitchless_per_key") &&
    add<nested_workload, Stored<Creature>>("hitchless") &&
    add<reference_workload, Reload>("hitchless", into_live_structs) &&
    add<reference_workload, SafeStream<Entity>>("hitchless_safe_stream", {.rows = Rows::capture}) &&
    add<reference_workload, AfterUpdate>("hitchless_after_update", {.rows = Rows::load}) &&
    add<keys_workload, ScatteredKeys>("hitchless_scattered", {.rows = Rows::load}) &&
    add<million_keys_workload, ScatteredKeys>("hitchless_scattered", {.rows = Rows::load}) &&
    add<keys_workload, Stored<std::uint64_t, OneScope>>("hitchless", {.rows = Rows::load}) &&
    add<million_keys_workload, Stored<std::uint64_t, OneScope>>("hitchless", {.rows = Rows::load});

}  // namespace
}  // namespace bench
