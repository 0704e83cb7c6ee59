// All that a contender's source file needs. contenders/positional.cpp is the smallest example.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <vector>

#include "harness/registry.hpp"
#include "harness/require.hpp"
#include "harness/stopwatch.hpp"
#include "reference_world.hpp"
#include "workloads.hpp"

namespace bench {

template <class T>
struct Workload {
  using Item = T;
  std::string_view name;
  std::size_t items;
  std::vector<T> (*make)(std::size_t count, std::uint64_t seed);
};

inline constexpr Workload<reference::Entity> reference_workload{"reference", 100'000,
                                                                reference::make_world};
/// Ten times the reference world, to show that costs are linear. Contenders opt in.
inline constexpr Workload<reference::Entity> million_workload{"reference_1m", 1'000'000,
                                                              reference::make_world};
inline constexpr Workload<Particle> particle_workload{"particles", 1'000'000, make_particles};
inline constexpr Workload<Node> tree_workload{"trees", 100'000, make_trees};
inline constexpr Workload<DialogueLine> string_workload{"strings", 50'000, make_dialogue};
inline constexpr Workload<Creature> nested_workload{"nested", 50'000, make_creatures};
inline constexpr Workload<reference::Entity> prefab_workload{"prefabs", 100'000,
                                                             make_prefab_copies};
inline constexpr Workload<Tile> tile_workload{"tiles", std::size_t{4} << 20, make_tile_map};

/// A contender is built once from the data, only to size its buffers, and reused for every sample.
/// `capture` saves the data and returns the size in bytes; `load` reads the last capture into an
/// empty vector. Each calls `watch.time` once, around the work that counts, and throws on failure.
///
/// To load into another type, as after fields changed, also declare `using Loaded = Other;` and
/// `static bool matches(const std::vector<T>& saved, const std::vector<Other>& loaded)`.
template <class C, class T>
concept Contender = std::constructible_from<C, const std::vector<T>&> &&
                    requires(C& contender, const std::vector<T>& data, Stopwatch& watch) {
                      { contender.capture(data, watch) } -> std::same_as<std::size_t>;
                    };

namespace detail {

/// Made on first use and shared, so that all contenders read the same memory.
template <const auto& workload>
const auto& data_of(std::size_t items) {
  static const auto data = workload.make(items, 1);
  return data;
}

template <class C, class T>
class TrialOf final : public Trial {
 public:
  explicit TrialOf(const std::vector<T>& data) : data_(data), contender_(data) {}

  std::size_t capture(Stopwatch& watch) override { return contender_.capture(data_, watch); }

  void load(Stopwatch& watch) override {
    bool same = false;
    if constexpr (requires { typename C::Loaded; }) {
      same = C::matches(data_, load_as<typename C::Loaded>(watch));
    } else {
      same = data_ == load_as<T>(watch);
    }
    require(same, "what was loaded differs from what was saved");
  }

 private:
  template <class Loaded>
  std::vector<Loaded> load_as(Stopwatch& watch) {
    std::vector<Loaded> loaded;
    contender_.load(loaded, watch);
    return loaded;
  }

  const std::vector<T>& data_;
  C contender_;
};

template <const auto& workload>
using ItemOf = typename std::remove_cvref_t<decltype(workload)>::Item;

}  // namespace detail

/// Adds the rows of `C` on one workload. `name` must be a literal. Returns true, so that the call
/// can initialise a constant at namespace scope.
template <const auto& workload, Contender<detail::ItemOf<workload>> C>
bool add(std::string_view name, Options options = {}) noexcept {
  const auto make_trial = [](std::size_t items) -> std::unique_ptr<Trial> {
    return std::make_unique<detail::TrialOf<C, detail::ItemOf<workload>>>(
        detail::data_of<workload>(items));
  };
  registry().push_back({workload.name, name, workload.items, options, make_trial});
  return true;
}

/// Adds the rows of `C<Item>` on the four standard workloads.
template <template <class> class C>
bool add_to_all(std::string_view name, Options options = {}) noexcept {
  return add<reference_workload, C<reference::Entity>>(name, options) &&
         add<particle_workload, C<Particle>>(name, options) &&
         add<tree_workload, C<Node>>(name, options) &&
         add<string_workload, C<DialogueLine>>(name, options);
}

/// Adds the rows of `C<Item>` on every workload but the largest, as they go through files.
template <template <class> class C>
bool add_through_files(std::string_view name) noexcept {
  return add_to_all<C>(name, through_files) &&
         add<nested_workload, C<Creature>>(name, through_files) &&
         add<prefab_workload, C<reference::Entity>>(name, through_files) &&
         add<tile_workload, C<Tile>>(name, through_files);
}

}  // namespace bench
