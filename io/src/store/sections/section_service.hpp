// What a store keeps for reading sections on demand.
#pragma once

#include <hitchless/core/detail/container/pack.hpp>

#include <concepts>
#include <list>
#include <mutex>

namespace hitchless::detail::store {

class Engine;

/// Sections that were decoded ahead of need. They are known by their content, so no save can make
/// one stale. The writer's own. Its calls may throw.
class Prefetched {
 public:
  /// The oldest make room for it.
  void add(const KeyId& id, const SectionVersion& version, Document document);
  std::optional<Document> take(const KeyId& id, const SectionVersion& version) noexcept;

 private:
  struct Entry {
    KeyId id;
    SectionVersion version;
    Document document;
  };

  std::list<Entry> entries_;
  std::size_t weight_ = 0;
};

/// The way from a pack, which may outlive its store, back to that store. Any thread may use it.
class StoreLink final : public Counted {
 public:
  explicit StoreLink(Engine& engine) noexcept : engine_(&engine) {}

  /// Calls `use` if the store is open, and keeps it open meanwhile.
  template <std::invocable<Engine&> Use>
  void if_open(Use use) {
    const std::lock_guard lock(mutex_);
    if (engine_ != nullptr) use(*engine_);
  }
  void close() noexcept {
    const std::lock_guard lock(mutex_);
    engine_ = nullptr;
  }

 private:
  /// Where the caller does the store's work, a hook of the game's may come back here.
  std::recursive_mutex mutex_;
  Engine* engine_;
};

}  // namespace hitchless::detail::store
