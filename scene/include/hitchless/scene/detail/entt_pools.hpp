// Gives EnTT's pools the very layout that they had, which decides later ids and the order of views.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <entt/entity/registry.hpp>
#include <span>
#include <utility>
#include <vector>

namespace hitchless::detail {

/// Holds a pool's contents while it lives, so that no listener hears what is done to them. Nothing
/// moves in memory.
template <class T>
class UnheardPool {
 public:
  explicit UnheardPool(entt::storage<T>& pool) : home_(&pool) { home_->swap(contents_); }
  UnheardPool(const UnheardPool&) = delete;
  UnheardPool& operator=(const UnheardPool&) = delete;
  ~UnheardPool() { home_->swap(contents_); }

  entt::sparse_set& operator*() noexcept { return contents_; }

 private:
  entt::storage<T>* home_;
  entt::storage<T> contents_;
};

inline std::span<const entt::entity> packed_of(const entt::sparse_set& pool) noexcept {
  return {pool.data(), pool.size()};
}

/// Calls `visit` with each hole of a pool with stable pointers, in the order they will be filled.
template <class Visit>
void each_hole(const entt::sparse_set& pool, Visit&& visit) {
  if (pool.policy() != entt::deletion_policy::in_place) return;
  for (std::size_t at = pool.free_list(); at < pool.size(); at = entt::to_entity(pool.data()[at]))
    visit(static_cast<std::uint32_t>(at));
}

/// Entities with different indexes.
class EntitySet {
 public:
  void clear() noexcept { by_index_.clear(); }
  /// False for one that no registry could hold beside the others.
  bool insert(entt::entity entity) {
    if (entity == entt::null || entity == entt::tombstone) return false;
    const std::size_t index = entt::to_entity(entity);
    if (index >= by_index_.size()) by_index_.resize(index + 1, entt::entity{entt::null});
    return std::exchange(by_index_[index], entity) == entt::null;
  }
  [[nodiscard]] bool contains(entt::entity entity) const noexcept {
    const std::size_t index = entt::to_entity(entity);
    return index < by_index_.size() && by_index_[index] == entity;
  }

 private:
  std::vector<entt::entity> by_index_;
};

/// Makes `all` the registry's entities: `alive` living ones, and then the free list. Listeners hear
/// only of those that go or come. False, with nothing changed, if no registry could hold them.
inline bool set_entities(entt::registry& registry, std::span<const entt::entity> all,
                         std::size_t alive, EntitySet& scratch) {
  auto& pool = registry.storage<entt::entity>();
  if (pool.free_list() == alive &&
      std::equal(all.begin(), all.end(), packed_of(pool).begin(), packed_of(pool).end())) {
    return true;
  }
  scratch.clear();
  if (!std::all_of(all.begin(), all.end(), [&](entt::entity one) { return scratch.insert(one); }))
    return false;
  scratch.clear();
  for (const entt::entity entity : all.first(alive)) scratch.insert(entity);
  // A listener may destroy or create others.
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (std::size_t at = pool.free_list(); at-- != 0;) {
      if (at >= pool.free_list() || scratch.contains(pool.data()[at])) continue;
      registry.destroy(pool.data()[at]);
      has_changed = true;
    }
  }
  for (const entt::entity entity : all.first(alive)) {
    if (!registry.valid(entity)) static_cast<void>(registry.create(entity));
  }
  for (std::size_t at = pool.free_list(); at-- != 0;) {
    if (at < pool.free_list() && !scratch.contains(pool.data()[at]))
      registry.destroy(pool.data()[at]);
  }
  UnheardPool<entt::entity> unheard(pool);
  (*unheard).clear();
  for (const entt::entity entity : all) (*unheard).push(entity);
  (*unheard).free_list(alive);
  return true;
}

/// How a pool of components is to lie.
struct PoolLayout {
  /// `entt::tombstone` for a hole.
  std::vector<entt::entity> packed;
  /// In the order they will be filled.
  std::vector<std::uint32_t> holes;

  /// Opens the holes among the entities. Holes that no pool could have are dropped.
  void open_holes() {
    if (holes.empty()) return;
    const std::size_t count = packed.size();
    // The entities wait behind their places.
    packed.insert(packed.begin(), count + holes.size(), entt::entity{0});
    const std::size_t total = count + holes.size();
    for (const std::uint32_t hole : holes) {
      if (hole >= total || std::exchange(packed[hole], entt::tombstone) == entt::tombstone) {
        packed.erase(packed.begin(), packed.begin() + static_cast<std::ptrdiff_t>(total));
        holes.clear();
        return;
      }
    }
    for (std::size_t at = 0, next = total; at < total; ++at) {
      if (packed[at] != entt::tombstone) packed[at] = packed[next++];
    }
    packed.resize(total);
  }

  [[nodiscard]] bool is_that_of(const entt::sparse_set& pool) const {
    const auto is_same = [](entt::entity wanted, entt::entity held) {
      return wanted == held || (wanted == entt::tombstone && held == entt::tombstone);
    };
    if (!std::equal(packed.begin(), packed.end(), packed_of(pool).begin(), packed_of(pool).end(),
                    is_same)) {
      return false;
    }
    bool has_same_holes = true;
    std::size_t next = 0;
    each_hole(pool, [&](std::uint32_t hole) { has_same_holes &= holes[next++] == hole; });
    return has_same_holes;
  }

  /// Removes what the layout lacks, and with stable pointers what lies in another place.
  void trim(entt::sparse_set& pool, EntitySet& scratch) const {
    const bool is_stable = pool.policy() == entt::deletion_policy::in_place;
    scratch.clear();
    for (const entt::entity entity : packed) scratch.insert(entity);
    for (std::size_t at = pool.size(); at-- != 0;) {
      if (at >= pool.size()) continue;
      const entt::entity held = pool.data()[at];
      const bool stays =
          is_stable ? at < packed.size() && packed[at] == held : scratch.contains(held);
      if (!stays && held != entt::tombstone) pool.remove(held);
    }
  }

  /// For a trimmed pool with stable pointers. Adding what it lacks, in order, then gives the
  /// layout. A pool fills the latest hole first, so all are stopped up and opened again in reverse.
  void lay_holes(entt::sparse_set& pool, EntitySet& scratch) const {
    scratch.clear();
    for (std::uint32_t index = 0; !pool.contiguous() || pool.size() < packed.size(); ++index) {
      const entt::entity stopper{index};
      if (pool.current(stopper) != entt::to_version(entt::entity{entt::tombstone})) continue;
      pool.push(stopper);
      scratch.insert(stopper);
    }
    const auto open = [&](std::size_t at) {
      if (scratch.contains(pool.data()[at])) pool.erase(pool.data()[at]);
    };
    for (std::size_t at = pool.size(); at-- > packed.size();) open(at);
    pool.compact();
    std::for_each(holes.rbegin(), holes.rend(), open);
    for (std::size_t at = (std::min)(packed.size(), pool.size()); at-- != 0;) open(at);
  }

  /// For a pool that has neither stable pointers nor an owning group.
  void sort(entt::sparse_set& pool) const {
    std::size_t at = 0;
    for (const entt::entity entity : packed) {
      if (!pool.contains(entity) || pool.index(entity) < at) continue;
      if (pool.data()[at] != entity) pool.swap_elements(pool.data()[at], entity);
      ++at;
    }
  }
};

}  // namespace hitchless::detail
