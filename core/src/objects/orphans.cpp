#include "objects/orphans.hpp"

#include <hitchless/core/detail/base/try.hpp>
#include <hitchless/core/detail/mapping/map_pointer.hpp>

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace hitchless::detail {
namespace {

struct Orphans {
  struct Item {
    TypeId type;
    std::shared_ptr<void> share;
  };

  std::mutex mutex;
  std::unordered_map<const void*, Item> by_address;
};

/// Spares most saves the lock.
constinit std::atomic<bool> has_orphans{false};

/// They stay where a leak checker finds them, and no destructor of theirs runs at exit.
Orphans& all_orphans() {
  static auto* const orphans = new Orphans();
  return *orphans;
}

}  // namespace

void list_orphan(Identity object, const std::shared_ptr<void>& share) noexcept {
  static_cast<void>(without_exceptions([&]() -> Result<void> {
    Orphans& orphans = all_orphans();
    const std::lock_guard lock(orphans.mutex);
    orphans.by_address[object.address] = {object.type, share};
    has_orphans = true;
    return {};
  }));
}

void unlist_orphan(const void* address) noexcept {
  if (!has_orphans) return;
  Orphans& orphans = all_orphans();
  const std::lock_guard lock(orphans.mutex);
  orphans.by_address.erase(address);
  has_orphans = !orphans.by_address.empty();
}

bool is_orphan(Identity object) noexcept {
  if (!has_orphans) return false;
  Orphans& orphans = all_orphans();
  const std::lock_guard lock(orphans.mutex);
  const auto found = orphans.by_address.find(object.address);
  return found != orphans.by_address.end() && found->second.type == object.type;
}

}  // namespace hitchless::detail
